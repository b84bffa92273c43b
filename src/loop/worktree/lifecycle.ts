// A story's worktree as the loop uses it: entering it, saving an agent's work in it, and leaving it.
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { covers } from "../../base/globs.ts";
import { checkpoint } from "../../git/checkpoint.ts";
import { findTip, tipOf } from "../../git/repository.ts";
import { adoptUntracked, noteAsCheckedOut, unsavedFiles } from "../../git/untracked.ts";
import { createWorktree, findWorktree, moveAside, removeWorktree, type Worktree } from "../../git/worktree.ts";
import { ensureFolder } from "../../record/paths.ts";
import { readProgress, readState } from "../../record/read.ts";
import type { Activity } from "../../workflow/stages.ts";
import { changeState, noteProgress } from "../apply.ts";
import { isProtected } from "../loop-files.ts";
import type { Workshop } from "../workshop.ts";
import { keepPauseEdits, noteEdits } from "./operator-edits.ts";

/** Whose changes are kept. Judges may add tests and nothing else, since nobody reviews what they write. */
const KEPT_FROM: Partial<Record<Activity, "everything" | "tests">> = {
  implement: "everything",
  errand: "everything",
  review: "tests",
  audit: "tests",
  qa: "tests",
};

/** The story's worktree, clean and on its branch. Whatever an interrupted run left there is saved first. */
export async function enter(shop: Workshop, id: string, activity: Activity): Promise<Worktree> {
  const { progress, underway } = readState(shop.paths, id);
  const path = join(shop.worktrees, id);
  const found = findWorktree(shop.repository, progress.worktree ?? path, id);
  const worktree = found ?? (await newWorktree(shop, id));
  if (progress.worktree !== worktree.path) noteProgress(shop, id, () => ({ worktree: worktree.path }));

  if (!found && progress.worktree) {
    const text = `The worktree was gone and is rebuilt from the branch ${id}. Edits since its last checkpoint are lost.`;
    shop.emit({ type: "notice", level: "warning", story: id, text });
    if (underway?.start) changeState(shop, id, { underway: { ...underway, verdict: undefined } });
  }
  if (!found && !progress.worktree && !worktree.notes.fork && activity !== "errand") {
    shop.emit({
      type: "notice",
      level: "info",
      story: id,
      text: `Going on from the branch ${id}, which was there already.`,
    });
  }
  const { borrowed } = worktree.notes;
  const isBetweenStages = !borrowed && !underway?.start && activity !== "errand";
  const isRebuilt = !found && progress.worktree !== undefined && !worktree.notes.fork;
  if (isBetweenStages && isRebuilt) worktree.note({ leftAt: progress.leftAt });
  if (isBetweenStages && (found || isRebuilt)) await keepEditsBetweenStages(shop, worktree);
  else if (found || underway?.start) {
    if (underway?.start) await keepPauseEdits(shop, worktree);
    await saveWork(shop, worktree, borrowed ? "land" : activity);
  }
  return worktree;
}

/** The last stage left the worktree clean, so whatever differs now is the operator's, committed or not. */
async function keepEditsBetweenStages(shop: Workshop, worktree: Worktree): Promise<void> {
  const { leftAt } = worktree.notes;
  const found = await worktree.tip();
  await saveWork(shop, worktree, "implement");
  const [from, to] = [leftAt ?? found, await worktree.tip()];
  const files = from === to ? [] : await worktree.git.changedFiles(from, to);
  // A verdict that waited to be applied is about other code.
  const { underway } = readState(shop.paths, worktree.branch);
  if (files.length > 0 && underway?.stage !== "implement") changeState(shop, worktree.branch, { underway: undefined });
  noteEdits(shop, worktree, files);
}

/** Call when a stage is over, for `enter` to compare with. */
export async function leaveToOperator(shop: Workshop, worktree: Worktree): Promise<void> {
  if (!worktree.isWhole || worktree.notes.borrowed || readState(shop.paths, worktree.branch).underway?.start) return;
  const leftAt = await findTip(shop.repository, worktree.branch);
  worktree.note({ leftAt });
  if (readProgress(shop.paths, worktree.branch).leftAt !== leftAt)
    noteProgress(shop, worktree.branch, () => ({ leftAt }));
}

/** On a branch of that name, cut from the base unless it exists, and with the files that `copy` lists. */
export async function newWorktree(shop: Workshop, name: string): Promise<Worktree> {
  const { root, config } = shop.project;
  const worktree = await createWorktree(shop.repository, join(shop.worktrees, name), name, shop.trunk);
  await noteAsCheckedOut(worktree);
  for (const path of config.copy) {
    if (existsSync(join(root, path)))
      cpSync(join(root, path), join(worktree.path, path), { recursive: true, force: false });
    else
      shop.emit({
        type: "notice",
        level: "warning",
        story: name,
        text: `\`copy\` lists ${path}, which does not exist.`,
      });
  }
  if (config.copy.length > 0) await adoptUntracked(worktree);
  return worktree;
}

/** Checkpoints what is to be kept of the run under way, or else of `otherwise`, and sets the rest aside. */
export async function saveWork(shop: Workshop, worktree: Worktree, otherwise: Activity): Promise<void> {
  const id = worktree.branch;
  const { underway } = readState(shop.paths, id);
  const unsaved = underway?.start ? underway : undefined;
  const keeping = KEPT_FROM[unsaved?.stage ?? otherwise] ?? "nothing";
  const { testPaths, generatedPaths } = shop.project.config;
  const isTest = (path: string) => covers(testPaths, path) && !covers(generatedPaths, path);
  const folder = ensureFolder(shop.paths, unsaved ? shop.paths.run(unsaved.run) : shop.paths.task(id));
  const patchFile = join(folder, unsaved && !existsSync(join(folder, PATCH)) ? PATCH : `${Date.now()}-${PATCH}`);

  const { kept, undone } = await checkpoint(worktree, {
    start: unsaved?.start ?? (await worktree.tip()),
    message: `Checkpoint of ${id}`,
    keep: (path) =>
      !isProtected(shop.files, path) && (keeping === "everything" || (keeping === "tests" && isTest(path))),
    patchFile,
  });
  if (worktree.notes.borrowed) worktree.note({ borrowed: false });

  if (kept.length > 0)
    shop.emit({ type: "stage.checkpoint", story: id, run: unsaved?.run, commit: await worktree.tip(), files: kept });
  if (keeping === "tests" && kept.length > 0) {
    noteProgress(shop, id, ({ unreviewed }) => ({ unreviewed: [...new Set([...unreviewed, ...kept])] }));
  }
  if (undone.length > 0) {
    const text = `Changes to ${undone.slice(0, 10).join(", ")} are not this stage's to make. They are undone, and saved in ${patchFile}`;
    shop.emit({ type: "notice", level: "warning", story: id, run: unsaved?.run, text });
  }
  if (unsaved) changeState(shop, id, { underway: unsaved.verdict && { ...unsaved, start: undefined } });
}

const PATCH = "set-aside.patch";

/** The files that the branch `name` changes, against the point where it left the base. */
export async function filesOf({ repository, trunk }: Workshop, name: string): Promise<string[]> {
  const [base, tip] = [await tipOf(repository, trunk), await tipOf(repository, name)];
  if (base === tip) return [];
  const names = await repository.git.remembered([
    "diff",
    "--name-only",
    "--no-renames",
    "-z",
    `${base}...${tip}`,
    "--",
  ]);
  return names.split("\0").filter(Boolean);
}

/** Removes a worktree and its branch. Unsaved work in it is moved aside, never removed. */
export async function leave(shop: Workshop, name: string, path = join(shop.worktrees, name)): Promise<void> {
  const worktree = findWorktree(shop.repository, path, name);
  if (worktree && !worktree.notes.borrowed && (await unsavedFiles(worktree)).length > 0) {
    const text = `The worktree held unsaved work, which is kept in ${moveAside(path)}`;
    shop.emit({ type: "notice", level: "warning", story: name, text });
  }
  await removeWorktree(shop.repository, path, name);
}
