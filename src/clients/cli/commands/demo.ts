import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { EXIT, type ExitCode, UserError } from "../../../base/errors.ts";
import { packageFile } from "../../../base/files.ts";
import { plain } from "../../../base/text.ts";
import { isAlive, processInfo } from "../../../process/processes.ts";
import type { Environment } from "../../../process/shell.ts";
import { recordPaths } from "../../../record/paths.ts";
import { readLive } from "../../../record/read.ts";
import { startModelServer } from "../../demo/model-server.ts";
import { createSample, demoEnvironment, dropWorktrees } from "../../demo/sample.ts";
import { demoReply } from "../../demo/script.ts";
import type { CliCommand } from "../invocation.ts";
import { tellLoop } from "../running-loop.ts";

/** Milliseconds between the chunks of a response: a person needs time to read. */
const PACE = { screen: 90, ci: 2 };
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const LONGEST_STOP_MS = 10_000;
const POLL_MS = 25;

const NOTICE = `This demo's model is scripted: it needs no key and no network, and the costs shown are not real.
All else is the real thing: the loop, git, the tools, the permissions and the sample's tests.`;
const NEXT = "To start on a project of your own, run `ralph-tui init` in it.";

export const run: CliCommand<{ ci?: boolean; dir?: string }> = async (place, _args, { ci, dir }) => {
  if (place.backlog) throw new UserError("The demo brings its own backlog. Leave out --backlog.");
  if (!ci && !(process.stdin.isTTY && process.stdout.isTTY))
    throw new UserError("The demo's screen needs a terminal. Without one, run `ralph-tui demo --ci`.");

  const home = realpathSync(mkdtempSync(join(tmpdir(), "ralph-demo-")));
  const root = dir === undefined ? join(home, "shop") : resolve(place.cwd, dir);
  const model = await startModelServer((request) => ({ ...demoReply(request), delay: ci ? PACE.ci : PACE.screen }));
  const env = demoEnvironment(process.env, home, model.url);
  try {
    await createSample(root, env);
    console.log(`${NOTICE}\n`);
    const exit = await runProduct(root, ci ? ["--ci"] : [], env);
    await stopLoop(root);
    await dropWorktrees(root, home, env);
    const where = dir === undefined ? "To keep the sample, run the demo with --dir DIR." : `The sample is in ${root}.`;
    console.log(plain(`\nThe demo is over, and its loop has stopped. ${where}\n${NEXT}`));
    return exit;
  } finally {
    await model.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
};

/**
 * Runs ralph-tui in the sample. This process outlives it whatever signal comes, so that the model keeps answering and
 * the folder is removed.
 */
async function runProduct(root: string, flags: string[], env: Environment): Promise<ExitCode> {
  const child = execa(process.execPath, [packageFile("bin", "ralph-tui.js"), "--backend", "api", ...flags], {
    cwd: root,
    env,
    extendEnv: false,
    stdio: "inherit",
    reject: false,
    forceKillAfterDelay: false,
  });
  for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
  const { exitCode, signal } = await child;
  if (signal) return signal === "SIGINT" ? EXIT.interrupted : EXIT.terminated;
  return Object.values(EXIT).find((code) => code === exitCode) ?? EXIT.failed;
}

/**
 * Stops the sample's loop, and waits for it to exit. A screen may leave its loop running, but this loop's model is
 * about to go.
 */
async function stopLoop(root: string): Promise<void> {
  const pid = readLive(recordPaths(root)).session?.pid;
  const loop = pid === undefined ? undefined : processInfo(pid);
  await tellLoop(root, { type: "stop", when: "now" });
  const deadline = Date.now() + LONGEST_STOP_MS;
  while (loop && isAlive(loop) && Date.now() < deadline) await delay(POLL_MS);
}
