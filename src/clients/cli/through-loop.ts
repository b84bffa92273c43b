import { EXIT, type ExitCode } from "../../base/errors.ts";
import { plain } from "../../base/text.ts";
import type { PlanAnswer } from "../../coordinator/plan-approval.ts";
import { PlanApproval } from "../../coordinator/plan-approval.ts";
import type { Parts } from "../../coordinator/wiring.ts";
import { lockParts } from "../../coordinator/wiring.ts";
import type { Place } from "../../project/locate.ts";
import { openProject } from "../../project/locate.ts";
import type { Command } from "../../workflow/command.ts";
import { interruptSignal } from "./interrupt.ts";
import { tellLoop, wordsOf } from "./running-loop.ts";

/** Carries out a command that needs no agent: in the running loop if there is one, or else by `alone` in this process. */
export async function throughLoopOrAlone(
  place: Place,
  command: Command,
  alone: (parts: Parts, signal: AbortSignal) => Promise<string>,
): Promise<ExitCode> {
  const project = openProject(place);
  const reply = await tellLoop(project.root, command);
  if (reply) {
    console.log(wordsOf(reply));
    return EXIT.ok;
  }

  const parts = await lockParts(project, process.env);
  try {
    console.log(plain(await alone(parts, interruptSignal())));
    return EXIT.ok;
  } finally {
    parts.unlock();
  }
}

/** Approves a plan, or asks for a change to it. */
export function sendPlanAnswer(place: Place, command: PlanAnswer): Promise<ExitCode> {
  const goOn = "Start the loop to go on: `ralph-tui` or `ralph-tui --ci`.";
  return throughLoopOrAlone(place, command, async (parts) => `${new PlanApproval(parts).answer(command)} ${goOn}`);
}
