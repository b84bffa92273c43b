// Polls a pull request once, and does what that calls for alike in a story's request, a revert and the rolling request.

import { oneLine } from "../../base/text.ts";
import { isOptional, sortChecks } from "../../github/checks.ts";
import type { Circumstances, Course, PullRequest, Sent, Wait } from "../../github/pull-request.ts";
import { courseOf, dropOf, nextPollIn, SETTLING, unheeded, waitFor, waitForPerson } from "../../github/pull-request.ts";
import { readChecks, readRequest } from "../../github/read.ts";
import type { Hold } from "../../workflow/hold.ts";
import type { GitHubConnection } from "./connection.ts";
import { excuseChecks } from "./feedback.ts";
import { type Merged, merge, noteQueued, startAutoMerge, stopAutoMerge } from "./merging.ts";
import { storyOn } from "./sent.ts";
import { faultsInBrief } from "./texts.ts";

const LONGEST_COMMENT = 500;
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
  const request = await readRequest(await github.gh(), sent.request.id);
  const { shown = [] } = sent;
  const news = unheeded(request, github.config().pr.reviewers).filter(({ id }) => !shown.includes(id));
  const story = storyOn("story", sent.branch);
  const { number } = request;
  for (const { author, text, url } of news)
    github.emit({ type: "pr.comment", story, number, author, text: oneLine(text, LONGEST_COMMENT), url });
  if (news.length > 0) github.sent.update(sent, { shown: [...shown, ...news.map(({ id }) => id)] });
  if (request.state === "MERGED" && ![sent.commit, sent.earlier].includes(request.head))
    github.sent.update(sent, { amendment: request.head });
  warnOfPassedOver(github, sent, request);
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
  noteQueued(github, sent, request);
  const { reviewers, ignoreChecks } = github.config().pr;
  const drop = dropOf(request, sent);
  const tried = drop?.reason === "failed_checks" && drop.commit;
  const queueChecks = tried ? await readChecks(await github.gh(), tried) : [];
  const { base } = github.checkout;
  const course = courseOf(request, sent, { base, reviewers, ignoreChecks, queueChecks, age, ci });
  // What GitHub says of the base may be from before the last push.
  if (course.next === "update" && (await github.fetchTrunk(signal)) === sent.parent)
    return waitFor(drop ? "the requests that are ahead in the merge queue" : "CI");
  if (course.next === "wait" && course.mayMerge) await startAutoMerge(github, sent, request);
  else if (course.next !== "wait" || request.hasAutoMerge || request.isQueued)
    await stopAutoMerge(github, sent, request);
  return course;
}

/** Warns, once each, of the optional checks that are not green and that nobody is going to mend. */
function warnOfPassedOver(github: GitHubConnection, sent: Sent, { checks, url }: PullRequest): void {
  for (const { name } of sortChecks(checks, github.config().pr.ignoreChecks, sent.excused).passedOver) {
    const text = `The check "${oneLine(name)}" did not pass. It is not required, so it holds nothing back: ${url}`;
    github.warnOnce(`${url} ${name}`, text, storyOn("story", sent.branch));
  }
}

/** Turns a wait into a hold. `--ci` stays only for what will happen by itself, and gives that as long as a stage. */
export function holdFor(github: GitHubConnection, sent: Sent, { reason, forPerson }: Wait): { type: "held" } & Hold {
  const age = ageOf({ at: sent.queue?.at ?? sent.at });
  const isStalled = !forPerson && age > github.config().limits.stage;
  return {
    type: "held",
    reason: `${isStalled ? "The pull request has taken longer than limits.stage" : reason}: ${sent.request?.url}`,
    kind: forPerson || isStalled ? "person" : "remote",
    after: nextPollIn(age, github.pollMs),
  };
}

function ageOf({ at = Date.now() }: Pick<Sent, "at">): number {
  return Date.now() - at;
}

/** Guesses from the files and the base's own checks whether a request with no check has no CI, or CI that has not started. */
async function expectedCi(github: GitHubConnection, { commit, parent }: Sent): Promise<Circumstances["ci"]> {
  const { git } = github.checkout.repository;
  if ((await git.remembered(["ls-tree", "--name-only", commit, "--", ...CI_FILES])) === "")
    return (await readChecks(await github.gh(), parent)).length > 0 ? "likely" : "none";
  const having = async (pattern: string) =>
    (await git.attempt(["grep", "--no-color", "-lE", pattern, commit, "--", WORKFLOWS])).stdout
      .split("\n")
      .filter(Boolean);
  const filtered = await having("^ +paths(-ignore)?:");
  return (await having(RUNS_ON_REQUESTS)).some((file) => !filtered.includes(file)) ? "certain" : "likely";
}

type Tracked = Merged | { next: "closed" | "update" } | Wait;

/** Polls a request that no agent works on, and merges it if it is ready. What is wrong with it is a person's to mend. */
export async function trackPullRequest(github: GitHubConnection, sent: Sent, signal: AbortSignal): Promise<Tracked> {
  const request = await poll(github, sent);
  if (request?.state === "MERGED" && request.base === github.checkout.base)
    return { next: "merged", commit: await github.fetchMerge(request.mergeCommit, signal) };
  if (request && request.state !== "OPEN") {
    github.emit({ type: "pr.ended", number: request.number, merged: false });
    github.sent.update(sent, { request: undefined, autoMerge: undefined });
    return { next: "closed" };
  }
  if (!request || !sent.at) return { next: "update" };

  const course = await chooseCourse(github, sent, request, signal);
  if (course.next === "wait") return course;
  if (course.next === "update") return { next: "update" };
  if (course.next === "mend") {
    if (course.threads.length > 0 || !course.failed.every((check) => isOptional(check, request.checks)))
      return waitForPerson(`It needs you, as ${faultsInBrief(course)}`);
    excuseChecks(github, sent, course.failed);
    return waitFor("CI");
  }
  return merge(github, sent, request, signal);
}
