// The loop's line to GitHub: made and checked before anything is spent, and waited for when it is down.

import { EXIT, UserError } from "../../base/errors.ts";
import type { Redact } from "../../base/secrets.ts";
import { awakeMs } from "../../base/time.ts";
import type { Remote } from "../../git/remote.ts";
import { Unreachable } from "../../git/remote.ts";
import { tipOf } from "../../git/repository.ts";
import { missingPermissions } from "../../github/access.ts";
import { Gh, Outage, Refusal } from "../../github/gh.ts";
import { nextPollIn, waitFor } from "../../github/pull-request.ts";
import type { Rights } from "../../github/pulls.ts";
import { CAN_PUSH, readRights } from "../../github/pulls.ts";
import { repoOf } from "../../github/repo.ts";
import type { Config } from "../../workflow/config.ts";
import type { Emit } from "../../workflow/event.ts";
import type { Hold } from "../../workflow/hold.ts";
import { HoldError } from "../../workflow/hold.ts";
import type { Checkout } from "../checkout.ts";
import { RECORDS_BRANCH, type SentBranches } from "./sent.ts";

interface ConnectionParts {
  remote: Remote;
  checkout: Checkout;
  /** What was pushed there. */
  sent: SentBranches;
  config(): Config;
  emit: Emit;
  redact: Redact;
}

const JOB_ACCOUNT = "github-actions[bot]";
const TOKENS =
  "A fine-grained token cannot be given Checks. Unset GH_TOKEN and run `gh auth login`, or use a classic token with the scope `repo`, or an app's token that has them.";
const GIT_LOGIN = "Run `gh auth setup-git`, so that git uses gh's login, and check that its token may write contents.";
const LONGEST_POLL = 3_600_000;

export class GitHubConnection {
  readonly remote: Remote;
  readonly checkout: Checkout;
  readonly sent: SentBranches;
  readonly config: () => Config;
  readonly emit: Emit;
  readonly redact: Redact;
  private client?: Gh;
  private knownRights?: Rights;
  /** Since when each task has met an outage. One that gets through says nothing of the others, which may need another service. */
  private readonly downSince = new Map<string, number>();
  private readonly warned = new Map<string, string | undefined>();

  constructor(parts: ConnectionParts) {
    this.remote = parts.remote;
    this.checkout = parts.checkout;
    this.sent = parts.sent;
    this.config = parts.config;
    this.emit = parts.emit;
    this.redact = parts.redact;
  }

  /** The shortest time between two polls of one pull request. */
  get pollMs(): number {
    return Math.min(this.config().pr.poll, LONGEST_POLL);
  }

  /** Returns the client for the remote's repository. */
  async gh(): Promise<Gh> {
    const { git, root } = this.checkout.repository;
    const access = { shell: git.shell, cwd: root, env: this.remote.tokens };
    this.client ??= new Gh(access, await repoOf(access, this.remote.name));
    return this.client;
  }

  /** Returns who gh is logged in as, and what the repository allows. GitHub is asked only once. */
  async rights(): Promise<Rights> {
    this.knownRights ??= await readRights(await this.gh(), this.checkout.base);
    return this.knownRights;
  }

  /** Throws a UserError unless stories could land. Returns how they will, in words. */
  async check(): Promise<string> {
    try {
      const gh = await this.gh();
      const { viewer, repository } = await this.rights();
      const named = `${gh.repo.owner}/${gh.repo.name}`;
      if (!CAN_PUSH.includes(repository.viewerPermission))
        throw new UserError(
          `${viewer.login} may not push to ${named}. Ask for write access, or log gh in to another account.`,
        );
      if (!repository.squashMergeAllowed && !repository.mergeQueue)
        throw new UserError(`${named} does not allow squash merging. Allow it in the repository's settings.`);
      await this.checkCredentials(gh);
      const remarks = [
        repository.mergeQueue && "they go through its merge queue",
        !repository.autoMergeAllowed &&
          `auto-merge is off there, so the loop ${repository.mergeQueue ? "queues" : "merges"} them once they are green`,
        viewer.login === JOB_ACCOUNT && "with a job's own token, no workflow starts on them by itself",
      ];
      return [`${viewer.login} opens them on ${named}`, ...remarks].filter(Boolean).join("; ");
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const hint = error instanceof Refusal ? " Check the remote's address, and that gh's account may see it." : "";
      throw new UserError(this.redact(`\`landing: pr\` cannot work. ${error.message}${hint}`), EXIT.failed);
    }
  }

  /** Throws a UserError unless gh's token and git's login may do all that a landing takes. The account's own rights do not tell. */
  private async checkCredentials(gh: Gh): Promise<void> {
    const { repository, base } = this.checkout;
    // This comes before the fetch, which a private repository refuses for the same reason.
    const complaint = await this.remote.tryPush(`${RECORDS_BRANCH}-trial`, await tipOf(repository, base));
    if (complaint !== undefined)
      throw new UserError(`git cannot push to ${this.remote.name}: ${complaint}\n${GIT_LOGIN}`);
    const missing = await missingPermissions(gh, await this.fetchTrunk());
    if (missing.length > 0) throw new UserError(`gh's token lacks these permissions: ${missing.join(", ")}. ${TOKENS}`);
  }

  /** Fetches the remote's base, and returns its tip. */
  async fetchTrunk(signal?: AbortSignal): Promise<string> {
    const { repository, base, trunk } = this.checkout;
    const { name } = this.remote;
    if (await this.remote.fetch(base, signal)) return tipOf(repository, trunk);
    throw new UserError(`${name} has no branch ${base}. Run \`git push -u ${name} ${base}\`.`, EXIT.failed);
  }

  /** Fetches the commit that a request was merged as, and returns it. */
  async fetchMerge(commit: string | undefined, signal: AbortSignal): Promise<string> {
    const { repository, base } = this.checkout;
    const tip = await this.fetchTrunk(signal);
    if (commit && (await repository.git.isAncestor(commit, tip))) return commit;
    throw new Outage(`A pull request is merged, but ${base} on ${this.remote.name} does not hold it yet.`);
  }

  /** Runs `task`, and turns trouble with GitHub into a hold: an outage is waited out, and anything else waits for the operator. */
  async retryOnOutage<T>(subject: string, task: () => Promise<T>): Promise<T | ({ type: "held" } & Hold)> {
    try {
      const result = await task();
      this.downSince.delete(subject);
      return result;
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof HoldError) throw error;
      if (!isOutage(error))
        throw new HoldError(
          `${error.message}\nMend that, then resume.`,
          error instanceof Refusal ? "person" : "project",
        );

      const since = this.downSince.get(subject);
      if (since === undefined) {
        this.downSince.set(subject, awakeMs());
        this.warn(`${error.message} The loop will try again.`);
      }
      const elapsed = since === undefined ? 0 : awakeMs() - since;
      // This doubles the wait each time.
      const after = Math.max(error instanceof Outage ? error.after : 0, nextPollIn(4 * elapsed, this.pollMs));
      if (elapsed > this.config().limits.stage) return { type: "held", kind: "person", reason: error.message, after };
      return { type: "held", kind: "remote", reason: waitFor("GitHub to answer again").reason, after };
    }
  }

  warn(text: string, story?: string): void {
    this.emit({ type: "notice", level: "warning", story, text });
  }

  /** Warns of trouble with something that is tried again and again, unless it is the same as last time. No `text` ends it. */
  warnOnce(subject: string, text: string | undefined, story?: string): void {
    if (text && this.warned.get(subject) !== text) this.warn(text, story);
    this.warned.set(subject, text);
  }
}

export function isOutage(error: unknown): boolean {
  return error instanceof Outage || error instanceof Unreachable;
}
