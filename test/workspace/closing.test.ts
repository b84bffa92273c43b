// What becomes of the work of a story that is closed or deleted.
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { closeStory } from "../../src/backlog/manage.ts";
import { ClosedStories } from "../../src/coordinator/closed-stories.ts";
import { accept, unblock } from "../../src/workflow/edits.ts";
import { stagedStory } from "../stage/setup.ts";
import { ENGINEER } from "../support/loop.ts";
import { completes, writes } from "../support/model.ts";
import { COMMIT, editStories } from "../support/project.ts";

async function built() {
  const staged = await stagedStory({ [ENGINEER]: [[writes("a.js", "work\n")]] });
  await staged.run("implement");
  const branches = () => staged.project.git("branch", "--format=%(refname:short)").split("\n");
  return { ...staged, branches, worktree: staged.progress().worktree, closed: new ClosedStories(staged.parts) };
}

test("closing frees the worktree and keeps the work, reopening brings it back, and clean removes it", async () => {
  const { project, parts, worktree, closed, branches } = await built();
  const { backlog } = parts.checkout;
  writeFileSync(join(worktree, "b.js"), "unsaved\n");
  await closeStory(backlog, parts.paths, "S-001");
  await closed.follow(backlog.read());
  const [, kept] = branches();
  expect([existsSync(worktree), branches().length, project.git("show", `${kept}:b.js`)]).toEqual([false, 2, "unsaved"]);
  expect(await closed.shelve("S-001")).toBe(`Its work is kept on the branch ${kept}.`);

  await parts.lander.claim((await backlog.update("S-001", unblock)).after);
  await parts.workspaces.open("S-001", "implement");
  expect([branches(), await parts.workspaces.changedFiles("S-001")]).toEqual([
    ["S-001", "main"],
    ["a.js", "b.js"],
  ]);
  expect(await closed.list()).toContain("have left nothing");

  await closeStory(backlog, parts.paths, "S-001");
  expect(await closed.list()).toMatch(/S-001, closed:\n {2}worktree .*\n {2}branch S-001 at .*\n.*clean --yes/);
  expect(existsSync(worktree)).toBe(true);
  await closed.clean();
  expect([existsSync(worktree), branches()]).toEqual([false, ["main"]]);
  expect(await closed.list()).toContain("have left nothing");
});

test("clean keeps a person's commits and unsaved changes, and does nothing from another branch", async () => {
  const { project, worktree, closed, branches } = await built();
  project.sh(`cd "$1"; echo mine > c.js; git add c.js; ${COMMIT} Mine; echo more > d.js`, worktree);
  editStories(project, (stories) => stories.pop());
  project.git("switch", "--create", "other");
  await expect(closed.clean()).rejects.toThrow("git switch main");
  project.git("switch", "main");

  expect(await closed.clean()).toMatch(/no longer in the backlog.*unsaved changes.*stays: it has commits/s);
  const aside = readdirSync(dirname(worktree)).find((name) => name.startsWith("S-001.unsaved"));
  expect(existsSync(join(dirname(worktree), aside, "d.js"))).toBe(true);
  expect(project.git("show", `${branches().at(-1)}:c.js`)).toBe("mine");
});

test("clean keeps an edit that is only staged", async () => {
  const { project, worktree, closed } = await built();
  project.sh('cd "$1"; echo mine > c.js; git add c.js', worktree);
  editStories(project, (stories) => stories.pop());

  expect(await closed.clean()).toContain("unsaved changes");
  const aside = readdirSync(dirname(worktree)).find((name) => name.startsWith("S-001.unsaved"));
  expect(existsSync(join(dirname(worktree), aside, "c.js"))).toBe(true);
});

test("a story that needs no change says how to close it, and so does accept", async () => {
  const { run, parts } = await stagedStory({ [ENGINEER]: [completes()] });
  await run("implement");
  const story = parts.checkout.backlog.story("S-001");
  expect(story.blockedReason).toContain("`ralph-tui close S-001`");
  expect(() => accept(story)).toThrow("`ralph-tui close S-001`");
});
