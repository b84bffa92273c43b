import { expect, test } from "vitest";
import { demoReply } from "../../src/clients/demo/script.ts";
import { ROLES, SUB_AGENTS } from "../../src/workflow/role.ts";
import { parseVerdict } from "../../src/workflow/verdict.ts";

const unscripted = SUB_AGENTS.filter((role) => role !== "explore" && role !== "code-reviewer");

test.each([...unscripted, "product-planner"])(
  "the demo's %s gives a verdict of its kind, and says that it is scripted",
  (role) => {
    const { calls } = demoReply({ role, story: "S-009", brief: "# Add a thing", body: { tools: [], messages: [] } });
    expect(parseVerdict(ROLES[role], calls[0].input).verdict.summary).toContain("scripted");
  },
);
