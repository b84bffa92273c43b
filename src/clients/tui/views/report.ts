// One story in full, with the evidence for accepting it. The screen's details and `show` are both this.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { count, dollars, listing } from "../../../base/text.ts";
import { formatDuration } from "../../../base/time.ts";
import { readDelegated } from "../../../record/audit/task-folder.ts";
import type { RecordPaths } from "../../../record/paths.ts";
import { readText, readTimeline } from "../../../record/read.ts";
import { readProgress } from "../../../record/story-store.ts";
import { describedChanges } from "../../../workflow/describe.ts";
import { progressInWords } from "../../../workflow/epics.ts";
import type { Delegated } from "../../../workflow/event.ts";
import type { HoldKind } from "../../../workflow/hold.ts";
import { isAnotherStory } from "../../../workflow/identity.ts";
import { awaitsApproval } from "../../../workflow/planning.ts";
import type { Progress } from "../../../workflow/progress.ts";
import { newTestsInWords } from "../../../workflow/proof.ts";
import { artifactNames, FAILURE_LOG, STAGES } from "../../../workflow/stages.ts";
import type { Story } from "../../../workflow/story.ts";
import { reportOf, type Verdict, wholeSummary } from "../../../workflow/verdict.ts";
import { withoutAttachments } from "../attachments.ts";
import type { Board } from "../board.ts";
import type { Note } from "../notes.ts";
import { delegatedInWords } from "../text/bytes.ts";
import type { Block } from "../text/document.ts";
import { span } from "../text/line.ts";
import { marked } from "../text/wrap.ts";
import { bullets, FAILED, item, PASSED, prose, section, storyItem, text, UNKNOWN } from "./blocks.ts";
import { tryoutBlocks } from "./tryout.ts";

const MOST_IN_A_PANE = 50;

/** What the backlog says of a story. This reads no file, so it can be drawn for every key. */
export function storyBlocks(story: Story, around: Board): Block[] {
  return [...summary(story, around, []), ...request(story, around, MOST_IN_A_PANE)];
}

/** A story's whole page, with the evidence and the timeline from the record. */
export function reportBlocks(
  story: Story,
  around: Board,
  paths: RecordPaths,
  heading = story.title,
  { withTryout = true } = {},
): Block[] {
  const progress = readProgress(paths, story.id);
  // The record is another story's until the loop takes this one up.
  if (isAnotherStory(story, progress)) return storyBlocks({ ...story, title: heading }, around);
  const timeline = readTimeline(paths, story.id).map(({ ts, text }) => item(span(`${localTime(ts)}  `, "dim"), text));
  const facts = figures(progress, readDelegated(paths, story.id));
  const hasPlan = awaitsApproval(story, progress);
  return [
    ...summary({ ...story, title: heading }, around, hasPlan ? [] : facts),
    ...warnings(progress),
    ...changedChecks(progress),
    // Little may stand before a plan, or a small terminal would show none of it.
    ...(hasPlan
      ? [
          ...waitingPlan(progress, paths.plan(story.id)),
          ...section(
            "So far",
            facts.map((fact) => text(fact)),
          ),
        ]
      : []),
    ...request(story, around),
    ...evidence(story, progress, withTryout ? tryoutBlocks(paths, story.id, progress.tryout) : []),
    ...artifacts(paths.task(story.id), progress),
    ...section("Needed by", (around.neededBy.get(story.id) ?? []).map(storyItem)),
    ...section("Timeline", timeline),
  ];
}

function summary(story: Story, { waiting, held, epics }: Board, more: string[]): Block[] {
  const [own, above] = [epics.get(story.id), epics.get(story.epic)];
  const milestone = story.milestone || above?.milestone;
  const facts = [
    own ? `epic · ${progressInWords(own)}` : story.status,
    story.priority ? `priority ${story.priority}` : "",
    own ? "" : `${story.complexity} complexity`,
    story.workflow && `${story.workflow} workflow`,
    above && `in ${above.id} (${progressInWords(above)})`,
    milestone && `milestone ${milestone}`,
  ];
  const reason = waiting.get(story.id);
  return [
    text(story.title, "bold"),
    ...[facts.filter(Boolean).join(" · "), ...more].map((line) => text(line, "dim")),
    ...(reason ? [text(waitInWords(story, reason, held.get(story.id)), "yellow")] : []),
  ];
}

function waitInWords({ id, status }: Story, reason: string, hold?: HoldKind): string {
  // The hold's own words send the reader to the file, but what waits follows here.
  if (hold === "plan") return `Its plan waits for approval: A on the screen, or \`ralph-tui approve ${id}\`.`;
  if (hold === "landing")
    return `It waits for your approval. A, or \`ralph-tui approve ${id}\`, lands it; f, or \`feedback\`, sends it back.`;
  if (hold === "checks")
    return `Only its own version of the checks passes. A on the screen, or \`ralph-tui approve ${id}\`, lands it; f, or \`revise\`, sends it back.`;
  return `${status === "blocked" ? "Blocked" : "Waits"}: ${reason}`;
}

function figures(progress: Progress, delegated: Delegated | undefined): string[] {
  const { engineer, failedAttempts, cost, totalCost, costUnknown, commits, worktree, ended, request, shelved } =
    progress;
  const attempts = count(failedAttempts + (ended !== "blocked" && engineer ? 1 : 0), "attempt");
  const spent = `cost ${dollars(cost, costUnknown)}${totalCost > cost ? ` (${dollars(totalCost, costUnknown)} in all cycles)` : ""}`;
  const landed = commits.length > 0 ? ` · landed as ${commits.map((commit) => commit.slice(0, 7)).join(", ")}` : "";
  return [
    `${attempts} · ${spent}${landed}`,
    request && `pull request ${request.url}`,
    delegated && `sub-agents ${delegatedInWords(delegated)}`,
    worktree && ended !== "landed" && `worktree ${worktree}`,
    shelved?.branch && `work kept on the branch ${shelved.branch}, until \`ralph-tui clean --yes\``,
  ].flatMap((line) => line || []);
}

/** What the operator is asked to approve: the file as it is now, with any edits of theirs. */
function waitingPlan({ planning }: Progress, file: string): Block[] {
  return [
    ...section("The plan's reviewer still objects", prose(planning?.objection), "yellow"),
    () => [[]],
    ...prose(readText(file) ?? `${file} is gone. Ask for a change to have it written again.`),
  ];
}

function artifacts(folder: string, { planning }: Progress): Block[] {
  if (!planning) return [];
  const possible = [...artifactNames(planning.research), FAILURE_LOG];
  // Until there is a plan, its file holds the agents' todo lists.
  const names = possible.filter(
    (name) => existsSync(join(folder, name)) && (planning.plan || name !== STAGES.plan.artifact),
  );
  return section("Planning", names.length > 0 ? [text(names.join(", ")), text(`in ${folder}`, "dim")] : []);
}

/** The evidence's warnings. They stand before all else, so that they are in view when the story is accepted. */
function warnings(progress: Progress): Block[] {
  const warning =
    (words: string): Block =>
    (width) =>
      marked([span("! ", "yellow", "bold")], words, width, "yellow");
  return section("Warnings", progress.warnings.map(warning), "yellow");
}

/** What a person must see before approving a change to the checks: its diff, and both results. */
function changedChecks({ changedChecks: changed, approvedChecks }: Progress): Block[] {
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

function request(story: Story, { stories, epics }: Board, most = Number.POSITIVE_INFINITY): Block[] {
  const members = epics.get(story.id)?.stories ?? [];
  const rest = members.length > most ? [text(`… and ${members.length - most} more, which enter shows`, "dim")] : [];
  const dependency = (note: string) => (id: string) => {
    const other = stories.get(id);
    return other ? storyItem({ ...other, title: other.title + note }) : item(span("· ", "dim"), `${id}${note}`);
  };
  return [
    ...section("Description", prose(story.description)),
    ...section("Stories", [...members.slice(0, most).map(storyItem), ...rest]),
    ...section("Acceptance criteria", bullets(story.acceptance)),
    ...section("Feedback", [...prose(story.uatFeedback), ...prose(story.reviewFeedback)]),
    ...section("Depends on", [
      ...story.requires.map(dependency("")),
      ...story.requiresReviewed.map(dependency(", once accepted")),
    ]),
    ...section("Testing", bullets(story.testing)),
    ...section("Notes", prose(story.notes)),
  ];
}

function evidence(story: Story, progress: Progress, tried: Block[]): Block[] {
  const { engineer, reviewer, auditor, qa, files, checks, commands } = progress;
  const diagnosis = section("Debugger's diagnosis", prose(progress.diagnosis));
  const audit = judgement("Security auditor", auditor);
  if (!engineer && !reviewer && !qa) {
    const isLanded = story.status === "uat" || story.status === "uat_feedback";
    const none = isLanded ? [text("None: the loop has no record of this story's work here.")] : [];
    return [...section("Evidence", none), ...diagnosis, ...audit];
  }
  const verdicts = [engineer, reviewer, auditor, qa];
  const described = describedChanges(engineer);
  const ran = commands.filter(({ result }) => result === "passed" || result === "failed");
  const unchecked = [
    ...(checks.length === 0 ? ["No checks ran, so the work is unverified."] : []),
    ...commands.filter((each) => !ran.includes(each)).map(({ command, result }) => `${command}: ${result}`),
    // A later role may have checked what an earlier one could not.
    ...Object.entries({ "the engineer": engineer, "the reviewer": reviewer, "the auditor": auditor, QA: qa }).flatMap(
      ([who, verdict]) => verdict?.not_checked?.map((each) => `${each} (says ${who})`) ?? [],
    ),
    ...progress.unreviewed.map((file) => `${file} was written after the review, and is unreviewed.`),
  ];
  return [
    ...section("Reworked for", prose(progress.rework)),
    ...section("You said along the way", bullets(progress.steering?.map(({ text }) => withoutAttachments(text)) ?? [])),
    ...section("What changed", prose(engineer && wholeSummary(engineer))),
    ...section(
      "Files",
      bullets(files.map((file) => (described.has(file) ? `${file} — ${described.get(file)}` : file))),
    ),
    ...section("Checks", [
      ...checks.map(({ command, ok, ms, flaky }) =>
        item(ok ? PASSED : FAILED, `${command} (${formatDuration(ms)}${flaky ? ", flaky" : ""})`),
      ),
      ...ran.map(({ command, result }) => item(result === "passed" ? PASSED : FAILED, command)),
      ...(checks.length > 0 ? proofOf(progress) : []),
    ]),
    ...diagnosis,
    ...judgement("Reviewer", reviewer),
    ...audit,
    ...judgement(story.workflow === "light" && !reviewer ? "Review and QA" : "QA", qa),
    ...tried,
    ...section(
      "Not checked",
      unchecked.length > 0 ? unchecked.map((each) => item(UNKNOWN, each)) : [text("Nothing was reported.", "dim")],
    ),
    ...section("Assumptions", bullets(verdicts.flatMap((verdict) => verdict?.assumptions ?? []))),
    ...section("Questions for you", bullets(verdicts.flatMap((verdict) => verdict?.questions ?? []))),
    ...section("Sent back with", bullets(progress.feedback)),
  ];
}

function judgement(judge: string, verdict: Verdict | undefined): Block[] {
  if (!verdict) return [];
  const e2e = verdict.e2e && `End to end: ${verdict.e2e.passed} passed, ${verdict.e2e.failed} failed.`;
  return section(
    `${judge}: ${verdict.verdict}`,
    [reportOf({ ...verdict, summary: wholeSummary(verdict) }), e2e].flatMap(prose),
  );
}

function localTime(ts: string): string {
  const time = new Date(ts);
  const two = (part: number) => String(part).padStart(2, "0");
  return `${two(time.getMonth() + 1)}-${two(time.getDate())} ${two(time.getHours())}:${two(time.getMinutes())}`;
}

export function noteTitle(note: Note): string {
  return note.kind === "idea" ? "Idea" : `Question ${note.question.id}`;
}

/** An agent's question or idea in full. */
export function noteBlocks(note: Note, { stories }: Board): Block[] {
  const facts = (...all: string[]) => text(all.filter(Boolean).join(" · "), "dim");
  if (note.kind === "idea") {
    const { title, priority, source, file, description } = note.idea;
    return [
      text(title, "bold"),
      facts(priority && `${priority} priority`, source && `from ${source}`, basename(file)),
      ...section("Description", prose(description)),
    ];
  }
  const { text: question, source, story: id } = note.question;
  const story = stories.get(id);
  return [
    text(question, "bold"),
    facts(source && `from ${source}`),
    ...section("Asked about", story ? [storyItem(story)] : prose(id)),
  ];
}
