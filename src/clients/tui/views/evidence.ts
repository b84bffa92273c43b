// What the record says for and against accepting a story: its warnings, checks and verdicts.
import { listing } from "../../../base/text.ts";
import { formatDuration } from "../../../base/time.ts";
import { describedChanges } from "../../../workflow/describe.ts";
import type { Progress } from "../../../workflow/progress.ts";
import { newTestsInWords } from "../../../workflow/proof.ts";
import type { Story } from "../../../workflow/story.ts";
import { reportOf, type Verdict, wholeSummary } from "../../../workflow/verdict.ts";
import { withoutAttachments } from "../attachments.ts";
import type { Block } from "../text/document.ts";
import { span } from "../text/line.ts";
import { bullets, FAILED, item, PASSED, prose, section, text, UNKNOWN } from "./blocks.ts";

/** What each agent did and said, and what was checked. `tried` is what QA ran. */
export function evidence(story: Story, progress: Progress, tried: Block[]): Block[] {
  const { engineer, reviewer, auditor, qa, files } = progress;
  const diagnosis = section("Debugger's diagnosis", prose(progress.diagnosis));
  const audit = judgement("Security auditor", auditor);
  if (!engineer && !reviewer && !qa) {
    const isLanded = story.status === "uat" || story.status === "uat_feedback";
    const none = isLanded ? [text("None: the loop has no record of this story's work here.")] : [];
    return [...section("Evidence", none), ...diagnosis, ...audit];
  }
  const verdicts = [engineer, reviewer, auditor, qa];
  const described = describedChanges(engineer);
  const changed = files.map((file) => (described.has(file) ? `${file} — ${described.get(file)}` : file));
  return [
    ...section("Reworked for", prose(progress.rework)),
    ...section("You said along the way", bullets(progress.steering?.map(({ text }) => withoutAttachments(text)) ?? [])),
    ...section("What changed", prose(engineer && wholeSummary(engineer))),
    ...section("Files", bullets(changed)),
    ...section("Checks", checkItems(progress)),
    ...diagnosis,
    ...judgement("Reviewer", reviewer),
    ...audit,
    ...judgement(story.workflow === "light" && !reviewer ? "Review and QA" : "QA", qa),
    ...tried,
    ...section("Not checked", uncheckedItems(progress)),
    ...section("Assumptions", bullets(verdicts.flatMap((verdict) => verdict?.assumptions ?? []))),
    ...section("Questions for you", bullets(verdicts.flatMap((verdict) => verdict?.questions ?? []))),
    ...section("Sent back with", bullets(progress.feedback)),
  ];
}

function hasRun({ result }: Progress["commands"][number]): boolean {
  return result === "passed" || result === "failed";
}

function checkItems(progress: Progress): Block[] {
  const { checks, commands } = progress;
  return [
    ...checks.map(({ command, ok, ms, flaky }) =>
      item(ok ? PASSED : FAILED, `${command} (${formatDuration(ms)}${flaky ? ", flaky" : ""})`),
    ),
    ...commands.filter(hasRun).map(({ command, result }) => item(result === "passed" ? PASSED : FAILED, command)),
    ...(checks.length > 0 ? proofOf(progress) : []),
  ];
}

function uncheckedItems({ engineer, reviewer, auditor, qa, checks, commands, unreviewed }: Progress): Block[] {
  const unchecked = [
    ...(checks.length === 0 ? ["No checks ran, so the work is unverified."] : []),
    ...commands.filter((each) => !hasRun(each)).map(({ command, result }) => `${command}: ${result}`),
    // Each names its role, since a later one may have checked what an earlier one could not.
    ...Object.entries({ "the engineer": engineer, "the reviewer": reviewer, "the auditor": auditor, QA: qa }).flatMap(
      ([who, verdict]) => verdict?.not_checked?.map((each) => `${each} (says ${who})`) ?? [],
    ),
    ...unreviewed.map((file) => `${file} was written after the review, and is unreviewed.`),
  ];
  return unchecked.length > 0 ? unchecked.map((each) => item(UNKNOWN, each)) : [text("Nothing was reported.", "dim")];
}

function judgement(judge: string, verdict: Verdict | undefined): Block[] {
  if (!verdict) return [];
  const e2e = verdict.e2e && `End to end: ${verdict.e2e.passed} passed, ${verdict.e2e.failed} failed.`;
  const report = reportOf({ ...verdict, summary: wholeSummary(verdict) });
  return section(`${judge}: ${verdict.verdict}`, [...prose(report), ...prose(e2e)]);
}

/** The evidence's warnings. They stand before all else, so that they are in view when the story is accepted. */
export function warnings(progress: Progress): Block[] {
  const items = progress.warnings.map((words) => item(span("! ", "yellow", "bold"), words, "yellow"));
  return section("Warnings", items, "yellow");
}

/** What a person must see before approving a change to the checks: its diff, and both results. */
export function changedChecks({ changedChecks: changed, approvedChecks }: Progress): Block[] {
  if (changed?.failure === undefined) return [];
  return section(
    changed.id === approvedChecks ? "Changed checks, which you approved" : "Changed checks",
    [
      ...prose(fenced(changed.diff, "diff")),
      item(PASSED, "The story's version passes."),
      item(FAILED, "The base's version fails on the story's code:"),
      ...prose(fenced(changed.failure)),
    ],
    "yellow",
  );
}

/** How the story's new tests fare on the base, and the base's tests on the story's code. */
function proofOf({ proof }: Progress): Block[] {
  if (!proof) return [];
  const { newTests, baseTests } = proof;
  const oldTests = (result: string) =>
    `The tests that it changes ${result} as the base has them (${listing(baseTests?.files ?? [])}).`;
  return [
    item(newTests === "fail_on_base" ? PASSED : UNKNOWN, newTestsInWords(proof)),
    ...(baseTests && baseTests.failure === undefined ? [item(PASSED, oldTests("pass"))] : []),
    ...(baseTests?.failure === undefined ? [] : [item(FAILED, oldTests("fail")), ...prose(fenced(baseTests.failure))]),
  ];
}

function fenced(output: string, language = ""): string {
  return `~~~~~~${language}\n${output}\n~~~~~~`;
}
