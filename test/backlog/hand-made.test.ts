// Backlogs that people write with other tools' keys.
import { expect, test } from "vitest";
import { backlogWith } from "./sample.ts";

const withKeys = (...entries) =>
  backlogWith(`stories:\n${entries.map((keys, index) => `  - { id: S-${index + 1}, title: T, ${keys} }\n`).join("")}`);

test.each([
  ["acceptance_criteria: [a, b]", { acceptance: ["a", "b"] }],
  ["Acceptance Criteria: a", { acceptance: ["a"] }],
  ["acceptance: , acceptanceCriteria: [a]", { acceptance: ["a"] }],
  ["depends_on: [S-2, S-3]", { requires: ["S-2", "S-3"] }],
  ["dependsOn: [log-in]", { requires: ["log-in"] }],
  ['dependencies: "S-2, 7"', { requires: ["S-2", "7"] }],
  ["blocked-by: S-2", { requires: ["S-2"] }],
  ["test_plan: Lend one", { testing: ["Lend one"] }],
])("%s is read", (keys, expected) => {
  const { file } = withKeys(keys);
  expect(file.read().stories[0]).toMatchObject(expected);
  expect(file.ignoredKeys()).toEqual([]);
});

test.each([
  ["dependencies: [react, zod]", "dependencies", 'under "requires"'],
  ["blocked_by: legal", "blocked_by", 'under "requires"'],
  ["depends_on: the new tax table", "depends_on", 'under "requires"'],
  ["requires: [], depends_on: [S-2]", "depends_on", 'under "requires"'],
  ["acceptence: [a]", "acceptence", 'Did you mean "acceptance"?'],
  ["depend_on: [S-2]", "depend_on", 'Did you mean "requires"?'],
  ["acceptence_criteria: [a]", "acceptence_criteria", 'Did you mean "acceptance"?'],
  ["passes: true", "passes", 'Did you mean "status"?'],
])("%s is ignored, with a warning", (keys, key, remedy) => {
  const { file } = withKeys(keys);
  expect(file.read().stories[0]).toMatchObject({ status: "todo", requires: [], acceptance: [] });
  expect(file.ignoredKeys()).toEqual([expect.stringMatching(`:2:\\d+ S-1 has the key "${key}", which is ignored`)]);
  expect(file.ignoredKeys()[0]).toContain(remedy);
});

test("a key is named once, and never for a finished story or if it is plainly the writer's own", () => {
  const { file } = withKeys("status: done, needs: x", "desc: a", "desc: b", "date: today, owner: me, estimate: 3");
  expect(file.ignoredKeys()).toEqual([expect.stringMatching(/S-2 has the key "desc".* 1 more story\.$/)]);
});

test("an edit goes to the key as its writer spelt it", async () => {
  const { file, text } = withKeys("acceptance_criteria: [a], depends_on: [S-2]");
  await file.update("S-1", () => ({ acceptance: ["b"], requires: [] }));
  expect(file.read().stories[0]).toMatchObject({ acceptance: ["b"], requires: [] });
  expect(text()).toContain("acceptance_criteria:");
  expect(text()).not.toMatch(/acceptance:|requires:/);
});
