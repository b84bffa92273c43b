// `landing: pr`: a story lands when its pull request is merged, and a revert is a pull request too.

import { withEntryInStyle, withoutEntry } from "../../backlog/changelog.ts";
import { EXIT, UserError } from "../../base/errors.ts";
import { count, plain } from "../../base/text.ts";
import { branchRef } from "../../git/git.ts";
import { landingTrailers, noteTrailers, revertTrailers } from "../../git/history.ts";
import { findTip } from "../../git/repository.ts";
import type { Sent } from "../../github/pull-request.ts";
import { waitFor } from "../../github/pull-request.ts";
import { entryOf } from "../../workflow/commit-message.ts";
import type { Event } from "../../workflow/event.ts";
import { type Hold, HoldError } from "../../workflow/hold.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Story } from "../../workflow/story.ts";
import { changeChangelog } from "../checkout.ts";
import { commitWithHooks } from "../commit.ts";
import type { LanderParts } from "../lander.ts";
import { Lander } from "../lander.ts";
import type { StoryMove } from "../moves.ts";
import { commitUndoing } from "../undo.ts";
import type { GitHubConnection } from "./connection.ts";
import { followTrunk } from "./follow.ts";
import { stopAutoMerge } from "./merging.ts";
import { holdFor, poll, trackPullRequest } from "./poll.ts";
import { PullRequestPoller } from "./poller.ts";
import { deleteBranch, send } from "./send.ts";
import { branchFor, isDeclined } from "./sent.ts";
import { StoryRequests } from "./story-requests.ts";

export class GitHubLander extends Lander {
  private readonly requests: StoryRequests;
  private poller?: PullRequestPoller;

  constructor(
    parts: LanderParts,
    private readonly github: GitHubConnection,
  ) {
    super(parts);
    this.requests = new StoryRequests(github, parts.workspaces, parts.store);
  }

  override check(): Promise<string> {
    return this.github.check();
  }

  start(): Promise<void> {
    return this.inTurn(() => followTrunk(this.github, this.parts.moves));
  }

  override beforeStage(story: Story, signal: AbortSignal): Promise<Outcome | undefined> {
    return this.requests.beforeStage(story, signal);
  }

  override follow(onChange: () => void): (event: Event) => void {
    const { moves, workspaces, store } = this.parts;
    const followRevert = (id: string, signal: AbortSignal) => this.followRevert(id, signal);
    const poller = new PullRequestPoller(
      this.github,
      { moves, workspaces, store, inTurn: this.inTurn, followRevert },
      onChange,
    );
    this.poller = poller;
    return (event) => poller.hear(event);
  }

  override whyWaiting(held: number): string | undefined {
    if (held > 0) return `waiting for ${count(held, "pull request")}`;
    return this.poller?.isBusy ? "waiting for GitHub" : undefined;
  }

  override async close(interrupt: AbortSignal): Promise<void> {
    await this.poller?.close(interrupt);
  }

  protected override async release(id: string): Promise<void> {
    const { github } = this;
    for (const branch of [branchFor("story", id), branchFor("revert", id)]) {
      const sent = github.sent.read(branch);
      const request = sent && (await poll(github, sent));
      if (sent && request?.state === "OPEN") {
        await stopAutoMerge(github, sent, request);
        const remedy = "Merge or close that and resume, or give this story another id.";
        throw new HoldError(
          `An earlier story with its id has an open pull request: ${request.url} ${remedy}`,
          "person",
        );
      }
      github.sent.forget(branch);
    }
  }

  protected deliver(story: Story, signal: AbortSignal): Promise<Outcome> {
    return this.github.retryOnOutage(story.id, () => this.requests.advance(story, signal));
  }

  /** Opens the revert's request, or polls the one that is open. The story keeps its status until that is merged. */
  protected async undo(story: Story, signal: AbortSignal): Promise<string> {
    const { id } = story;
    const { sent } = this.github;
    const branch = branchFor("revert", id);
    await this.check();
    const earlier = sent.read(branch);
    if (!earlier || isDeclined(earlier)) await this.sendRevert(story, signal);
    const hold = await this.followRevert(id, signal);
    if (hold)
      return `The revert of ${id} is a pull request. ${hold.reason}\nThe loop, or this command again, blocks the story once it is merged.`;
    if (!sent.read(branch)) return `Reverted ${id}; it is now blocked.`;
    throw new UserError(
      `The pull request that reverts ${id} was closed. Run this again to open another.`,
      EXIT.needsPerson,
    );
  }

  /** Takes the merge into the checkout. The changelog is edited there, and travels with the backlog. */
  protected override async beforeRecording(story: Story, kind: StoryMove["kind"], commit: string): Promise<void> {
    const { checkout, moves, store, emit } = this.parts;
    const { id, reviewFeedback } = story;
    const isLanding = kind === "landed";
    const warn = (text: string) => this.github.warn(text, id);
    const sent = this.github.sent.read(branchOf(kind, id));
    if (!checkout.files.areCommitted && sent) {
      // GitHub has made a commit of its own, without the note.
      const { repository } = checkout;
      const trailers = isLanding
        ? landingTrailers(this.lineageOf(story), sent.source)
        : revertTrailers(this.lineageOf(story));
      await repository.inTurn(() => noteTrailers(repository.git, commit, trailers));
    }
    await followTrunk(this.github, moves);
    const { progress } = store.read(id);
    const entry = entryOf(story, progress);
    changeChangelog(checkout, (text) => (isLanding ? withEntryInStyle(text, entry) : withoutEntry(text, entry)));
    // Whoever merged it has seen its checks and threads.
    if (isLanding && reviewFeedback && reviewFeedback.trim() !== plain(progress.returnedWith ?? "").trim())
      warn(`The pull request was merged before this feedback was met. Give it again if it stands: ${reviewFeedback}`);
    if (!sent?.request) return;
    emit({ type: "pr.ended", story: isLanding ? id : undefined, number: sent.request.number, merged: true });

    const tip = isLanding && (await findTip(checkout.repository, id));
    if (!tip || tip === sent.source) return;
    const name = `ralph-unmerged-${id}-${tip.slice(0, 7)}`;
    await checkout.repository.git.run(["update-ref", branchRef(name), tip]);
    warn(
      `The pull request was merged while the story was being worked on. That later work is kept on the branch ${name}.`,
    );
  }

  protected override afterRecording(id: string, kind: StoryMove["kind"]): Promise<void> {
    return deleteBranch(this.github, branchOf(kind, id));
  }

  /** Polls a revert's request once. Returns what it waits for, or undefined once it is merged or closed. */
  private async followRevert(id: string, signal: AbortSignal): Promise<Hold | undefined> {
    const { github } = this;
    const sent = github.sent.read(branchFor("revert", id));
    if (!sent) return undefined;
    const tracked = await trackPullRequest(github, sent, signal);
    if (tracked.next === "wait") return holdFor(github, sent, tracked);
    if (tracked.next === "update")
      return holdFor(github, await this.sendRevert(github.checkout.backlog.story(id), signal), waitFor("CI"));
    if (tracked.next === "merged") await this.settle({ story: id, kind: "reverted", commit: tracked.commit });
    return undefined;
  }

  private async sendRevert(story: Story, signal: AbortSignal): Promise<Sent> {
    const { config } = this.parts;
    await this.github.fetchTrunk(signal);
    const { commit, parent, message } = await commitUndoing(
      this.parts,
      { story, lineage: this.lineageOf(story), signal, commitMessage: config().commitMessage },
      (context, plan) => commitWithHooks(context, { ...plan, files: new Map(), pinned: [] }),
    );
    const body = `The operator asked for ${story.id} to be undone.\n\n${message.split("\n\n")[1]}`;
    const branch = branchFor("revert", story.id);
    return send(this.github, { branch, commit, parent, message, source: commit, body }, signal);
  }
}

function branchOf(kind: StoryMove["kind"], story: string): string {
  return branchFor(kind === "landed" ? "story" : "revert", story);
}
