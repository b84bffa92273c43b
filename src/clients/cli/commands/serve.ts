// The loop's own process behind a screen. Its output goes to .ralph-temp/loop.log.
import { EXIT } from "../../../base/errors.ts";
import { openProject } from "../../../project/locate.ts";
import { interruptSignal } from "../interrupt.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";
import { runLoopHere } from "../run-loop.ts";

export const run: CliCommand<LoopFlags> = async (place, _args, { backend, concurrency }) => {
  const { reason, exit } = await runLoopHere(openProject(place), {
    mode: "screen",
    backend,
    concurrency,
    interrupt: interruptSignal(),
    onLateWarning: console.error,
  });
  if (exit !== EXIT.ok) console.error(reason);
  return exit;
};
