// What counts as a rewording of a story, and what as another story under its id.
import { expect, test } from "vitest";
import { advance } from "../../src/workflow/advance.ts";
import { isAnotherStory, wordingOf } from "../../src/workflow/identity.ts";
import { nextStep } from "../../src/workflow/next-step.ts";
import { afterPhase, NEW_PLANNING, planStep } from "../../src/workflow/planning.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { parsedStory } from "../support/stories.ts";

const ASKED = { title: "Purge", description: "Delete.", acceptance: ["It purges", "Tests pass"], testing: [] };
const storyWith = (fields) => parsedStory("S-001", { ...ASKED, status: "testing", ...fields });
const OTHER_DETAILS = { description: "Write CSV.", acceptance: ["It exports"] };
const NO_DETAILS = { description: "", acceptance: [] };

test.each([
  ["new details under its title", false, OTHER_DETAILS, {}],
  ["a new title", false, { title: "New" }, {}],
  ["a new title and description", false, { title: "New", description: "New." }, {}],
  ["a new title for a story that is only that", false, { title: "New", ...NO_DETAILS }, { asked: { title: "Purge" } }],
  ["a new title as it is unblocked", false, { title: "New", status: "todo" }, { ended: "blocked" }],
  ["a new title once it has landed", false, { title: "New", status: "uat" }, { ended: "landed" }],
  ["the same words in a backlog that was moved", false, {}, { owner: { backlog: "old.yaml" } }],
  ["a new title and new details", true, { title: "New", ...OTHER_DETAILS }, {}],
  [
    "a new title at todo, with a stock criterion",
    true,
    { title: "New", status: "todo", acceptance: ["Tests pass"] },
    {},
  ],
  ["a bare title where one blocked", true, { title: "New", status: "todo", ...NO_DETAILS }, { ended: "blocked" }],
  ["its title with other details in another backlog", true, OTHER_DETAILS, { owner: { backlog: "old.yaml" } }],
])("%s is another story: %s", (_, expected, fields, progress) => {
  expect(isAnotherStory(storyWith(fields), { asked: ASKED, ...progress }, "agent/backlog.yaml")).toBe(expected);
});

const REWORDINGS = [
  ["title", { title: "Never purge" }],
  ["description", { description: "Never delete." }],
  ["acceptance criteria", { acceptance: ["It keeps them"] }],
  ["testing notes", { testing: ["command: make check"] }],
];
const APPROVED = {
  ...NO_PROGRESS,
  base: "main",
  asked: ASKED,
  approvedChecks: "0123",
  approved: { review: ASKED.acceptance, qa: ASKED.acceptance },
};
const stepOf = (story) => nextStep(story, APPROVED, { base: "main", hasWork: true, needsAudit: false });

test.each(REWORDINGS)("a change to the %s sends approved work back to the engineer, who is told so", (part, fields) => {
  const story = storyWith(fields);
  const { patch, progress } = advance(story, APPROVED, stepOf(story), 3);

  expect(stepOf(storyWith({}))).toBe("land");
  expect(patch).toEqual({ status: "in_progress", reviewFeedback: expect.stringContaining(`The ${part} changed`) });
  expect(progress).toMatchObject({ asked: wordingOf(story), failedAttempts: 0 });
  expect([progress.approved, progress.approvedChecks]).toEqual([{}, undefined]);
});

test.each(REWORDINGS)(
  "after a change to the %s, a story that is back at todo does not skip to landing",
  (_, fields) => {
    const statusAfter = (story) => advance(story, APPROVED, stepOf(story), 3).patch.status;

    expect(statusAfter(storyWith({ status: "todo" }))).toBe("testing");
    expect(statusAfter(storyWith({ status: "todo", ...fields }))).toBe("in_progress");
  },
);

test.each(REWORDINGS)("a change to the %s voids an approved plan", (_, fields) => {
  const planning = { ...afterPhase(storyWith({}), NEW_PLANNING, { phase: "plan", bytes: 1 }), next: "work" };

  expect([planStep(storyWith({}), { planning }), planStep(storyWith(fields), { planning })]).toEqual([
    undefined,
    "plan",
  ]);
});
