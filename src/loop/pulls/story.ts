// Lands an approved story through a pull request. Each call is one look, and nothing here waits for GitHub's CI.

import { UserError } from "../../base/errors.ts";
import { withTemporaryChanges } from "../../git/checkpoint.ts";
import { landingTrailer } from "../../git/history.ts";
import { findTip, tipOf } from "../../git/repository.ts";
import { type Faults, needs, type PullRequest, type Sent, watch } from "../../github/pull-request.ts";
import { readChecks } from "../../github/read.ts";
import { requestBody, withoutSkipping } from "../../landing/github/texts.ts";
import { readProgress } from "../../record/read.ts";
import { landingMessage, summaryOf } from "../../workflow/commit-message.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Story } from "../../workflow/story.ts";
import { noteProgress } from "../apply.ts";
import { commitIndexOnto, overruled } from "../landing/base-commit.ts";
import { checkTree, checkUnlessPassed, keepUpWithBase } from "../stage/implementation.ts";
import type { Job, Workshop } from "../workshop.ts";
import { enter, filesOf, leaveToOperator } from "../worktree/lifecycle.ts";
import { prepare } from "../worktree/on-the-base.ts";
import { format } from "../worktree/project-commands.ts";
import { resolveFixedThreads, returnWith } from "./feedback.ts";
import { arrival, disarm, holdFor, merge, read, steer } from "./look.ts";
import { fetchTrunk, hubOf, isOnline, type Online, retryOnOutage } from "./remote.ts";
import { clearAway, send } from "./send.ts";
import { branchFor, noteSent, readSent } from "./sent.ts";

/** A story's worktree, caught up with `parent`. */
interface Landing extends Job {
  shop: Online;
  story: Story;
  parent: string;
}

export function landByRequest(shop: Online, story: Story, signal: AbortSignal): Promise<Outcome> {
  return retryOnOutage(shop, story.id, async () => {
    const sent = readSent(shop, branchFor("story", story.id));
    const request = sent && (await read(shop, sent));
    const ending = sent && request && (await endingOf(shop, story, sent, request, signal));
    if (ending) return ending;
    const isCurrent = sent?.at && sent.source === (await tipOf(shop.repository, story.id));
    if (isCurrent && request?.state === "OPEN") return actOn(shop, story, sent, request, signal);
    return caughtUp(shop, story, signal, formatAndSend);
  });
}

/**
 * A new story starts from what the remote holds now. One that has a request may have been merged or closed since, and
 * must not be merged while agents work on it. They can work without GitHub, so trouble there holds nothing.
 */
export async function beforeStage(shop: Workshop, story: Story, signal: AbortSignal): Promise<Outcome | undefined> {
  if (!isOnline(shop)) return undefined;
  try {
    const sent = readSent(shop, branchFor("story", story.id));
    const request = sent && (await read(shop, sent));
    if (sent && request) await disarm(shop, sent, request);
    const ending = sent && request && (await endingOf(shop, story, sent, request, signal));
    if (!ending && !(await findTip(shop.repository, story.id))) await fetchTrunk(shop, signal);
    return ending;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    shop.emit({
      type: "notice",
      level: "warning",
      story: story.id,
      text: `Going on without GitHub for now. ${error.message}`,
    });
    return undefined;
  }
}

/** Undefined while it is open, and if it ended in an earlier cycle. */
async function endingOf(
  shop: Online,
  story: Story,
  sent: Sent,
  request: PullRequest,
  signal: AbortSignal,
): Promise<Outcome | undefined> {
  if (request.state === "OPEN") {
    if (sent.isParked) noteSent(shop, sent, { isParked: false });
  } else if (request.state === "MERGED" && request.base === shop.base) {
    const commit = await arrival(shop, request.mergeCommit, signal);
    if (!readProgress(shop.paths, story.id).commits.includes(commit)) return { type: "landed", commit };
    await clearAway(shop, sent.branch);
  } else if (sent.isParked) {
    noteSent(shop, sent, { request: undefined, failure: undefined });
  } else {
    noteSent(shop, sent, { failure: undefined });
    shop.emit({ type: "pr.ended", story: story.id, number: request.number, merged: false });
    const reason = `Its pull request was closed without reaching ${shop.base}. Unblock it to replace this one: ${request.url}`;
    return { type: "blocked", reason };
  }
  return undefined;
}

async function actOn(shop: Online, story: Story, sent: Sent, seen: PullRequest, signal: AbortSignal): Promise<Outcome> {
  noteAddress(shop, story, seen);
  const request = await resolveFixedThreads(shop, sent, seen);
  const course = await steer(shop, sent, request, signal);
  switch (course.next) {
    case "wait":
      return holdFor(shop, sent, course);
    case "update":
      return caughtUp(shop, story, signal, formatAndSend);
    case "mend":
      return mend(shop, story, sent, course, signal);
    case "merge":
      return caughtUp(shop, story, signal, (landing) => checkAndMerge(landing, sent, request));
  }
}

/** The engineer is the last resort: the fault may be the base's, or one that the formatter mends. */
async function mend(shop: Online, story: Story, sent: Sent, faults: Faults, signal: AbortSignal): Promise<Outcome> {
  if (faults.threads.length > 0) return returnWith(shop, story, sent, faults);
  const onBase = await readChecks((await hubOf(shop)).gh, await fetchTrunk(shop, signal));
  const hasFailed = (name: string) => onBase.some((check) => check.name === name && check.state === "failed");
  if (faults.failed.every(({ name }) => hasFailed(name))) {
    noteSent(shop, sent, { excuse: "base" });
    return holdFor(shop, sent, needs(`CI fails on ${shop.base} too, so mend it there`));
  }
  if (sent.excuse === "formatted") return returnWith(shop, story, sent, faults);

  return caughtUp(shop, story, signal, async (landing) => {
    if (sent.excuse === "base" && landing.parent !== sent.parent) return formatAndSend(landing);
    if (!(await formatChanges(landing))) return returnWith(shop, story, sent, faults);
    shop.emit({ type: "pr.returned", story: story.id, number: sent.request?.number ?? 0, cause: "format" });
    return checkAndSend(landing, "formatted");
  });
}

async function caughtUp(
  shop: Online,
  story: Story,
  signal: AbortSignal,
  act: (landing: Landing) => Promise<Outcome>,
): Promise<Outcome> {
  const parent = await fetchTrunk(shop, signal);
  const landing = { shop, story, parent, signal, worktree: await enter(shop, story.id, "land") };
  shop.emit({ type: "landing.start", story: story.id, storyCost: readProgress(shop.paths, story.id).cost });
  try {
    // The operator has edited the work since QA approved it.
    if (!readProgress(shop.paths, story.id).approved.qa) return { type: "interrupted" };
    const conflict = await keepUpWithBase(landing, parent);
    const number = readSent(shop, branchFor("story", story.id))?.request?.number;
    if (conflict && number) shop.emit({ type: "pr.returned", story: story.id, number, cause: "conflict" });
    if (conflict) return conflict;
    await prepare(landing);
    return await act(landing);
  } finally {
    shop.emit({ type: "landing.end", story: story.id });
    await leaveToOperator(shop, landing.worktree);
  }
}

async function formatChanges(landing: Landing): Promise<boolean> {
  const before = await landing.worktree.tip();
  await format(landing, await filesOf(landing.shop, landing.story.id));
  return (await landing.worktree.tip()) !== before;
}

async function formatAndSend(landing: Landing): Promise<Outcome> {
  await formatChanges(landing);
  return checkAndSend(landing);
}

async function checkAndSend(landing: Landing, excuse?: Sent["excuse"]): Promise<Outcome> {
  const { shop, story, worktree, parent, signal } = landing;
  const setback = await checkUnlessPassed(landing);
  if (setback) return setback;
  const source = await worktree.tip();
  const progress = readProgress(shop.paths, story.id);
  const template = shop.project.config.commitMessage;
  const message = withoutSkipping(
    landingMessage(template, story, progress, landingTrailer(story.id, source)),
    template,
  );
  const built = await withTemporaryChanges(worktree, async () => {
    const made = await commitIndexOnto(landing, { parent, message, files: new Map(), pinned: [] });
    if ("refusal" in made) return { type: "hook_refused", output: made.refusal } satisfies Outcome;
    return (made.rewritten.length > 0 && (await checkTree(landing))) || made;
  });
  if ("type" in built) return built;
  const change = overruled(shop, story);
  if (change) return change;

  const body = requestBody(story, summaryOf(story, progress), progress);
  const parcel = { branch: branchFor("story", story.id), commit: built.commit, parent, message, source, body, excuse };
  const sent = await send(shop, parcel, signal);
  // At once, so that the automatic merge is asked for even if the loop ends here. Anything else can wait for the next look.
  const seen = await read(shop, sent);
  if (seen) noteAddress(shop, story, seen);
  if (seen?.state === "OPEN") await steer(shop, sent, await resolveFixedThreads(shop, sent, seen), signal);
  return holdFor(shop, sent, watch("CI"));
}

/** CI judged it on the base of that time. If that has moved, the checks must pass on the two together. */
async function checkAndMerge(landing: Landing, sent: Sent, request: PullRequest): Promise<Outcome> {
  const { shop, story, worktree, signal } = landing;
  const setback = (await checkUnlessPassed(landing)) ?? overruled(shop, story);
  if (setback) return setback;
  noteSent(shop, sent, { source: await worktree.tip() });
  const result = await merge(shop, sent, request);
  return typeof result === "string"
    ? { type: "landed", commit: await arrival(shop, result, signal) }
    : holdFor(shop, sent, result);
}

/** For `show` and `status`, which read the record alone. */
function noteAddress(shop: Workshop, { id }: Story, { number, url }: PullRequest): void {
  if (readProgress(shop.paths, id).request?.url !== url) noteProgress(shop, id, () => ({ request: { number, url } }));
}
