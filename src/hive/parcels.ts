// Carries jobs and their results over a git remote. A parcel is a commit on no branch: its parents are the code, and its
// one file is sealed data that names them.

import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { EXIT, UserError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { NO_HOOKS } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import type { Environment } from "../process/child.ts";
import type { Assignment, Delivery } from "./protocol.ts";
import type { Seal } from "./seal.ts";

/** What a ticket has on the remote. */
interface Contents {
  job: Assignment;
  result: Delivery;
}

/** How parcels travel. */
export interface Route {
  repository: Repository;
  remote: string;
  /** The variables that git's credential helper needs. */
  tokens: Environment;
  /** The hive's name and seal. */
  name: string;
  seal: Seal;
}

/** A transfer is tried until `signal` aborts. `warn` is told once that it has begun to fail. */
export interface Patience {
  signal: AbortSignal;
  warn(text: string): void;
}

const RECEIVED = "refs/ralph-received";
const TRANSFER_MS = 10 * 60_000;
const LONGEST_WAIT_MS = 10_000;
/** One or two failures may be no more than a race for a lock. */
const WARN_AT_TRY = 3;
const PUSH = ["push", "--quiet", "--force", "--no-follow-tags", "--no-recurse-submodules", "--no-signed"];
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
const NO_SUCH_REF = "couldn't find remote ref";
const REFUSED = /\[remote rejected\].*(declined|deny|denied)/;

/** Returns a new ticket: the name of one try at one job of a story. */
export function newTicket(story: string): string {
  return `${story}/${Date.now()}-${randomBytes(4).toString("hex")}`;
}

export function storyOf(ticket: string): string {
  return ticket.slice(0, ticket.indexOf("/"));
}

export class Parcels {
  private readonly prefix: string;

  constructor(private readonly route: Route) {
    this.prefix = `refs/ralph/${route.name}`;
  }

  /** Throws a UserError unless the remote can be read and takes pushes. Returns the tickets that lie there. */
  async check(): Promise<{ ticket: string; madeAt: number }[]> {
    const { repository, remote } = this.route;
    const listed = await this.call(["ls-remote", remote, `${this.prefix}/*`]);
    const tried = listed.ok ? await this.call([...PUSH, "--dry-run", remote, `HEAD:${this.prefix}/base`]) : listed;
    if (!tried.ok) {
      const remedy =
        "Add a remote that every machine can fetch from and push to without a prompt, or name it in `hive.remote`.";
      throw new UserError(
        `The hive cannot use the remote ${remote}: ${oneLine(tried.output, 500)}\n${remedy}`,
        EXIT.failed,
      );
    }
    // A process that was killed while it fetched leaves these.
    const left = await repository.git.run(["for-each-ref", "--format=delete %(refname)", RECEIVED]);
    if (left) await repository.git.attempt(["update-ref", "--stdin"], `${left}\n`);
    const found = listed.output.matchAll(/\/([^/\s]+\/(\d+)-\w+)\/(?:job|result)$/gm);
    return [...found].map(([, ticket = "", time]) => ({ ticket, madeAt: Number(time) }));
  }

  /** Pushes `content` together with `commits`, in place of whatever the ticket had of that kind. */
  async send<Kind extends keyof Contents>(
    ticket: string,
    kind: Kind,
    { content, commits }: { content: Contents[Kind]; commits: string[] },
    patience: Patience,
  ): Promise<void> {
    const { repository, remote, seal } = this.route;
    const ref = `${this.prefix}/${ticket}/${kind}`;
    const sealed = seal.close(ref, content);
    const script = [
      `commit ${ref}\nmark :1\ncommitter ralph-tui <ralph-tui@invalid> now\ndata 7\nParcel`,
      ...[...new Set(commits)].map((commit) => `merge ${commit}`),
      `M 644 inline parcel\ndata ${sealed.length}\n${sealed}`,
      // The reset keeps git from making the ref here.
      `get-mark :1\nreset ${ref}\n\n`,
    ];
    const commit = await repository.git.run(["fast-import", "--quiet", "--date-format=now"], script.join("\n"));
    await this.persist([...PUSH, remote, `${commit}:${ref}`], patience);
  }

  /** Fetches a parcel and its commits. Undefined if the ticket has none of that kind, or none that bears the hive's seal. */
  async receive<Kind extends keyof Contents>(
    ticket: string,
    kind: Kind,
    patience: Patience,
  ): Promise<Contents[Kind] | undefined> {
    const { repository, remote, seal } = this.route;
    const { git } = repository;
    const [ref, local] = [`${this.prefix}/${ticket}/${kind}`, `${RECEIVED}/${randomBytes(8).toString("hex")}`];
    if (!(await this.persist([...FETCH, remote, `${ref}:${local}`], patience))) return undefined;
    const { stdout } = await git.attempt(["cat-file", "blob", `${local}:parcel`]);
    await repository.inTurn(() => git.attempt(["update-ref", "-d", local]));
    return seal.open(ref, stdout);
  }

  /**
   * Deletes the parcels of tickets that are settled. The remote is left with the commit `base`, or each job would bring
   * again all that has landed since the operator last pushed. Returns whether it worked.
   */
  async discard(tickets: string[], base: string, signal: AbortSignal): Promise<boolean> {
    const refs = tickets.flatMap((ticket) => [`:${this.prefix}/${ticket}/job`, `:${this.prefix}/${ticket}/result`]);
    return (await this.call([...PUSH, this.route.remote, `${base}:${this.prefix}/base`, ...refs], signal)).ok;
  }

  /** Tries a transfer until it works. False if the remote has no such ref. Throws on abort, and if the remote says no. */
  private async persist(args: string[], { signal, warn }: Patience): Promise<boolean> {
    const { remote } = this.route;
    for (let tries = 1; ; tries++) {
      const { ok, output } = await this.call(args, signal);
      signal.throwIfAborted();
      if (ok || output.includes(NO_SUCH_REF)) return ok;
      const complaint = oneLine(output, 500) || "no answer in time";
      if (REFUSED.test(output))
        throw new UserError(`${remote} refuses a push to ${this.prefix}/: ${complaint}`, EXIT.failed);
      if (tries === WARN_AT_TRY) warn(`git cannot ${args[0]} with ${remote}, and keeps trying: ${complaint}`);
      await delay(Math.min(LONGEST_WAIT_MS, 100 * 2 ** tries), undefined, { signal });
    }
  }

  private call(args: string[], signal?: AbortSignal) {
    const { repository, tokens } = this.route;
    const env = { ...tokens, LC_MESSAGES: "C", LANGUAGE: "C" };
    return repository.git.withHooks([...NO_HOOKS, ...args], { env, signal, timeout: TRANSFER_MS });
  }
}
