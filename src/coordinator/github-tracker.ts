// GitHub Issues as a tracker.

import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import type { Comment, Ticket, TicketState, Tracker } from "../backlog/trackers/tracker.ts";
import { EXIT, UserError } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { awakeMs } from "../base/time.ts";
import { isForbidden } from "../github/access.ts";
import { type Access, Gh, Refusal } from "../github/gh.ts";
import { labelledIssues, mayPush, readHistory } from "../github/issue-history.ts";
import { CAN_PUSH } from "../github/pulls.ts";
import { repoOf } from "../github/repo.ts";
import { shownText } from "../github/shown-text.ts";
import type { TrackerConfig } from "../workflow/config.ts";

/** The pause that GitHub asks for between two writes. */
const WRITE_GAP_MS = 1000;

export class GitHubTracker implements Tracker {
  /** Who may push, as asked in this round. */
  private readonly writers = new Map<string, boolean>();
  private readonly prefix: string;
  private nextWrite = 0;

  static async open(access: Access, config: TrackerConfig): Promise<Tracker> {
    return new GitHubTracker(new Gh(access, await repoOf(access, config.remote)), config);
  }

  private constructor(
    private readonly gh: Gh,
    private readonly config: TrackerConfig,
  ) {
    const { host, owner, name } = gh.repo;
    this.prefix = `https://${host}/${owner}/${name}/issues/`.toLowerCase();
  }

  async check(): Promise<string> {
    const { gh, config } = this;
    const named = `${gh.repo.owner}/${gh.repo.name}`;
    const { issues, login, permission } = await labelledIssues(gh, config.label);
    if (!CAN_PUSH.includes(permission)) {
      const remedy = "Ask for write access, or log gh in to another account.";
      throw new UserError(`${login} may not write to ${named}. ${remedy}`, EXIT.failed);
    }
    // It has no title, so with the permission it is refused as invalid.
    if (await isForbidden(gh.rest("issues", z.unknown(), {})))
      throw new UserError("gh's token lacks the permission Issues (write). Grant it, or use another.", EXIT.failed);
    return `${login} follows the label "${config.label}" on ${named}, which is on ${count(issues.length, "open issue")}`;
  }

  owns(address: string): boolean {
    return address.startsWith(this.prefix) && /^\d+$/.test(address.slice(this.prefix.length));
  }

  async list(): Promise<Map<string, string>> {
    this.writers.clear();
    const { issues } = await labelledIssues(this.gh, this.config.label);
    return new Map(issues.map((issue) => [this.prefix + issue.number, JSON.stringify(issue)]));
  }

  async read(address: string): Promise<Ticket> {
    const issue = await readHistory(this.gh, Number(address.slice(this.prefix.length)));
    const isOurs = (label?: { name: string }) => label?.name.toLowerCase() === this.config.label.toLowerCase();
    const events = issue.events.map((event) => ({ ...event, by: event.actor, at: event.createdAt }));
    const eventsOf = (...types: string[]) => events.filter(({ __typename }) => types.includes(__typename));
    return {
      id: issue.id,
      title: shownText({ body: issue.title }),
      text: shownText(issue),
      isOpen: !issue.closed,
      isPublic: !issue.isPrivate,
      labelled: issue.labels.some(isOurs) ? events.findLast(({ label }) => isOurs(label)) : undefined,
      edits: [
        ...eventsOf("RenamedTitleEvent"),
        ...issue.edits.map(({ editor, editedAt }) => ({ by: editor, at: editedAt })),
        // An author can delete revisions from the history, but not this.
        ...(issue.lastEditedAt ? [{ by: issue.editor, at: issue.lastEditedAt }] : []),
      ],
      comments: issue.comments.map((comment) => ({
        id: comment.id,
        by: comment.author,
        at: comment.createdAt,
        raw: comment.body,
        text: shownText(comment),
        editedBy: comment.lastEditedAt ? comment.editor : undefined,
        isOwn: comment.viewerDidAuthor || comment.byJob,
      })),
      turns: eventsOf("ClosedEvent", "ReopenedEvent").map(({ __typename, by, at, stateReason, closer }) => ({
        by,
        at,
        to: __typename === "ReopenedEvent" ? "open" : stateReason === "COMPLETED" ? "done" : "closed",
        byCode: Boolean(closer),
      })),
    };
  }

  async hasWriteAccess(login: string): Promise<boolean> {
    const may = this.writers.get(login) ?? (login !== "" && (await mayPush(this.gh, login)));
    this.writers.set(login, may);
    return may;
  }

  comment({ id }: Ticket, body: string, earlier?: Comment): Promise<void> {
    if (earlier) return this.write("updateIssueComment", { id: earlier.id, body });
    return this.write("addComment", { subjectId: id, body });
  }

  setState({ id: issueId }: Ticket, state: TicketState): Promise<void> {
    if (state === "open") return this.write("reopenIssue", { issueId });
    return this.write("closeIssue", { issueId, stateReason: state === "done" ? "COMPLETED" : "NOT_PLANNED" });
  }

  isAboutOneIssue(error: unknown): boolean {
    return error instanceof Refusal;
  }

  private async write(mutation: string, input: object): Promise<void> {
    await delay(Math.max(0, this.nextWrite - awakeMs()));
    await this.gh.mutate(mutation, input).finally(() => {
      this.nextWrite = awakeMs() + Math.min(WRITE_GAP_MS, this.config.poll);
    });
  }
}
