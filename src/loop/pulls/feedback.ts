// Carries red CI and review threads to the engineer, and resolves the threads once the answer is pushed.
import { createHash } from "node:crypto";
import { type Faults, heededIn, type PullRequest, type Sent } from "../../github/pull-request.ts";
import { resolveThread } from "../../github/pulls.ts";
import { faultsInBrief, feedbackOn, MOST_LOGS, MOST_THREADS } from "../../landing/github/texts.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import type { Story } from "../../workflow/story.ts";
import { hubOf, type Online } from "./remote.ts";
import { noteSent } from "./sent.ts";

export async function returnWith(shop: Online, story: Story, sent: Sent, all: Faults): Promise<Outcome> {
  const { gh } = await hubOf(shop);
  const faults = { ...all, threads: all.threads.slice(0, MOST_THREADS) };
  const logs: string[] = [];
  // A log may have expired, or be closed to this token. The check's summary will do then.
  for (const { job } of faults.failed.slice(0, MOST_LOGS))
    logs.push(job ? await gh.text(`actions/jobs/${job}/logs`).catch(() => "") : "");

  const given = Object.fromEntries(faults.threads.map(({ id, remarks }) => [id, remarks.at(-1)?.id ?? ""]));
  noteSent(shop, sent, {
    at: undefined,
    given: { ...sent.given, ...given },
    givenFor: await changeIn(shop, sent),
    failure: faultsInBrief(faults),
  });
  const cause = faults.failed.length > 0 ? "ci" : "review";
  shop.emit({ type: "pr.returned", story: story.id, number: sent.request?.number ?? 0, cause });
  return { type: "refused", feedback: feedbackOn(faults, shop.redact(logs)) };
}

/**
 * A thread is fixed when the engineer has had all of it, and the code that passed review since is other code. Each is
 * resolved once, so one that its author opens again is feedback again. Returns the request as it is afterwards.
 */
export async function resolveFixedThreads(shop: Online, sent: Sent, request: PullRequest): Promise<PullRequest> {
  const { reviewers } = shop.project.config.pr;
  const fixed = request.threads.filter(
    (thread) => sent.given?.[thread.id] && sent.given[thread.id] === heededIn(thread, reviewers).at(-1)?.id,
  );
  if (fixed.length === 0 || request.head !== sent.commit || sent.givenFor === (await changeIn(shop, sent)))
    return request;

  const { gh } = await hubOf(shop);
  for (const { id, isResolved } of fixed) {
    if (!isResolved) await resolveThread(gh, id);
    const { [id]: _resolved, ...given } = sent.given ?? {};
    noteSent(shop, sent, { given });
  }
  return { ...request, threads: request.threads.filter((thread) => !fixed.includes(thread)) };
}

/** The same for the same edits, on whichever commit of the base. */
async function changeIn({ repository }: Online, { parent, commit }: Sent): Promise<string> {
  const patch = await repository.git.run(["diff-tree", "-p", "--binary", "--unified=0", parent, commit]);
  return createHash("sha256")
    .update(patch.replace(/^(?:@@|index) .*/gm, ""))
    .digest("hex");
}
