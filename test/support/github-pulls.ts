// The stand-in's pull requests: CI, review threads and squash merges on the bare repository, behind GitHub's GraphQL shapes.
import { continuousIntegration, isGreen } from "./github-checks.ts";

/** Lists come two at a time, so that a short one pages. */
export const PAGE = 2;
export const refuse = (message, type = "UNPROCESSABLE") => {
  throw Object.assign(new Error(message), { isRefusal: true, type });
};

/**
 * Time passes by looks: a new commit has no checks at its first look, running ones at its second, and then what
 * `rules.ci` returns (see github-checks.ts). `rules.required` makes checks and resolved threads a rule of the branch, without
 * which GitHub refuses an automatic merge. With `rules.slow`, a new request's state is unknown at its first look, and an
 * automatic merge is refused then too. `rules.queue` gives main a merge queue, and is the script of the checks that it runs.
 * A request stays there for two looks, or as long as `rules.queueStands`.
 */
export function pullRequests(github, git, site) {
  const { rules, pulls } = github;
  const lists = new Map();
  let lastId = 0;

  const attempt = (args) => {
    try {
      return git(args);
    } catch {
      return undefined;
    }
  };
  const pageOf = (all, from = 0) => ({
    nodes: all.slice(from, from + PAGE),
    pageInfo: { hasNextPage: from + PAGE < all.length, endCursor: String(from + PAGE) },
  });
  const listed = (id, field, all) => pageOf(lists.set(`${id} ${field}`, all).get(`${id} ${field}`));
  const pullWith = (id) =>
    pulls.find((pull) => pull.id === id) ?? refuse(`Could not resolve to a node with the global id of '${id}'`);

  function said(pull, body, { by = "colleague", state = "SUBMITTED" } = {}) {
    const id = `C_${++lastId}`;
    const author = { __typename: by.endsWith("[bot]") ? "Bot" : "User", login: by.replace("[bot]", "") };
    return {
      id,
      body,
      state,
      author,
      url: `${pull.url}#${id}`,
      authorAssociation: by === "colleague" ? "COLLABORATOR" : "NONE",
    };
  }

  const checksOn = continuousIntegration(github, (commit, path) => attempt(["show", `${commit}:${path}`]) ?? "", site);

  function commitNode(oid, checks) {
    if (checks.length > 0 && rules.lacks.some((name) => ["checks", "check nodes"].includes(name)))
      refuse("Resource not accessible by personal access token", "FORBIDDEN");
    const statusCheckRollup =
      checks.length > 0 ? { id: `R_${oid}`, contexts: listed(`R_${oid}`, "contexts", checks) } : null;
    // An app that is installed but does nothing leaves its suite queued for ever.
    return { id: oid, oid, statusCheckRollup, checkSuites: pageOf([{ conclusion: null, workflowRun: null }]) };
  }

  function refresh(pull) {
    if (pull.state !== "OPEN") return;
    const [head, base] = [pull.branch, "main"].map(github.tipOf);
    if (head !== pull.head) Object.assign(pull, { looks: 0, heads: [...pull.heads, head] });
    if (head !== pull.head || base !== pull.base) {
      pull.tree = attempt(["merge-tree", "--write-tree", base, head]);
      pull.isBehind = rules.strict && git(["merge-base", base, head]) !== base;
    }
    Object.assign(pull, { head, base, checks: checksOn(head, pull.branch, pull.looks) });
    const required = pull.checks.filter(({ isRequired }) => isRequired);
    const meetsRules =
      required.every(isGreen) && required.length > 0 && pull.threads.every(({ isResolved }) => isResolved);
    if (!pull.tree) pull.mergeState = "DIRTY";
    else if (rules.slow && pull.heads.length === 1 && pull.looks === 0) pull.mergeState = "UNKNOWN";
    else if (pull.isBehind) pull.mergeState = "BEHIND";
    else if ((rules.required && !meetsRules) || rules.approval) pull.mergeState = "BLOCKED";
    else pull.mergeState = pull.checks.every(isGreen) ? "CLEAN" : "UNSTABLE";
  }

  function squash(pull, by, { commitHeadline = pull.title, commitBody = "" } = {}) {
    const commit = git(["commit-tree", "-p", pull.base, pull.tree], `${commitHeadline}\n\n${commitBody}`);
    git(["update-ref", "refs/heads/main", commit, pull.base]);
    Object.assign(pull, { state: "MERGED", mergeCommit: { oid: commit }, mergedBy: by, autoMerge: undefined });
  }

  function toMerge(input) {
    const pull = pullWith(input.pullRequestId);
    refresh(pull);
    if (pull.state !== "OPEN") refuse("Pull request is closed");
    if (input.expectedHeadOid !== pull.head) refuse("Head branch was modified. Review and try the merge again.");
    if (!rules.queue && input.mergeMethod !== "SQUASH") refuse("Merge commits are not allowed on this repository.");
    return pull;
  }
  const isMergeable = (pull) => ["CLEAN", "UNSTABLE"].includes(pull.mergeState);

  /** Queuing uses up the automatic merge, and locks the branch. */
  function joinQueue(pull) {
    Object.assign(pull, { queuedAt: pull.looks, autoMerge: undefined });
    github.lock(pull.branch, true);
  }

  function leaveQueue(pull, reason, commit) {
    pull.queuedAt = undefined;
    pull.removals.push({ id: `E_${++lastId}`, reason, beforeCommit: commit ? { oid: commit } : null });
    github.lock(pull.branch, false);
  }

  /** The queue writes the commit's message itself. */
  function runQueue(pull) {
    if (!pull.tree) return leaveQueue(pull, "merge_conflict");
    const group = git(["commit-tree", "-p", pull.base, pull.tree], `Group ${++lastId}`);
    const passes = checksOn(group, "queue", 2, rules.queue).every(isGreen);
    leaveQueue(pull, passes ? "merged" : "failed_checks", group);
    if (passes) squash(pull, "queue", { commitHeadline: `${pull.title} (#${pull.number})` });
  }
  const isQueued = (pull) => pull.queuedAt !== undefined;
  const queueFields = (pull) => ({ isMergeQueueEnabled: Boolean(rules.queue), isInMergeQueue: isQueued(pull) });

  const queries = {
    Access: () => ({
      viewer: { login: rules.login ?? "operator" },
      repository: {
        id: "R_shop",
        viewerPermission: rules.permission,
        squashMergeAllowed: rules.squash ?? true,
        mergeQueue: rules.queue ? { id: "MQ_main" } : null,
        autoMergeAllowed: rules.autoMerge,
      },
    }),
    Open: ({ branch }) => {
      const open = pulls.filter((pull) => pull.branch === branch && pull.state === "OPEN");
      const nodes = open.map((pull) => ({
        ...{ id: pull.id, number: pull.number, url: pull.url, ...queueFields(pull) },
        isCrossRepository: false,
        autoMergeRequest: pull.autoMerge ? {} : null,
      }));
      const forked = {
        id: "PR_fork",
        number: 999,
        url: `${site}/pull/999`,
        isCrossRepository: true,
        autoMergeRequest: null,
      };
      return { repository: { pullRequests: { nodes: [forked, ...nodes] } } };
    },
    Merged: ({ branch }) => {
      const merged = pulls.filter((pull) => pull.branch === branch && pull.state === "MERGED");
      const nodes = merged.toReversed().map(({ mergeCommit, head }) => ({
        isCrossRepository: false,
        mergeCommit,
        commits: { nodes: [{ commit: { message: git(["show", "--no-patch", "--format=%B", head]) } }] },
      }));
      return { repository: { pullRequests: { nodes } } };
    },
    Checks: ({ commit }) => ({ repository: { object: commitNode(commit, checksOn(commit, "main", 2)) } }),
    More: ({ id, after }, query) => ({
      node: { page: pageOf(lists.get(`${id} ${/page: (\w+)/.exec(query)[1]}`), Number(after)) },
    }),
    Request: ({ id }) => {
      const pull = pullWith(id);
      github.onLook(pull);
      refresh(pull);
      if (pull.autoMerge && pull.state === "OPEN" && isMergeable(pull)) {
        if (rules.queue) joinQueue(pull);
        else squash(pull, "auto-merge", pull.autoMerge);
      }
      if (pull.looks >= pull.queuedAt + 2 && !rules.queueStands) runQueue(pull);
      pull.looks++;
      const threads = pull.threads.map((thread) => ({
        ...thread,
        comments: listed(thread.id, "comments", thread.comments),
      }));
      const node = {
        ...{ id, number: pull.number, url: pull.url, state: pull.state, isDraft: false, ...queueFields(pull) },
        timelineItems: { nodes: pull.removals.slice(-1) },
        ...{
          baseRefName: "main",
          headRefOid: pull.head,
          mergeStateStatus: pull.mergeState,
          mergeCommit: pull.mergeCommit,
        },
        reviewDecision: rules.approval ? "REVIEW_REQUIRED" : null,
        autoMergeRequest: pull.autoMerge ? { enabledAt: new Date().toISOString() } : null,
        commits: { nodes: [{ commit: commitNode(pull.head, pull.checks) }] },
        comments: listed(id, "comments", pull.comments),
        reviews: listed(id, "reviews", pull.reviews),
        reviewThreads: listed(id, "reviewThreads", threads),
      };
      return { node };
    },
  };

  const mutations = {
    CreatePullRequest: ({ headRefName: branch, title, body }) => {
      if (pulls.some((pull) => pull.branch === branch && pull.state === "OPEN"))
        refuse(`A pull request already exists for acme:${branch}.`);
      const number = ++github.lastNumber;
      const address = { id: `PR_${number}`, number, url: `${site}/pull/${number}` };
      const pull = {
        ...{ ...address, branch, title, body, state: "OPEN", mergeCommit: null },
        ...{ heads: [], threads: [], comments: [], reviews: [], removals: [] },
        joinQueue: () => joinQueue(pull),
        leaveQueue: (reason) => leaveQueue(pull, reason),
        comment: (text, who) => pull.comments.push(said(pull, text, who)),
        review: (text, who) => pull.reviews.push(said(pull, text, who)),
        /** Each remark is `[text, { by }]`. Only "colleague", the default, is a collaborator. */
        thread: (path, ...remarks) =>
          pull.threads.push({
            id: `T_${++lastId}`,
            isResolved: false,
            path,
            line: 1,
            comments: remarks.map(([text, who]) => said(pull, text, who)),
          }),
        mergeByHand() {
          refresh(pull);
          squash(pull, "hand");
        },
      };
      pulls.push(pull);
      refresh(pull);
      return { pullRequest: address };
    },
    UpdatePullRequest: ({ pullRequestId, title, body }) => void Object.assign(pullWith(pullRequestId), { title, body }),
    EnablePullRequestAutoMerge: (input) => {
      if (pullWith(input.pullRequestId).mergeState === "UNKNOWN")
        refuse("Pull request Pull request is in unstable status");
      const pull = toMerge(input);
      if (!rules.autoMerge) refuse("Pull request Auto merge is not allowed for this repository");
      if (isMergeable(pull) && rules.queue) return joinQueue(pull);
      if (isMergeable(pull)) refuse(`Pull request Pull request is in ${pull.mergeState.toLowerCase()} status`);
      pull.autoMerge = input;
    },
    DisablePullRequestAutoMerge: ({ pullRequestId }) =>
      void Object.assign(pullWith(pullRequestId), { autoMerge: undefined }),
    EnqueuePullRequest: (input) => {
      const pull = toMerge(input);
      if (!rules.queue) refuse("No merge queue found for branch 'main'");
      if (isQueued(pull)) refuse("Pull request is already in the queue");
      if (!isMergeable(pull)) refuse("Pull request has failing required statuses");
      joinQueue(pull);
    },
    DequeuePullRequest: ({ id }) => {
      if (!isQueued(pullWith(id))) refuse("Pull request is not in the merge queue");
      leaveQueue(pullWith(id), "manual");
    },
    MergePullRequest: (input) => {
      const pull = toMerge(input);
      if (rules.queue) refuse("Changes must be made through the merge queue");
      if (!isMergeable(pull)) refuse("Pull Request is not mergeable");
      squash(pull, "request", input);
      return { pullRequest: { mergeCommit: pull.mergeCommit } };
    },
    ResolveReviewThread: ({ threadId }) => {
      pulls.flatMap(({ threads }) => threads).find(({ id }) => id === threadId).isResolved = true;
    },
  };

  const graphql = ({ query, variables }) => {
    const [, name] = /^\w+ (\w+)/.exec(query);
    try {
      return {
        data: queries[name]?.(variables, query) ?? {
          result: mutations[name](variables.input) ?? { clientMutationId: null },
        },
      };
    } catch (error) {
      if (!error.isRefusal) throw error;
      return { data: { result: null }, errors: [{ type: error.type, message: error.message }] };
    }
  };
  return { graphql, queries, mutations, listed };
}
