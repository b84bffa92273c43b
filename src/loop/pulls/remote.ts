// The loop's line to GitHub: made and checked before anything is spent, and waited for when it is down.
import { EXIT, UserError } from "../../base/errors.ts";
import { type Remote, Unreachable } from "../../git/remote.ts";
import { tipOf } from "../../git/repository.ts";
import { Gh, Outage, Refusal } from "../../github/gh.ts";
import { nextLook, watch } from "../../github/pull-request.ts";
import { readStanding, type Standing } from "../../github/pulls.ts";
import { repoOf } from "../../github/repo.ts";
import type { Hold } from "../../workflow/hold.ts";
import { HoldError } from "../../workflow/hold.ts";
import type { Workshop } from "../workshop.ts";

/** A workshop under `landing: pr`. */
export type Online<Shop = Workshop> = Shop & { remote: Remote };

export interface Hub extends Standing {
  gh: Gh;
}

const CAN_PUSH = [null, "WRITE", "MAINTAIN", "ADMIN"];
const LONGEST_POLL = 3_600_000;
const hubs = new WeakMap<Remote, Hub>();
/** Since when each task has met an outage. One that gets through says nothing of the others, which may need git or another service. */
const outages = new WeakMap<Remote, Map<string, number>>();
const warnings = new WeakMap<Remote, Map<string, string | undefined>>();

export function isOnline<Shop extends Workshop>(shop: Shop): shop is Online<Shop> {
  return shop.remote !== undefined;
}

export function pollOf({ project }: Workshop): number {
  return Math.min(project.config.pr.poll, LONGEST_POLL);
}

export async function hubOf({ remote, shell, project }: Online): Promise<Hub> {
  const known = hubs.get(remote);
  if (known) return known;
  const access = { shell, cwd: project.root, env: remote.tokens };
  const gh = new Gh(access, await repoOf(access, remote.name));
  const hub = { gh, ...(await readStanding(gh)) };
  hubs.set(remote, hub);
  return hub;
}

/** Throws a Problem unless stories could land. Returns how they will, in words, or nothing under `landing: merge`. */
export async function checkRemote(shop: Workshop): Promise<string | undefined> {
  if (!isOnline(shop)) return undefined;
  try {
    const { gh, viewer, repository } = await hubOf(shop);
    const named = `${gh.repo.owner}/${gh.repo.name}`;
    if (!CAN_PUSH.includes(repository.viewerPermission))
      throw new UserError(
        `${viewer.login} may not push to ${named}. Ask for write access, or log gh in to another account.`,
      );
    if (!repository.squashMergeAllowed)
      throw new UserError(`${named} does not allow squash merging. Allow it in the repository's settings.`);
    await fetchTrunk(shop);
    const merger = repository.autoMergeAllowed
      ? ""
      : "; auto-merge is off there, so the loop merges them once they are green";
    return `${viewer.login} opens them on ${named}${merger}`;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const hint = error instanceof Refusal ? " Check the remote's address, and that gh's account may see it." : "";
    throw new UserError(shop.redact(`\`landing: pr\` cannot work. ${error.message}${hint}`), EXIT.failed);
  }
}

/** Returns the tip of the remote's base. */
export async function fetchTrunk({ remote, repository, base, trunk }: Online, signal?: AbortSignal): Promise<string> {
  if (await remote.fetch(base, signal)) return tipOf(repository, trunk);
  throw new UserError(`${remote.name} has no branch ${base}. Run \`git push -u ${remote.name} ${base}\`.`, EXIT.failed);
}

export function isOutage(error: unknown): boolean {
  return error instanceof Outage || error instanceof Unreachable;
}

/** Trouble with GitHub is not a story's fault. An outage is waited out, and anything else waits for the operator. */
export async function retryOnOutage<T>(
  shop: Online,
  subject: string,
  task: () => Promise<T>,
): Promise<T | ({ type: "held" } & Hold)> {
  const downSince = outages.get(shop.remote) ?? new Map<string, number>();
  outages.set(shop.remote, downSince);
  try {
    const result = await task();
    downSince.delete(subject);
    return result;
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof HoldError) throw error;
    if (!isOutage(error))
      throw new HoldError(`${error.message}\nMend that, then resume.`, error instanceof Refusal ? "person" : "project");

    const since = downSince.get(subject);
    if (!since) {
      downSince.set(subject, Date.now());
      shop.emit({ type: "notice", level: "warning", text: `${error.message} The loop will try again.` });
    }
    const elapsed = since ? Date.now() - since : 0;
    const after = Math.max(error instanceof Outage ? error.after : 0, nextLook(4 * elapsed, pollOf(shop)));
    if (elapsed > shop.project.config.limits.stage)
      return { type: "held", reason: error.message, kind: "person", after };
    return { type: "held", reason: watch("GitHub to answer again").reason, kind: "remote", after };
  }
}

/** For what is tried again and again. With no `text`, the trouble with `subject` is over. */
export function warnOnce({ remote, emit }: Online, subject: string, text: string | undefined): void {
  const said = warnings.get(remote) ?? new Map();
  if (text && said.get(subject) !== text) emit({ type: "notice", level: "warning", text });
  warnings.set(remote, said.set(subject, text));
}
