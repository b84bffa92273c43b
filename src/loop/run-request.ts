import { randomBytes } from "node:crypto";
import type { RunRequest } from "../agent/backend.ts";
import type { Config } from "../domain/config.ts";
import { TIERS, type Tier } from "../domain/models.ts";
import type { Role, RoleName } from "../domain/role.ts";
import type { Worktree } from "../git/worktree.ts";
import { governingDocs } from "../project/docs.ts";
import { loadRole } from "../project/roles.ts";
import { ensureFolder } from "../record/paths.ts";
import type { Workshop } from "./workshop.ts";

/** Sorts by time, and says whose run it was. */
export function newRunId(id: string, role: RoleName): string {
  const time = new Date().toISOString().replace(/[-:.]/g, "");
  return `${time}-${id}-${role}-${randomBytes(2).toString("hex")}`;
}

/** All of a run's request but its brief. `tier` is the loop's choice, which beats the role file's `model`. */
export function requestFor(
  { project, paths }: Workshop,
  worktree: Worktree,
  name: RoleName,
  tier?: Tier,
): Omit<RunRequest, "brief"> {
  const role = loadRole(project.root, name);
  const explorer = loadRole(project.root, "explore");
  return {
    role,
    model: modelOf(project.config, role, tier),
    docs: governingDocs(project).text,
    worktree: worktree.path,
    scratch: ensureFolder(paths, paths.scratch(worktree.branch)),
    explorer: { role: explorer, model: modelOf(project.config, explorer) },
  };
}

function modelOf({ models }: Config, role: Role, tier?: Tier): string {
  const wanted = tier ?? role.model ?? "sonnet";
  const named = TIERS.find((each) => each === wanted);
  return named ? models[named] : wanted;
}
