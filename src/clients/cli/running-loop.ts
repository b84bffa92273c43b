// Finds the loop that runs in a project and sends it commands, or starts one.

import { closeSync, openSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { EXIT, type ExitCode, UserError } from "../../base/errors.ts";
import { packageFile } from "../../base/files.ts";
import { plain } from "../../base/text.ts";
import { findRoot, type Place } from "../../project/locate.ts";
import type { Project } from "../../project/project.ts";
import { ensureFolder, recordPaths } from "../../record/paths.ts";
import { readLive } from "../../record/read.ts";
import type { Command, Reply } from "../../workflow/command.ts";
import { type Live, NOT_STARTED } from "../../workflow/live.ts";
import { type Connection, connect } from "../control/client.ts";
import type { LoopFlags } from "./invocation.ts";

/**
 * V8 flags that keep the loop's heap small. A loop keeps little of what streams through it, yet V8 would grow its heap
 * by some 30 MB for the sake of speed.
 */
const SMALL_HEAP = ["--max-semi-space-size=2", "--heap-growing-percent=50"];
const POLL_MS = 25;

export function connectToLoop(root: string): Promise<Connection | undefined> {
  return connect(readLive(recordPaths(root)).session?.socket);
}

/**
 * The running loop's state, or `NOT_STARTED`. A loop that was killed leaves a snapshot that says "running", so only the
 * snapshot of one that answers counts.
 */
export async function liveNow(root: string): Promise<Live> {
  const loop = await connectToLoop(root);
  loop?.close();
  return loop ? readLive(recordPaths(root)) : NOT_STARTED;
}

/** Sends one command to the running loop and returns its reply, or undefined if no loop is running. */
export async function tellLoop(root: string, command: Command): Promise<Reply | undefined> {
  const loop = await connectToLoop(root);
  const reply = await loop?.send(command);
  loop?.close();
  return reply;
}

/** The message of a successful reply. A refusal is thrown as a `UserError`. */
export function wordsOf({ ok, message, exit = EXIT.failed }: Reply): string {
  if (!ok) throw new UserError(message, exit);
  return plain(message);
}

/** Starts a paused loop in a process of its own. If it cannot start, its own message and exit code are thrown. */
export async function launchLoop(project: Project, flags: LoopFlags, env = process.env): Promise<Connection> {
  const { execa } = await import("execa");
  const paths = recordPaths(project.root);
  ensureFolder(paths, paths.live);
  const log = openSync(paths.log, "w");
  const given = Object.entries({
    backlog: project.backlogFile,
    backend: flags.backend,
    concurrency: flags.concurrency,
  });
  const args = ["serve", ...given.flatMap(([name, value]) => (value ? [`--${name}`, String(value)] : []))];
  const loop = execa(process.execPath, [...SMALL_HEAP, packageFile("bin", "ralph-tui.js"), ...args], {
    cwd: project.root,
    env,
    extendEnv: false,
    detached: true,
    reject: false,
    // execa's types know only the standard descriptors, but it passes any through.
    stdio: ["ignore", log as 1, log as 2],
  });
  loop.unref();
  closeSync(log);

  for (;;) {
    const exited = loop.exitCode !== null || loop.signalCode !== null;
    const connection = await connectToLoop(project.root);
    if (connection) return connection;
    if (exited) {
      const message = readFileSync(paths.log, "utf8").trim() || "The loop ended before it was ready.";
      throw new UserError(message, loop.exitCode === EXIT.usage ? EXIT.usage : EXIT.failed);
    }
    await delay(POLL_MS);
  }
}

/** Sends one command to the running loop and prints its reply. */
export async function sendAndPrint(place: Place, command: Command): Promise<ExitCode> {
  const loop = await connectToLoop(findRoot(place));
  if (!loop)
    throw new UserError("No loop is running here. Start one with `ralph-tui` or `ralph-tui --ci`.", EXIT.failed);
  const reply = await loop.send(command);
  // So that a script can start the next loop as soon as `stop` returns.
  if (command.type === "stop" && command.when === "now") await loop.closed;
  loop.close();
  console.log(wordsOf(reply));
  return EXIT.ok;
}
