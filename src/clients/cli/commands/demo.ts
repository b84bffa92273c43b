import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { EXIT, type ExitCode, UserError } from "../../../base/errors.ts";
import { packageFile } from "../../../base/files.ts";
import { plain } from "../../../base/text.ts";
import { isAlive, processInfo } from "../../../process/processes.ts";
import type { Environment } from "../../../process/shell.ts";
import { findRoot } from "../../../project/locate.ts";
import { readJournal } from "../../../record/journal.ts";
import { recordPaths } from "../../../record/paths.ts";
import { readLive } from "../../../record/read.ts";
import { AUTO } from "../../../workflow/backends.ts";
import type { Config } from "../../../workflow/config.ts";
import type { Event } from "../../../workflow/event.ts";
import { liveReport } from "../../demo/live-report.ts";
import { startModelServer } from "../../demo/model-server.ts";
import { createSample, demoEnvironment, dropWorktrees, liveEnvironment } from "../../demo/sample.ts";
import { demoReply } from "../../demo/script.ts";
import type { CliCommand } from "../invocation.ts";
import { tellLoop } from "../running-loop.ts";
import { hasTerminal } from "../terminal.ts";

/** Milliseconds between the chunks of a response: a person needs time to read. */
const PACE = { screen: 90, ci: 2 };
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const LONGEST_STOP_MS = 10_000;
const POLL_MS = 25;

const NOTICE = `This demo's model is scripted: it needs no key and no network, and the costs shown are not real.
All else is the real thing: the loop, git, the tools, the permissions and the sample's tests.`;
const NEXT = "To start on a project of your own, run `ralph-tui init` in it.";

interface Flags {
  ci?: boolean;
  dir?: string;
  live?: boolean;
  yes?: boolean;
  backend?: Config["backend"];
}

/** Where a demo runs. `home` is removed afterwards. */
interface Folders {
  home: string;
  root: string;
}

export const run: CliCommand<Flags> = async (place, _args, flags) => {
  const { ci, dir, live } = flags;
  if (place.backlog) throw new UserError("The demo brings its own backlog. Leave out --backlog.");
  if (!live && (flags.yes || flags.backend))
    throw new UserError("--yes and --backend work only with --live. The plain demo's model is scripted.");
  if (!ci && !hasTerminal()) throw new UserError("The demo's screen needs a terminal. Without one, add --ci.");

  const home = realpathSync(mkdtempSync(join(tmpdir(), "ralph-demo-")));
  const root = dir === undefined ? join(home, "shop") : resolve(place.cwd, dir);
  try {
    return await (live ? runLive({ home, root }, findRoot(place), flags) : runScripted({ home, root }, flags));
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
};

async function runScripted(folders: Folders, flags: Flags): Promise<ExitCode> {
  const pace = flags.ci ? PACE.ci : PACE.screen;
  const model = await startModelServer((request) => ({ ...demoReply(request), delay: pace }));
  const env = demoEnvironment(process.env, folders.home, model.url);
  try {
    await createSample(folders.root, env);
    console.log(`${NOTICE}\n`);
    return await runSample(folders, AUTO.otherwise, env, flags);
  } finally {
    await model.close();
  }
}

/** Runs the sample on the back end that the user's own project at `ownRoot` would use, once they have agreed. */
async function runLive(folders: Folders, ownRoot: string, flags: Flags): Promise<ExitCode> {
  const { agrees, planLive } = await import("../live-demo.ts");
  const env = liveEnvironment(process.env, folders.home);
  const plan = await planLive(ownRoot, folders.home, env, flags.backend);
  console.log(`${plan.terms}\n`);
  if (!flags.yes && !(await agrees())) {
    console.log("Nothing was spent. `ralph-tui demo` shows the same with a scripted model.");
    return EXIT.ok;
  }

  await createSample(folders.root, env, plan.edits);
  const exit = await runSample(folders, plan.backend, env, flags);
  const events: Event[] = [];
  await readJournal(recordPaths(folders.root), (event) => events.push(event));
  const report = liveReport(events, plan.version).replaceAll(folders.root, "SAMPLE").replaceAll(`${homedir()}/`, "~/");
  console.log(`\nIf something went wrong, what follows can be pasted into a bug report.\n\n${report}`);
  return exit;
}

/** Runs the product in the sample, and leaves no loop or worktree behind. */
async function runSample(
  { home, root }: Folders,
  backend: string,
  env: Environment,
  { ci, dir }: Flags,
): Promise<ExitCode> {
  const exit = await runProduct(root, ["--backend", backend, ...(ci ? ["--ci"] : [])], env);
  await stopLoop(root);
  await dropWorktrees(root, home, env);
  const where = dir === undefined ? "To keep the sample, run the demo with --dir DIR." : `The sample is in ${root}.`;
  console.log(plain(`\nThe demo is over, and its loop has stopped. ${where}\n${NEXT}`));
  return exit;
}

/**
 * Runs ralph-tui in the sample. This process outlives it whatever signal comes, so that the model keeps answering and
 * the folder is removed.
 */
async function runProduct(root: string, flags: string[], env: Environment): Promise<ExitCode> {
  const child = execa(process.execPath, [packageFile("bin", "ralph-tui.js"), ...flags], {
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
 * Stops the sample's loop, and waits for it to exit. A screen may leave its loop running, but this loop's folders are
 * about to go.
 */
async function stopLoop(root: string): Promise<void> {
  const pid = readLive(recordPaths(root)).session?.pid;
  const loop = pid === undefined ? undefined : processInfo(pid);
  await tellLoop(root, { type: "stop", when: "now" });
  const deadline = Date.now() + LONGEST_STOP_MS;
  while (loop && isAlive(loop) && Date.now() < deadline) await delay(POLL_MS);
}
