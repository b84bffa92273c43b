// A story's own `command:` entries, run before QA in a clean checkout. Many real ones cannot run as written; those are left to QA.

import { UNPARSABLE } from "../permissions/effects.ts";
import type { CommandKind } from "../workflow/event.ts";
import type { StoryCommandResult } from "../workflow/progress.ts";
import type { Story } from "../workflow/story.ts";
import { commandsOf } from "../workflow/story.ts";
import type { CleanContext } from "../workspace/checks.ts";
import { checkOnce, inCleanCheckout } from "../workspace/checks.ts";
import type { Failure } from "../workspace/project-commands.ts";
import { commandsIn, failureOf, runCommand } from "../workspace/project-commands.ts";
import type { StoryContext } from "../workspace/workspace.ts";
import type { RunPolicy } from "./run-policy.ts";

/** What a shell exits with when it cannot find or execute a program. */
const NOT_RUNNABLE = [126, 127];

type Result = StoryCommandResult["result"];

/** Runs them and records each result as evidence. Stops at the first failure that is the story's own, and returns it. */
export async function runStoryCommands(
  context: StoryContext,
  story: Story,
  policy: RunPolicy,
): Promise<Failure | undefined> {
  const results: StoryCommandResult[] = [];
  const runAll = async (clean: CleanContext) => {
    let isReady = false;
    for (const command of commandsOf(story)) {
      const { action, rule } = await policy.decide({ tool: "run_command", input: { command } });
      const earlier = results.filter(({ result }) => result === "passed").map((each) => each.command);
      const refusal = rule === UNPARSABLE ? "unparsable" : "not allowed";
      const tried: Result | Failure =
        action === "allow" ? await tryCommand(context, clean, { command, earlier, isReady }) : refusal;
      results.push({ command, result: typeof tried === "string" ? tried : "failed" });
      if (typeof tried !== "string") return tried;
      if (action === "allow") isReady = tried !== "fails on the base too";
    }
    return undefined;
  };
  const failure = commandsOf(story).length > 0 ? await inCleanCheckout(context, runAll) : undefined;
  await context.log.record({ type: "story_commands_ran", commands: results });
  return failure;
}

/** Tries one command, after the `earlier` ones. `isReady` says that the checkout is as those left it. */
async function tryCommand(
  context: StoryContext,
  clean: CleanContext,
  { command, earlier, isReady }: { command: string; earlier: string[]; isReady: boolean },
): Promise<Result | Failure> {
  const story = await context.worktree.head();
  const runOn = async (commit: string, kind: CommandKind, before: string[]) => {
    await checkOnce(clean, commit, kind, before);
    return runCommand(clean, kind, command);
  };
  let run = isReady ? await runCommand(clean, "story command", command) : await runOn(story, "story command", earlier);
  const isMissing = () => NOT_RUNNABLE.includes(run.code ?? 0);
  if (run.timedOut) return "timed out";
  if (isMissing() && !command.includes("/")) return "not found";

  // It may be flaky, or need what the project's checks build.
  const groundwork = [...commandsIn(clean).checks, ...earlier];
  if (!run.ok) run = await runOn(story, "story command", groundwork);
  if (run.ok) return "passed";
  if (isMissing()) return "not found";
  return (await runOn(context.baseCommit, "on the base", groundwork)).ok
    ? failureOf(command, run)
    : "fails on the base too";
}
