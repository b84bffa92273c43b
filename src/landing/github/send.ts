// Puts one commit on a branch of the remote, and sees that the branch has exactly one open pull request.

import { oneLine } from "../../base/text.ts";
import type { Git } from "../../git/git.ts";
import type { Sent } from "../../github/pull-request.ts";
import { createRequest, describeRequest, findOpen } from "../../github/pulls.ts";
import { HoldError } from "../../workflow/hold.ts";
import type { GitHubConnection } from "./connection.ts";
import { withdraw } from "./merging.ts";
import { storyOn } from "./sent.ts";

/** A commit to send, with the body of its pull request. */
interface Outgoing extends Pick<Sent, "branch" | "commit" | "parent" | "message" | "source" | "excuse"> {
  body: string;
}

const OUR_TRAILER = /^Ralph-(?:Story|Revert|Records): /;
const LONGEST_TITLE = 250;
/** Clears what was known of the last commit on a branch, and does not hold for a new one. */
const NOTHING_KNOWN = {
  at: undefined,
  autoMerge: undefined,
  queue: undefined,
  refusedMerges: 0,
  ci: undefined,
  amendment: undefined,
  excuse: undefined,
  isParked: false,
};

/** Pushes the commit, and opens or updates its pull request. */
export async function send(
  github: GitHubConnection,
  { body, ...outgoing }: Outgoing,
  signal: AbortSignal,
): Promise<Sent> {
  const { branch, commit } = outgoing;
  const gh = await github.gh();
  const { repository } = await github.rights();
  const before = github.sent.read(branch);
  const open = await findOpen(gh, branch);
  // It was merged or closed while the checks ran. The next poll finds out which, and neither calls for a second request.
  if (before?.request && !open && storyOn("story", branch)) return before;
  const earlier = await leaseOn(github, outgoing, { before, isOpen: open !== undefined }, signal);
  // An automatic merge was asked for another commit, whose checks are over. Nor does GitHub take a push to a queued branch.
  if (open) await withdraw(gh, { ...open, id: open.address.id });

  const sent: Sent = { ...before, ...NOTHING_KNOWN, ...outgoing, earlier, request: open?.address };
  github.sent.write(sent);
  const timeout = github.config().limits.command;
  const refusal = await github.remote.push(branch, commit, earlier, { timeout, signal });
  if (refusal !== undefined)
    throw new HoldError(`git cannot push ${branch}. Mend this, then resume: ${refusal}`, "person");

  const text = github.redact({ title: oneLine(outgoing.message.split("\n")[0] ?? "", LONGEST_TITLE), body });
  const description = `${text.title}\n${text.body}`;
  if (open && before?.request && before.description !== description) await describeRequest(gh, open.address.id, text);
  const request =
    open?.address ??
    (await createRequest(gh, {
      repositoryId: repository.id,
      baseRefName: github.checkout.base,
      headRefName: branch,
      ...text,
    }));
  github.sent.update(sent, { request, description, at: Date.now() });
  const { id, number, url } = request;
  if (id !== before?.request?.id)
    github.emit({ type: "pr.opened", story: storyOn("story", branch), number, url, title: text.title });
  return sent;
}

/**
 * Returns the commit that the remote's branch holds, or "" if there is no such branch. It must be one that this checkout pushed,
 * or one whose replacement loses nothing. A trailer alone proves little: it survives an amendment, and other clones write it too.
 */
async function leaseOn(
  { remote, checkout: { repository } }: GitHubConnection,
  { branch, source }: Pick<Outgoing, "branch" | "source">,
  { before, isOpen }: { before?: Sent; isOpen: boolean },
  signal: AbortSignal,
): Promise<string> {
  if (!(await remote.fetch(branch, signal))) return "";
  const [latest] = await repository.git.log(["--max-count=1", remote.trackingRef(branch)]);
  const [tip, message] = [latest?.hash ?? "", latest?.body.split("\n") ?? []];
  const isLeftOver = !isOpen && message.some((line) => OUR_TRAILER.test(line));
  const isOurs = before
    ? [before.commit, before.earlier].includes(tip)
    : isLeftOver || (await isEarlierCopy(repository.git, { tip, message }, source));
  if (isOurs) return tip;
  const remedy = "Merge its pull request yourself, or delete that branch, then resume.";
  throw new HoldError(
    `${branch} on ${remote.name} holds a commit that this checkout did not push, which the loop will not overwrite. ${remedy}`,
    "person",
  );
}

/** Whether `tip` holds exactly what the story's branch once held, as when a CI runner takes over from the last one. */
async function isEarlierCopy(
  git: Git,
  { tip, message }: { tip: string; message: string[] },
  source: string,
): Promise<boolean> {
  const madeFrom = /^Ralph-Story: \S+ ([\da-f]+)$/m.exec(message.join("\n"))?.[1];
  if (!madeFrom || !(await git.isAncestor(madeFrom, source))) return false;
  return (await git.changedFiles(madeFrom, tip)).length === 0;
}

/** Deletes a merged request's branch on the remote. GitHub may have done so already, and commits that were not merged stay. */
export async function deleteBranch(github: GitHubConnection, branch: string): Promise<void> {
  const sent = github.sent.read(branch);
  if (!sent) return;
  await github.remote.push(branch, "", sent.amendment ?? sent.commit, {}).catch(() => {});
  github.sent.forget(branch);
}
