// Starts short commands from a small `sh` that stays for the next one. Forking Node itself costs more than most git
// commands do, and more the larger its heap.
import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { Clock } from "../base/time.ts";
import type { Child, Environment } from "./child.ts";
import { quoted } from "./quoted.ts";

export interface LaunchOptions {
  /** Added to the shell's environment. */
  env?: Environment;
  input?: string;
  timeout: number;
}

export interface Answer {
  /** The exit code, or null if the command was ended by a signal. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/**
 * How long a launcher waits for another command: enough to span those between two agents, and no longer, so that an
 * idle loop has no children.
 */
const LINGER_MS = 1000;
const CODE_DIGITS = 3;
/** The exit code that `sh` itself gives for a program that it cannot run. */
const CANNOT_START = 126;

/** The launchers that wait for a command. They do not keep the process alive, and are seen off before it exits. */
const waiting = new Set<Launcher>();
process.on("beforeExit", () => Launcher.retireAll());

/** One `sh` in one folder, which runs one command at a time. What those start belongs to its tree. */
export class Launcher {
  private readonly boundary = randomUUID();
  private lingering?: NodeJS.Timeout;

  constructor(
    private readonly owner: object,
    private readonly cwd: string,
    private readonly sh: Child,
  ) {
    sh.stdin.on("error", () => {});
    void sh.exited.then(({ code }) => {
      // Unless it was retired it was killed, and its command may live on and hold the pipes.
      waiting.delete(this);
      if (code === 0) sh.forget();
      else void sh.end();
    });
  }

  static waitingFor(owner: object, cwd: string): Launcher | undefined {
    return [...waiting].find((each) => each.owner === owner && each.cwd === cwd);
  }

  static retireAll(): void {
    for (const launcher of waiting) launcher.retire();
  }

  async run(file: string, args: string[], { env = {}, input = "", timeout }: LaunchOptions): Promise<Answer> {
    const { sh, boundary } = this;
    const command = commandLine(this.cwd, [file, ...args], env, input);
    this.wake();
    const limit = new Clock(timeout, sh.end);
    limit.start();
    const outputs = Promise.all([upTo(sh.stdout, boundary), upTo(sh.stderr, boundary)]);
    const trailer = `printf '${boundary}%0${CODE_DIGITS}d' $code`;
    // In braces, so that nothing runs of a line that our death cuts short.
    sh.stdin.write(`{ ${command}; code=$?; ${trailer}; ${trailer} >&2; }\n`);
    const [stdout, stderr] = await outputs;
    limit.stop();

    const code = stderr.code === undefined ? undefined : stdout.code;
    // 0 and 1 are answers. After anything else, something may have been left running.
    if (code === 0 || code === 1) this.linger();
    else await sh.end();
    const error = code === undefined ? (await sh.exited).error : undefined;
    if (error) return { code: CANNOT_START, stdout: stdout.bytes, stderr: error };
    return {
      code: code === undefined || isSignal(code) ? null : code,
      stdout: stdout.bytes,
      stderr: `${stderr.bytes}`,
    };
  }

  retire(): void {
    this.wake();
    this.sh.stdin.end();
  }

  private wake(): void {
    waiting.delete(this);
    clearTimeout(this.lingering);
    this.sh.setIdle(false);
  }

  private linger(): void {
    waiting.add(this);
    this.lingering = setTimeout(() => this.retire(), LINGER_MS).unref();
    this.sh.setIdle(true);
  }
}

/**
 * Whether an exit code stands for a signal. `sh` reports a signal as 128 plus its number. Git's own failures are 128,
 * 129 and 255.
 */
function isSignal(code: number): boolean {
  return code > 129 && code < 255;
}

/**
 * The `sh` line that runs a command. Every word is quoted whole, so `sh` acts on nothing in it. The folder is entered
 * anew, as it may have been replaced.
 */
function commandLine(cwd: string, words: string[], env: Environment, input: string): string {
  const variables = Object.entries(env).map(([name, value]) =>
    value === undefined ? `unset ${quoted(name)}` : `export ${quoted(`${name}=${value}`)}`,
  );
  const steps = [
    `cd -P -- ${quoted(cwd)} || exit ${CANNOT_START}`,
    ...variables,
    `exec ${words.map(quoted).join(" ")}`,
  ];
  const escaped = input.replaceAll("\\", "\\\\").replaceAll("\0", "\\0000");
  return input === "" ? `(${steps.join("; ")}) </dev/null` : `printf %b ${quoted(escaped)} | (${steps.join("; ")})`;
}

/** What comes before the boundary, and the exit code that follows it. There is none if the stream ends first. */
function upTo(stream: Readable, boundary: string): Promise<{ bytes: Buffer; code?: number }> {
  const length = boundary.length + CODE_DIGITS;
  const chunks: Buffer[] = [];
  let tail = "";
  return new Promise((resolve) => {
    const finish = (surplus = 0, code?: number) => {
      stream.off("data", take).off("close", close);
      const all = Buffer.concat(chunks);
      resolve({ bytes: all.subarray(0, all.length - surplus), code });
    };
    const close = () => finish();
    const take = (chunk: Buffer) => {
      chunks.push(chunk);
      tail = tail.slice(-length) + chunk.toString("latin1");
      const at = tail.indexOf(boundary);
      if (at >= 0 && at + length <= tail.length)
        finish(tail.length - at, Number(tail.slice(at + boundary.length, at + length)));
    };
    if (stream.destroyed) close();
    else stream.on("data", take).on("close", close);
  });
}
