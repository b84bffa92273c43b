import { once } from "node:events";
import { EXIT, type ExitCode, UserError } from "../../../base/errors.ts";
import { bullets, oneLine, paragraphs, plain } from "../../../base/text.ts";
import { type StoryCode, withStoryCode } from "../../../coordinator/try-story.ts";
import { openParts } from "../../../coordinator/wiring.ts";
import { openProject } from "../../../project/locate.ts";
import type { DevConfig } from "../../../workflow/config.ts";
import type { EventBody } from "../../../workflow/event.ts";
import { withApp } from "../../../workspace/dev-server.ts";
import { projectFolderOf } from "../../../workspace/workspace.ts";
import { interruptSignal } from "../interrupt.ts";
import type { CliCommand } from "../invocation.ts";
import { openShell } from "../terminal.ts";

export const run: CliCommand = async (place, [id = ""]) => {
  const project = openProject(place);
  const { dev } = project.config;
  const signal = interruptSignal();
  const parts = await openParts(project, process.env, say);
  const tryOut = async (code: StoryCode) => {
    console.log(introduction(code));
    if (dev) return serve(code, dev);
    const { path } = code.context.worktree;
    console.log("ralph.yaml has no `dev` command, so here is a shell, outside any sandbox. `exit` ends it.");
    await openShell(projectFolderOf(code.context), parts.shell.redirected(process.env, path));
    return EXIT.ok;
  };
  return withStoryCode(parts, id, signal, tryOut).catch((error) => {
    if (signal.aborted) return signal.reason.exit;
    throw error;
  });
};

function say(event: EventBody): void {
  if (event.type === "check.start") console.log(plain(`${event.kind}: ${event.command}`));
  if (event.type === "notice") console.log(plain(event.text));
}

function introduction({ story, commit, hasLanded, context }: StoryCode): string {
  const where = `${hasLanded ? "As it landed" : "As its branch has it"}, ${commit.slice(0, 7)}, in ${context.worktree.path}`;
  return plain(`${paragraphs(`${story.id} ${oneLine(story.title)}\n${where}`, bullets(story.acceptance))}\n`);
}

/** Runs the app until the operator interrupts it, which is the usual way out and no failure. */
function serve({ context }: StoryCode, dev: DevConfig): Promise<ExitCode> {
  const { signal } = context;
  let isShown = false;
  const onOutput = (text: string) => isShown && process.stdout.write(plain(text));
  return withApp(context, { dev, onOutput }, async (start) => {
    if ("failure" in start) throw new UserError(start.failure.account, EXIT.failed);
    console.log(`App: ${start.app.address}\nCtrl-C ends it.`);
    isShown = true;
    const code = signal.aborted || (await Promise.race([start.app.exited, once(signal, "abort")]));
    if (signal.aborted) return EXIT.ok;
    throw new UserError(`The app ended by itself, with exit code ${code}.`, EXIT.failed);
  });
}
