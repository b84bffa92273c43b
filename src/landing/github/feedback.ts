// Carries red CI and review threads to the engineer, and resolves the threads once the answer is pushed.

import { union } from "../../base/collections.ts";
import { sha256 } from "../../base/hash.ts";
import type { Check } from "../../github/checks.ts";
import type { Faults, PullRequest, Sent } from "../../github/pull-request.ts";
import { heededIn } from "../../github/pull-request.ts";
import { resolveThread } from "../../github/pulls.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Story } from "../../workflow/story.ts";
import type { GitHubConnection } from "./connection.ts";
import { faultsInBrief, feedbackOn, MOST_LOGS, MOST_THREADS } from "./texts.ts";

/** Returns the outcome that sends a story back with its failed checks and open threads. */
export async function returnWith(github: GitHubConnection, story: Story, sent: Sent, all: Faults): Promise<Outcome> {
  const gh = await github.gh();
  const faults = { ...all, threads: all.threads.slice(0, MOST_THREADS) };
  const logs: string[] = [];
  // A log may have expired, or be closed to this token. The check's summary will do then.
  for (const { job } of faults.failed.slice(0, MOST_LOGS))
    logs.push(job ? await gh.text(`actions/jobs/${job}/logs`).catch(() => "") : "");

  const given = Object.fromEntries(faults.threads.map(({ id, remarks }) => [id, remarks.at(-1)?.id ?? ""]));
  github.sent.update(sent, {
    at: undefined,
    given: { ...sent.given, ...given },
    givenFor: await changeIn(github, sent),
    failure: faultsInBrief(faults),
  });
  excuseChecks(github, sent, faults.failed);
  const cause = faults.failed.length > 0 ? "ci" : "review";
  github.emit({ type: "pr.returned", story: story.id, number: sent.request?.number ?? 0, cause });
  return { type: "returned", feedback: feedbackOn(faults, github.redact(logs)) };
}

/** Notes that these checks have had their turn, so that the optional ones among them hold the request back no longer. */
export function excuseChecks(github: GitHubConnection, sent: Sent, checks: Check[]): void {
  const names = checks.map(({ name }) => name);
  github.sent.update(sent, { excused: union(sent.excused ?? [], names) });
}

/**
 * Resolves the threads that are fixed, and returns the request without them. One is fixed when the engineer has had all of
 * it, and other code has passed review since. Each is resolved once, so one that its author opens again is feedback again.
 */
export async function resolveFixedThreads(
  github: GitHubConnection,
  sent: Sent,
  request: PullRequest,
): Promise<PullRequest> {
  const { reviewers } = github.config().pr;
  const fixed = request.threads.filter(
    (thread) => sent.given?.[thread.id] && sent.given[thread.id] === heededIn(thread, reviewers).at(-1)?.id,
  );
  if (fixed.length === 0 || request.head !== sent.commit || sent.givenFor === (await changeIn(github, sent)))
    return request;

  const gh = await github.gh();
  for (const { id, isResolved } of fixed) {
    if (!isResolved) await resolveThread(gh, id);
    const { [id]: _resolved, ...given } = sent.given ?? {};
    github.sent.update(sent, { given });
  }
  return { ...request, threads: request.threads.filter((thread) => !fixed.includes(thread)) };
}

/** Returns a hash of what was sent that is the same for the same edits, on whichever commit of the base. */
async function changeIn({ checkout: { repository } }: GitHubConnection, { parent, commit }: Sent): Promise<string> {
  const patch = await repository.git.run(["diff-tree", "-p", "--binary", "--unified=0", parent, commit]);
  return sha256(patch.replace(/^(?:@@|index) .*/gm, ""));
}
