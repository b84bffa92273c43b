import { BacklogFile } from "../../backlog/file.ts";
import { EXIT, type ExitCode } from "../../base/errors.ts";
import { plain } from "../../base/text.ts";
import { answerChecks, type ChecksAnswer } from "../../coordinator/checks-approval.ts";
import type { PlanAnswer } from "../../coordinator/plan-approval.ts";
import { PlanApproval } from "../../coordinator/plan-approval.ts";
import type { Parts } from "../../coordinator/wiring.ts";
import { lockParts } from "../../coordinator/wiring.ts";
import type { Place } from "../../project/locate.ts";
import { openProject } from "../../project/locate.ts";
import { recordPaths } from "../../record/paths.ts";
import { readProgress } from "../../record/story-store.ts";
import type { Command } from "../../workflow/command.ts";
import { waitingChecks } from "../../workflow/proof.ts";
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

/** Approves what a story waits with, its plan or its change to the checks. With `text`, asks for a change instead. */
export function answerStory(place: Place, story: string, text?: string): Promise<ExitCode> {
  const { root, backlogFile } = openProject(place);
  const goOn = "Start the loop to go on: `ralph-tui` or `ralph-tui --ci`.";
  if (waitingChecks(new BacklogFile(backlogFile).story(story), readProgress(recordPaths(root), story))) {
    const answer: ChecksAnswer = text ? { type: "refuse_checks", story, text } : { type: "approve_checks", story };
    return throughLoopOrAlone(place, answer, async (parts) => `${await answerChecks(parts, answer)} ${goOn}`);
  }
  const answer: PlanAnswer = text ? { type: "revise_plan", story, text } : { type: "approve_plan", story };
  return throughLoopOrAlone(place, answer, async (parts) => `${new PlanApproval(parts).answer(answer)} ${goOn}`);
}
