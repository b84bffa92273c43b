// revert, ask and doctor.
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/environment.ts";
import { branchWith, ENGINEER, QA, REVIEWER, sendBack, startLoop, statusOf } from "../support/loop.ts";
import { blocks, completes, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

test("revert undoes all of a story's commits and its changelog entry, even after a rework has blocked, and names its dependants", async () => {
  const project = newProject({
    stories: [story("S-001", { status: "testing" }), story("S-002", { status: "testing", requires: ["S-001"] })],
  });
  branchWith(project, "S-001", { "a.js": "v1\n", "logo.bin": Buffer.from([0, 255, 1]) });
  branchWith(project, "S-002", { "b.js": "b\n" });
  const model = await scriptedModel({ [ENGINEER]: [writes("a.js", "v2\n"), blocks("How?")] });
  const loop = await startLoop(project, { model });
  await loop.send("resume");
  await statusOf(project, "S-002").toBe("uat");
  await sendBack(project, "S-001", "Again");
  await expect.poll(() => loop.live().state === "waiting" && project.landed().length).toBe(3);

  await sendBack(project, "S-001", "Again");
  await statusOf(project, "S-001").toBe("blocked");

  const { stdout } = await project.run("revert S-001");

  expect(stdout).toContain("These landed stories depend on it: S-002.");
  expect(project.landed().at(-1)).toBe('Revert "story(S-001): Title of S-001"');
  expect(project.git("ls-files").split("\n")).toEqual(["CHANGELOG.md", "agent/backlog.yaml", "b.js"]);
  expect(project.read("CHANGELOG.md").match(/### \S+/g)).toEqual(["### S-002:"]);
  expect(project.story("S-001")).toMatchObject({
    status: "blocked",
    blocked_reason: expect.stringContaining("Reverted"),
  });
  expect([project.story("S-002").status, project.git("status", "--porcelain")]).toEqual(["uat", ""]);
  expect((await project.run("revert S-001")).exitCode).toBe(2);

  await loop.send("stop", { when: "now" });
  await loop.exited;
  project.commit("Build on it", { "b.js": "mine\n" });
  const refused = await project.run("revert S-002", { env: { ANTHROPIC_API_KEY: undefined } });
  expect(refused).toMatchObject({ exitCode: 3, stderr: expect.stringMatching(/b\.js.*Nothing was changed/s) });
  expect([project.landed().at(-1), project.story("S-002").status]).toEqual(["Build on it", "uat"]);
  expect([project.git("status", "--porcelain"), project.git("branch", "--format=%(refname:short)")]).toEqual([
    "",
    "S-001\nmain",
  ]);
});

test("ask answers from a worktree of its own, and its changes can be dropped or filed as a story to review", async () => {
  const project = newProject();
  const model = await scriptedModel({
    assistant: [
      completes({ summary: "In total.js." }),
      [writes("x.js", "x"), completes()],
      [writes("y.js", "y"), completes({ summary: "Added y." })],
    ],
  });

  expect(await project.run(["ask", "Where are totals rounded?"], { model })).toMatchObject({
    exitCode: 0,
    stdout: "In total.js.",
  });
  expect(model.briefs("assistant")[0]).toMatch(/^Role: assistant\n(?!Story)[\s\S]*Where are totals rounded\?/);
  expect((await project.run(["ask", "Add x"], { model })).stderr).toContain("It changed x.js");
  await project.run("ask --drop ask-2");
  expect([project.has("x.js"), project.git("branch", "--format=%(refname:short)")]).toEqual([false, "main"]);

  const loop = await startLoop(project, { model });
  expect((await project.run(["ask", "Add y"])).stdout).toBe("Added y.");
  expect(loop.live()).toMatchObject({ state: "paused", errands: [{ id: "ask-3", files: ["y.js"] }] });
  expect((await project.run("ask --file ask-3")).stdout).toBe("Filed as S-001, to be reviewed.");
  await loop.send("resume");
  await statusOf(project, "S-001").toBe("uat");
  expect([project.landed(), project.read("y.js")]).toEqual([["story(S-001): Add y"], "y"]);
  expect([ENGINEER, REVIEWER, QA].map((role) => model.briefs(role).length)).toEqual([0, 1, 1]);
});

test("ask expands a command, and sends an unknown first word as prose", async () => {
  const project = newProject();
  const model = await scriptedModel({ assistant: [completes({ summary: "Drawn." })] });

  const slip = await project.run(["ask", "/diagarm the checkout"], { model });
  expect([slip.exitCode, ...model.briefs("assistant")]).toEqual([0, expect.stringContaining("/diagarm the checkout")]);
  expect(slip.stderr).toContain("Did you mean /diagram?");

  expect((await project.run(["ask", "/diagram the checkout"], { model })).stdout).toContain("Drawn.");
  expect(model.briefs("assistant")[1]).toMatch(/Draw a Mermaid diagram: the checkout.*Subject: the checkout/s);
});

test("doctor tries the set-up in a fresh worktree, gives each failure its remedy, and spends nothing", async () => {
  const project = newProject({
    stories: [story("S-001")],
    config: { setup: "touch installed", checks: ["test -f installed -a -f needed"] },
  });
  project.write({ needed: "only in the checkout" });
  const model = await scriptedModel();

  const sick = await project.run("doctor", { model, env: { ANTHROPIC_API_KEY: undefined } });
  expect(sick.exitCode).toBe(1);
  expect(sick.stdout).toMatch(
    /✓ backlog: 1 story.*\n✓ git: .*\n.*\n✓ sandbox: off.*\n✗ back end: ANTHROPIC_API_KEY is not set\. Export.*\n( {2}.*\n)+✗ setup and checks: [\s\S]*`copy`/,
  );

  project.commit("Add it", { needed: "" });
  const well = await project.run("doctor", { model });
  expect([well.exitCode, well.stdout.includes("✗")]).toEqual([0, false]);
  expect([model.requests(), project.git("branch", "--format=%(refname:short)"), project.has(".ralph")]).toEqual([
    [],
    "main",
    false,
  ]);
});

test("a follow-up has the conversation and the changes so far, and is filed with them", async () => {
  const project = newProject();
  const model = await scriptedModel({
    assistant: [
      completes({ summary: "1. A list. 2. A map." }),
      [writes("map.js", "map"), completes({ summary: "Made a map." })],
      [writes("map.md", "doc"), completes()],
    ],
  });
  const loop = await startLoop(project, { model });
  const ask = async (text, continues?) => {
    const reply = await loop.send("errand", { text, continues });
    await expect.poll(() => JSON.parse(project.read(".ralph/errands/ask-1.json")).state).not.toBe("running");
    return reply;
  };
  await ask("How to store carts?");
  expect((await project.run(["ask", "--continue", "ask-1", "Do option 2"])).stdout).toBe("Made a map.");
  await ask("Document it", "ask-1");
  expect(await ask("More", "ask-9")).toMatchObject({ ok: false, message: expect.stringContaining("latest are ask-1") });

  expect(model.briefs("assistant")[2]).toMatch(
    /store carts.*2\. A map.*option 2.*map\.js are in your worktree.*Document it/s,
  );
  await loop.send("file_errand", { id: "ask-1" });
  expect(project.git("diff", "--name-only", "main...S-001")).toBe("map.js\nmap.md");
  expect(project.story("S-001")).toMatchObject({
    title: "How to store carts?",
    description: expect.stringMatching(/A map.*Do option 2/s),
  });
});

test("a killed loop's planning run whose worktree cannot be opened is ended with the cause, and holds no later loop", async () => {
  const project = newProject();
  const source = { kind: "repository", text: "" };
  const run = { v: 1, id: "research-1", request: "Study", source, answer: "", files: [], state: "running" };
  project.write({ ".ralph/errands/research-1.json": JSON.stringify(run) });
  project.git("worktree", "add", "-b", "research-1", temporaryFolder());

  expect((await project.run("--ci --max-time 10s")).exitCode).toBe(0);
  expect(project.journal("errand.answered")).toMatchObject([
    { id: "research-1", answer: expect.stringMatching(/interrupted.*\n\nCannot make a worktree/) },
  ]);
});
