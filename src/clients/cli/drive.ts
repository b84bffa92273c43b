import { EXIT, type ExitCode, UserError } from "../../base/errors.ts";
import type { Place } from "../../project/locate.ts";
import { findRoot } from "../../project/locate.ts";
import type { Command } from "../../workflow/command.ts";
import { connectToLoop, wordsOf } from "./running-loop.ts";

/** Sends one command to the running loop and prints its reply. */
export async function drive(place: Place, command: Command): Promise<ExitCode> {
  const loop = await connectToLoop(findRoot(place));
  if (!loop)
    throw new UserError("No loop is running here. Start one with `ralph-tui` or `ralph-tui --ci`.", EXIT.failed);
  const reply = await loop.send(command);
  // So that a script can start the next loop as soon as `stop` returns.
  if (command.type === "stop" && command.when === "now") await loop.closed;
  loop.close();
  console.log(wordsOf(reply));
  return EXIT.ok;
}
