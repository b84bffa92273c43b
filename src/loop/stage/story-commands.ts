// A story's own `command:` entries, run before QA. Many real ones cannot run as written; those are left to QA.

import { withTemporaryChanges } from "../../git/checkpoint.ts";
import { UNPARSABLE } from "../../permissions/effects.ts";
import type { StoryCommandResult } from "../../workflow/progress.ts";
import { commandsOf, type Story } from "../../workflow/story.ts";
import { noteProgress } from "../apply.ts";
import type { Guard } from "../run/guard.ts";
import type { Job } from "../workshop.ts";
import { failureOnBase } from "../worktree/on-the-base.ts";
import { type Failure, failureOf, runCommand } from "../worktree/project-commands.ts";

/** What a shell exits with when it cannot find or execute a program. */
const NOT_RUNNABLE = [126, 127];

/** Records each result as evidence. Stops at the first failure that is the story's own, and returns it. */
export async function runStoryCommands(job: Job, story: Story, guard: Guard): Promise<Failure | undefined> {
  const results: StoryCommandResult[] = [];
  let failure: Failure | undefined;
  for (const command of commandsOf(story)) {
    const tried = await tryCommand(job, guard, command);
    results.push({ command, result: typeof tried === "string" ? tried : "failed" });
    if (typeof tried === "string") continue;
    failure = tried;
    break;
  }
  noteProgress(job.shop, story.id, () => ({ commands: results }));
  return failure;
}

async function tryCommand(job: Job, guard: Guard, command: string): Promise<StoryCommandResult["result"] | Failure> {
  const { action, rule } = await guard.decide({ tool: "run_command", input: { command } });
  if (action !== "allow") return rule === UNPARSABLE ? "unparsable" : "not allowed";
  const run = await withTemporaryChanges(job.worktree, () => runCommand(job, "story command", command));
  if (run.ok) return "passed";
  if (run.timedOut) return "timed out";
  if (NOT_RUNNABLE.includes(run.code ?? 0)) return "not found";
  return (await failureOnBase(job, command)) ? "fails on the base too" : failureOf(command, run);
}
