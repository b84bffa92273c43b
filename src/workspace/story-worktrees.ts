// Makes the worktrees in which agents and hooks work, from a spare if there is one, and gives them up.

import { join } from "node:path";
import { adoptUntracked, noteAsCheckedOut } from "../git/untracked.ts";
import type { Worktree } from "../git/worktree.ts";
import { findWorktree, WARM_PREFIX } from "../git/worktree-folders.ts";
import { createWorktree, removeWorktree } from "../git/worktree-lifecycle.ts";
import type { Emit } from "../workflow/event.ts";
import { copyInto } from "./copy.ts";
import { renew } from "./installation.ts";
import { inputsOfSetup, isPerStory, needsOfSetup } from "./setup.ts";
import { newName, type Spare } from "./spares.ts";
import type { Settings, WorktreePool } from "./workspace.ts";

interface Wanted {
  /** The commit that its branch is cut at, unless that exists. */
  from: string;
  /** The base's commit. Without it the worktree is written from nothing and never serves again, which takes no lock. */
  base?: string;
  settings(): Settings;
  emit: Emit;
}

/** Makes the worktree `name`, on a branch of that name, with the files that `copy` lists. */
export async function newWorktree(pool: WorktreePool, name: string, wanted: Wanted): Promise<Worktree> {
  const { repository, folder, sandbox, spares } = pool;
  const { from, base, settings, emit } = wanted;
  const { commands, config } = settings();
  const contextOf = (worktree: Worktree) => ({ worktree, settings, owner: { story: name, sandbox } });
  // Installers write absolute paths, or know a project by its path. So a folder whose setup is to last keeps its name.
  const sharesSetup = base && commands.setup && !isPerStory(commands.setup, settings());
  let isSetUp = false;

  async function fill(worktree: Worktree, spare?: Spare): Promise<void> {
    spare?.moveInto(worktree);
    const needs = () => needsOfSetup(contextOf(worktree));
    isSetUp = await renew(worktree, { commit: await worktree.tip(), use: "story", needs });
  }

  async function prepare(worktree: Worktree): Promise<void> {
    const context = contextOf(worktree);
    if (sharesSetup && !isSetUp) worktree.untouched = { commit: base, needs: await needsOfSetup(context) };
    for (const path of isSetUp ? [] : await copyInto(worktree, config.copy))
      emit({ type: "notice", level: "warning", story: name, text: `\`copy\` lists ${path}, which does not exist.` });
    if (sharesSetup || config.copy.length > 0) {
      await adoptUntracked(worktree);
      worktree.note({ setUpFor: isSetUp ? await inputsOfSetup(context) : undefined, preparedAt: Date.now() });
    }
    await noteAsCheckedOut(worktree);
  }

  function make(spare?: Spare): Promise<Worktree> {
    const warmName = spare?.name.startsWith(WARM_PREFIX) ? spare.name : newName(WARM_PREFIX);
    return createWorktree(repository, join(folder, name), {
      branch: name,
      from,
      warmName: sharesSetup ? warmName : undefined,
      fill: base ? (worktree) => fill(worktree, spare) : undefined,
      prepare,
    });
  }

  return base ? spares.take("story", make) : make();
}

/** Removes the worktree at `path` with its branch `name`. Its files stay as a spare, if they can. */
export function giveUpWorktree({ repository, spares }: WorktreePool, path: string, name: string): Promise<void> {
  return spares.keep(findWorktree(repository, path, name), "story", () => removeWorktree(repository, path, name));
}
