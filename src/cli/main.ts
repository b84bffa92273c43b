import { EXIT, Problem } from "../domain/problem.ts";
import { plain } from "../domain/text.ts";

const [command, event = "-", ...rest] = process.argv.slice(2);

try {
  // Claude Code waits for a hook around every tool call, so a hook does not even load the parser.
  await (command === "hook" && !event.startsWith("-") && rest.length === 0 ? runHook() : runProgram());
} catch (error) {
  if (!(error instanceof Problem)) throw error;
  console.error(plain(error.message));
  process.exitCode = error.exit;
}

async function runHook(): Promise<void> {
  const { run } = await import("./commands/hook.ts");
  process.exitCode = await run({ cwd: process.cwd() }, [event], {});
}

async function runProgram(): Promise<void> {
  // A reader such as `head` may close the pipe early. That must not end a loop in the middle of a stage.
  process.stdout.on("error", () => {});
  const [{ CommanderError }, { program }] = await Promise.all([import("commander"), import("./program.ts")]);
  try {
    await program().parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  }
}
