// Approvals, branches, records, changelog entries and reverts belong to one story as it was asked, never to a bare id.
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { ENGINEER, QA, REVIEWER, sendBack, worktreeOf } from "../support/loop.ts";
import { blocks, scriptedModel, writes } from "../support/model.ts";
import { COMMIT, editStories, newProject, story } from "../support/project.ts";

const DELETE = story("S-001", { title: "Purge orders", description: "Delete old orders.", acceptance: ["It purges"] });
const EXPORT = story("S-001", { title: "Export orders", acceptance: ["It exports"] });
const TWO_JOBS = { [ENGINEER]: [writes("purge.js", "delete\n"), writes("export.js", "export\n")] };

const runsOf = (model) => [ENGINEER, REVIEWER, QA].map((role) => model.briefs(role).length);
const branchesOf = (project) => project.git("branch", "--format=%(refname:short)").split("\n");
const branchesHolding = (project, commit) => project.git("branch", "--format=%(refname:short)", "--contains", commit);
const entriesOf = (project) => project.read("CHANGELOG.md").match(/^### .*/gm);
const replaceStory = (project, entry) => editStories(project, (stories) => stories.splice(0, 1, entry));
const forgetRecord = (project) => rmSync(project.path(".ralph"), { recursive: true });

/** A project whose story DELETE is approved, and was held because a file of the operator's was in its way. */
async function approvedAndHeld(script = TWO_JOBS) {
  const project = newProject({ stories: [DELETE] });
  const model = await scriptedModel(script);
  project.write({ "purge.js": "mine" });
  await project.run("--ci", { model });
  expect([project.story("S-001").status, runsOf(model)]).toEqual(["testing", [1, 1, 1]]);
  rmSync(project.path("purge.js"));
  return { project, model };
}

describe("an id outlives its story", () => {
  test("`add` does not give out the id of a deleted story, so its approved code does not land", async () => {
    const { project, model } = await approvedAndHeld();
    editStories(project, (stories) => stories.pop());

    expect((await project.run(["add", "Export orders"])).stdout).toBe("Added S-002: Export orders");
    await project.run("--ci", { model });

    expect([project.has("purge.js"), project.has("export.js"), runsOf(model)]).toEqual([false, true, [2, 2, 2]]);
  });

  test("nor one that only a record, a branch or a landed commit still has", async () => {
    const project = newProject();
    const next = async (...flags) => /[SB]-\d+/.exec((await project.run(["add", "More", ...flags])).stdout)[0];

    project.write({ ".ralph/tasks/S-004/TIMELINE.md": "" });
    project.sh("git branch B-007; git branch S-2024-rewrite");
    expect([await next(), await next("--bug")]).toEqual(["S-005", "B-008"]);
    project.sh(`${COMMIT} "$1" --allow-empty`, "Landed\n\nRalph-Story: S-011 0123abc");
    expect(await next()).toBe("S-012");
  });

  test.each([
    ["at todo", EXPORT, () => {}],
    ["over the old one, whose status stays", { ...EXPORT, status: "testing" }, () => {}],
    ["after the record was lost", EXPORT, forgetRecord],
  ])("a story that is typed in under the id %s starts fresh, and the old work is kept", async (_, entry, damage) => {
    const { project, model } = await approvedAndHeld();
    const old = project.git("rev-parse", "S-001");
    replaceStory(project, entry);
    damage(project);
    expect((await project.run("show S-001")).stdout).not.toContain("purge.js");

    const { stdout } = await project.run("--ci", { model });

    expect([project.has("purge.js"), project.has("export.js"), runsOf(model)]).toEqual([false, true, [2, 2, 2]]);
    expect(stdout).toContain(`is kept on the branch ${branchesHolding(project, old)}`);
    expect(project.read(".ralph/tasks/S-001/TASK-CONTEXT.md")).not.toContain("Purge");
  });

  test("one that takes the id while QA judges the old one gets none of its work or its verdict", async () => {
    const project = newProject({ stories: [DELETE] });
    const replace = () => replaceStory(project, { ...EXPORT, status: "testing" });
    const model = await scriptedModel({ ...TWO_JOBS, [QA]: [replace, []] });

    await project.run("--ci", { model });

    expect([project.has("purge.js"), project.landed()]).toEqual([false, ["story(S-001): Export orders"]]);
    const [{ record }] = project.journal("story.replaced");
    expect(project.read(`${record}/TASK-CONTEXT.md`)).toContain("Purge orders");
  });

  test("two stories that landed under one id each keep their changelog entry, and `revert` undoes only one", async () => {
    const project = newProject({ stories: [DELETE] });
    const model = await scriptedModel(TWO_JOBS);
    await project.run("--ci", { model });

    replaceStory(project, { ...EXPORT, status: "uat" });
    const refusal = await project.run("revert S-001");
    expect([refusal.exitCode, project.has("purge.js")]).toEqual([2, true]);
    expect(refusal.stderr).toContain('"story(S-001): Purge orders"');

    replaceStory(project, EXPORT);
    await project.run("--ci", { model });
    expect(entriesOf(project)).toEqual(["### S-001: Export orders", "### S-001: Purge orders"]);

    forgetRecord(project);
    expect((await project.run("revert S-001")).stdout).toContain("stays: ");
    expect([project.has("purge.js"), project.has("export.js")]).toEqual([true, false]);
    expect(entriesOf(project)).toEqual(["### S-001: Purge orders"]);
  });

  test("a story of another backlog is refused the id until the first has landed", async () => {
    const project = newProject({ stories: [DELETE], files: { "other.yaml": stringify({ stories: [EXPORT] }) } });
    const model = await scriptedModel(TWO_JOBS);
    await project.run("--ci --step", { model });

    const { stdout } = await project.run("--ci --backlog other.yaml", { model });
    expect(stdout).toContain('Its id belongs to "Purge orders" in agent/backlog.yaml');
    expect(runsOf(model)).toEqual([1, 0, 0]);

    await project.run("--ci", { model });
    await project.run("--ci --backlog other.yaml", { model });
    expect((await project.run("revert S-001")).exitCode).toBe(0);
    expect([project.has("purge.js"), project.has("export.js")]).toEqual([false, true]);
    expect([project.story("S-001").status, entriesOf(project)]).toEqual(["blocked", ["### S-001: Export orders"]]);
  });
});

describe("an approval belongs to what was asked", () => {
  const REVISED = { [ENGINEER]: [writes("purge.js", "delete\n"), writes("purge.js", "keep\n")] };

  test("a changed description sends an approved story back to the engineer, who keeps the work so far", async () => {
    const { project, model } = await approvedAndHeld(REVISED);
    editStories(project, ([first]) => (first.description = "Never delete old orders."));

    await project.run("--ci", { model });

    expect([project.onBase("purge.js"), runsOf(model), branchesOf(project)]).toEqual(["keep", [2, 2, 2], ["main"]]);
    expect(model.briefs(ENGINEER)[1]).toContain("The description changed after this work was approved");
  });

  test("so does one that changes while the commit is being made", async () => {
    const hook =
      '#!/bin/sh\nsed -i "s/Delete old/Never delete old/" "$(git rev-parse --git-common-dir)/../agent/backlog.yaml"\n';
    const project = newProject({ stories: [DELETE] });
    project.write({ ".git/hooks/pre-commit": hook });

    await project.run("--ci", { model: await scriptedModel(REVISED) });

    expect([project.onBase("purge.js"), project.landed().length]).toEqual(["keep", 1]);
  });

  test("its notes and priority are not what was asked", async () => {
    const { project, model } = await approvedAndHeld();
    editStories(project, ([first]) => Object.assign(first, { notes: "See the wiki.", priority: 9 }));

    await project.run("--ci", { model });

    expect([project.has("purge.js"), runsOf(model)]).toEqual([true, [1, 1, 1]]);
  });

  test("a story that is given a new title keeps its commits and its one changelog entry", async () => {
    const project = newProject({ stories: [DELETE] });
    const model = await scriptedModel(TWO_JOBS);
    await project.run("--ci", { model });
    editStories(project, ([first]) => (first.title = "Purge old orders"));
    await sendBack(project, "S-001", "Export them first");

    await project.run("--ci", { model });
    expect(entriesOf(project)).toEqual(["### S-001: Purge old orders"]);
    project.sh("git rebase --quiet --force-rebase --ignore-date --signoff HEAD~2");

    expect((await project.run("revert S-001")).exitCode).toBe(0);
    expect([project.has("purge.js"), project.has("export.js"), entriesOf(project)]).toEqual([false, false, null]);
  });

  test("a blocked story that is reworded and unblocked goes on from its work", async () => {
    const project = newProject({ stories: [DELETE] });
    const model = await scriptedModel({
      [ENGINEER]: [[writes("half.js", ""), blocks("How old?")], writes("rest.js", "")],
    });
    await project.run("--ci", { model });
    editStories(project, ([first]) => Object.assign(first, { title: "Purge orders of 2019", description: "2019." }));
    await project.run("unblock S-001");

    await project.run("--ci", { model });

    expect([project.has("half.js"), project.has("rest.js")]).toEqual([true, true]);
  });
});

describe("commits that the loop did not make", () => {
  const COMMIT_MINE = `echo mine > mine.js; git add mine.js; ${COMMIT} Mine`;
  const inWorktree = (project, script) => project.sh(`cd "$1"; ${script}`, worktreeOf(project, "S-001"));

  test("the operator's own branch with the story's name is continued, and their commits stay on a branch", async () => {
    const project = newProject({ stories: [story("SHOP-12")] });
    project.sh(`git switch --create SHOP-12; ${COMMIT_MINE}; git switch main`);
    const mine = project.git("rev-parse", "SHOP-12");

    const { stdout } = await project.run("--ci", { model: await scriptedModel() });

    expect([project.has("mine.js"), project.has("SHOP-12.txt")]).toEqual([true, true]);
    expect(branchesHolding(project, mine)).toBe(`ralph-kept-SHOP-12-${mine.slice(0, 7)}`);
    expect(stdout).toContain(`They are kept on ralph-kept-SHOP-12-${mine.slice(0, 7)}`);
  });

  test.each([
    ["added", (project) => inWorktree(project, COMMIT_MINE)],
    ["amended", (project) => inWorktree(project, "echo mine > mine.js; git add mine.js; git commit --amend --no-edit")],
    [
      "added before the base is amended",
      (project) => {
        inWorktree(project, COMMIT_MINE);
        project.git("commit", "--amend", "--message", "Begin");
      },
    ],
  ])("one that is %s after approval is judged again, and stays on a branch", async (_, commit) => {
    const { project, model } = await approvedAndHeld();
    commit(project);
    const mine = project.git("rev-parse", "S-001");

    const { all } = await project.run("--ci", { model });

    expect([project.has("mine.js"), runsOf(model)], all).toEqual([true, [1, 2, 2]]);
    expect(model.briefs(REVIEWER)[1]).toContain("mine.js");
    expect(branchesHolding(project, mine)).toMatch(/^ralph-kept-S-001-/);
  });

  test("so is one that is added while the landing's hooks run", async () => {
    // The operator's commit is made once, in a checkout of their own.
    const hook = `#!/bin/sh
      unset GIT_DIR GIT_INDEX_FILE; cd "$HOME"; mkdir once || exit 0
      git -C "$(cat root)" worktree add --force "$HOME/once" S-001 && cd once && ${COMMIT_MINE}`;
    const project = newProject({ stories: [DELETE] });
    project.write({ ".git/hooks/pre-commit": hook });
    project.sh('pwd > "$HOME/root"');
    const model = await scriptedModel(TWO_JOBS);

    await project.run("--ci", { model });

    expect([project.has("mine.js"), runsOf(model), project.landed().length]).toEqual([true, [1, 2, 2], 1]);
  });

  test("one that is made while a judge works does not land unjudged, and stays on a branch", async () => {
    const project = newProject({ stories: [DELETE] });
    const model = await scriptedModel({ ...TWO_JOBS, [QA]: [() => inWorktree(project, COMMIT_MINE)] });

    await project.run("--ci", { model });

    expect([project.has("purge.js"), project.has("mine.js")]).toEqual([true, false]);
    expect(project.git("log", "--branches=ralph-kept-*", "--format=%s", "--", "mine.js")).toBe("Mine");
  });
});
