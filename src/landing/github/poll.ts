// One poll of a pull request, of any kind, and what follows from it whatever the request holds.

import { oneLine } from "../../base/text.ts";
import { Outage, Refusal } from "../../github/gh.ts";
import type { Circumstances, Course, PullRequest, Sent, Wait } from "../../github/pull-request.ts";
import { courseOf, needs, nextLook, SETTLING, unheeded, watch } from "../../github/pull-request.ts";
import { disableAutoMerge, enableAutoMerge, mergeRequest } from "../../github/pulls.ts";
import { readChecks, readRequest } from "../../github/read.ts";
import type { Hold } from "../../workflow/hold.ts";
import type { GitHubConnection } from "./connection.ts";
import { storyOn } from "./sent.ts";
import { faultsInBrief } from "./texts.ts";

const LONGEST_COMMENT = 500;
/** How often a merge is tried. A refusal may only mean that the base moved at that very moment. */
const MOST_REFUSALS = 3;
const WORKFLOWS = ".github/workflows";
const CI_FILES = [
  WORKFLOWS,
  ".circleci",
  ".buildkite",
  ".travis.yml",
  ".drone.yml",
  ".cirrus.yml",
  "Jenkinsfile",
  "azure-pipelines.yml",
  "appveyor.yml",
];
const RUNS_ON_REQUESTS = "^on:.*(pull_request|push)|^ +(- +)?pull_request(_target)?(:|[[:space:]]*$)";

/** Reads the request as it is now, and shows the operator what was said there that no agent will read. */
export async function poll(github: GitHubConnection, sent: Sent): Promise<PullRequest | undefined> {
  if (!sent.request) return undefined;
  const request = await readRequest((await github.hub()).gh, sent.request.id);
  const { shown = [] } = sent;
  const news = unheeded(request, github.config().pr.reviewers).filter(({ id }) => !shown.includes(id));
  for (const { author, text, url } of news) {
    const story = storyOn("story", sent.branch);
    github.emit({
      type: "pr.comment",
      story,
      number: request.number,
      author,
      text: oneLine(text, LONGEST_COMMENT),
      url,
    });
  }
  if (news.length > 0) github.sent.update(sent, { shown: [...shown, ...news.map(({ id }) => id)] });
  if (request.state === "MERGED" && ![sent.commit, sent.earlier].includes(request.head))
    github.sent.update(sent, { amendment: request.head });
  return request;
}

/** Decides what the request needs, and lets GitHub merge it only while that is nothing. */
export async function chooseCourse(
  github: GitHubConnection,
  sent: Sent,
  request: PullRequest,
  signal: AbortSignal,
): Promise<Course> {
  const age = ageOf(sent) / github.pollMs;
  const isSilent = request.checks.length === 0 && age >= SETTLING;
  if (isSilent && !sent.ci) github.sent.update(sent, { ci: await expectedCi(github, sent) });
  const { ci = "likely" } = sent;
  const course = courseOf(request, sent, {
    base: github.checkout.base,
    reviewers: github.config().pr.reviewers,
    age,
    ci,
  });
  // What GitHub says of the base may be from before the last push.
  if (course.next === "update" && (await github.fetchTrunk(signal)) === sent.parent) return watch("CI");
  if (course.next === "wait" && course.mayMerge) await startAutoMerge(github, sent, request);
  else if (course.next !== "wait" || request.hasAutoMerge) await stopAutoMerge(github, sent, request);
  return course;
}

/** Asks GitHub to merge once its rules are met. It refuses if none is unmet, and then the loop waits for green itself. */
async function startAutoMerge(github: GitHubConnection, sent: Sent, request: PullRequest): Promise<void> {
  const { gh, repository } = await github.hub();
  if (!repository.autoMergeAllowed || request.isQueued || sent.autoMerge === "on" || sent.autoMerge === "refused")
    return;
  github.sent.update(sent, { autoMerge: "asked" });
  const refusal = await enableAutoMerge(gh, request, sent).catch(refusalOnly);
  // It also refuses while it is still working out the state of a new commit, which says nothing about the rules.
  const refused = request.mergeState === "UNKNOWN" ? undefined : "refused";
  github.sent.update(sent, { autoMerge: refusal ? refused : "on" });
}

/** Withdraws the automatic merge that the loop asked for. One that a person asked for is theirs, and stays. */
export async function stopAutoMerge(github: GitHubConnection, sent: Sent, request: PullRequest): Promise<void> {
  if (!sent.autoMerge) return;
  if (request.state === "OPEN" && request.hasAutoMerge && sent.autoMerge !== "refused") {
    github.sent.update(sent, { autoMerge: "asked" });
    await disableAutoMerge((await github.hub()).gh, request.id);
  }
  github.sent.update(sent, { autoMerge: undefined });
}

/** Merges the request. Returns the new commit on the base, or why there is none yet. */
export async function merge(github: GitHubConnection, sent: Sent, request: PullRequest): Promise<string | Wait> {
  const result = await mergeRequest((await github.hub()).gh, request, sent).catch(refusalOnly);
  if (typeof result === "string") return result;
  const refusedMerges = (sent.refusedMerges ?? 0) + 1;
  github.sent.update(sent, { refusedMerges });
  return refusedMerges < MOST_REFUSALS ? watch("CI") : needs(`The loop cannot merge it. ${result.message}`);
}

/** Fetches the commit that a request was merged as, and returns it. */
export async function fetchMerge(
  github: GitHubConnection,
  commit: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  const tip = await github.fetchTrunk(signal);
  if (commit && (await github.checkout.repository.git.isAncestor(commit, tip))) return commit;
  throw new Outage(
    `A pull request is merged, but ${github.checkout.base} on ${github.remote.name} does not hold it yet.`,
  );
}

/** Turns a wait into a hold. `--ci` stays only for what will happen by itself, and gives that as long as a stage. */
export function holdFor(github: GitHubConnection, sent: Sent, { reason, forPerson }: Wait): { type: "held" } & Hold {
  const isStalled = !forPerson && ageOf(sent) > github.config().limits.stage;
  return {
    type: "held",
    reason: `${isStalled ? "The pull request has taken longer than limits.stage" : reason}: ${sent.request?.url}`,
    kind: forPerson || isStalled ? "person" : "remote",
    after: nextLook(ageOf(sent), github.pollMs),
  };
}

/** For a `catch`: returns a refusal by GitHub, and throws anything else on. */
export function refusalOnly(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

function ageOf({ at = Date.now() }: Sent): number {
  return Date.now() - at;
}

/** Guesses from the files and the base's own checks whether a request with no check has no CI, or CI that has not started. */
async function expectedCi(github: GitHubConnection, { commit, parent }: Sent): Promise<Circumstances["ci"]> {
  const { git } = github.checkout.repository;
  if ((await git.remembered(["ls-tree", "--name-only", commit, "--", ...CI_FILES])) === "")
    return (await readChecks((await github.hub()).gh, parent)).length > 0 ? "likely" : "none";
  const having = async (pattern: string) =>
    (await git.attempt(["grep", "--no-color", "-lE", pattern, commit, "--", WORKFLOWS])).stdout
      .split("\n")
      .filter(Boolean);
  const filtered = await having("^ +paths(-ignore)?:");
  return (await having(RUNS_ON_REQUESTS)).some((file) => !filtered.includes(file)) ? "certain" : "likely";
}

type Tracked = { next: "merged"; commit: string } | { next: "closed" | "update" } | Wait;

/** Polls a request that no agent works on, and merges it if it is ready. What is wrong with it is a person's to mend. */
export async function trackPullRequest(github: GitHubConnection, sent: Sent, signal: AbortSignal): Promise<Tracked> {
  const request = await poll(github, sent);
  if (request?.state === "MERGED" && request.base === github.checkout.base)
    return { next: "merged", commit: await fetchMerge(github, request.mergeCommit, signal) };
  if (request && request.state !== "OPEN") {
    github.emit({ type: "pr.ended", number: request.number, merged: false });
    github.sent.update(sent, { request: undefined, autoMerge: undefined });
    return { next: "closed" };
  }
  if (!request || !sent.at) return { next: "update" };

  const course = await chooseCourse(github, sent, request, signal);
  if (course.next === "wait") return course;
  if (course.next === "update") return { next: "update" };
  if (course.next === "mend") return needs(`It needs you, as ${faultsInBrief(course)}`);
  const result = await merge(github, sent, request);
  return typeof result === "string" ? { next: "merged", commit: await fetchMerge(github, result, signal) } : result;
}
