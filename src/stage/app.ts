// Runs the project's app for as long as an agent that needs it works.

import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { plain } from "../base/text.ts";
import type { DevConfig } from "../workflow/config.ts";
import type { Outcome } from "../workflow/outcome.ts";
import type { RoleName } from "../workflow/role.ts";
import { APP_LOG } from "../workflow/stages.ts";
import { inCleanCheckout } from "../workspace/checks.ts";
import { withApp } from "../workspace/dev-server.ts";
import type { Failure } from "../workspace/project-commands.ts";
import { failedOn } from "../workspace/verify.ts";
import type { StoryContext } from "../workspace/workspace.ts";

const LARGEST_LOG = 5_000_000;

/** What an agent is told of the app: where it answers, or why it does not. */
export type AppNews = { log: string } & ({ address: string; port: number } | { trouble: string });

/** Runs `work` beside the project's app, if it has one and the stage tries the story or its role has a browser or the like. */
export function withAppIfNeeded<T>(
  context: StoryContext,
  { role, runsStoryCommands: mustStart = false }: { role: RoleName; runsStoryCommands?: boolean },
  work: (app?: AppNews) => Promise<T>,
): Promise<T | Outcome> {
  const { dev, roles } = context.settings().config;
  return dev && (mustStart || roles[role]?.mcp?.length) ? besideApp(context, { dev, mustStart }, work) : work();
}

/**
 * Runs `work` beside the app. If that will not start, a story that `mustStart` it goes back to the engineer instead,
 * unless it fails on the base too.
 */
async function besideApp<T>(
  context: StoryContext,
  { dev, mustStart }: { dev: DevConfig; mustStart: boolean },
  work: (news: AppNews) => Promise<T>,
): Promise<T | Outcome> {
  const { file: log, write } = openLog(context);
  const warn = async (warning: string) => {
    context.emit({ type: "notice", level: "warning", story: context.worktree.branch, text: warning });
    if (mustStart) await context.log.record({ type: "warned", warning });
  };
  const result = await withApp(context, { dev, onOutput: write }, async (start) => {
    if ("failure" in start) return start;
    const { address, port, exited } = start.app;
    let code: number | null | undefined;
    void exited.then((exit) => {
      code = exit;
      write(`\n[The app ended with exit code ${exit}.]\n`);
    });
    const done = await work({ address, port, log });
    if (code !== undefined)
      await warn(`The app ended by itself, with exit code ${code}, while it was in use. Its log is ${log}`);
    return { done };
  });
  if ("done" in result) return result.done;

  const { failure } = result;
  if (!mustStart) return work({ trouble: failure.account, log });
  if (!(await failureOnBase(context, dev))) return failedOn(context, failure);
  const { base } = context.settings();
  await warn(
    `The app does not start on ${base} either, so nobody has seen this story in it. Mend it, or change \`dev\` in ralph.yaml. Its log is ${log}`,
  );
  return work({
    trouble: `It does not start on ${base} either, so that is not this story's fault. ${failure.account}`,
    log,
  });
}

function failureOnBase(context: StoryContext, dev: DevConfig): Promise<Failure | undefined> {
  return inCleanCheckout(context, async (clean) => {
    const unready = await clean.checkOut(context.baseCommit, "on the base");
    return (
      unready ??
      withApp(clean, { dev, onOutput() {} }, async (start) => ("failure" in start ? start.failure : undefined))
    );
  });
}

/** Starts the app's log afresh in the task folder, where an agent can read it and cannot change it. */
function openLog({ folders, redact }: StoryContext): { file: string; write(text: string): void } {
  const file = join(folders.task, APP_LOG);
  mkdirSync(folders.task, { recursive: true });
  writeFileSync(file, "");
  let size = 0;
  return {
    file,
    write(text) {
      if (size > LARGEST_LOG) return;
      size += text.length;
      // The log is a convenience. A folder that was deleted or a full disk is reported by those who cannot do without.
      unlessItFails(() =>
        appendFileSync(file, plain(redact(text)) + (size > LARGEST_LOG ? "\n[The rest is left out.]\n" : "")),
      );
    },
  };
}
