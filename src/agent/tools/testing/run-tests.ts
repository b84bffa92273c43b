// Runs the project's tests, and gives the counts and the failures in the place of the log.
import { delimiter, join } from "node:path";
import * as z from "zod";
import { headAndTail, paragraphs, plain } from "../../../base/text.ts";
import { formatDuration } from "../../../base/time.ts";
import type { CommandResult } from "../../../process/shell.ts";
import { saveOutput } from "../../tool-output.ts";
import { argument, type CallContext, composite, pathInput, ToolError } from "../tool.ts";
import { resultsOf } from "./results.ts";
import { suitesFor } from "./suites.ts";

const MOST_FAILURES = 10;
const ROOM_FOR_NOTES = 1000;

const isNoOption = (text: string) => !text.startsWith("-");

export const choiceInput = {
  paths: z.array(pathInput.refine(isNoOption, "Must not start with -")).optional().describe("Only these test files"),
  name: argument.refine(isNoOption, "Must not start with -").optional().describe("Only the tests whose names match"),
  command: argument.optional().describe("A test command, in the place of the project's own"),
};

export const NEEDS_SHELL = { command: "run_command" } as const;

export const runTests = composite({
  description: `Runs the project's tests with its own runner. Returns the counts, the failures, and the path of the \
whole log.`,
  input: z.object(choiceInput),
  needs: NEEDS_SHELL,
  plan(choice, context) {
    const commands = suitesFor(choice, context).map(({ command }) => command);
    return {
      ...declareCommands(commands),
      async run() {
        const room = context.config.context.maxToolOutput / commands.length;
        const outcomes = [];
        for (const command of commands) outcomes.push(await testWith(command, room, context));
        const text = outcomes.map((outcome) => outcome.text).join("\n\n");
        if (outcomes.some(({ ok }) => !ok)) throw new ToolError(text);
        return text;
      },
    };
  },
});

/** The part of a plan that declares its commands, for the policy to judge and an ask to show. */
export function declareCommands(commands: string[]) {
  return {
    input: { command: commands.join("\n") },
    acts: commands.map((command) => ({ tool: "run_command", input: { command } })),
  };
}

/** Runs a command line in the worktree, with the project's own programs on PATH. */
export async function runLine(command: string, { shell, request, host, config }: CallContext): Promise<CommandResult> {
  // As a package manager sets it, for a script that had to be spelt out.
  const PATH = [join(request.worktree, "node_modules", ".bin"), shell.env.PATH].filter(Boolean).join(delimiter);
  const result = await (request.shell ?? shell).run(command, {
    cwd: request.worktree,
    env: { PATH },
    timeout: config.limits.command,
    signal: host.signal,
    onOutput: () => host.alive(),
  });
  return { ...result, output: plain(result.output) };
}

/**
 * Runs a test command, and reports on it in about `room` characters. A pass takes both a clean exit and a log that
 * tells of no failure. The first line of `text` says which it was.
 */
export async function testWith(command: string, room: number, context: CallContext) {
  const { ok: isClean, code, timedOut, output, ms, hint } = await runLine(command, context);
  const { counts, failures } = resultsOf(output);
  const ranNone = counts !== undefined && counts.passed + counts.failed === 0;
  const ok = isClean && !counts?.failed && !ranNone;

  const verdict = ok ? "Passed" : isClean && ranNone ? "No test ran" : "Failed";
  const figures = counts
    ? `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`
    : "the runner printed no counts";
  const ending = timedOut ? `timed out after ${formatDuration(ms)}` : `exit code ${code ?? "none: killed"}`;
  const head = `${verdict}: ${figures} (${ending}).\n$ ${command}\nThe log ${await saveOutput(output, context.request.scratch)}`;
  if (ok && counts) return { ok, text: head };

  const space = Math.max(ROOM_FOR_NOTES, room - ROOM_FOR_NOTES);
  const inWorktree = (text: string) => text.replaceAll("file:///", "/").replaceAll(`${context.request.worktree}/`, "");
  // With no failure to show, the cause is elsewhere: a compiler, a threshold, a crash.
  const details = failures.length > 0 ? listed(failures.map(inWorktree), space) : headAndTail(output.trim(), space / 2);
  return { ok, text: paragraphs(head, details, failures.length > 0 && hint) };
}

function listed(failures: string[], room: number): string {
  const shown = failures.slice(0, MOST_FAILURES);
  const rest = failures.length > shown.length ? [`And ${failures.length - shown.length} more, in the log.`] : [];
  return [...shown.map((failure) => shortened(failure, room / shown.length)), ...rest].join("\n\n");
}

/**
 * Cuts a failure to fit `room`, from the middle. The first line names the test, and the cause may be at either end of
 * the rest.
 */
function shortened(failure: string, room: number): string {
  const [name = "", ...rest] = failure.split("\n");
  return `${headAndTail(name, 300)}\n${headAndTail(rest.join("\n"), Math.max(100, Math.floor(room) - name.length), "cut")}`;
}
