// One round between the backlog and a tracker. Each step is worked out afresh from the two, so a round that is cut
// short anywhere is finished by the next, and nothing is done twice.

import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import type { Redact } from "../../base/secrets.ts";
import { readStored, writeStored } from "../../base/stored-json.ts";
import { oneLine, paragraphs, plain } from "../../base/text.ts";
import { ensureFolder, type RecordPaths } from "../../record/paths.ts";
import { inspectState } from "../../record/story-store.ts";
import { unblock } from "../../workflow/edits.ts";
import { epicsOf } from "../../workflow/epics.ts";
import { type Holds, holdOn } from "../../workflow/hold.ts";
import { hasLanded, isBlocked, isFinished, type Story } from "../../workflow/story.ts";
import { acceptAll, reopenEpics } from "../accept.ts";
import type { BacklogFile } from "../file.ts";
import { closeStory } from "../manage.ts";
import { type Mark, markIn, phaseOf, type Standing, standingOf, statusText, withMark } from "./status-comment.ts";
import type { Comment, Ticket, Tracker } from "./tracker.ts";

export interface SyncParts {
  tracker: Tracker;
  backlog: BacklogFile;
  paths: RecordPaths;
  holds(): Holds;
  redact: Redact;
  /** Throws if the backlog in the checkout is not the one to work from just now. */
  requireBacklog(): Promise<void>;
}

/** What a round has to say. `info` tells of a change, `warning` of something not heeded, and `error` of a failure. */
export interface SyncNote {
  level: "info" | "warning" | "error";
  text: string;
  story?: string;
}

/** One issue, while a round deals with it. */
interface Visit {
  address: string;
  ticket: Ticket;
  comment?: Comment;
  mark?: Mark;
  say(level: SyncNote["level"], text: string, story?: string): void;
}

/** The issues that are still owed a last word, each with the time of the last reply that was taken from it. */
const Followed = z.object({ issues: z.record(z.string(), z.number()) });

/** An edit this long before the label may have come after its setter had read the issue. */
const READING_MS = 60_000;
const EDITED =
  "someone without write access edited it after the label was set, or in the minute before. Read it again, then remove the label and set it anew.";
const DELETED = "was deleted from the backlog. To have it added again, remove the label and set it anew.";
const ELSEWHERE =
  "its comment tells of a story that has landed or ended, and that this backlog lacks. Pull, or remove the label and set it anew.";
const FENCED_CODE = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;
/** Matches an unticked box, except what an issue form asks its author to tick, such as "I am willing to send a pull request". */
const OPEN_BOX = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]+\[ \][ \t]+(?!I['’]|I (?!can )|Yes\b|No[,.])(\S.*)/gm;

export class TrackerSync {
  /** How each issue and its story stood when they were last dealt with. While both stay so, the issue is not read. */
  private readonly seen = new Map<string, { stamp?: string; source: string; standing: string }>();
  private followed: Record<string, number> = {};

  constructor(private readonly parts: SyncParts) {}

  /** Runs a round. It throws what stops the whole of it, such as an outage. With `isThorough`, every issue is read. */
  async round(onNote: (note: SyncNote) => void, signal: AbortSignal, isThorough = false): Promise<void> {
    const { tracker, backlog, paths, holds, requireBacklog } = this.parts;
    await requireBacklog();
    this.followed = Followed.safeParse(readStored(paths.tracker)).data?.issues ?? {};
    const stamps = await tracker.list();
    const unfinished = backlog.read().stories.flatMap(({ status, source }) => (isFinished(status) ? [] : source));
    const addresses = new Set([...stamps.keys(), ...unfinished, ...Object.keys(this.followed)]);
    const held = holds();

    for (const address of [...addresses].filter((each) => tracker.owns(each))) {
      if (signal.aborted) return;
      const [stamp, last] = [stamps.get(address), this.seen.get(address)];
      const standing = (source: string) => JSON.stringify(this.standing(source, held) ?? null);
      if (!isThorough && stamp && last?.stamp === stamp && last.standing === standing(last.source)) continue;
      const say: Visit["say"] = (level, text, story) => onNote({ level, story, text: `${address} ${text}` });
      try {
        const { source, told = null } = await this.visit(address, say, held);
        this.seen.set(address, { stamp, source, standing: JSON.stringify(told) });
      } catch (error) {
        if (!tracker.isAboutOneIssue(error)) throw error;
        // It may have been deleted. If it is open and has the label, the next round finds it anyway.
        const orphan = !stamp && unfinished.includes(address) && this.storyFrom(address);
        const remedy = orphan ? ` If the issue is gone, take \`source\` out of ${orphan.id} in the backlog.` : "";
        say("error", `cannot be synced. ${messageOf(error)}${remedy}`);
        if (!stamp) this.follow(address, undefined);
      }
    }
  }

  /** Takes in what happened on an issue, and then tells it of its story. Returns the story's source, and what was told. */
  private async visit(address: string, say: Visit["say"], holds: Holds): Promise<{ source: string; told?: Standing }> {
    const ticket = await this.parts.tracker.read(address);
    const comment = await this.statusComment(ticket);
    const visit: Visit = { address, ticket, comment, mark: comment && markIn(comment.raw), say };
    await this.parts.requireBacklog();
    // The address changes when a repository is renamed, and the comment still has the old one.
    const source = [address, visit.mark?.source].find((each) => each && this.standing(each, holds));
    const story = source && this.storyFrom(source);
    if (source) this.follow(address, this.followed[address] ?? 0);
    else if (!(await this.hasHadStory(visit))) await this.take(visit);
    if (story) {
      await this.hearTurn(visit, story);
      await this.hearReplies(visit, story.id);
    }

    const told = this.standing(source ?? address, holds);
    if (told) await this.tell(visit, told);
    if (!told || told.phase === "finished") this.follow(address, undefined);
    return { source: source ?? address, told };
  }

  /** Finds the comment to edit. One that only looks like it, by a stranger or a bot, is passed over. */
  private async statusComment({ comments }: Ticket): Promise<Comment | undefined> {
    for (const comment of comments.filter(({ raw }) => markIn(raw)))
      if (comment.isOwn || (await this.parts.tracker.hasWriteAccess(comment.by))) return comment;
    return undefined;
  }

  /**
   * Whether an issue without a story has had one since its label was set, and says so. One that was never finished
   * and that this checkout has not seen does not count: it was lost with its checkout.
   */
  private async hasHadStory(visit: Visit): Promise<boolean> {
    const { address, ticket, mark, say } = visit;
    if (!mark || mark.phase === "refused" || (ticket.labelled?.at ?? 0) > mark.labelled) return false;
    if (address in this.followed) {
      await this.write(visit, { source: address, phase: "deleted" }, `ralph-tui: This issue's story ${DELETED}`);
      say("info", `has no story any more: it ${DELETED}`);
      return true;
    }
    const hasEnded = mark.phase === "landed" || mark.phase === "finished";
    if (hasEnded) say("warning", `is not taken: ${ELSEWHERE}`);
    return hasEnded || mark.phase === "deleted";
  }

  /** Adds the issue as a story, if someone with write access has vouched for it as it reads now. */
  private async take(visit: Visit): Promise<void> {
    const { tracker, backlog } = this.parts;
    const { address, ticket, say } = visit;
    const { labelled, title, text } = ticket;
    if (!ticket.isOpen || !labelled) return;
    if (!(await tracker.hasWriteAccess(labelled.by)))
      return say("warning", "is not taken: no person with write access set its label. Remove it and set it anew.");
    for (const { by } of ticket.edits.filter(({ at }) => at >= labelled.at - READING_MS)) {
      if (await tracker.hasWriteAccess(by)) continue;
      say("warning", `is not taken: ${EDITED}`);
      return this.write(visit, { source: address, phase: "refused" }, `ralph-tui has not taken this issue: ${EDITED}`);
    }

    const acceptance = [...text.replace(FENCED_CODE, "").matchAll(OPEN_BOX)].map(([, words = ""]) => words.trim());
    const draft = { title: oneLine(title) || address, description: text, acceptance };
    for (const { id } of await backlog.addAll([{ ...draft, trusted: false, source: address }]))
      say("info", `is added as ${id}: ${draft.title}`, id);
    this.follow(address, 0);
  }

  /** Closes, accepts or reopens a story whose issue was closed or reopened since the comment's phase began. */
  private async hearTurn({ ticket, mark, say }: Visit, story: Story): Promise<void> {
    const { tracker, backlog, paths } = this.parts;
    const { id, status } = story;
    const turn = ticket.turns.slice(mark?.turns ?? 0).at(-1);
    if (!turn || (turn.to === "open") !== isFinished(status)) return;
    // The story has changed sides since the issue was told, and the backlog is the truth.
    if (isFinished(status) !== (mark?.phase === "finished")) return;
    // "Fixes #12" in the story's own commit or pull request is nobody's decision.
    if (turn.byCode && (status === "testing" || inspectState(paths, id).progress.commits.length > 0)) return;

    const was = `was ${turn.to === "open" ? "reopened" : "closed"}`;
    if (!(await tracker.hasWriteAccess(turn.by))) {
      say("warning", `${was}, but by no person with write access, so ${id} stays as it is.`, id);
    } else if (story.isEpic) {
      say("warning", `${was}, but ${id} is an epic, which follows its stories. Close or reopen those.`, id);
    } else if (status === "closed") {
      await backlog.update(id, (fresh) => unblock(fresh));
      await reopenEpics(backlog, id);
      say("info", `${was} by ${turn.by}, so ${id} is back in todo.`, id);
    } else if (!hasLanded(backlog.story(id).status)) {
      await closeStory(backlog, paths, id);
      say("info", `${was} by ${turn.by}, so ${id} is closed.`, id);
    } else if (turn.to === "done" && !turn.byCode && mark?.phase === "landed" && phaseOf(story) === "landed") {
      await acceptAll(backlog, id);
      say("info", `${was} by ${turn.by}, so ${id} is accepted.`, id);
    } else {
      say("warning", `${was}, but ${id} has landed, and stays as it is. \`ralph-tui revert ${id}\` undoes it.`, id);
    }
  }

  /** Unblocks a story with what people with write access have replied since the comment said that it is blocked. */
  private async hearReplies({ address, ticket, mark, say }: Visit, id: string): Promise<void> {
    const { tracker, backlog } = this.parts;
    const isAsking = (story: Story) => isBlocked(story) && phaseOf(story) === mark?.phase;
    if (!mark || !isAsking(backlog.story(id))) return;
    const since = Math.max(mark.lastComment, this.followed[address] ?? 0);
    const replies: Comment[] = [];
    for (const reply of ticket.comments.filter(({ at, raw }) => at > since && !markIn(raw))) {
      const { by, editedBy = by } = reply;
      // A quotation may be of a stranger.
      const text = reply.text.replace(/^ *>.*\n?/gm, "").trim();
      if (text && (await tracker.hasWriteAccess(by)) && (await tracker.hasWriteAccess(editedBy)))
        replies.push({ ...reply, text });
    }
    const last = replies.at(-1);
    if (!last) return;
    const answer = paragraphs(...replies.map(({ text }) => text));
    const { before } = await backlog.update(id, (story) => (isAsking(story) ? unblock(story, answer) : {}));
    this.follow(address, last.at);
    if (isAsking(before)) say("info", `has an answer by ${last.by}, so ${id} is back in todo.`, id);
  }

  /** Brings the comment and the issue's state in line with the story. Their order lets the next round finish the job. */
  private async tell(visit: Visit, standing: Standing): Promise<void> {
    const { tracker, redact } = this.parts;
    const { ticket, comment, mark, say } = visit;
    const { id, status, phase } = standing;
    if (!ticket.isOpen && mark?.phase === "finished" && phase !== "finished") {
      await tracker.setState(ticket, "open");
      say("info", `is reopened, as ${id} is.`, id);
    }
    await this.write(visit, standing, statusText(redact(standing), ticket.isPublic, comment?.raw));
    const wasReopened = mark?.phase === "finished" && ticket.turns.length > mark.turns;
    if (ticket.isOpen && phase === "finished" && !wasReopened) {
      await tracker.setState(ticket, status === "done" ? "done" : "closed");
      say("info", `is closed, as ${id} is ${status}.`, id);
    }
  }

  /** Writes the comment, unless it reads so already. */
  private async write(visit: Visit, { source, phase }: Pick<Mark, "source" | "phase">, text: string): Promise<void> {
    const { ticket, comment, mark } = visit;
    const now = { source, phase, turns: ticket.turns.length, lastComment: ticket.comments.at(-1)?.at ?? 0 };
    const whole = withMark({ ...(mark?.phase === phase ? mark : now), labelled: ticket.labelled?.at ?? 0 }, text);
    if (whole !== plain(comment?.raw ?? "").trim()) await this.parts.tracker.comment(ticket, whole, comment);
  }

  private storyFrom(source: string): Story | undefined {
    return this.parts.backlog.read().stories.find((story) => story.source === source);
  }

  /** Where the story from `source` stands, in the backlog or the archive. */
  private standing(source: string, holds: Holds): Standing | undefined {
    const { backlog, paths } = this.parts;
    const story = this.storyFrom(source);
    if (story) {
      const waitsForPerson = (holdOn(story, holds)?.kind ?? "remote") !== "remote";
      // An epic is `closed` also when its stories were accepted.
      const epic = story.isEpic ? epicsOf(backlog.read()).find(({ id }) => id === story.id) : undefined;
      const status = story.status === "closed" && epic?.accepted ? "done" : story.status;
      return standingOf({ ...story, status }, inspectState(paths, story.id).progress, waitsForPerson);
    }
    const id = backlog.read().archive.find((each) => each.source === source)?.id;
    if (!id) return undefined;
    return { id, source, status: "done", phase: "finished", reason: "", waitsForPerson: false, evidence: [] };
  }

  /** Notes that an issue is still followed, with the time of the last reply taken from it, or with undefined that it is not. */
  private follow(address: string, lastReply: number | undefined): void {
    if (this.followed[address] === lastReply) return;
    const { paths } = this.parts;
    if (lastReply === undefined) delete this.followed[address];
    else this.followed[address] = lastReply;
    ensureFolder(paths, paths.durable);
    writeStored(paths.tracker, { issues: this.followed });
  }
}
