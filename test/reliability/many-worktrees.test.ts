import { join } from "node:path";
import { expect, test } from "vitest";
import { checkpoint } from "../../src/git/checkpoint.ts";
import { openRepository } from "../../src/git/repository.ts";
import { createWorktree, removeWorktree } from "../../src/git/worktree-lifecycle.ts";
import { Shell } from "../../src/process/shell.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { newProject } from "../support/project.ts";

test("stories make, use and remove their worktrees at once, though a crash left a lock on each branch", async () => {
  const project = newProject();
  const repository = await openRepository(new Shell(project.env), project.root);
  const folder = temporaryFolder();

  const cycle = async (id) => {
    project.write({ [`.git/refs/heads/${id}.lock`]: "" });
    const worktree = await createWorktree(repository, join(folder, id), { branch: id, from: "main" });
    writeFiles(worktree.path, { [id]: id });
    await checkpoint(worktree, { start: await worktree.tip(), message: id, keep: () => true });
    const changed = await repository.git.changedFiles("main", id);
    await removeWorktree(repository, worktree.path, id);
    return changed;
  };
  const ids = Array.from({ length: 8 }, (_, index) => `S-${index}`);

  expect(await Promise.all(ids.map(cycle))).toEqual(ids.map((id) => [id]));
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
});

test.each(["commondir", "HEAD", "gitdir"])("a kill that left one worktree's %s empty stops no other", async (file) => {
  const project = newProject();
  const folder = temporaryFolder();
  project.git("worktree", "add", "--detach", "--no-checkout", join(folder, "cut"));
  project.write({ [`.git/worktrees/cut/${file}`]: "", ".git/worktrees/cut/locked": "initializing" });

  const repository = await openRepository(new Shell(project.env), project.root);
  const worktree = await createWorktree(repository, join(folder, "S-1"), { branch: "S-1", from: "main" });

  expect(await worktree.tip()).toBe(project.git("rev-parse", "main"));
});
