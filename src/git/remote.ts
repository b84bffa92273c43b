// The remote that pull requests go to: fetching its base, and moving the loop's own branches there.
import { EXIT, UserError } from "../base/errors.ts";
import { oneAtATime } from "../base/one-at-a-time.ts";
import { oneLine } from "../base/text.ts";
import type { Environment, RunOptions } from "../process/shell.ts";
import { branchRef, NO_HOOKS } from "./git.ts";
import type { Repository } from "./repository.ts";

/** Git could not reach the remote. A later try may work. */
export class Unreachable extends UserError {}

const PATIENCE_MS = 10 * 60_000;
const NETWORK_FAULT =
  /could not resolve|connection|timed out|early EOF|hung up|returned error: (?:429|5)|RPC failed|cannot lock ref/i;
/**
 * Matches git's own words for a failure. A pre-push hook's tests may speak of connections too, but then git says
 * neither of these.
 */
const GAVE_UP = /^fatal: |cannot lock ref/m;

/** The remote that the base follows, or else origin. */
export async function openRemote(repository: Repository, base: string, tokens: Environment): Promise<Remote> {
  const { stdout } = await repository.git.attempt(["config", "--get", `branch.${base}.remote`]);
  return new Remote(repository, /^\w[\w.-]*$/.test(stdout) ? stdout : "origin", tokens);
}

export class Remote {
  /** The queue of fetches, since two at once would fight over the ref. */
  private readonly inTurn = oneAtATime();

  constructor(
    private readonly repository: Repository,
    readonly name: string,
    /** The variables that git's credential helper needs. No other child has them. */
    readonly tokens: Environment,
  ) {}

  trackingRef(branch: string): string {
    return `refs/remotes/${this.name}/${branch}`;
  }

  /** Fetches `branch` into its tracking ref. Returns false if the remote has no such branch. */
  async fetch(branch: string, signal?: AbortSignal): Promise<boolean> {
    const refspec = `+${branchRef(branch)}:${this.trackingRef(branch)}`;
    const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
    const complaint = await this.inTurn(() =>
      this.call([...NO_HOOKS, "fetch", ...flags, this.name, refspec], { signal }),
    );
    if (complaint === undefined || complaint.includes("couldn't find remote ref")) return complaint === undefined;
    throw new UserError(`git cannot fetch from ${this.name}: ${complaint}`, EXIT.failed);
  }

  /**
   * Sets `branch` to `commit`, or with "" deletes it, provided that it is still at `lease`; a lease of "" means that it
   * does not exist. Returns what git said if it was refused. The user's pre-push hook runs, in their own checkout.
   */
  push(branch: string, commit: string, lease: string, limits: Pick<RunOptions, "timeout" | "signal">) {
    const ref = branchRef(branch);
    const flags = ["--quiet", "--no-follow-tags", "--no-recurse-submodules", `--force-with-lease=${ref}:${lease}`];
    return this.call([...(commit ? [] : NO_HOOKS), "push", ...flags, this.name, `${commit}:${ref}`], limits);
  }

  /** Logs in as a push to the new `branch` would, and sends nothing. Returns what git said if refused. */
  tryPush(branch: string, commit: string): Promise<string | undefined> {
    const flags = ["--dry-run", "--quiet", "--no-follow-tags", "--no-recurse-submodules"];
    return this.call([...NO_HOOKS, "push", ...flags, this.name, `${commit}:${branchRef(branch)}`], {});
  }

  private async call(args: string[], limits: Pick<RunOptions, "timeout" | "signal">): Promise<string | undefined> {
    const options = { timeout: PATIENCE_MS, ...limits, env: { ...this.tokens, LC_MESSAGES: "C", LANGUAGE: "C" } };
    const { ok, timedOut, output } = await this.repository.git.withHooks(args, options);
    if (ok) return undefined;
    const complaint = oneLine(output, 1000);
    if (!timedOut && !(GAVE_UP.test(output) && NETWORK_FAULT.test(output))) return complaint;
    throw new Unreachable(`git cannot reach ${this.name}: ${complaint || "no answer in time"}`, EXIT.failed);
  }
}
