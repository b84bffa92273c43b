import { expect, test } from "vitest";
import { courseOf, nextLook, unheeded } from "../../src/github/pull-request.ts";
import { relevantPart, withoutSkipping } from "../../src/landing/github/texts.ts";

const check = (state) => ({ name: state, state, url: "", summary: "" });
const remark = (author, text = "Mend this") => ({
  id: author,
  author,
  text,
  url: "",
  isCollaborator: author === "colleague",
});
const thread = (...authors) => ({
  id: "T",
  isResolved: false,
  place: "a.js",
  remarks: authors.map((author) => remark(author)),
});
const GREEN = {
  base: "main",
  head: "new",
  mergeState: "CLEAN",
  checks: [check("passed")],
  threads: [],
  comments: [],
  objections: [],
};
const REVIEWERS = ["helper[bot]", "Rabbit"];

function course({ sent = {}, age = 10, ci = "certain", ...request }) {
  const next = courseOf(
    { ...GREEN, ...request },
    { commit: "new", earlier: "old", ...sent },
    { base: "main", reviewers: REVIEWERS, age, ci },
  );
  if (next.next !== "wait") return next.next;
  return `${next.forPerson ? "person" : "watch"}${next.mayMerge ? ", may merge" : ""}`;
}

test.each([
  ["green", {}, "merge"],
  ["green a moment after the push", { age: 1 }, "watch, may merge"],
  ["green, with GitHub about to merge", { hasAutoMerge: true, sent: { autoMerge: "on" } }, "watch, may merge"],
  ["no CI", { checks: [], ci: "none" }, "merge"],
  ["CI that may yet start", { checks: [], ci: "likely" }, "watch, may merge"],
  ["CI that does not apply", { checks: [], ci: "likely", age: 50 }, "merge"],
  ["CI that should have started", { checks: [], age: 50 }, "person"],
  ["the last commit's checks", { head: "old", checks: [check("failed")] }, "watch"],
  ["red, with more to come", { checks: [check("failed"), check("pending")] }, "watch"],
  ["red, with the rest cancelled", { checks: [check("failed"), check("halted")] }, "mend"],
  ["cancelled", { checks: [check("halted")] }, "person"],
  ["someone else's commit", { head: "theirs" }, "person"],
  ["another base", { base: "release" }, "person"],
  ["a draft", { isDraft: true }, "person"],
  ["auto-merge switched off by a person", { sent: { autoMerge: "on" } }, "person"],
  ["in the merge queue", { isQueued: true, sent: { autoMerge: "on" } }, "watch, may merge"],
  ["held by a rule for long", { mergeState: "BLOCKED", age: 50 }, "person, may merge"],
  ["a listed bot's thread", { threads: [thread("rabbit[bot]")] }, "mend"],
  ["a thread by a person with a listed bot's name", { threads: [thread("helper")] }, "merge"],
  ["a stranger's thread that a collaborator answered", { threads: [thread("stranger", "colleague")] }, "merge"],
  ["changes requested", { objections: [remark("colleague")] }, "mend"],
  [
    "changes requested and made",
    { objections: [remark("colleague")], sent: { given: { colleague: "colleague" } } },
    "person",
  ],
  ["changes requested by a stranger", { objections: [remark("stranger")] }, "merge"],
])("%s", (_name, state, expected) => {
  expect(course(state)).toBe(expected);
});

test("the operator is shown whatever no agent is", () => {
  const request = { ...GREEN, threads: [thread("helper[bot]", "stranger"), thread("other", "colleague")] };
  expect(unheeded(request, REVIEWERS).map(({ author }) => author)).toEqual(["stranger", "other", "colleague"]);
});

test("looks grow rarer, up to twenty times pr.poll apart", () => {
  expect([0, 60, 240, 86_400].map((seconds) => nextLook(seconds * 1000, 15_000) / 1000)).toEqual([15, 15, 60, 300]);
});

test("a title or a summary cannot switch CI off, but the operator's template can", () => {
  expect(withoutSkipping("Title [no ci]\n\nOnly docs [Skip CI]\nskip-checks: true", "{title}")).toBe(
    "Title no ci\n\nOnly docs Skip CI\nskip-checks true",
  );
  expect(withoutSkipping("Title [skip ci]", "{title} [skip ci]")).toBe("Title [skip ci]");
});

test("a log of another form is cut to its end", () => {
  const log = Array.from({ length: 500 }, (_, line) => `line ${line}`).join("\n");
  expect(relevantPart(log)).toMatch(/^line 300\n[\s\S]*line 499$/);
});
