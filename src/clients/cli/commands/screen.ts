import { EXIT, UserError } from "../../../base/errors.ts";
import { packageFile } from "../../../base/files.ts";
import { redactor } from "../../../base/secrets.ts";
import { formatDuration } from "../../../base/time.ts";
import { childEnvironment, secretVariables } from "../../../process/environment.ts";
import type { Environment } from "../../../process/shell.ts";
import type { Project } from "../../../project/project.ts";
import type { Reply } from "../../../workflow/command.ts";
import type { Host } from "../../tui/host.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { connectToLoop, launchLoop, liveNow } from "../running-loop.ts";
import { editFile, editText, hasTerminal, openShell } from "../terminal.ts";

/**
 * How long to wait before setting a V8 flag. A changed flag voids the code caches, so all must be loaded and
 * bin/launch.js must have saved ours.
 */
const STARTED_MS = 5000;

export const run: CliCommand<LoopFlags> = async (place, _args, flags) => {
  if (!hasTerminal()) throw new UserError("The screen needs a terminal. To run without one, use `ralph-tui --ci`.");
  const { env } = process;
  const { project, file: backlogFile, paths } = openProjectFiles(place);
  if (flags.concurrency) await refuseOtherConcurrency(project.root, flags.concurrency);
  const backlog = backlogFile.read();
  // What the first frame does not need is imported when it is used.
  const host: Host = {
    project,
    backlogFile,
    redact: redactor(secretVariables(env, ...project.config.keyVariables).map((name) => env[name])),
    findLoop: () => connectToLoop(project.root),
    startLoop: () => launchLoop(project, flags, env),
    diff: async (id) => (await import("../story-diff.ts")).storyDiff(project, id, env),
    run: (command, signal, onOutput) => runCommand(project, env, command, { signal, onOutput }),
    edit: (text) => editText(text, env),
    editFile: (path) => editFile(path, env),
    async openEvidence(story, board) {
      const { openInBrowser, writeEvidencePage } = await import("../evidence-page.ts");
      const page = writeEvidencePage(story, board, paths);
      await openInBrowser(page, env);
      return page;
    },
    shell(folder) {
      console.log(`This shell is in ${folder}. \`exit\` goes back to the screen.`);
      return openShell(folder, env);
    },
    tryStory: (id) => tryStory(project, id, env),
    // The whole foreground job, as the terminal would stop it. The loop has a session of its own, and goes on.
    background: async () => void process.kill(0, "SIGTSTP"),
  };
  setTimeout(keepHeapSmall, STARTED_MS).unref();
  const { openScreen } = await import("../../tui/open.tsx");
  return openScreen(host, backlog, env);
};

/**
 * Limits the heap's growth. Streamed output lives just long enough to grow old, and V8 would let the heap reach four
 * times what is in use.
 */
async function keepHeapSmall(): Promise<void> {
  (await import("node:v8")).setFlagsFromString("--heap-growing-percent=50");
}

async function refuseOtherConcurrency(root: string, wanted: number): Promise<void> {
  const { session } = await liveNow(root);
  // A loop that an earlier version started does not say.
  const running = session && (session.concurrency ?? 1);
  if (running && running !== wanted)
    throw new UserError(
      `A loop is already running with a concurrency of ${running}. Leave out --concurrency to attach to it, or end it first with \`ralph-tui stop\`.`,
    );
}

async function runCommand(
  { root, config }: Project,
  env: Environment,
  command: string,
  options: { signal: AbortSignal; onOutput(text: string): void },
): Promise<Reply> {
  const { Shell } = await import("../../../process/shell.ts");
  const { ok, code, ms } = await new Shell(childEnvironment(env, ...config.keyVariables)).run(command, {
    cwd: root,
    ...options,
  });
  return { ok, message: `${code === null ? "Ended by a signal" : `Exit ${code}`} after ${formatDuration(ms)}.` };
}

/** Runs `ralph-tui try` on this terminal, as a process of its own, which Ctrl-C ends. */
async function tryStory({ root, backlogFile }: Project, id: string, env: Environment): Promise<void> {
  const { execa } = await import("execa");
  const args = [packageFile("bin", "ralph-tui.js"), "-C", root, "--backlog", backlogFile, "try", id];
  const { exitCode } = await execa(process.execPath, args, { env, extendEnv: false, stdio: "inherit", reject: false });
  // The screen would hide the reason at once.
  if (exitCode !== EXIT.failed && exitCode !== EXIT.usage) return;
  await execa("sh", ["-c", "echo; echo Press enter to go back.; read -r line"], { stdio: "inherit", reject: false });
}
