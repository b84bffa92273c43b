// Runs commands in processes that have run others before. Most of a short run's CPU time goes on compiling, which such
// a process has done. It is still the built program in a process of its own, which can be signalled and killed.
import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { NODE_FLAGS, REPOSITORY } from "./environment.ts";

/** Node or a library reads these once, so a process serves only commands that agree on them. */
const READ_AT_START = /^(NODE_|UV_|SSL_|LC_|(LANG|TZ|TERM|CI|DEBUG)$)|COLOR/;
/** These take over their process's standard streams, or have a bundle of their own. */
const NEVER_WARM = ["demo", "hook", "mcp", "tail"];
const NAME = randomUUID();
/** Ends a command's output. */
const BOUNDARY = `\0${NAME}`;

/** The processes that wait for a command, the latest last. */
let idle = [];

/** Whether a command line must have the executable. Each command has it at its first use in a run of the suite. */
export function needsNewProcess(args) {
  if (process.env.RALPH_TEST_FRESH || NEVER_WARM.some((name) => args.includes(name))) return true;
  const command = args.includes("--ci") ? "ci" : /^[a-z-]*/.exec(args[0] ?? "")[0];
  const mark = join(tmpdir(), `has-run-${command}`);
  if (existsSync(mark)) return false;
  writeFileSync(mark, "");
  return true;
}

/** Starts a command. What it returns is as much of execa's subprocess as the tests use. */
export function runWarm(args, { cwd, env: given }) {
  const env = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const kind = JSON.stringify(Object.entries(env).filter(([name]) => READ_AT_START.test(name)));
  const child = idle.findLast((each) => each.kind === kind)?.child ?? start(env);
  idle = idle.filter((each) => each.child !== child);

  const streams = { stdout: new PassThrough(), stderr: new PassThrough(), all: new PassThrough() };
  const printed = { stdout: "", stderr: "", all: "" };
  function print(name, text) {
    for (const each of [name, "all"]) {
      printed[each] += text;
      streams[each].write(text);
    }
  }

  let isOver = false;
  let wasSignalled = false;
  async function rest() {
    // A signal that came just too late for this command must not meet the next one.
    if (wasSignalled) await exchange(child, {});
    if (isAlive(child)) idle.push({ kind, child });
  }

  const result = exchange(child, { args, cwd, env }, print).then((ending) => {
    isOver = true;
    running.exitCode = ending.exitCode ?? null;
    for (const stream of Object.values(streams)) stream.end();
    if (isAlive(child)) void rest();
    const texts = Object.entries(printed).map(([name, text]) => [name, text.replace(/\r?\n$/, "")]);
    return { ...ending, ...Object.fromEntries(texts), failed: ending.exitCode !== 0 };
  });
  const running = Object.assign(result, streams, {
    pid: child.pid,
    exitCode: null,
    kill(signal = "SIGTERM") {
      if (isOver) return false;
      wasSignalled = true;
      // As execa does, so that a command which hangs cannot hold up the suite.
      if (signal === "SIGTERM") setTimeout(() => running.kill("SIGKILL"), 5000).unref();
      return child.kill(signal);
    },
  });
  return running;
}

const isAlive = (child) => child.exitCode === null && child.signalCode === null;

/** The process ends by itself once this worker has. */
function start(env) {
  const options = { cwd: "/", env, execArgv: NODE_FLAGS, stdio: ["ignore", "pipe", "pipe", "ipc"] };
  const child = fork(join(REPOSITORY, "test/support/warm-process.js"), [NAME], options);
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8");
  return child.once("exit", () => (idle = idle.filter((each) => each.child !== child)));
}

/** Sends a command, and resolves with its `exitCode` or `signal` once all that it printed has been passed on. */
async function exchange(child, command, print = (_name, _text) => {}) {
  const done = new AbortController();
  const { signal } = done;
  const outputs = ["stdout", "stderr"].map((name) => upToBoundary(child[name], (text) => print(name, text)));
  child.send(command, () => {});
  const ending = await Promise.race([
    once(child, "message", { signal }).then(([message]) => message),
    once(child, "exit", { signal }).then(([code, name]) => (name ? { signal: name } : { exitCode: code })),
  ]);
  done.abort();
  await Promise.all(outputs);
  return ending;
}

/** Passes on a stream's text until the boundary comes, or the stream closes. */
function upToBoundary(stream, onText) {
  let held = "";
  return new Promise((resolve) => {
    const finish = () => resolve(stream.off("data", take).off("close", finish));
    function take(chunk) {
      const text = held + chunk;
      const at = text.lastIndexOf("\0");
      held = at >= 0 && BOUNDARY.startsWith(text.slice(at)) ? text.slice(at) : "";
      if (text !== held) onText(text.slice(0, text.length - held.length));
      if (held === BOUNDARY) finish();
    }
    if (stream.closed) finish();
    else stream.on("data", take).on("close", finish);
  });
}
