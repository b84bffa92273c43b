// What is to be done about a pull request, decided from plain data.

import { oneLine } from "../base/text.ts";
import { type Check, sortChecks } from "./checks.ts";

/** A comment or a review on a pull request. */
export interface Remark {
  id: string;
  /** The author's login. An app's ends in [bot]. */
  author: string;
  isCollaborator: boolean;
  text: string;
  url: string;
}

export interface Thread {
  id: string;
  isResolved: boolean;
  /** The file, and the line if it has one. */
  place: string;
  remarks: Remark[];
}

/** A pull request's leaving the merge queue. */
export interface Removal {
  id: string;
  /** GitHub's code, such as `failed_checks`, `merge_conflict`, `manual` or `merged`. It publishes no list of them. */
  reason: string;
  /** What the queue ran the checks on: the request, on top of the base and of those ahead of it. */
  commit?: string;
}

export interface PullRequest {
  id: string;
  number: number;
  url: string;
  state: "OPEN" | "MERGED" | "CLOSED";
  base: string;
  head: string;
  mergeCommit?: string;
  /** GitHub's `mergeStateStatus`. */
  mergeState: string;
  isDraft: boolean;
  /** Whether its base takes changes only through a merge queue. */
  hasQueue: boolean;
  isQueued: boolean;
  /** The last time that it left the queue. */
  removal?: Removal;
  /** False while it is queued, even if an automatic merge put it there. */
  hasAutoMerge: boolean;
  needsApproval: boolean;
  checks: Check[];
  threads: Thread[];
  /** What was said outside the threads. */
  comments: Remark[];
  /** The reviews that ask for changes and still stand. */
  objections: Remark[];
}

/** What the loop remembers of a branch that it has pushed. */
export interface Sent {
  branch: string;
  commit: string;
  /** What the branch held before. The push may not have arrived, and GitHub takes a moment to notice one. */
  earlier: string;
  parent: string;
  message: string;
  /** What the commit was made from: the tip of the story's branch, or a hash of the files. */
  source: string;
  /** When it was pushed and its request was known to be open. Undefined while it must be sent again. */
  at?: number;
  request?: Pick<PullRequest, "id" | "number" | "url">;
  /** The request's title and body, as last written. */
  description?: string;
  /** How far the loop has got in asking for an automatic merge, or for a place in the merge queue. */
  autoMerge?: "asked" | "on" | "refused";
  /** Set once this commit is bound for the merge queue: the id of the last removal before that, and when it got in. */
  queue?: { after: string; at?: number };
  refusedMerges?: number;
  /** Someone else's commit that the request was merged with. */
  amendment?: string;
  /** Whether CI is going to run. It is worked out once, if no check shows up. */
  ci?: Circumstances["ci"];
  /** What is already known if its checks fail: the formatter alone made this commit, or they fail on the base too. */
  excuse?: "formatted" | "base";
  /** The checks that the engineer has been given, or that fail on the base too. An optional one is then passed over. */
  excused?: string[];
  /** Each thread and objection that the engineer was given, with its last remark. */
  given?: Record<string, string>;
  /** A hash of the change that the remarks in `given` were about. */
  givenFor?: string;
  /** The remarks that the operator was shown. */
  shown?: string[];
  /** What it last went back to the engineer for, in words that are fit for an issue. */
  failure?: string;
  /**
   * Whether its story is blocked, or the operator has taken it out of the loop's hands. A request that is closed
   * meanwhile does not block it again.
   */
  isParked?: boolean;
}

export interface Circumstances {
  base: string;
  reviewers: string[];
  ignoreChecks: string[];
  /** The checks that the merge queue ran, if it has dropped the request. */
  queueChecks?: Check[];
  /** The time since the push, in units of `pr.poll`. */
  age: number;
  /** Whether CI is going to run. It matters only while there is no check. */
  ci: "none" | "likely" | "certain";
}

export interface Wait {
  next: "wait";
  reason: string;
  forPerson: boolean;
  /** Whether GitHub may merge it meanwhile. */
  mayMerge: boolean;
}

export interface Faults {
  failed: Check[];
  /** The open threads, with only the remarks that an agent may read. An objection is a thread with no place. */
  threads: Thread[];
}

export type Course = { next: "update" | "merge" } | ({ next: "mend" } & Faults) | Wait;

/** How long checks and review bots get to show up after a push, in units of `pr.poll`. */
export const SETTLING = 4;
/** How long to wait for something that should have happened by itself, in units of `pr.poll`. */
const OVERDUE = 40;
const SLOWEST = 20;
/** What follows a removal from the merge queue, by its reason, where that takes no person. */
const AFTER_DROP: Record<string, Course> = {
  merged: waitFor("the merge queue"),
  merge_conflict: { next: "update" },
};

/** Decides the next step for an open pull request: update it, send it back to be mended, merge it, or wait. */
export function courseOf(request: PullRequest, sent: Sent, circumstances: Circumstances): Course {
  const { base, reviewers, ignoreChecks, queueChecks = [], age, ci } = circumstances;
  const { checks, mergeState } = request;
  if (request.base !== base) return waitForPerson(`The pull request was pointed at another branch than ${base}`);
  const isOverdue = age > OVERDUE;
  if (request.head === sent.earlier && request.head !== sent.commit && !isOverdue) return waitFor("CI", false);
  if (request.head !== sent.commit)
    return waitForPerson("Someone else has pushed to the pull request, so it is yours to review and merge");
  if (mergeState === "DIRTY") return { next: "update" };

  const { isRunning, forEngineer, forPerson } = sortChecks(checks, ignoreChecks, sent.excused);
  const failed = forEngineer.length > 0 ? forEngineer : sortChecks(queueChecks, ignoreChecks).forEngineer;
  const faults = { failed, threads: openThreads(request, sent, reviewers) };
  // Each return costs an attempt, so it should bring all that there is to mend.
  if (faults.failed.length + faults.threads.length > 0)
    return isRunning && !isOverdue ? waitFor("CI", false) : { next: "mend", ...faults };

  const objector = request.objections.find((remark) => isHeeded(remark, reviewers));
  if (objector) return waitForPerson(`${objector.author} asked for changes, and has yet to approve`);
  if (request.isDraft) return waitForPerson("The pull request was made a draft");
  if (request.isQueued) return waitFor("the merge queue");
  const drop = dropOf(request, sent);
  if (drop)
    return (
      AFTER_DROP[drop.reason] ??
      waitForPerson(`It left the merge queue (${drop.reason || "no reason given"}), so it is yours to queue again`)
    );
  if (sent.autoMerge === "on" && !request.hasAutoMerge)
    return waitForPerson("Its automatic merge was switched off, so it is yours to merge");
  if (mergeState === "BEHIND") return { next: "update" };

  if (isRunning || age < SETTLING) return waitFor("CI");
  if (forPerson.length > 0) return waitForPerson(whyStuck(forPerson));
  if (checks.length === 0 && ci !== "none" && !isOverdue) return waitFor("CI");
  if (checks.length === 0 && ci === "certain")
    return waitForPerson("CI has not started. Start it, or merge without it");
  if (request.needsApproval) return waitForPerson("The pull request needs an approving review", true);
  // An automatic merge does not always queue what is ready. If a rule is in the way, GitHub's refusal names it.
  if (request.hasQueue && isOverdue) return { next: "merge" };
  if (mergeState === "BLOCKED" && isOverdue)
    return waitForPerson("A rule of the repository holds the merge back", true);
  const isUpToGitHub = request.hasAutoMerge || mergeState === "BLOCKED" || mergeState === "UNKNOWN";
  return isUpToGitHub ? waitFor("CI") : { next: "merge" };
}

/** The removal from the merge queue that this commit has met, unless the loop asked for it or it is on its way back. */
export function dropOf({ removal, isQueued, hasAutoMerge }: PullRequest, { queue }: Sent): Removal | undefined {
  return queue && removal?.id !== queue.after && !isQueued && !hasAutoMerge ? removal : undefined;
}

/** Says which checks only a person can get past, and how. */
function whyStuck(checks: Check[]): string {
  const failed = checks.filter(({ state }) => state === "failed");
  const named = failed.length > 0 ? failed : checks;
  const names = oneLine(named.map(({ name }) => name).join(", "), 200);
  const problem =
    failed.length > 0
      ? `A check failed that is not about the code (${names})`
      : `A check was cancelled, could not start or needs leave to run (${names})`;
  return named.some(({ isRequired }) => isRequired) ? problem : `${problem}. See to it, or list it in pr.ignore_checks`;
}

/** The open threads, and the objections that the engineer has not been given yet. */
function openThreads(request: PullRequest, { given = {} }: Sent, reviewers: string[]): Thread[] {
  const threads = request.threads
    .map((thread) => ({ ...thread, remarks: heededIn(thread, reviewers) }))
    .filter(({ isResolved, remarks }) => !isResolved && remarks.length > 0);
  const objections = request.objections
    .filter((remark) => isHeeded(remark, reviewers) && remark.text !== "" && !given[remark.id])
    .map((remark) => ({ id: remark.id, isResolved: false, place: "", remarks: [remark] }));
  return [...objections, ...threads];
}

/**
 * The remarks in a thread that count as feedback. Anyone can reply in a thread, so none counts unless the first one
 * does.
 */
export function heededIn({ remarks }: Thread, reviewers: string[]): Remark[] {
  const heeded = remarks.filter((remark) => isHeeded(remark, reviewers));
  return heeded[0] === remarks[0] ? heeded : [];
}

/** All that was said and that no agent will be given. */
export function unheeded({ threads, comments, objections }: PullRequest, reviewers: string[]): Remark[] {
  const forAgents = [
    ...threads.flatMap((thread) => heededIn(thread, reviewers)),
    ...objections.filter((remark) => isHeeded(remark, reviewers)),
  ].map(({ id }) => id);
  const all = [...threads.flatMap(({ remarks }) => remarks), ...comments];
  return all.filter(({ id, text }) => text !== "" && !forAgents.includes(id));
}

/**
 * Whether a remark is by a collaborator or one of `reviewers`. `name[bot]` in that list means the app alone, since a
 * person may have taken the plain name.
 */
function isHeeded({ author, isCollaborator }: Remark, reviewers: string[]): boolean {
  const names = [author, author.replace(/\[bot\]$/, "")].map((name) => name.toLowerCase());
  return isCollaborator || reviewers.some((name) => names.includes(name.toLowerCase()));
}

/** The wait until the next poll, which grows the longer that nothing has happened. */
export function nextPollIn(elapsed: number, poll: number): number {
  return Math.round(Math.min(Math.max(poll, elapsed / 4), SLOWEST * poll));
}

/** A wait for something that needs no person, such as CI. */
export function waitFor(what: string, mayMerge = true): Wait {
  return { next: "wait", reason: `Waiting for ${what}`, forPerson: false, mayMerge };
}

/** A wait that only a person can end. */
export function waitForPerson(reason: string, mayMerge = false): Wait {
  return { next: "wait", reason, forPerson: true, mayMerge };
}
