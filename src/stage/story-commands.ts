// A story's own `command:` entries, run before QA. Many real ones cannot run as written; those are left to QA.

import { withTemporaryChanges } from "../git/checkpoint.ts";
import { UNPARSABLE } from "../permissions/effects.ts";
import type { StoryCommandResult } from "../workflow/progress.ts";
import type { Story } from "../workflow/story.ts";
import { commandsOf } from "../workflow/story.ts";
import type { Failure } from "../workspace/project-commands.ts";
import { failureOf, runCommand } from "../workspace/project-commands.ts";
import { failureOnBase } from "../workspace/verify.ts";
import type { StoryContext } from "../workspace/workspace.ts";
import type { RunPolicy } from "./tool-gate.ts";

/** What a shell exits with when it cannot find or execute a program. */
const NOT_RUNNABLE = [126, 127];

/** Runs them and records each result as evidence. Stops at the first failure that is the story's own, and returns it. */
export async function runStoryCommands(
  context: StoryContext,
  story: Story,
  policy: RunPolicy,
): Promise<Failure | undefined> {
  const results: StoryCommandResult[] = [];
  let failure: Failure | undefined;
  for (const command of commandsOf(story)) {
    const tried = await tryCommand(context, policy, command);
    results.push({ command, result: typeof tried === "string" ? tried : "failed" });
    if (typeof tried === "string") continue;
    failure = tried;
    break;
  }
  await context.log.record({ type: "story_commands_ran", commands: results });
  return failure;
}

async function tryCommand(
  context: StoryContext,
  policy: RunPolicy,
  command: string,
): Promise<StoryCommandResult["result"] | Failure> {
  const { action, rule } = await policy.decide({ tool: "run_command", input: { command } });
  if (action !== "allow") return rule === UNPARSABLE ? "unparsable" : "not allowed";
  const run = await withTemporaryChanges(context.worktree, () => runCommand(context, "story command", command));
  if (run.ok) return "passed";
  if (run.timedOut) return "timed out";
  if (NOT_RUNNABLE.includes(run.code ?? 0)) return "not found";
  return (await failureOnBase(context, command)) ? "fails on the base too" : failureOf(command, run);
}
