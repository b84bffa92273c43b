// One story in full, with the evidence for accepting it. The screen's details and `show` are both this.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { tryReadText } from "../../../base/files.ts";
import { count, dollars } from "../../../base/text.ts";
import { readDelegated } from "../../../record/audit/task-folder.ts";
import type { RecordPaths } from "../../../record/paths.ts";
import { readTimeline } from "../../../record/read.ts";
import { readProgress } from "../../../record/story-store.ts";
import { progressInWords } from "../../../workflow/epics.ts";
import type { Delegated } from "../../../workflow/event.ts";
import type { HoldKind } from "../../../workflow/hold.ts";
import { isAnotherStory } from "../../../workflow/identity.ts";
import { awaitsApproval } from "../../../workflow/planning.ts";
import type { Progress } from "../../../workflow/progress.ts";
import { artifactNames, FAILURE_LOG, STAGES } from "../../../workflow/stages.ts";
import type { Story } from "../../../workflow/story.ts";
import type { Board } from "../board.ts";
import { delegatedInWords } from "../text/delegated.ts";
import type { Block } from "../text/document.ts";
import { span } from "../text/line.ts";
import { bullets, EMPTY_LINE, item, prose, section, storyItem, text } from "./blocks.ts";
import { changedChecks, evidence, warnings } from "./evidence.ts";
import { tryoutBlocks } from "./tryout.ts";

/** How many of an epic's stories the main pane lists. */
const MOST_IN_A_PANE = 50;

/** What the backlog says of a story. This reads no file, so it can be drawn for every key. */
export function storyBlocks(story: Story, board: Board): Block[] {
  return [...summary(story, board, []), ...whatIsAsked(story, board, MOST_IN_A_PANE)];
}

/** A story's whole page, with the evidence and the timeline from the record. */
export function reportBlocks(
  story: Story,
  board: Board,
  paths: RecordPaths,
  heading = story.title,
  { withTryout = true } = {},
): Block[] {
  const progress = readProgress(paths, story.id);
  // The record is another story's until the loop takes this one up.
  if (isAnotherStory(story, progress)) return storyBlocks({ ...story, title: heading }, board);
  const timeline = readTimeline(paths, story.id).map(({ ts, text }) => item(span(`${localTime(ts)}  `, "dim"), text));
  const facts = figures(progress, readDelegated(paths, story.id));
  const hasPlan = awaitsApproval(story, progress);
  return [
    // The figures go after a plan, or a small terminal would show none of it.
    ...summary({ ...story, title: heading }, board, hasPlan ? [] : facts),
    ...warnings(progress),
    ...changedChecks(progress),
    ...(hasPlan ? waitingPlan(progress, paths.plan(story.id), facts) : []),
    ...whatIsAsked(story, board),
    ...evidence(story, progress, withTryout ? tryoutBlocks(paths, story.id, progress.tryout) : []),
    ...artifacts(paths.task(story.id), progress),
    ...section("Needed by", (board.neededBy.get(story.id) ?? []).map(storyItem)),
    ...section("Timeline", timeline),
  ];
}

/** A story's title, its facts with any `more`, and why it waits. */
function summary(story: Story, { waiting, held, epics }: Board, more: string[]): Block[] {
  const asEpic = epics.get(story.id);
  const parent = epics.get(story.epic);
  const milestone = story.milestone || parent?.milestone;
  const facts = [
    asEpic ? `epic · ${progressInWords(asEpic)}` : story.status,
    story.priority ? `priority ${story.priority}` : "",
    asEpic ? "" : `${story.complexity} complexity`,
    story.workflow && `${story.workflow} workflow`,
    parent && `in ${parent.id} (${progressInWords(parent)})`,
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

/** Lines on the story's attempts and cost, and on where its work is. */
function figures(progress: Progress, delegated: Delegated | undefined): string[] {
  const { engineer, failedAttempts, cost, totalCost, costUnknown, commits, worktree, ended, request, shelved } =
    progress;
  const attempts = count(failedAttempts + (ended !== "blocked" && engineer ? 1 : 0), "attempt");
  const inAll = totalCost > cost ? ` (${dollars(totalCost, costUnknown)} in all cycles)` : "";
  const landed = commits.length > 0 ? ` · landed as ${commits.map((commit) => commit.slice(0, 7)).join(", ")}` : "";
  return [
    `${attempts} · cost ${dollars(cost, costUnknown)}${inAll}${landed}`,
    request && `pull request ${request.url}`,
    delegated && `sub-agents ${delegatedInWords(delegated)}`,
    worktree && ended !== "landed" && `worktree ${worktree}`,
    shelved?.branch && `work kept on the branch ${shelved.branch}, until \`ralph-tui clean --yes\``,
  ].flatMap((line) => line || []);
}

/** What the operator is asked to approve: the file as it is now, with any edits of theirs. */
function waitingPlan({ planning }: Progress, file: string, facts: string[]): Block[] {
  const soFar = facts.map((fact) => text(fact));
  return [
    ...section("The plan's reviewer still objects", prose(planning?.objection), "yellow"),
    EMPTY_LINE,
    ...prose(tryReadText(file) ?? `${file} is gone. Ask for a change to have it written again.`),
    ...section("So far", soFar),
  ];
}

/** The files that planning left in the story's folder. */
function artifacts(folder: string, { planning }: Progress): Block[] {
  if (!planning) return [];
  const possible = [...artifactNames(planning.research), FAILURE_LOG];
  // Until there is a plan, its file holds the agents' todo lists.
  const names = possible.filter(
    (name) => existsSync(join(folder, name)) && (planning.plan || name !== STAGES.plan.artifact),
  );
  return section("Planning", names.length > 0 ? [text(names.join(", ")), text(`in ${folder}`, "dim")] : []);
}

/** What the backlog asks of a story. Of an epic's stories it lists at most `most`. */
function whatIsAsked(story: Story, { stories, epics }: Board, most = Number.POSITIVE_INFINITY): Block[] {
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

function localTime(ts: string): string {
  const time = new Date(ts);
  const two = (part: number) => String(part).padStart(2, "0");
  return `${two(time.getMonth() + 1)}-${two(time.getDate())} ${two(time.getHours())}:${two(time.getMinutes())}`;
}
