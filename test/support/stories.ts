// Stories as the workflow sees them, for tests that need no loop.
import { storedJson } from "../../src/base/stored-json.ts";
import { writeFiles } from "./environment.ts";

export function parsedStory(id, fields = {}) {
  return {
    id,
    title: `Title of ${id}`,
    status: "todo",
    priority: 0,
    complexity: "medium",
    requires: [],
    requiresReviewed: [],
    description: "",
    acceptance: ["It works"],
    testing: [],
    notes: "",
    reviewFeedback: "",
    uatFeedback: "",
    blocked: false,
    blockedReason: "",
    interactive: false,
    trusted: true,
    security: false,
    workflow: "",
    isEpic: false,
    epic: "",
    milestone: "",
    source: "",
    ...fields,
  };
}

/** Gives a story the state that a loop would have left. */
export const writeState = (paths, id, state) => writeFiles("/", { [paths.state(id)]: storedJson(state) });
