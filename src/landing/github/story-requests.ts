// Takes an approved story through its pull request. Each call polls once, and nothing here waits for GitHub's CI.

import { UserError } from "../../base/errors.ts";
import { landingTrailer, landingTrailers } from "../../git/history.ts";
import { findTip, tipOf } from "../../git/repository.ts";
import { type Check, isOptional } from "../../github/checks.ts";
import type { Faults, PullRequest, Sent } from "../../github/pull-request.ts";
import { waitFor, waitForPerson } from "../../github/pull-request.ts";
import { findMerged } from "../../github/pulls.ts";
import { readChecks } from "../../github/read.ts";
import { ownerOf } from "../../record/owner.ts";
import type { StoryStore } from "../../record/story-store.ts";
import { landingMessage, summaryOf } from "../../workflow/commit-message.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Story } from "../../workflow/story.ts";
import { noticeNewCommits } from "../../workspace/operator-edits.ts";
import { format } from "../../workspace/project-commands.ts";
import { checkBeforeLanding, keepUpWithBase, prepare } from "../../workspace/verify.ts";
import type { StoryContext } from "../../workspace/workspace.ts";
import { changedFiles } from "../../workspace/workspace.ts";
import type { Workspaces } from "../../workspace/workspaces.ts";
import { commitStory, commitWithHooks, heldForApproval, overruled, whileLanding, withTrailers } from "../commit.ts";
import type { GitHubConnection } from "./connection.ts";
import { excuseChecks, resolveFixedThreads, returnWith } from "./feedback.ts";
import { merge, stopAutoMerge } from "./merging.ts";
import { chooseCourse, holdFor, poll } from "./poll.ts";
import { deleteBranch, send } from "./send.ts";
import { branchFor } from "./sent.ts";
import { requestBody, withoutSkipping } from "./texts.ts";

export class StoryRequests {
  constructor(
    private readonly github: GitHubConnection,
    private readonly workspaces: Workspaces,
    private readonly store: StoryStore,
  ) {}

  /** Does what the story's request needs next: opens, updates, merges or waits for it, or returns it to the engineer. */
  async advance(story: Story, signal: AbortSignal): Promise<Outcome> {
    const { github } = this;
    const sent = github.sent.read(branchFor("story", story.id));
    const request = sent && (await poll(github, sent));
    const ending = await this.endingOf(story, sent, request, signal);
    if (ending) return ending;
    const isCurrent = sent?.at && sent.source === (await tipOf(github.checkout.repository, story.id));
    if (isCurrent && request?.state === "OPEN") return this.actOn(story, sent, request, signal);
    return this.caughtUp(story, signal, (context) => this.formatAndSend(context, story));
  }

  /**
   * Fetches the base for a new story. For one with a request, stops any automatic merge while agents work, and returns the
   * outcome if that has been merged or closed. Agents can work without GitHub, so trouble there holds nothing.
   */
  async beforeStage(story: Story, signal: AbortSignal): Promise<Outcome | undefined> {
    const { github } = this;
    try {
      const sent = github.sent.read(branchFor("story", story.id));
      const request = sent && (await poll(github, sent));
      if (sent && request) await stopAutoMerge(github, sent, request);
      const ending = await this.endingOf(story, sent, request, signal);
      if (!ending && !(await findTip(github.checkout.repository, story.id))) await github.fetchTrunk(signal);
      return ending;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      github.warn(`Going on without GitHub for now. ${error.message}`, story.id);
      return undefined;
    }
  }

  /** Returns the outcome of a request that was merged or closed. Undefined while it is open, and if it ended in an earlier cycle. */
  private async endingOf(
    story: Story,
    sent: Sent | undefined,
    request: PullRequest | undefined,
    signal: AbortSignal,
  ): Promise<Outcome | undefined> {
    if (!sent) return this.mergedElsewhere(story, signal);
    if (!request) return undefined;
    const { github } = this;
    const { base } = github.checkout;
    if (request.state === "OPEN") {
      if (sent.isParked) github.sent.update(sent, { isParked: false });
    } else if (request.state === "MERGED" && request.base === base) {
      const commit = await github.fetchMerge(request.mergeCommit, signal);
      if (!this.store.read(story.id).progress.commits.includes(commit)) return { type: "landed", commit };
      await deleteBranch(github, sent.branch);
    } else if (sent.isParked) {
      github.sent.update(sent, { request: undefined, failure: undefined });
    } else {
      github.sent.update(sent, { failure: undefined });
      github.emit({ type: "pr.ended", story: story.id, number: request.number, merged: false });
      const reason = `Its pull request was closed without reaching ${base}. Unblock it to replace this one: ${request.url}`;
      return { type: "blocked", reason };
    }
    return undefined;
  }

  /**
   * Returns the landing of a story whose request another clone opened, such as the last CI runner. The base's history may not
   * tell: a merge queue, or whoever merges by hand, can drop the trailer.
   */
  private async mergedElsewhere({ id, status }: Story, signal: AbortSignal): Promise<Outcome | undefined> {
    const { github } = this;
    const { repository, base, trunk } = github.checkout;
    const tip = status === "testing" && (await findTip(repository, id));
    if (!tip || (await repository.git.isAncestor(await tipOf(repository, trunk), tip))) return undefined;
    const wanted = { branch: branchFor("story", id), base, trailer: landingTrailer(id, tip) };
    const commit = await findMerged(await github.gh(), wanted);
    if (!commit || this.store.read(id).progress.commits.includes(commit)) return undefined;
    return { type: "landed", commit: await github.fetchMerge(commit, signal) };
  }

  private async actOn(story: Story, sent: Sent, seen: PullRequest, signal: AbortSignal): Promise<Outcome> {
    const { github } = this;
    this.noteAddress(story, seen);
    const request = await resolveFixedThreads(github, sent, seen);
    const course = await chooseCourse(github, sent, request, signal);
    switch (course.next) {
      case "wait":
        return holdFor(github, sent, course);
      case "update":
        return this.caughtUp(story, signal, (context) => this.formatAndSend(context, story));
      case "mend":
        return this.mend(story, sent, request, course, signal);
      case "merge":
        return this.caughtUp(story, signal, (context) => this.checkAndMerge(context, story, sent, request));
    }
  }

  /** Answers red CI or review threads. The engineer is the last resort: the fault may be the base's, or the formatter's to mend. */
  private async mend(
    story: Story,
    sent: Sent,
    request: PullRequest,
    faults: Faults,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { github } = this;
    if (faults.threads.length > 0) return returnWith(github, story, sent, faults);
    const onBase = await readChecks(await github.gh(), await github.fetchTrunk(signal));
    const failsOnBase = ({ name }: Check) => onBase.some((check) => check.name === name && check.state === "failed");
    const binding = faults.failed.filter((check) => !isOptional(check, request.checks));
    const inherited = faults.failed.filter((check) => !binding.includes(check) && failsOnBase(check));
    const failed = faults.failed.filter((check) => !inherited.includes(check));
    const toEngineer = () => returnWith(github, story, sent, { ...faults, failed });
    excuseChecks(github, sent, inherited);
    if (failed.length === 0) return holdFor(github, sent, waitFor("CI"));
    if (binding.length > 0 && binding.every(failsOnBase)) {
      github.sent.update(sent, { excuse: "base" });
      return holdFor(github, sent, waitForPerson(`CI fails on ${github.checkout.base} too, so mend it there`));
    }
    if (sent.excuse === "formatted") return toEngineer();

    return this.caughtUp(story, signal, async (context) => {
      if (sent.excuse === "base" && context.baseCommit !== sent.parent) return this.formatAndSend(context, story);
      if (!(await formatChanges(context))) return toEngineer();
      github.emit({ type: "pr.returned", story: story.id, number: sent.request?.number ?? 0, cause: "format" });
      return this.checkAndSend(context, story, "formatted");
    });
  }

  /** Does `act` in the story's workspace, once that has caught up with the remote's base and is set up. */
  private async caughtUp(
    { id }: Story,
    signal: AbortSignal,
    act: (context: StoryContext) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { github } = this;
    await github.fetchTrunk(signal);
    return whileLanding(this.workspaces, id, signal, async (context) => {
      const conflict = await keepUpWithBase(context);
      const number = github.sent.read(branchFor("story", id))?.request?.number;
      if (conflict && number) github.emit({ type: "pr.returned", story: id, number, cause: "conflict" });
      if (conflict) return conflict;
      await prepare(context);
      return act(context);
    });
  }

  private async formatAndSend(context: StoryContext, story: Story): Promise<Outcome> {
    await formatChanges(context);
    return this.checkAndSend(context, story);
  }

  private async checkAndSend(context: StoryContext, story: Story, excuse?: Sent["excuse"]): Promise<Outcome> {
    const { github } = this;
    const { baseCommit: parent, signal } = context;
    const setback = (await checkBeforeLanding(context)) ?? (await heldForApproval(context, story, github.config()));
    if (setback) return setback;
    const source = await context.worktree.tip();
    const { progress } = context.log.state;
    const { key } = ownerOf(story, progress, github.checkout.backlogName);
    const template = github.config().commitMessage;
    const { message, note } = withTrailers(
      github.checkout.files,
      landingTrailers({ id: story.id, key }, source),
      (end) => withoutSkipping(landingMessage(template, story, progress, end), template),
    );
    const built = await commitStory(context, { story, backlog: github.checkout.backlog }, () =>
      commitWithHooks(context, { parent, message, note, files: new Map(), pinned: [] }),
    );
    if ("type" in built) return built;

    const body = requestBody(story, summaryOf(story, progress), progress);
    const branch = branchFor("story", story.id);
    const sent = await send(github, { branch, commit: built.commit, parent, message, source, body, excuse }, signal);
    // Polled at once, so that the automatic merge is asked for even if the loop ends here. Anything else can wait for the next poll.
    const seen = await poll(github, sent);
    if (seen) this.noteAddress(story, seen);
    if (seen?.state === "OPEN") await chooseCourse(github, sent, await resolveFixedThreads(github, sent, seen), signal);
    return holdFor(github, sent, waitFor("CI"));
  }

  /** Merges a green request. CI judged it on the base of that time; if that has moved, the checks must pass on both together. */
  private async checkAndMerge(context: StoryContext, story: Story, sent: Sent, request: PullRequest): Promise<Outcome> {
    const { github } = this;
    const setback =
      (await checkBeforeLanding(context)) ??
      (await heldForApproval(context, story, github.config())) ??
      overruled(github.checkout.backlog, story, context.log.state.progress);
    if (setback) return setback;
    if (await noticeNewCommits(context)) return { type: "interrupted" };
    github.sent.update(sent, { source: await context.worktree.tip() });
    const result = await merge(github, sent, request, context.signal);
    return result.next === "merged" ? { type: "landed", commit: result.commit } : holdFor(github, sent, result);
  }

  /** Puts the request's address in the story's state, for `show` and `status`, which read the record alone. */
  private noteAddress({ id }: Story, { number, url }: PullRequest): void {
    this.store.record(id, { type: "pull_request_opened", number, url });
  }
}

/** Runs the formatter on the story's files, and says whether it changed any. */
async function formatChanges(context: StoryContext): Promise<boolean> {
  const before = await context.worktree.tip();
  await format(context, await changedFiles(context));
  return (await context.worktree.tip()) !== before;
}
