import { expect, test } from "vitest";
import { survey } from "../../src/workflow/selection.ts";
import { parsedStory as story } from "../support/stories.ts";

const look = (stories, { archived = [], holds = {} } = {}) =>
  survey({ project: "shop", stories, archive: [], archived: new Set(archived) }, holds);
const order = (...args) => look(...args).ready.map(({ story }) => story.id);
const waiting = (...args) => Object.fromEntries(look(...args).waiting);

test("work in flight finishes before new work starts, whatever its priority", () => {
  const { ready } = look([
    story("A", { priority: 99 }),
    story("B", { status: "in_progress" }),
    story("C", { status: "in_progress", reviewFeedback: "fix it" }),
    story("D", { status: "uat", uatFeedback: "change it" }),
    story("E", { status: "testing" }),
    story("F", { status: "review" }),
    story("G", { status: "uat" }),
    story("H", { status: "done" }),
  ]);
  expect(ready.map(({ story, queue }) => `${story.id} ${queue}`)).toEqual([
    "F review",
    "E testing",
    "D uat_feedback",
    "C in_progress_feedback",
    "B in_progress",
    "A todo",
  ]);
});

test("within a queue a higher priority goes first, then the lowest id as text", () => {
  const stories = [story("S-2"), story("S-10"), story("S-3", { priority: 1 }), story("S-1", { priority: -1 })];
  expect(order(stories)).toEqual(["S-3", "S-10", "S-2", "S-1"]);
});

test("bugs go first among new stories, and only there", () => {
  expect(order([story("A-1", { priority: 90 }), story("B-1")])).toEqual(["B-1", "A-1"]);
  expect(order([story("A-1", { status: "review", priority: 90 }), story("B-1", { status: "review" })])).toEqual([
    "A-1",
    "B-1",
  ]);
});

test("the status uat_feedback takes its text from review_feedback", () => {
  expect(look([story("A", { status: "uat_feedback", reviewFeedback: "too slow" })]).ready[0].queue).toBe(
    "uat_feedback",
  );
  expect(waiting([story("A", { status: "uat_feedback" })]).A).toContain("no feedback");
});

test.each([
  ["uat", true, false],
  ["done", true, true],
  ["closed", true, true],
  ["testing", false, false],
  ["blocked", false, false],
])("a dependency at %s meets requires: %s, and requires_reviewed: %s", (status, meets, meetsReviewed) => {
  const ready = order([
    story("A", { status }),
    story("B", { requires: ["A"] }),
    story("C", { requiresReviewed: ["A"] }),
  ]);
  expect([ready.includes("B"), ready.includes("C")]).toEqual([meets, meetsReviewed]);
});

test("the archive meets a dependency, unless the backlog has the same id", () => {
  expect(order([story("B", { requires: ["A"] })], { archived: ["A"] })).toEqual(["B"]);
  expect(waiting([story("A"), story("B", { requires: ["A"] })], { archived: ["A"] })).toEqual({ B: "needs A" });
});

test("a cycle or an unknown id holds those stories, says why, and lets the rest run", () => {
  const stories = [
    story("A", { requires: ["B"] }),
    story("B", { requires: ["A"] }),
    story("C", { requires: ["A"] }),
    story("D", { requires: ["Z"] }),
    story("E", { requires: ["E"] }),
    story("F"),
  ];
  expect(order(stories)).toEqual(["F"]);
  expect(waiting(stories)).toEqual({
    A: "dependency cycle: A → B → A",
    B: "dependency cycle: A → B → A",
    C: "needs A",
    D: "needs Z, which is in no backlog",
    E: "dependency cycle: E → E",
  });
});

test("a diamond is no cycle", () => {
  const stories = [
    story("D", { requires: ["B", "C"] }),
    story("B", { requires: ["A"] }),
    story("C", { requires: ["A"] }),
    story("A"),
  ];
  expect(waiting(stories)).toEqual({ B: "needs A", C: "needs A", D: "needs B, C" });
});

test("blocking and dependencies are independent: a story must be free of both", () => {
  const gated = (status, blocked) => [story("A", { status }), story("B", { requires: ["A"], blocked })];
  expect([gated("done", true), gated("todo", false), gated("done", false)].map((each) => order(each))).toEqual([
    [],
    ["A"],
    ["B"],
  ]);
});

test("dependencies are transitive: a reversed chain runs in their order", () => {
  const stories = Array.from({ length: 18 }, (_, n) =>
    story(`S-${n}`, { priority: 100 - n, requires: n < 17 ? [`S-${n + 1}`] : [] }),
  );
  const ran = [];
  for (let next = look(stories).ready[0]; next; next = look(stories).ready[0]) {
    ran.push(next.story.id);
    next.story.status = "uat";
  }
  expect(ran).toEqual(stories.map(({ id }) => id).reverse());
});

test("a chain as long as a large backlog does not overflow the stack", () => {
  const stories = Array.from({ length: 30_000 }, (_, n) =>
    story(`S-${n}`, { requires: n < 29_999 ? [`S-${n + 1}`] : [] }),
  );
  expect(order(stories)).toEqual(["S-29999"]);
});

test("each way of marking a story for a person holds it", () => {
  const stories = [
    story("A", { status: "blocked", blockedReason: "which table?" }),
    story("B", { blocked: true }),
    story("C", { blockedReason: "waiting for legal" }),
    story("D", { interactive: true }),
  ];
  expect(order(stories)).toEqual([]);
  expect(waiting(stories)).toMatchObject({
    A: "which table?",
    C: "waiting for legal",
    D: expect.stringContaining("person"),
  });
});

test("the loop's hold lapses when the story is moved", () => {
  const holds = { A: { status: "testing", reason: "a.js is in the way" } };
  expect(waiting([story("A", { status: "testing" })], { holds })).toEqual({ A: "a.js is in the way" });
  expect(order([story("A", { status: "in_progress" })], { holds })).toEqual(["A"]);
});

test("a mistake in the dependencies is told apart from a wait, whatever a story's own reason says", () => {
  const { faults } = look([
    story("A", { requires: ["B"] }),
    story("B", { requires: ["A"] }),
    story("C", { requires: ["nowhere"] }),
    story("D", { requires: ["A"] }),
    story("E", { status: "blocked", blockedReason: "dependency cycle in npm" }),
  ]);
  expect(Object.fromEntries(faults)).toEqual({ A: "cycle", B: "cycle", C: "unknown" });
});
