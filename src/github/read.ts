// Reads a pull request whole: one query, and one more for each further page of a long list.

import * as z from "zod";
import type { Check } from "./checks.ts";
import type { Gh } from "./gh.ts";
import { pagedList } from "./paging.ts";
import type { PullRequest, Remark } from "./pull-request.ts";

const SAID = "id body url authorAssociation author { __typename login }";
const Said = z.object({
  id: z.string(),
  body: z.string(),
  url: z.string(),
  state: z.string().optional(),
  authorAssociation: z.string(),
  author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
});
const COMMENTS = pagedList("PullRequest", "comments", SAID, Said);
const REVIEWS = pagedList("PullRequest", "reviews", `${SAID} state`, Said);
const REPLIES = pagedList("PullRequestReviewThread", "comments", `${SAID} state`, Said);
const THREADS = pagedList(
  "PullRequest",
  "reviewThreads",
  `id isResolved path line ${REPLIES.selection}`,
  z.object({
    id: z.string(),
    isResolved: z.boolean(),
    path: z.string(),
    line: z.number().nullable(),
    comments: REPLIES.shape,
  }),
);

const Workflow = z.object({ event: z.string(), workflow: z.object({ name: z.string() }) }).nullable();
const WORKFLOW = "workflowRun { event workflow { name } }";
const Context = z.union([
  z.object({
    databaseId: z.number().nullable(),
    name: z.string(),
    conclusion: z.string().nullable(),
    detailsUrl: z.string().nullable(),
    summary: z.string().nullable(),
    steps: z.object({ totalCount: z.number() }).nullish(),
    checkSuite: z.object({ workflowRun: Workflow }),
    isRequired: z.boolean().optional(),
  }),
  z.object({
    context: z.string(),
    state: z.string(),
    targetUrl: z.string().nullable(),
    description: z.string().nullable(),
    isRequired: z.boolean().optional(),
  }),
]);
const contextsWith = (more: string) =>
  pagedList(
    "StatusCheckRollup",
    "contexts",
    `... on CheckRun {
       databaseId name conclusion detailsUrl summary steps(first: 1) { totalCount } checkSuite { ${WORKFLOW} } ${more} }
     ... on StatusContext { context state targetUrl description ${more} }`,
    Context,
  );
const CONTEXTS = contextsWith("");
const CONTEXTS_OF_REQUEST = contextsWith("isRequired(pullRequestId: $request)");
const SUITES = pagedList(
  "Commit",
  "checkSuites",
  `conclusion ${WORKFLOW}`,
  z.object({ conclusion: z.string().nullable(), workflowRun: Workflow }),
);
const commitWith = (contexts: typeof CONTEXTS) =>
  `id ${SUITES.selection} statusCheckRollup { id ${contexts.selection} }`;
const Commit = z.object({
  id: z.string(),
  checkSuites: SUITES.shape.nullable(),
  statusCheckRollup: z.object({ id: z.string(), contexts: CONTEXTS.shape }).nullable(),
});

const REQUEST = `query Request($id: ID!, $request: ID!) { node(id: $id) { ... on PullRequest {
  id number url state isDraft isMergeQueueEnabled isInMergeQueue baseRefName headRefOid mergeStateStatus reviewDecision
  mergeCommit { oid } autoMergeRequest { enabledAt }
  commits(last: 1) { nodes { commit { oid ${commitWith(CONTEXTS_OF_REQUEST)} } } }
  timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
    nodes { ... on RemovedFromMergeQueueEvent { id reason beforeCommit { oid } } } }
  ${COMMENTS.selection} ${REVIEWS.selection} ${THREADS.selection} } } }`;
const Removal = z.object({
  id: z.string(),
  reason: z.string().nullable(),
  beforeCommit: z.object({ oid: z.string() }).nullable(),
});
const Request = z.object({
  id: z.string(),
  number: z.number(),
  url: z.string(),
  state: z.enum(["OPEN", "MERGED", "CLOSED"]),
  isDraft: z.boolean(),
  isMergeQueueEnabled: z.boolean().default(false),
  isInMergeQueue: z.boolean(),
  timelineItems: z.object({ nodes: z.array(Removal.nullable()) }).optional(),
  baseRefName: z.string(),
  headRefOid: z.string(),
  mergeStateStatus: z.string(),
  reviewDecision: z.string().nullable(),
  mergeCommit: z.object({ oid: z.string() }).nullable(),
  autoMergeRequest: z.object({}).nullable(),
  commits: z.object({ nodes: z.array(z.object({ commit: Commit.extend({ oid: z.string() }) })) }),
  comments: COMMENTS.shape,
  reviews: REVIEWS.shape,
  reviewThreads: THREADS.shape,
});

const CHECKS = `query Checks($owner: String!, $name: String!, $commit: GitObjectID!) {
  repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit { ${commitWith(CONTEXTS)} } } } }`;

const COLLABORATORS = ["OWNER", "MEMBER", "COLLABORATOR"];
const VERDICTS = ["APPROVED", "CHANGES_REQUESTED", "DISMISSED"];
/**
 * GitHub's states of a check, as ours. Whatever is not listed is `halted`, so that a state that GitHub adds never
 * passes for green.
 */
const STATES: Record<string, Check["state"]> = {
  SUCCESS: "passed",
  NEUTRAL: "passed",
  SKIPPED: "passed",
  FAILURE: "failed",
  ERROR: "failed",
  TIMED_OUT: "failed",
  STARTUP_FAILURE: "failed",
  PENDING: "pending",
  EXPECTED: "pending",
};

export async function readRequest(gh: Gh, id: string): Promise<PullRequest> {
  const { node } = await gh.graphql(REQUEST, { id, request: id }, z.object({ node: Request }));
  const commit = node.commits.nodes.find(({ commit }) => commit.oid === node.headRefOid)?.commit;
  const reviews = await REVIEWS.whole(gh, id, node.reviews);
  const verdicts = new Map(
    reviews.filter(({ state = "" }) => VERDICTS.includes(state)).map((each) => [each.author?.login, each]),
  );
  const threads: PullRequest["threads"] = [];
  for (const { id: thread, isResolved, path, line, comments } of await THREADS.whole(gh, id, node.reviewThreads)) {
    const remarks = remarksIn(await REPLIES.whole(gh, thread, comments));
    threads.push({ id: thread, isResolved, place: line ? `${path}:${line}` : path, remarks });
  }
  const removal = node.timelineItems?.nodes.at(-1) ?? undefined;
  return {
    id,
    number: node.number,
    url: node.url,
    state: node.state,
    base: node.baseRefName,
    head: node.headRefOid,
    mergeCommit: node.mergeCommit?.oid,
    mergeState: commit ? node.mergeStateStatus : "UNKNOWN",
    isDraft: node.isDraft,
    hasQueue: node.isMergeQueueEnabled,
    isQueued: node.isInMergeQueue,
    removal: removal && {
      id: removal.id,
      reason: removal.reason?.toLowerCase() ?? "",
      commit: removal.beforeCommit?.oid,
    },
    hasAutoMerge: node.autoMergeRequest !== null,
    needsApproval: node.reviewDecision === "REVIEW_REQUIRED",
    checks: commit ? await checksIn(gh, commit, id) : [],
    threads,
    comments: remarksIn([...(await COMMENTS.whole(gh, id, node.comments)), ...reviews]),
    objections: remarksIn([...verdicts.values()].filter(({ state }) => state === "CHANGES_REQUESTED")),
  };
}

/** Reads the checks of any commit. One that GitHub does not have has none. */
export async function readChecks(gh: Gh, commit: string): Promise<Check[]> {
  const { object } = await gh.queryRepository(CHECKS, { commit }, z.object({ object: Commit.nullable() }));
  return object ? checksIn(gh, object) : [];
}

async function checksIn(
  gh: Gh,
  { id, checkSuites, statusCheckRollup: rollup }: z.infer<typeof Commit>,
  request?: string,
): Promise<Check[]> {
  const { whole } = request ? CONTEXTS_OF_REQUEST : CONTEXTS;
  const contexts = rollup ? await whole(gh, rollup.id, rollup.contexts, request) : [];
  const age = (context: z.infer<typeof Context>) => ("name" in context && context.databaseId) || 0;
  // Of a check that was run again, only the last run counts.
  const latest = new Map(contexts.toSorted((a, b) => age(a) - age(b)).map(keyedCheck));
  // A workflow's later jobs have no check until they start, and one that cannot start has none at all. Other apps' suites may stay queued for ever.
  const suites = checkSuites ? await SUITES.whole(gh, id, checkSuites) : [];
  const unseen = suites.flatMap(({ conclusion, workflowRun }) =>
    workflowRun && [null, "STARTUP_FAILURE", "ACTION_REQUIRED"].includes(conclusion)
      ? {
          name: workflowRun.workflow.name,
          state: stateOf(conclusion),
          url: "",
          summary: "The workflow could not start.",
        }
      : [],
  );
  return [...latest.values(), ...unseen];
}

/** Returns a check, with a key that is the same for each run of it. */
function keyedCheck(context: z.infer<typeof Context>): [string, Check] {
  const { isRequired } = context;
  if ("context" in context) {
    const { context: name, state, targetUrl, description } = context;
    return [name, { name, state: stateOf(state), url: targetUrl ?? "", summary: description ?? "", isRequired }];
  }
  const { conclusion, detailsUrl, summary, databaseId } = context;
  const run = context.checkSuite.workflowRun;
  const name = run ? `${run.workflow.name} / ${context.name}` : context.name;
  const job = (run && databaseId) || undefined;
  // A job fails with no step when it gets no runner, as when the account's minutes are spent.
  const neverRan = job && conclusion === "FAILURE" && context.steps?.totalCount === 0 && !summary;
  const state = neverRan ? "halted" : stateOf(conclusion);
  return [`${name}\n${run?.event}`, { name, state, url: detailsUrl ?? "", summary: summary ?? "", job, isRequired }];
}

function stateOf(conclusion: string | null): Check["state"] {
  return STATES[conclusion ?? "PENDING"] ?? "halted";
}

/**
 * Turns comments and reviews into remarks. The operator's own unsent review is visible to their gh, and is left out.
 */
function remarksIn(said: z.infer<typeof Said>[]): Remark[] {
  return said
    .filter(({ state }) => state !== "PENDING")
    .map(({ id, body, url, author, authorAssociation }) => ({
      id,
      author: author?.__typename === "Bot" ? `${author.login}[bot]` : (author?.login ?? "ghost"),
      isCollaborator: COLLABORATORS.includes(authorAssociation),
      text: body.trim(),
      url,
    }));
}
