// A story's own `command:` entries, run before QA. Many real ones cannot run as written; those are left to QA.
import type { StoryCommandResult } from "../domain/progress.ts";
import { commandsOf, type Story } from "../domain/story.ts";
import { borrow } from "../git/checkpoint.ts";
import type { Guard } from "./guard.ts";
import { type Failure, failsOnBase, failureOf, type Job, runCommand } from "./verify.ts";

/** What a shell exits with when it cannot find or execute a program. */
const NOT_RUNNABLE = [126, 127];

/** Stops at the first failure that is the story's own. */
export async function runStoryCommands(
  job: Job,
  story: Story,
  guard: Guard,
): Promise<{ results: StoryCommandResult[]; failure?: Failure }> {
  const results: StoryCommandResult[] = [];
  for (const command of commandsOf(story)) {
    const { action } = await guard.decide({ tool: "run_command", input: { command } });
    if (action !== "allow") {
      results.push({ command, result: "not allowed" });
      continue;
    }
    const run = await borrow(job.worktree, () => runCommand(job, "story command", command));
    if (run.ok) results.push({ command, result: "passed" });
    else if (run.timedOut) results.push({ command, result: "timed out" });
    else if (NOT_RUNNABLE.includes(run.code ?? 0)) results.push({ command, result: "not found" });
    else if (await failsOnBase(job, command)) results.push({ command, result: "fails on the base too" });
    else return { results: [...results, { command, result: "failed" }], failure: failureOf(command, run) };
  }
  return { results };
}
