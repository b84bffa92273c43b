// Starts child processes so that each can be ended whole: on time-out, on abort, or by the next start after a crash.

import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { removeAll } from "../base/files.ts";
import { awakeMs, Clock } from "../base/time.ts";
import type { Child, Environment } from "./child.ts";
import { type Answer, Launcher, type LaunchOptions } from "./launcher.ts";
import { processInfo } from "./processes.ts";
import type { Redirect } from "./redirect.ts";
import { MARK_VARIABLE } from "./system.ts";
import { addFolderToLedger, addToLedger, endLeftovers, endTree, removeFromLedger, TEMPORARY } from "./tree.ts";

export type { Child, Environment };

export interface RunOptions {
  cwd: string;
  /** Added to the shell's environment. */
  env?: Environment;
  /** Its standard input, which it need not read. */
  input?: string;
  timeout?: number;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
  /** Says that the system ends all that the program started when it exits, so that nothing need be looked for. */
  leavesNothing?: boolean;
}

export interface CommandResult {
  ok: boolean;
  /** The exit code, or null if the command was ended by a signal or could not start. */
  code: number | null;
  timedOut: boolean;
  /** Standard output and error as they came. Of a flood, the start and the end. */
  output: string;
  /** How the sandbox may have been in its way. `output` ends with this too. */
  hint?: string;
  ms: number;
}

export interface TemporaryFolder {
  path: string;
  remove(): void;
}

/**
 * The shell for command lines. It is bash if possible, since agents write for that and the permission policy parses it.
 */
export const INTERPRETER = existsSync("/bin/bash") ? "/bin/bash" : "sh";
const KEPT_AT_EACH_END = 2_000_000;
const NO_PID = -1;
const OUR_START = processInfo(process.pid)?.started ?? 0;
const DRAIN_MS = 500;

export class Shell {
  private ledger?: string;
  /** Each running child, with the time that it started. */
  private readonly running = new Map<Child, number>();

  /** `env` is all that children inherit. Those in a worktree get it through `redirect`. */
  constructor(
    readonly env: Environment,
    private readonly redirect?: Redirect,
  ) {}

  /** Runs a command line with no terminal. Nothing that it started outlives it. */
  run(command: string, options: RunOptions): Promise<CommandResult> {
    return this.runProgram(INTERPRETER, ["-c", command], options);
  }

  /** Like `run`, for a program and its arguments, which no shell reads. */
  async runProgram(file: string, args: string[], options: RunOptions): Promise<CommandResult> {
    options.signal?.throwIfAborted();
    const startedAt = awakeMs();
    const child = this.start(file, args, options);
    child.stdin.on("error", () => {}).end(options.input);
    const output = collect([child.stdout, child.stderr], options.onOutput);

    let timedOut = false;
    const end = () => void child.end();
    const limit = new Clock(options.timeout ?? Number.POSITIVE_INFINITY, () => {
      timedOut = true;
      end();
    });
    limit.start();
    options.signal?.addEventListener("abort", end);
    const { code, error } = await child.exited;
    limit.stop();
    options.signal?.removeEventListener("abort", end);

    if (options.leavesNothing && code !== null) child.forget();
    else await child.end();
    const text = await output();
    options.signal?.throwIfAborted();
    return {
      ok: code === 0 && !timedOut,
      code,
      timedOut,
      output: error ?? text,
      ms: Math.round(awakeMs() - startedAt),
    };
  }

  /** The cheap way to run a short command that leaves nothing behind when it works. Its output is kept whole. */
  launch(file: string, args: string[], { cwd, ...options }: LaunchOptions & { cwd: string }): Promise<Answer> {
    const launcher = Launcher.waitingFor(this, cwd) ?? new Launcher(this, cwd, this.start("/bin/sh", [], { cwd }));
    return launcher.run(file, args, options);
  }

  /** Starts a child with pipes. The caller must `end` or `forget` it. */
  start(file: string, args: string[], { cwd, env }: Pick<RunOptions, "cwd" | "env">): Child {
    const mark = randomUUID();
    // Noted before it starts too: if we are killed before we learn its pid, the mark still finds it.
    const unborn = {
      root: { pid: NO_PID, started: OUR_START },
      cwd: existsSync(cwd) ? realpathSync.native(cwd) : cwd,
      mark,
    };
    if (this.ledger) addToLedger(this.ledger, unborn);
    const variables = { ...this.env, ...env, [MARK_VARIABLE]: mark };
    const subprocess = execa(file, args, {
      cwd,
      env: this.redirected(variables, cwd),
      extendEnv: false,
      detached: true,
      buffer: false,
      reject: false,
    });
    const exited = Promise.race([
      new Promise<{ code: number | null }>((resolve) => subprocess.once("exit", (code) => resolve({ code }))),
      subprocess.then(({ exitCode, shortMessage }) => ({ code: exitCode ?? null, error: shortMessage })),
    ]);
    const { pid } = subprocess;
    // A child that is already gone started after we did, and so did everything that it left behind.
    const tree =
      pid === undefined ? undefined : { ...unborn, root: { pid, started: processInfo(pid)?.started ?? OUR_START } };
    if (tree && this.ledger) addToLedger(this.ledger, tree);
    const forget = () => this.ledger && removeFromLedger(this.ledger, mark);
    let ending: Promise<unknown> | undefined;
    const end = async () => {
      ending ??= tree && endTree(tree);
      await ending;
      forget();
    };
    const { stdin, stdout, stderr } = subprocess;
    const setIdle = (isIdle: boolean) => {
      const pipes = [stdin, stdout, stderr].filter((pipe) => pipe instanceof Socket);
      for (const handle of [subprocess, ...pipes]) handle[isIdle ? "unref" : "ref"]();
      if (this.running.has(child)) this.running.set(child, isIdle ? Number.POSITIVE_INFINITY : awakeMs());
    };
    const child: Child = { mark, stdin, stdout, stderr, exited, end, forget, setIdle };
    this.running.set(child, awakeMs());
    void exited.then(() => this.running.delete(child));
    return child;
  }

  /** Makes an empty folder for a child. If we are killed before `remove`, the next start removes it. */
  temporaryFolder(prefix = "", parent = this.env.TMPDIR || tmpdir()): TemporaryFolder {
    const path = mkdtempSync(join(parent, TEMPORARY + prefix));
    if (this.ledger) addFolderToLedger(this.ledger, path);
    const remove = () => {
      removeAll(path);
      if (this.ledger) removeFromLedger(this.ledger, basename(path));
    };
    return { path, remove };
  }

  /** Keeps these variables from every later command. */
  withhold(names: string[]): void {
    for (const name of names) delete this.env[name];
    Launcher.retireAll();
  }

  /** Returns `env` as a process in `cwd` should have it. */
  redirected(env: Environment, cwd: string): Environment {
    return this.redirect?.apply(env, cwd) ?? env;
  }

  endOlderThan(ms: number): void {
    for (const [child, startedAt] of this.running) if (awakeMs() - startedAt > ms) void child.end();
  }

  /** From now on lists running children in this folder, after ending those that a killed owner of it left behind. */
  async keepLedger(ledger: string): Promise<void> {
    await endLeftovers(ledger);
    this.ledger = ledger;
  }
}

/** Gathers the streams' text. The returned function waits briefly for the rest, since a stray process may hold a pipe. */
function collect(streams: Readable[], onOutput?: (text: string) => void): () => Promise<string> {
  let head = "";
  let tail = "";
  let dropped = false;
  const closed = streams.map((stream) => new Promise((resolve) => stream.once("close", resolve)));

  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      onOutput?.(text);
      if (head.length < KEPT_AT_EACH_END) head += text;
      else tail += text;
      if (tail.length > 2 * KEPT_AT_EACH_END) {
        tail = tail.slice(-KEPT_AT_EACH_END);
        dropped = true;
      }
    });
  }

  return async () => {
    await Promise.race([Promise.all(closed), delay(DRAIN_MS, undefined, { ref: false })]);
    for (const stream of streams) stream.destroy();
    return dropped ? `${head}\n[… output dropped …]\n${tail}` : head + tail;
  };
}
