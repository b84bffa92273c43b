import { join } from "node:path";
import { startNotifier } from "../../src/clients/notify/notifier.ts";
import { Shell } from "../../src/process/shell.ts";
import { cleanEnvironment, temporaryFolder } from "../support/environment.ts";

export const moved = (from, to, note = "", story = "S-001") => ({ type: "story.transition", story, from, to, note });

/** A notifier whose loop has started. */
export function notifying({ mode = "ci", base = "main", root = temporaryFolder(), ...options } = {}) {
  const warnings = [];
  const { onEvent, close } = startNotifier({
    project: "shop",
    root,
    shell: new Shell(options.command ? cleanEnvironment() : {}),
    titleOf: () => "Add a cart",
    unsent: (receiver) => join(root, "unsent", receiver),
    warn: (text) => warnings.push(text),
    ...options,
  });
  const emit = (...events) => {
    for (const event of events) onEvent({ v: 1, ts: "2026-01-01T00:00:00.000Z", ...event });
  };
  emit({ type: "loop.start", mode, base });
  return { root, warnings, emit, close };
}
