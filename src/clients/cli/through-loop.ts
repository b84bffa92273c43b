import { BacklogFile } from "../../backlog/file.ts";
import { EXIT, type ExitCode } from "../../base/errors.ts";
import { plain } from "../../base/text.ts";
import { answerChecks, type ChecksAnswer } from "../../coordinator/checks-approval.ts";
import { ClosedStories } from "../../coordinator/closed-stories.ts";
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

type Alone = (parts: Parts) => Promise<string>;

/** Carries out a command that needs no agent, and prints what came of it. */
export async function throughLoopOrAlone(
  place: Place,
  command: Command,
  alone: (parts: Parts, signal: AbortSignal) => Promise<string>,
): Promise<ExitCode> {
  console.log(await carryOut(place, command, (parts) => alone(parts, interruptSignal())));
  return EXIT.ok;
}

/** Frees a closed story's worktree, and returns where its work is. */
export function shelve(place: Place, story: string): Promise<string> {
  return carryOut(place, { type: "shelve", story }, (parts) => new ClosedStories(parts).shelve(story));
}

/** Has the running loop carry a command out if there is one, or else `alone` in this process. */
async function carryOut(place: Place, command: Command, alone: Alone): Promise<string> {
  const project = openProject(place);
  const reply = await tellLoop(project.root, command);
  if (reply) return wordsOf(reply);

  const parts = await lockParts(project, process.env);
  try {
    return plain(await alone(parts));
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
