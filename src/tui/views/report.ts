// One story in full, with the evidence for accepting it. The screen's details and `show` are both this.
import { basename } from "node:path";
import { formatDuration } from "../../domain/duration.ts";
import type { Progress } from "../../domain/progress.ts";
import { type Backlog, hasLanded, type Story } from "../../domain/story.ts";
import { count, dollars } from "../../domain/text.ts";
import { reportOf, type Verdict } from "../../domain/verdict.ts";
import type { RecordPaths } from "../../record/paths.ts";
import { readProgress, readTimeline } from "../../record/read.ts";
import type { Board } from "../board.ts";
import type { Note } from "../notes.ts";
import type { Block } from "../text/document.ts";
import { type Span, type Style, span } from "../text/line.ts";
import { markdown } from "../text/markdown.ts";
import { hang, marked, wrapText } from "../text/wrap.ts";

type Surroundings = Pick<Board, "stories" | "waiting">;

const [PASSED, FAILED, UNKNOWN] = [span("✓ ", "green"), span("✗ ", "red"), span("? ", "yellow")];

/** What the backlog says of a story. This reads no file, so it can be drawn for every key. */
export function storyBlocks(story: Story, around: Surroundings): Block[] {
  return [...summary(story, around, []), ...request(story, around)];
}

export function reportBlocks(story: Story, backlog: Backlog, around: Surroundings, paths: RecordPaths): Block[] {
  const progress = readProgress(paths, story.id);
  const timeline = readTimeline(paths, story.id).map(({ ts, text }) => item(span(`${localTime(ts)}  `, "dim"), text));
  return [
    ...summary(story, around, figures(progress)),
    ...warnings(progress),
    ...request(story, around),
    ...evidence(story, progress),
    ...section("Needed by", directDependants(story, backlog).map(storyItem)),
    ...section("Timeline", timeline),
  ];
}

export function noteTitle(note: Note): string {
  return note.kind === "idea" ? "Idea" : `Question ${note.question.id}`;
}

export function noteBlocks(note: Note, { stories }: Surroundings): Block[] {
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

function directDependants({ id }: Story, { stories }: Backlog): Story[] {
  return stories.filter(({ requires, requiresReviewed }) => requires.includes(id) || requiresReviewed.includes(id));
}

function summary(story: Story, { waiting }: Surroundings, more: string[]): Block[] {
  const facts = [story.status, story.priority ? `priority ${story.priority}` : "", `${story.complexity} complexity`];
  const reason = waiting.get(story.id);
  return [
    text(story.title, "bold"),
    ...[facts.filter(Boolean).join(" · "), ...more].map((line) => text(line, "dim")),
    ...(reason ? [text(`${story.status === "blocked" ? "Blocked" : "Waits"}: ${reason}`, "yellow")] : []),
  ];
}

function figures({ engineer, failedAttempts, cost, totalCost, commits, worktree, ended }: Progress): string[] {
  const attempts = count(failedAttempts + (ended !== "blocked" && engineer ? 1 : 0), "attempt");
  const spent = `cost ${dollars(cost)}${totalCost > cost ? ` (${dollars(totalCost)} in all cycles)` : ""}`;
  const landed = commits.length > 0 ? ` · landed as ${commits.map((commit) => commit.slice(0, 7)).join(", ")}` : "";
  return [`${attempts} · ${spent}${landed}`, ...(worktree && ended !== "landed" ? [`worktree ${worktree}`] : [])];
}

/** They stand before all else, so that they are in view when the story is accepted. */
function warnings(progress: Progress): Block[] {
  const warning =
    (words: string): Block =>
    (width) =>
      marked([span("! ", "yellow", "bold")], words, width, "yellow");
  return section("Warnings", progress.warnings.map(warning), "yellow");
}

function request(story: Story, { stories }: Surroundings): Block[] {
  const dependency = (note: string) => (id: string) => {
    const other = stories.get(id);
    return other ? storyItem({ ...other, title: other.title + note }) : item(span("· ", "dim"), `${id}${note}`);
  };
  return [
    ...section("Description", prose(story.description)),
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

function evidence(story: Story, progress: Progress): Block[] {
  const { engineer, reviewer, auditor, qa, files, checks, commands } = progress;
  const diagnosis = section("Debugger's diagnosis", prose(progress.diagnosis));
  const audit = judgement("Security auditor", auditor);
  if (!engineer && !reviewer && !qa) {
    const isLanded = story.status === "uat" || story.status === "uat_feedback";
    const none = isLanded ? [text("None: the loop has no record of this story's work here.")] : [];
    return [...section("Evidence", none), ...diagnosis, ...audit];
  }
  const verdicts = [engineer, reviewer, auditor, qa];
  const described = new Map(
    engineer?.changes?.map(({ path, description }) => [path.replace(/^\.\//, ""), ` — ${description}`]),
  );
  const ran = commands.filter(({ result }) => result === "passed" || result === "failed");
  const unchecked = [
    ...(checks.length === 0 ? ["No checks ran, so the work is unverified."] : []),
    ...commands.filter((each) => !ran.includes(each)).map(({ command, result }) => `${command}: ${result}`),
    ...verdicts.flatMap((verdict) => verdict?.not_checked ?? []),
    ...progress.unreviewed.map((file) => `${file} was written after the review, and is unreviewed.`),
  ];
  return [
    ...section("Reworked for", prose(progress.rework)),
    ...section("What changed", prose(engineer?.summary)),
    ...section("Files", bullets(files.map((file) => file + (described.get(file) ?? "")))),
    ...section("Checks", [
      ...checks.map(({ command, ok, ms }) => item(ok ? PASSED : FAILED, `${command} (${formatDuration(ms)})`)),
      ...ran.map(({ command, result }) => item(result === "passed" ? PASSED : FAILED, command)),
    ]),
    ...diagnosis,
    ...judgement("Reviewer", reviewer),
    ...audit,
    ...judgement("QA", qa),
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
  return section(`${judge}: ${verdict.verdict}`, [reportOf(verdict), e2e].flatMap(prose));
}

/** Nothing at all if it has no content. */
function section(title: string, content: Block[], colour: Style = "cyan"): Block[] {
  if (content.length === 0) return [];
  const indented = content.map(
    (block): Block =>
      (width) =>
        hang([span("  ")], block(width - 2)),
  );
  return [() => [[], [span(title, colour, "bold")]], ...indented];
}

function text(words: string, ...styles: Style[]): Block {
  return (width) => wrapText(words, width, ...styles);
}

function prose(words: string | undefined): Block[] {
  return words ? [(width) => markdown(words, width)] : [];
}

function item(mark: Span, words: string): Block {
  return (width) => marked([mark], words.trim(), width);
}

function bullets(items: string[]): Block[] {
  return items.map((words) => item(span("• ", "dim"), words));
}

function storyItem({ id, title, status }: Story): Block {
  return item(hasLanded(status) ? PASSED : span("○ ", "dim"), `${id} ${title} (${status})`);
}

function localTime(ts: string): string {
  const time = new Date(ts);
  const two = (part: number) => String(part).padStart(2, "0");
  return `${two(time.getMonth() + 1)}-${two(time.getDate())} ${two(time.getHours())}:${two(time.getMinutes())}`;
}
