import { CommanderError } from "commander";
import { EXIT, UserError } from "../../base/errors.ts";
import { plain } from "../../base/text.ts";
import { program } from "./program.ts";

// A reader such as `head` may close the pipe early. That must not end a loop in the middle of a stage.
process.stdout.on("error", () => {});

/** Runs the command that this process's arguments name, and sets its exit code. */
export async function main(): Promise<void> {
  try {
    await program().parseAsync();
  } catch (error) {
    process.exitCode = exitCodeFor(error);
  }
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  if (!(error instanceof UserError)) throw error;
  console.error(plain(error.message));
  return error.exit;
}
