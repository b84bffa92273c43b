import { UserError } from "../../../base/errors.ts";
import { jsonLine } from "../../../base/text.ts";
import { openProject } from "../../../project/locate.ts";
import type { Event } from "../../../workflow/event.ts";
import { interruptSignal } from "../interrupt.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";
import { linesFor } from "../printer.ts";
import { runLoopHere } from "../run-loop.ts";

export const run: CliCommand<LoopFlags> = async (place, _args, flags) => {
  const print = (event: Event) => {
    const lines = flags.json ? jsonLine(event) : linesFor(event);
    if (lines) console.log(lines);
  };
  try {
    const options = {
      ...flags,
      mode: "ci" as const,
      interrupt: interruptSignal(),
      onEvent: print,
      onLateWarning: console.error,
    };
    return (await runLoopHere(openProject(place), options)).exit;
  } catch (error) {
    // A program that reads the events can rely on the last one, even if the loop never started.
    if (flags.json && error instanceof UserError) {
      print({ v: 1, ts: new Date().toISOString(), type: "loop.end", reason: error.message, exit: error.exit });
    }
    throw error;
  }
};
