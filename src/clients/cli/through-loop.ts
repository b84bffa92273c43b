// The commands that need the loop's lock but no agent. A running loop carries them out, or else this process does.

import { sendForRework } from "../../backlog/feedback.ts";
import { EXIT, type ExitCode } from "../../base/errors.ts";
import { plain } from "../../base/text.ts";
import { ClosedStories } from "../../coordinator/closed-stories.ts";
import { approveLanding } from "../../coordinator/landing-approval.ts";
import { type PlanAnswer, PlanApproval } from "../../coordinator/plan-approval.ts";
import { lockParts, type Parts } from "../../coordinator/wiring.ts";
import { openProject, type Place } from "../../project/locate.ts";
import { readProgress } from "../../record/story-store.ts";
import { awaitedApproval } from "../../workflow/approval.ts";
import type { Command } from "../../workflow/command.ts";
import { interruptSignal } from "./interrupt.ts";
import { openProjectFiles } from "./project-files.ts";
import { tellLoop, wordsOf } from "./running-loop.ts";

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
async function carryOut(place: Place, command: Command, alone: (parts: Parts) => Promise<string>): Promise<string> {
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

/** Approves what a story waits with, its plan or its landing. With `text`, asks for a change instead. */
export async function answerStory(place: Place, story: string, text?: string): Promise<ExitCode> {
  const { file, paths } = openProjectFiles(place);
  const goOn = "Start the loop to go on: `ralph-tui` or `ralph-tui --ci`.";
  if (awaitedApproval(file.story(story), readProgress(paths, story))) {
    const approve = async (parts: Parts) => `${approveLanding(parts, { story })} ${goOn}`;
    if (!text) return throughLoopOrAlone(place, { type: "approve_landing", story }, approve);
    await sendForRework(file, paths, story, text);
    console.log(`${story} goes back to the engineer.`);
    return EXIT.ok;
  }
  const answer: PlanAnswer = text ? { type: "revise_plan", story, text } : { type: "approve_plan", story };
  return throughLoopOrAlone(place, answer, async (parts) => `${new PlanApproval(parts).answer(answer)} ${goOn}`);
}
