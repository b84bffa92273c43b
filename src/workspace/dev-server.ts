// Starts the project's app in a worktree, on a port of its own, and waits until it answers.

import { get } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { headAndTail, plain } from "../base/text.ts";
import { awakeMs, formatDuration, timerMs } from "../base/time.ts";
import type { StoryShell } from "../process/sandbox/story-shell.ts";
import type { DevConfig } from "../workflow/config.ts";
import type { Failure } from "./project-commands.ts";
import { withStoryShell } from "./story-shell.ts";
import { type CommandContext, projectFolderOf } from "./workspace.ts";

const LOOK_EVERY_MS = 100;
const LOG_IN_FEEDBACK = 4000;

export interface RunningApp {
  address: string;
  /** The port of this machine's loopback that leads to it, from inside a sandbox or not. */
  port: number;
  /** Resolves if the app ends by itself, with its exit code. */
  exited: Promise<number | null>;
}

export type AppStart = { app: RunningApp } | { failure: Failure };

/** Starts the app, and gives `use` either that or how it failed to start. The app ends when `use` does. */
export async function withApp<T>(
  context: CommandContext,
  { dev, onOutput }: { dev: DevConfig; onOutput(text: string): void },
  use: (start: AppStart) => Promise<T>,
): Promise<T> {
  const { worktree, signal, emit } = context;
  const { command } = dev;
  const story = worktree.branch;
  const ending = new AbortController();
  let log = "";
  let isUp = false;

  const serve = async (shell: StoryShell) => {
    const startedAt = awakeMs();
    emit({ type: "check.start", story, kind: "dev", command });
    const running = shell.run(command, {
      cwd: projectFolderOf(context),
      // Without a terminal, Python would hold its log back, and some servers would open a browser.
      env: { PORT: String(shell.port), BROWSER: "none", PYTHONUNBUFFERED: "1" },
      signal: ending.signal,
      onOutput(text) {
        if (!isUp) log = headAndTail(log + text, 100 * LOG_IN_FEEDBACK);
        onOutput(text);
      },
    });
    const exited = new Promise<number | null>(
      (resolve) =>
        void running.then(
          ({ code }) => resolve(code),
          () => {},
        ),
    );
    try {
      const address = `http://localhost:${shell.port}`;
      const fault = await whyNotReady(address + dev.ready, { exited, timeout: dev.timeout, signal });
      isUp = !fault && !signal.aborted;
      emit({ type: "check.end", story, kind: "dev", command, ok: isUp, ms: Math.round(awakeMs() - startedAt) });
      signal.throwIfAborted();
      return await use(
        fault ? { failure: failureOf(command, fault, log) } : { app: { address, port: shell.port, exited } },
      );
    } finally {
      ending.abort();
      await running.catch(() => {});
    }
  };
  return withStoryShell(context, serve, { serves: true });
}

/** Waits for an answer that is not a server's error. Returns why none came, if none did. */
async function whyNotReady(
  url: string,
  { exited, timeout, signal }: { exited: Promise<number | null>; timeout: number; signal: AbortSignal },
): Promise<string | undefined> {
  const deadline = awakeMs() + timeout;
  const end = exited.then((code) => `ended with exit code ${code} before it answered`);
  let status: number | undefined;
  while (awakeMs() < deadline && !signal.aborted) {
    const result = await Promise.race([end, statusOf(url, deadline - awakeMs(), signal)]);
    if (typeof result === "string") return result;
    if (result !== undefined && result < 500) return undefined;
    status = result ?? status;
    await delay(LOOK_EVERY_MS);
  }
  const within = `within ${formatDuration(timeout)} (dev.timeout)`;
  return status
    ? `gave only the status ${status} at ${url} ${within}`
    : `did not answer at ${url} ${within}; it must listen on $PORT`;
}

function statusOf(url: string, ms: number, signal: AbortSignal): Promise<number | undefined> {
  return new Promise((resolve) => {
    const request = get(url, { agent: false, signal, timeout: timerMs(ms) }, (response) => {
      resolve(response.statusCode);
      request.destroy();
    });
    request.on("timeout", () => request.destroy()).on("error", () => resolve(undefined));
  });
}

function failureOf(command: string, fault: string, log: string): Failure {
  const output = headAndTail(plain(log).trim(), LOG_IN_FEEDBACK);
  const said = output ? `Its log:\n\n${output}` : "It printed nothing.";
  return { command, output, log, account: `The app does not start: \`${command}\` ${fault}. ${said}` };
}
