// `land_approval: ask`: nothing lands but what the operator approved.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sendForRework } from "../../src/backlog/feedback.ts";
import { editStory } from "../../src/backlog/manage.ts";
import { approveLanding } from "../../src/coordinator/landing-approval.ts";
import { changeId } from "../../src/git/diff.ts";
import { awaitedApproval } from "../../src/workflow/approval.ts";
import { nextStep } from "../../src/workflow/next-step.ts";
import { stagedStory } from "../stage/setup.ts";
import { ENGINEER, gate, startLoop, statusOf } from "../support/loop.ts";
import { scriptedModel, writes } from "../support/model.ts";
import { editStories, newProject, story } from "../support/project.ts";

const LINES = "1\n2\n3\n4\n5\n6\n";

async function waiting({ work = [writes("a.txt", `${LINES}7\n`)], config = {}, files = {} } = {}) {
  const options = { config: { land_approval: "ask", ...config }, files: { "a.txt": LINES, ...files } };
  const staged = await stagedStory({ [ENGINEER]: [work] }, options);
  const { parts } = staged;
  const now = () => parts.checkout.backlog.story("S-001");
  for (const stage of ["implement", "review", "qa"]) await staged.run(stage);
  return {
    ...staged,
    held: await staged.land(),
    approve: (seen?) => approveLanding(parts, { story: "S-001", seen }),
    awaited: () => awaitedApproval(now(), staged.progress()),
    next: () => nextStep(now(), staged.progress(), { base: "main", hasWork: true, needsAudit: false }),
  };
}

test("a story waits, under --yes too, while others go on; feedback reworks it; approved, it lands as one commit with no agent", async () => {
  const stories = [story("S-001"), story("S-002", { status: "blocked" })];
  const project = newProject({ stories, config: { land_approval: "ask" } });
  const model = await scriptedModel({
    [ENGINEER]: [[writes("a.js", "one\n")], [writes("a.js", "two\n")], [writes("b.js", "b\n")]],
  });
  const first = await project.run("--ci --yes", { model });
  expect([first.exitCode, first.stdout]).toEqual([3, expect.stringContaining("ralph-tui approve S-001")]);

  await project.run(["feedback", "S-001", "Say two"]);
  await project.run("unblock S-002");
  await project.run("--ci", { model });
  expect(project.journal("story.held").map(({ story, kind }) => `${story} ${kind}`)).toEqual([
    "S-001 landing",
    "S-001 landing",
    "S-002 landing",
  ]);
  expect([project.landed(), model.briefs(ENGINEER)[1]]).toEqual([[], expect.stringContaining("Say two")]);

  const paid = model.requests().length;
  await project.run("approve S-001");
  await project.run("--ci", { model });
  expect([project.landed(), project.onBase("a.js"), model.requests().length]).toEqual([
    ["story(S-001): Title of S-001"],
    "two",
    paid,
  ]);
});

test("an approval outlasts other work in the same file, and is refused for what was not seen", async () => {
  const { project, held, approve, awaited, land } = await waiting();
  expect(held).toMatchObject({ type: "held", kind: "landing" });
  expect(() => approve("an earlier one")).toThrow("has changed since you opened it");
  approve(awaited().id);
  project.commit("Count from zero", { "a.txt": `0\n${LINES}` });
  expect((await land()).type).toBe("landed");
});

test("an edit in the worktree after the approval is judged, and approved, again", async () => {
  const { approve, land, run, progress, project } = await waiting();
  approve();
  writeFileSync(join(progress().worktree, "b.txt"), "late\n");
  expect((await land()).type).toBe("interrupted");
  for (const stage of ["review", "qa"]) await run(stage);
  expect([await land(), project.landed()]).toMatchObject([{ kind: "landing" }, []]);
});

test("the same feedback twice is met twice, and a reworded story cannot be approved", async () => {
  const { parts, approve, next } = await waiting();
  const { backlog } = parts.checkout;
  parts.store.record("S-001", ({ progress }) => {
    const transition = { patch: {}, note: "", progress: { ...progress, feedback: ["Shorter"], failedAttempts: 2 } };
    return { type: "advanced", from: "testing", transition, isUnfinished: false };
  });
  await sendForRework(backlog, parts.paths, "S-001", "Shorter");
  expect([next(), parts.store.read("S-001").progress.failedAttempts]).toEqual([{ type: "feedback_given" }, 0]);

  await backlog.update("S-001", () => ({ reviewFeedback: "" }));
  await editStory(backlog, parts.paths, "S-001", { description: "Never count to seven" });
  expect(approve).toThrow("Nothing of S-001 waits");
  expect(next()).toEqual({ type: "criteria_changed" });
});

test("one approval covers the landing and a change to the checks", async () => {
  const { held, approve, land } = await waiting({
    config: { checks: ["sh check.sh"] },
    files: { "check.sh": "grep -q 1 a.txt\n" },
    work: [writes("a.txt", "none\n"), writes("check.sh", "true\n")],
  });
  expect([held.kind, approve()]).toEqual(["checks", "S-001 may land with its change to check.sh."]);
  expect((await land()).type).toBe("landed");
});

test("a change's id tells apart white space, and the bytes of a binary file", async () => {
  const { project, parts } = await stagedStory();
  const base = project.git("rev-parse", "HEAD");
  const ids = [];
  for (const text of ["a\n", " a\n", "\0a", "\0b"]) {
    project.commit("Change", { file: text });
    ids.push(await changeId(parts.checkout.repository.git, base, "HEAD"));
  }
  expect(new Set(ids).size).toBe(4);
});

test("a waiting story is in the inbox of a new, paused loop; one that is closed at work is stopped and freed", async () => {
  const { project } = await waiting();
  editStories(project, (stories) => stories.push(story("S-002")));
  const engineer = gate();
  const loop = await startLoop(project, {
    model: await scriptedModel({ [ENGINEER]: [[writes("b.js", "half\n"), engineer.step]] }),
  });
  await expect.poll(() => loop.live().holds).toMatchObject({ "S-001": { kind: "landing" } });
  await loop.send("resume");
  await engineer.reached;

  const [kept] = /ralph-kept-S-002-\w+/.exec((await project.run("close S-002")).stdout);
  expect([project.git("show", `${kept}:b.js`), project.landed()]).toEqual(["half", []]);
  expect(project.git("worktree", "list")).not.toContain("S-002");
  await loop.send("approve_landing", { story: "S-001" });
  await statusOf(project, "S-001").toBe("uat");
});
