// Requests to GitHub through the user's own gh, which holds the login. Only `gh api` is used, with flags that old versions know.

import { text } from "node:stream/consumers";
import * as z from "zod";
import { EXIT, UserError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { Clock } from "../base/time.ts";
import type { Environment, Shell } from "../process/shell.ts";

export const TOKEN_VARIABLES = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

/** Where and how gh is run. `env` is added to the shell's, which may lack the tokens. */
export interface Access {
  shell: Shell;
  cwd: string;
  env: Environment;
}

export interface Repo {
  host: string;
  owner: string;
  name: string;
}

/** GitHub cannot be reached, or asks for a wait of `after` ms. Trying later may well work. */
export class Outage extends UserError {
  constructor(
    message: string,
    readonly after = 0,
  ) {
    super(message, EXIT.failed);
  }
}

/** GitHub understood the request, and refused it. */
export class Refusal extends UserError {
  constructor(
    message: string,
    /** Whether the token lacks a permission. */
    readonly isForbidden = false,
    readonly status?: number,
  ) {
    super(message, EXIT.failed);
  }
}

/** For a `catch`: returns a refusal by GitHub, and throws anything else on. */
export function refusalOnly(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

interface Reply {
  status: number;
  headers: Map<string, string>;
  body: string;
}

const PATIENCE_MS = 60_000;
/** How long GitHub asks us to wait after a rate limit that names no time. */
const REST_MS = 60_000;
/** gh's exit code without a login. */
const NEEDS_LOGIN = 4;
const PAGE = 100;
/** Variables that keep gh's output plain, whatever the user has set. */
const QUIET = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_TELEMETRY: "false",
  NO_COLOR: "1",
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GH_DEBUG: undefined,
  DEBUG: undefined,
};

/** The variables of `env` that may hold a GitHub token. */
export function tokensIn(env: Environment): Environment {
  return Object.fromEntries(TOKEN_VARIABLES.map((name) => [name, env[name]]));
}

export class Gh {
  private restUntil = 0;

  constructor(
    private readonly access: Access,
    readonly repo: Repo,
  ) {}

  /** Calls the REST API at `path`, which is relative to the repository's own. With a `body` it is a POST. */
  async rest<T>(path: string, shape: z.ZodType<T>, body?: object): Promise<T> {
    return shaped(shape, jsonOf(await this.request(this.inRepo(path), body)));
  }

  /** Reads every page of a REST list. */
  async list<T>(path: string, item: z.ZodType<T>): Promise<T[]> {
    const items: T[] = [];
    const paged = this.inRepo(`${path}${path.includes("?") ? "&" : "?"}per_page=${PAGE}`);
    for (let page = 1; ; page++) {
      const reply = await this.request(`${paged}&page=${page}`);
      items.push(...shaped(item.array(), jsonOf(reply)));
      if (!reply.headers.get("link")?.includes('rel="next"')) return items;
    }
  }

  /**
   * Reads something that is not JSON, such as a log. Newer versions of gh refuse escape sequences in it unless they are
   * told otherwise.
   */
  async text(path: string): Promise<string> {
    const ask = async (...flags: string[]) => (await this.request(this.inRepo(path), undefined, flags)).body;
    return ask("--allow-escape-sequences").catch((error) =>
      /unknown flag/.test(error.message) ? ask() : Promise.reject(error),
    );
  }

  /** Runs a query that takes `$owner` and `$name`, and returns the `repository` in its answer. */
  async queryRepository<T>(query: string, variables: object, shape: z.ZodType<T>): Promise<T> {
    const { owner, name } = this.repo;
    return (await this.graphql(query, { owner, name, ...variables }, z.object({ repository: shape }))).repository;
  }

  /** Runs a GraphQL mutation, and returns the `fields` of its result. */
  async mutate<T = void>(
    name: string,
    input: object,
    fields = "clientMutationId",
    shape: z.ZodType<T> = z.custom<T>(),
  ): Promise<T> {
    const type = name.replace(/^./, (letter) => letter.toUpperCase());
    const query = `mutation ${type}($input: ${type}Input!) { result: ${name}(input: $input) { ${fields} } }`;
    return (await this.graphql(query, { input }, z.object({ result: shape }))).result;
  }

  async graphql<T>(query: string, variables: object, shape: z.ZodType<T>): Promise<T> {
    const reply = await this.request("graphql", { query, variables });
    const { data, errors } = jsonOf(reply) as { data?: unknown; errors?: { type?: string; message: string }[] };
    // The limit on new comments has no type of its own.
    if (errors?.some(({ type, message }) => type?.startsWith("RATE_LIMIT") || /submitted too quickly/.test(message)))
      throw this.limited(reply);
    const said = oneLine([...new Set(errors?.map(({ message }) => message))].join("; "), 300);
    if (/^Something went wrong/.test(said)) throw new Outage("GitHub failed to answer in time.");
    const isForbidden = errors?.some(({ type }) => type === "FORBIDDEN");
    if (said) throw new Refusal(`GitHub says: ${said}`, isForbidden);
    return shaped(shape, data);
  }

  private inRepo(path: string): string {
    return `repos/${this.repo.owner}/${this.repo.name}/${path}`;
  }

  private async request(path: string, body?: object, flags: string[] = []): Promise<Reply> {
    const { host } = this.repo;
    if (Date.now() < this.restUntil) throw this.resting();
    const posting = body ? ["--method", "POST", "--input", "-"] : [];
    const args = ["api", "--hostname", host, "--include", ...flags, ...posting, path];
    const { code, stdout, stderr } = await this.run(args, body);
    const reply = replyIn(stdout);
    if (code === NEEDS_LOGIN || reply?.status === 401) {
      throw new UserError(`gh is not logged in to ${host}. Run \`gh auth login\`, or set GH_TOKEN.`, EXIT.failed);
    }
    if (!reply || (code !== 0 && reply.status < 300 && path !== "graphql")) {
      throw new Outage(`gh cannot reach ${host}: ${oneLine(stderr, 200) || "no answer in time"}`);
    }

    const { status } = reply;
    if (status < 300) return reply;
    if (status === 429 || (status === 403 && /rate limit/i.test(reply.body))) throw this.limited(reply);
    if (status >= 500) throw new Outage(`${host} answers with status ${status}.`);
    throw new Refusal(`GitHub says: ${complaintIn(reply)} (status ${status})`, status === 403, status);
  }

  private async run(args: string[], body?: object) {
    const { shell, cwd, env } = this.access;
    const child = shell.start("gh", args, { cwd, env: { ...env, ...QUIET } });
    child.stdin.on("error", () => {}).end(body && JSON.stringify(body));
    const output = Promise.all([child.stdout, child.stderr].map((stream) => text(stream).catch(() => "")));
    const limit = new Clock(PATIENCE_MS, child.end);
    limit.start();
    const { code, error } = await child.exited;
    limit.stop();
    if (code === 0) child.forget();
    else await child.end();
    if (error?.includes("ENOENT")) {
      throw new UserError(
        "gh was not found on PATH. Install it from https://cli.github.com, then run `gh auth login`.",
        EXIT.failed,
      );
    }
    const [stdout = "", stderr = ""] = await output;
    return { code, stdout, stderr };
  }

  /** Notes a rate limit, and returns the error to throw. The limit is the account's, so every request waits for it. */
  private limited({ headers }: Reply): Outage {
    const untilReset =
      headers.get("x-ratelimit-remaining") === "0" && Number(headers.get("x-ratelimit-reset")) * 1000 - Date.now();
    this.restUntil = Date.now() + Math.max(0, Number(headers.get("retry-after")) * 1000 || untilReset || REST_MS);
    return this.resting();
  }

  private resting(): Outage {
    return new Outage("GitHub's rate limit is reached.", this.restUntil - Date.now());
  }
}

/** Splits what `gh api --include` prints into status, headers and body. Undefined if it got no answer. */
function replyIn(output: string): Reply | undefined {
  const [head, status, lines = ""] = /^HTTP\/\S+ (\d+).*\r?\n((?:.+\r?\n)*)\r?\n/.exec(output) ?? [];
  if (!head) return undefined;
  const headers = [...lines.matchAll(/^([^:\s]+): *(.*)/gm)].map(
    ([, name = "", value = ""]) => [name.toLowerCase(), value] as const,
  );
  return { status: Number(status), headers: new Map(headers), body: output.slice(head.length) };
}

function jsonOf({ body }: Reply): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new Outage("GitHub's answer was cut short.");
  }
}

function complaintIn({ body }: Reply): string {
  const messages = [...body.matchAll(/"message":\s*"((?:[^"\\]|\\.)*)"/g)].map(([, message]) => message);
  return oneLine(messages.join(": ") || body, 300);
}

function shaped<T>(shape: z.ZodType<T>, value: unknown): T {
  const parsed = shape.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new Refusal(`GitHub's answer has an unexpected form at ${issue?.path.join(".")}: ${issue?.message}`);
}
