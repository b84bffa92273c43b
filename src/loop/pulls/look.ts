// One look at a pull request, of any kind, and what follows from it whatever the request holds.

import { oneLine } from "../../base/text.ts";
import { Outage, Refusal } from "../../github/gh.ts";
import {
  type Circumstances,
  type Course,
  courseOf,
  needs,
  nextLook,
  type PullRequest,
  SETTLING,
  type Sent,
  unheeded,
  type Wait,
  watch,
} from "../../github/pull-request.ts";
import { disableAutoMerge, enableAutoMerge, mergeRequest } from "../../github/pulls.ts";
import { readChecks, readRequest } from "../../github/read.ts";
import type { Hold } from "../../workflow/hold.ts";
import { fetchTrunk, hubOf, type Online, pollOf } from "./remote.ts";
import { noteSent, storyOn } from "./sent.ts";

const LONGEST_COMMENT = 500;
/** A refusal may only mean that the base moved at that very moment. */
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

/** Also shows the operator what was said there that no agent will read. */
export async function read(shop: Online, sent: Sent): Promise<PullRequest | undefined> {
  if (!sent.request) return undefined;
  const request = await readRequest((await hubOf(shop)).gh, sent.request.id);
  const { shown = [] } = sent;
  const news = unheeded(request, shop.project.config.pr.reviewers).filter(({ id }) => !shown.includes(id));
  for (const { author, text, url } of news) {
    const story = storyOn("story", sent.branch);
    shop.emit({ type: "pr.comment", story, number: request.number, author, text: oneLine(text, LONGEST_COMMENT), url });
  }
  if (news.length > 0) noteSent(shop, sent, { shown: [...shown, ...news.map(({ id }) => id)] });
  if (request.state === "MERGED" && ![sent.commit, sent.earlier].includes(request.head))
    noteSent(shop, sent, { amendment: request.head });
  return request;
}

/** Decides what the request needs, and lets GitHub merge it only while that is nothing. */
export async function steer(shop: Online, sent: Sent, request: PullRequest, signal: AbortSignal): Promise<Course> {
  const age = ageOf(sent) / pollOf(shop);
  const isSilent = request.checks.length === 0 && age >= SETTLING;
  if (isSilent && !sent.ci) noteSent(shop, sent, { ci: await expectedCi(shop, sent) });
  const { ci = "likely" } = sent;
  const course = courseOf(request, sent, { base: shop.base, reviewers: shop.project.config.pr.reviewers, age, ci });
  // What GitHub says of the base may be from before the last push.
  if (course.next === "update" && (await fetchTrunk(shop, signal)) === sent.parent) return watch("CI");
  if (course.next === "wait" && course.mayMerge) await arm(shop, sent, request);
  else if (course.next !== "wait" || request.hasAutoMerge) await disarm(shop, sent, request);
  return course;
}

/** GitHub refuses where no rule of the branch is unmet, as it could merge at once. Then the loop waits for green itself. */
async function arm(shop: Online, sent: Sent, request: PullRequest): Promise<void> {
  const { gh, repository } = await hubOf(shop);
  if (!repository.autoMergeAllowed || request.isQueued || sent.autoMerge === "on" || sent.autoMerge === "refused")
    return;
  noteSent(shop, sent, { autoMerge: "asked" });
  const refusal = await enableAutoMerge(gh, request, sent).catch(refusalOnly);
  // It also refuses while it is still working out the state of a new commit, which says nothing about the rules.
  const refused = request.mergeState === "UNKNOWN" ? undefined : "refused";
  noteSent(shop, sent, { autoMerge: refusal ? refused : "on" });
}

/** An automatic merge that a person asked for is theirs, and stays. */
export async function disarm(shop: Online, sent: Sent, request: PullRequest): Promise<void> {
  if (!sent.autoMerge) return;
  if (request.state === "OPEN" && request.hasAutoMerge && sent.autoMerge !== "refused") {
    noteSent(shop, sent, { autoMerge: "asked" });
    await disableAutoMerge((await hubOf(shop)).gh, request.id);
  }
  noteSent(shop, sent, { autoMerge: undefined });
}

/** The new commit on the base, or why there is none yet. */
export async function merge(shop: Online, sent: Sent, request: PullRequest): Promise<string | Wait> {
  const result = await mergeRequest((await hubOf(shop)).gh, request, sent).catch(refusalOnly);
  if (typeof result === "string") return result;
  const refusedMerges = (sent.refusedMerges ?? 0) + 1;
  noteSent(shop, sent, { refusedMerges });
  return refusedMerges < MOST_REFUSALS ? watch("CI") : needs(`The loop cannot merge it. ${result.message}`);
}

/** Fetches the merge. */
export async function arrival(shop: Online, commit: string | undefined, signal: AbortSignal): Promise<string> {
  const tip = await fetchTrunk(shop, signal);
  if (commit && (await shop.repository.git.isAncestor(commit, tip))) return commit;
  throw new Outage(`A pull request is merged, but ${shop.base} on ${shop.remote.name} does not hold it yet.`);
}

/** `--ci` stays only for what will happen by itself, and gives that as long as a stage. */
export function holdFor(shop: Online, sent: Sent, { reason, forPerson }: Wait): { type: "held" } & Hold {
  const isStalled = !forPerson && ageOf(sent) > shop.project.config.limits.stage;
  return {
    type: "held",
    reason: `${isStalled ? "The pull request has taken longer than limits.stage" : reason}: ${sent.request?.url}`,
    kind: forPerson || isStalled ? "person" : "remote",
    after: nextLook(ageOf(sent), pollOf(shop)),
  };
}

export function refusalOnly(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

function ageOf({ at = Date.now() }: Sent): number {
  return Date.now() - at;
}

/** No check may mean no CI, or CI that has not started. The files and the base's own checks tell which. */
async function expectedCi(shop: Online, { commit, parent }: Sent): Promise<Circumstances["ci"]> {
  const { git } = shop.repository;
  if ((await git.remembered(["ls-tree", "--name-only", commit, "--", ...CI_FILES])) === "")
    return (await readChecks((await hubOf(shop)).gh, parent)).length > 0 ? "likely" : "none";
  const having = async (pattern: string) =>
    (await git.attempt(["grep", "--no-color", "-lE", pattern, commit, "--", WORKFLOWS])).stdout
      .split("\n")
      .filter(Boolean);
  const filtered = await having("^ +paths(-ignore)?:");
  return (await having(RUNS_ON_REQUESTS)).some((file) => !filtered.includes(file)) ? "certain" : "likely";
}
