// What users have on disk must open in every later version. These samples are frozen: add new ones, never edit these.
import { expect, test } from "vitest";
import { readAdHocRun } from "../../src/coordinator/ad-hoc/records.ts";
import { loadRules } from "../../src/permissions/rules.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { StoryStore } from "../../src/record/story-store.ts";
import { nextStep } from "../../src/workflow/next-step.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { parsedStory } from "../support/stories.ts";

const VERSION_1 = {
  ".ralph/tasks/S-001/state.json": `{"v":1,"progress":{"base":"main","files":["a.js"],"failedAttempts":1,"cost":1.5,"totalCost":2,
    "checks":[{"command":"npm test","ok":true,"ms":5}],"checkedTree":"abc","setbacks":{"step":5},"feedback":["Again"],"commits":[],
    "approved":{"review":["It works"],"qa":["It works"]},"engineer":{"verdict":"complete","summary":"Built it."}},
    "pending":{"from":"testing","patch":{},"note":"","findings":{"run":"r","role":"qa-expert","questions":["Why?"]}}}`,
  ".ralph/errands/ask-1.json": `{"v":1,"id":"ask-1","request":"Add x","answer":"Done.","files":["x.js"],"state":"open",
    "answered":true,"keepsChanges":true}`,
  ".ralph/permissions.json": `{"allow":["Bash(docker ps)"]}`,
};

test("a record of version 1 opens whole", () => {
  const root = temporaryFolder();
  const paths = recordPaths(root);
  writeFiles(root, VERSION_1);

  const { progress, pending } = new StoryStore(paths).read("S-001");
  const situation = { base: "main", hasWork: true, needsAudit: false };
  expect(nextStep(parsedStory("S-001", { status: "testing" }), progress, situation)).toBe("land");
  expect(progress).toMatchObject({
    failedAttempts: 1,
    cost: 1.5,
    feedback: ["Again"],
    engineer: { summary: "Built it." },
  });
  expect(pending.findings.questions).toEqual(["Why?"]);
  expect(readAdHocRun(paths, "ask-1")).toMatchObject({ state: "open", files: ["x.js"] });
  expect(
    loadRules({ root, config: { allow: [], ask: [], deny: [] }, localFile: paths.permissions }).allow,
  ).toHaveLength(1);
});

const BEGUN_BEFORE_PLANNING = `{"v":1,"progress":{"base":"main","failedAttempts":0,"cost":0.2,"totalCost":0.2,"setbacks":{"step":1}}}`;
const WAITING_PLAN = `{"v":1,"progress":{"base":"main","mayPlan":true,"planning":{"next":"approval","toResearch":[],"unresearched":[],
  "research":["stripe-api.md"],"loadedAt":"abc","plan":{"criteria":["It works"],"files":["a.js"],"bytes":9},"rejections":0,"requests":[]}}}`;

test.each([
  ["that was begun before there was planning is not sent back to it", BEGUN_BEFORE_PLANNING, "implement"],
  ["whose plan waited still waits", WAITING_PLAN, { type: "plan_waits" }],
])("a hard story %s", (_name, state, step) => {
  const root = temporaryFolder();
  writeFiles(root, { ".ralph/tasks/S-001/state.json": state });

  const { progress } = new StoryStore(recordPaths(root)).read("S-001");
  const story = parsedStory("S-001", { status: "in_progress", complexity: "high", workflow: "full" });
  expect(nextStep(story, progress, { base: "main", hasWork: false, needsAudit: false })).toEqual(step);
});
