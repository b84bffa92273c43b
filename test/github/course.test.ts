import { expect, test } from "vitest";
import { sortChecks } from "../../src/github/checks.ts";
import { courseOf, nextPollIn, unheeded } from "../../src/github/pull-request.ts";
import { relevantPart, withoutSkipping } from "../../src/landing/github/texts.ts";

const check = (state) => ({ name: state, state, url: "", summary: "" });
const red = (name, more = {}) => ({ ...check("failed"), name, job: 1, isRequired: false, ...more });
const REQUIRED = { ...check("passed"), isRequired: true };
const dropped = (reason, more = {}) => ({
  hasQueue: true,
  removal: { id: "E2", reason },
  sent: { autoMerge: "on", queue: { after: "E1" } },
  ...more,
});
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

function course({ sent = {}, age = 10, ci = "certain", ignoreChecks = [], queueChecks = [], ...request }) {
  const next = courseOf(
    { ...GREEN, ...request },
    { commit: "new", earlier: "old", ...sent },
    { base: "main", reviewers: REVIEWERS, ignoreChecks, queueChecks, age, ci },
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
  ["dropped by the queue for a test", dropped("failed_checks", { queueChecks: [red("CI / test")] }), "mend"],
  ["dropped by the queue for a preview", dropped("failed_checks", { queueChecks: [red("Vercel")] }), "person"],
  ["dropped by the queue for a conflict", dropped("merge_conflict"), "update"],
  ["dropped by the queue for a new reason", dropped("checks_timed_out"), "person"],
  ["taken out of the queue by hand", dropped("manual"), "person"],
  ["put back in the queue by hand", dropped("manual", { isQueued: true }), "watch, may merge"],
  ["out of the queue, a moment before it reads as merged", dropped("merged"), "watch, may merge"],
  ["dropped by the queue before this commit", dropped("failed_checks", { sent: {} }), "merge"],
  ["ready for long, and not queued by GitHub", { hasQueue: true, hasAutoMerge: true, age: 50 }, "merge"],
  ["an optional preview", { checks: [REQUIRED, red("Vercel", { job: undefined })] }, "merge"],
  ["another service's optional check", { checks: [REQUIRED, red("codecov/patch", { job: undefined })] }, "merge"],
  ["an optional check that was cancelled", { checks: [REQUIRED, red("CI / bench", { state: "halted" })] }, "merge"],
  ["an optional job", { checks: [REQUIRED, red("CI / bench")] }, "mend"],
  ["an optional job, again", { checks: [REQUIRED, red("bench")], sent: { excused: ["bench"] } }, "merge"],
  ["a job, again, where none is required", { checks: [red("bench")], sent: { excused: ["bench"] } }, "mend"],
  ["a preview, where none is required", { checks: [red("Vercel")] }, "person"],
  ["a required title check", { checks: [red("PR / title", { isRequired: true })] }, "person"],
  ["an ignored job", { checks: [red("CI / bench (20)")], ignoreChecks: ["Bench*"] }, "merge"],
  ["an ignored status", { checks: [red("netlify/shop/deploy")], ignoreChecks: ["netlify*"] }, "merge"],
  ["an ignored check that never ends", { checks: [check("pending")], ignoreChecks: ["pending"] }, "merge"],
  ["ignored, but required", { checks: [red("bench", { isRequired: true })], ignoreChecks: ["*"] }, "mend"],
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

test.each([
  ...["Vercel – shop", "netlify/shop/deploy-preview", "Cloudflare Pages", "Docs / deploy", "license/cla", "DCO", "WIP"],
  ...["Lint PR / main", "Semantic Pull Request", "PR / check_title", "CI / commitlint", "Require labels / check"],
])("%s is not the engineer's to mend", (name) => {
  expect(course({ checks: [red(name)] })).toBe("person");
});

test.each([
  ...["CI / test (20)", "ci/circleci: build", "continuous-integration/jenkins/pr-merge", "CI / clang", "CI / clippy"],
  ...["Build and deploy / build", "Deploy / lint", "Preview / e2e", "CI / deploy-script-tests"],
])("%s is the engineer's to mend", (name) => {
  expect(course({ checks: [red(name)] })).toBe("mend");
});

test("a required job that sums up the others comes with theirs, every time", () => {
  const checks = [red("CI / unit"), red("CI / all-green", { isRequired: true }), red("Vercel")];
  expect(sortChecks(checks, [], ["CI / unit"]).forEngineer).toEqual(checks.slice(0, 2));
});

test("the operator is shown whatever no agent is", () => {
  const request = { ...GREEN, threads: [thread("helper[bot]", "stranger"), thread("other", "colleague")] };
  expect(unheeded(request, REVIEWERS).map(({ author }) => author)).toEqual(["stranger", "other", "colleague"]);
});

test("looks grow rarer, up to twenty times pr.poll apart", () => {
  expect([0, 60, 240, 86_400].map((seconds) => nextPollIn(seconds * 1000, 15_000) / 1000)).toEqual([15, 15, 60, 300]);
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
