// Opens, merges and tidies pull requests.

import * as z from "zod";
import type { Gh } from "./gh.ts";
import type { PullRequest, Sent } from "./pull-request.ts";

type Address = Pick<PullRequest, "id" | "number" | "url">;
const Address = z.object({ id: z.string(), number: z.number(), url: z.string() });

const ACCESS = `query Access($owner: String!, $name: String!, $base: String!) { viewer { login }
  repository(owner: $owner, name: $name) {
    id viewerPermission squashMergeAllowed autoMergeAllowed mergeQueue(branch: $base) { id } } }`;
const Rights = z.object({
  viewer: z.object({ login: z.string() }),
  repository: z.object({
    id: z.string(),
    /** Null for an app's token. */
    viewerPermission: z.string().nullable(),
    squashMergeAllowed: z.boolean(),
    autoMergeAllowed: z.boolean(),
    mergeQueue: z.object({}).nullish(),
  }),
});
export type Rights = z.infer<typeof Rights>;
/** The values of `viewerPermission` that allow a push. */
export const CAN_PUSH = [null, "WRITE", "MAINTAIN", "ADMIN"];

const OPEN = `query Open($owner: String!, $name: String!, $branch: String!) { repository(owner: $owner, name: $name) {
  pullRequests(headRefName: $branch, states: OPEN, first: 100, orderBy: { field: CREATED_AT, direction: DESC }) {
    nodes { id number url isCrossRepository isMergeQueueEnabled isInMergeQueue autoMergeRequest { enabledAt } } } } }`;
const Open = Address.extend({
  isCrossRepository: z.boolean(),
  isMergeQueueEnabled: z.boolean().default(false),
  isInMergeQueue: z.boolean().default(false),
  autoMergeRequest: z.object({}).nullable(),
});

const MERGED = `query Merged($owner: String!, $name: String!, $branch: String!, $base: String!) {
  repository(owner: $owner, name: $name) {
    pullRequests(headRefName: $branch, baseRefName: $base, states: MERGED, first: 10, orderBy: { field: CREATED_AT, direction: DESC }) {
      nodes { isCrossRepository mergeCommit { oid } commits(first: 1) { nodes { commit { message } } } } } } }`;
const Merged = z.object({
  isCrossRepository: z.boolean(),
  mergeCommit: z.object({ oid: z.string() }).nullable(),
  commits: z.object({ nodes: z.array(z.object({ commit: z.object({ message: z.string() }) })) }),
});

const requestsOf = <T>(node: z.ZodType<T>) =>
  z.object({ pullRequests: z.object({ nodes: z.array(node) }) }).transform(({ pullRequests }) => pullRequests.nodes);

/** Reads who gh is logged in as, their permission on the repository, and how it allows merging into `base`. */
export function readRights(gh: Gh, base: string): Promise<Rights> {
  return gh.graphql(ACCESS, { owner: gh.repo.owner, name: gh.repo.name, base }, Rights);
}

/**
 * The open pull request from our `branch`, if any. One from a stranger's fork is passed over, though its branch may
 * have the same name.
 */
export async function findOpen(
  gh: Gh,
  branch: string,
): Promise<({ address: Address } & Pick<PullRequest, "hasQueue" | "isQueued" | "hasAutoMerge">) | undefined> {
  const requests = await gh.queryRepository(OPEN, { branch }, requestsOf(Open));
  const open = requests.find(({ isCrossRepository }) => !isCrossRepository);
  return (
    open && {
      address: Address.parse(open),
      hasQueue: open.isMergeQueueEnabled,
      isQueued: open.isInMergeQueue,
      hasAutoMerge: open.autoMergeRequest !== null,
    }
  );
}

/** Returns the commit that a pull request from our `branch` was merged as, if its own first commit had `trailer`. */
export async function findMerged(
  gh: Gh,
  { branch, base, trailer }: Record<"branch" | "base" | "trailer", string>,
): Promise<string | undefined> {
  const requests = await gh.queryRepository(MERGED, { branch, base }, requestsOf(Merged));
  return requests.find(
    ({ isCrossRepository, commits }) => !isCrossRepository && commits.nodes[0]?.commit.message.includes(trailer),
  )?.mergeCommit?.oid;
}

export async function createRequest(
  gh: Gh,
  input: Record<"repositoryId" | "baseRefName" | "headRefName" | "title" | "body", string>,
): Promise<Address> {
  const shape = z.object({ pullRequest: Address });
  return (await gh.mutate("createPullRequest", input, "pullRequest { id number url }", shape)).pullRequest;
}

/** Sets a pull request's title and body. */
export async function describeRequest(
  gh: Gh,
  pullRequestId: string,
  text: { title: string; body: string },
): Promise<void> {
  await gh.mutate("updatePullRequest", { pullRequestId, ...text });
}

export async function enableAutoMerge(gh: Gh, request: Address, sent: Sent): Promise<void> {
  await gh.mutate("enablePullRequestAutoMerge", squash(request, sent));
}

export async function disableAutoMerge(gh: Gh, pullRequestId: string): Promise<void> {
  await gh.mutate("disablePullRequestAutoMerge", { pullRequestId });
}

/** Adds a pull request to its base's merge queue. GitHub refuses if its head is another commit, or a rule is unmet. */
export async function enqueue(gh: Gh, pullRequestId: string, expectedHeadOid: string): Promise<void> {
  await gh.mutate("enqueuePullRequest", { pullRequestId, expectedHeadOid });
}

export async function dequeue(gh: Gh, pullRequestId: string): Promise<void> {
  await gh.mutate("dequeuePullRequest", { id: pullRequestId });
}

/** Squash-merges a pull request, and returns the new commit on the base. */
export async function mergeRequest(gh: Gh, request: Address, sent: Sent): Promise<string> {
  const shape = z.object({ pullRequest: z.object({ mergeCommit: z.object({ oid: z.string() }) }) });
  const fields = "pullRequest { mergeCommit { oid } }";
  const { pullRequest } = await gh.mutate("mergePullRequest", squash(request, sent), fields, shape);
  return pullRequest.mergeCommit.oid;
}

export async function resolveThread(gh: Gh, threadId: string): Promise<void> {
  await gh.mutate("resolveReviewThread", { threadId });
}

/**
 * The input of a squash merge, which GitHub refuses if the head is any other commit than ours. The message is given so
 * that it keeps its trailer.
 */
function squash({ id, number }: Address, { commit, message }: Sent): object {
  const [subject, ...body] = message.split("\n");
  return {
    pullRequestId: id,
    mergeMethod: "SQUASH",
    expectedHeadOid: commit,
    commitHeadline: `${subject} (#${number})`,
    commitBody: body.join("\n").trim(),
  };
}
