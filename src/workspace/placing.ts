// Chooses where worktrees lie and which variables their commands get, so that neither leads to the operator's code.

import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { messageOf, UserError } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import { sha256 } from "../base/hash.ts";
import { listing } from "../base/text.ts";
import type { Environment } from "../process/child.ts";
import { Redirect } from "../process/redirect.ts";
import { Shell } from "../process/shell.ts";
import { editableFolders } from "../project/editable-installs.ts";
import { type Project, topOf } from "../project/project.ts";

/** What tools look for in every folder above their own. */
const FOUND_FROM_BELOW = ["node_modules", "go.work"];
const PYTHON_PATIENCE_MS = 10_000;

export interface Placing {
  /** The folder that holds the worktrees. It exists. */
  folder: string;
  redirect: Redirect;
  /** What to tell the operator of it. */
  diversions: string[];
}

/** Makes the folder for worktrees. By default it is outside the repository, where test runners and linters will not find it. */
export async function placeWorktrees(
  { root, config }: Pick<Project, "root" | "config">,
  env: Environment,
): Promise<Placing> {
  const top = topOf({ root });
  const stateHome = env.XDG_STATE_HOME || join(env.HOME ?? homedir(), ".local", "state");
  const name = `${basename(root).replace(/[^\w.-]+/g, "-")}-${sha256(root, 8)}`;
  const usual = join(stateHome, "ralph-tui", name);
  const found = config.worktrees && reachedFrom(config.worktrees, top);
  const folder = makeFolder(found ? usual : (config.worktrees ?? usual), top);

  const editable = await editableFolders(top, async (args) => {
    // Not in the checkout, whose own modules Python would import first.
    return (await new Shell(env).runProgram("python3", args, { cwd: folder, timeout: PYTHON_PATIENCE_MS })).output;
  });
  const redirect = new Redirect({ root: top, worktrees: folder, editable }, env);
  const { variables } = redirect;
  const diversions = [
    found &&
      `Stories under ${config.worktrees} would load code from ${found}, so they are built in ${folder}. Remove \`worktrees\` from ralph.yaml, or name a folder outside the repository.`,
    variables.length > 0 &&
      `Paths into your checkout in ${listing(variables)} lead to each story's own worktree instead. If its commands need what git ignores there, have \`setup\` make it, or list it under \`copy\`.`,
  ];
  return { folder, redirect, diversions: diversions.flatMap((text) => text || []) };
}

/** Returns what a command in `folder` would find of the checkout by looking upwards, if anything. */
function reachedFrom(folder: string, root: string): string | undefined {
  if (!isInside(root, folder)) return undefined;
  return FOUND_FROM_BELOW.map((name) => join(folder, name)).find(existsSync) ?? reachedFrom(dirname(folder), root);
}

function makeFolder(folder: string, root: string): string {
  try {
    const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
    if (isNew && folder.startsWith(`${root}/`)) writeFileSync(join(folder, ".gitignore"), "*\n");
    return realpathSync(folder);
  } catch (error) {
    throw new UserError(
      `Cannot make the folder for worktrees (${messageOf(error)}). Name another with \`worktrees\` in ralph.yaml.`,
    );
  }
}
