// Brings a worker's code and files into the story's workspace on the loop's machine.

import { withTemporaryChanges } from "../../git/checkpoint.ts";
import { writeFork } from "../../git/fork.ts";
import { mergeCommits } from "../../git/merge.ts";
import { keepCommit, keepOthersCommits } from "../../git/ownership.ts";
import { updateSubmodules } from "../../git/worktree-lifecycle.ts";
import { saveWork, sayKept } from "../../workspace/saving.ts";
import type { StoryContext } from "../../workspace/workspace.ts";
import { unpack } from "../files.ts";
import type { Delivery } from "../protocol.ts";

/**
 * Moves the story's branch from the commit `start` to the worker's. What the operator has edited here meanwhile goes on top,
 * where the next step finds it as it finds any edit between stages. Safe to repeat after a crash.
 */
export async function adopt(context: StoryContext, start: string, work: NonNullable<Delivery["work"]>): Promise<void> {
  const { worktree, folders, emit } = context;
  const { repository, branch: story, fork } = worktree;
  unpack(folders.task, work.files.task);
  unpack(folders.runs, work.files.runs);

  await saveWork(context, "everything");
  const here = await worktree.tip();
  const isEdited = here !== start && here !== work.tip;
  const merged = isEdited ? await mergeCommits(repository.git, work.tip, here) : work.tip;
  if (!merged) {
    const kept = await keepCommit(repository, story, here);
    const text = `Your edits conflict with what the worker did meanwhile, so they are no part of the story. They are kept on ${kept}.`;
    emit({ type: "notice", level: "warning", story, text });
  }
  const target = merged ?? work.tip;
  // After the base was rewritten, the worker's branch starts anew.
  if (fork && !(await repository.git.holds(target, here)))
    sayKept(emit, story, await keepOthersCommits(repository, story, fork));

  if (target === here) worktree.note({ leftAt: work.tip });
  else {
    await withTemporaryChanges(worktree, async () => {
      worktree.note({ leftAt: work.tip });
      await worktree.git.run(["reset", "--quiet", "--hard", target, "--"]);
      await updateSubmodules(worktree);
    });
  }
  writeFork(repository, story, work.fork);
}
