import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../src/clients/control/server.ts";
import { Shell } from "../../src/process/shell.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { readProgress } from "../../src/record/story-store.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { writeState } from "../support/stories.ts";

const bare = (stories, more = {}) => newProject({ stories, git: false, ...more });
const json = async (project, command) => JSON.parse((await project.run(`${command} --json`)).stdout);
const ASK = { id: "1", story: "S-002", tool: "run_command", input: { command: "make deploy" } };

/** The socket and snapshot of a loop that holds S-001 and has one open ask. */
async function holdingLoop(project) {
  const commands = [];
  const server = await listen(
    {
      async command(command) {
        commands.push(command);
        return { ok: true, message: "" };
      },
      disconnect() {},
    },
    new Shell({}),
  );
  onTestFinished(() => server.close());
  const holds = { "S-001": { status: "todo", reason: "it has landed before" } };
  const live = { state: "running", session: { socket: server.socket }, holds, asks: [{ ...ASK, rule: "x" }] };
  project.write({ ".ralph-temp/loop.json": JSON.stringify(live) });
  return { commands, die: server.close };
}

test.each(["absent", "ralph.yaml", "ralph.yaml/below"])("-C %s is refused as no folder", async (folder) => {
  const project = newProject({ git: false, files: { "ralph.yaml": "" } });
  const refusal = { exitCode: 2, stderr: `-C ${folder}: there is no such folder.` };
  expect(await project.run(["-C", folder, "status"])).toMatchObject(refusal);
});

test("next and status need only a backlog, and write nothing", async () => {
  const project = bare([story("S-001", { requires: ["S-002"] }), story("S-002", { status: "review", priority: 5 })]);

  expect(await json(project, "next")).toEqual({ id: "S-002", queue: "review" });
  expect(await json(project, "status")).toEqual({
    loop: "stopped",
    stories: [
      { id: "S-001", title: "Title of S-001", status: "todo", priority: 0, waiting: "needs S-002" },
      { id: "S-002", title: "Title of S-002", status: "review", priority: 5, waiting: null },
    ],
    asks: [],
  });
  expect(readdirSync(project.root)).toEqual(["agent"]);
});

test("with nothing to run, next says what waits; no text reaches the terminal as a control sequence", async () => {
  const title = "a\x1b[2J\x9b2J\nb";
  const project = bare([story("S-001", { title, status: "blocked", blocked_reason: "\x1b]0;x\x07which?" })]);

  expect(await json(project, "next")).toEqual({ id: null, queue: "none" });
  expect((await project.run("next")).stdout).toBe("Nothing is ready to run.\nS-001 waits: which?");
  expect((await project.run("status")).stdout).toMatch(/\nS-001 {2}blocked {2}a b {2}\(which\?\)$/);
  const { stdout } = await project.run("status --json");
  expect([/\p{Cc}/u.test(stdout), JSON.parse(stdout).stories[0].title]).toEqual([false, title]);
});

test("holds and asks count only while their loop lives", async () => {
  const project = bare([story("S-001"), story("S-002")]);
  const loop = await holdingLoop(project);

  expect((await json(project, "next")).id).toBe("S-002");
  const { stories, ...rest } = await json(project, "status");
  expect([stories[0].waiting, rest]).toEqual(["it has landed before", { loop: "running", asks: [ASK] }]);

  loop.die();
  expect((await json(project, "next")).id).toBe("S-001");
  expect(await json(project, "status")).toMatchObject({ loop: "stopped", asks: [] });
});

test("unblock releases a held story, and lets it be built again", async () => {
  const project = bare([story("S-001")]);
  const paths = recordPaths(project.root);
  writeState(paths, "S-001", { progress: { ...NO_PROGRESS, ended: "landed" } });
  const { commands } = await holdingLoop(project);

  expect(await project.run("unblock S-001")).toMatchObject({ exitCode: 0, stderr: "" });
  expect(commands).toEqual([{ type: "release", story: "S-001" }]);
  expect(readProgress(paths, "S-001").ended).not.toBe("landed");
});

test("add, feedback, accept and unblock edit the backlog", async () => {
  const blocked = story("S-003", { status: "blocked", blocked_reason: "Which table?" });
  const project = bare([story("S-001", { status: "uat" }), story("S-002", { status: "uat" }), blocked]);
  const text = '- a: "b" # $(date)\nc';

  const results = await Promise.all([
    project.run(["add", "x: y", "--bug", "--priority=-2", "--requires", "S-001,S-002", "--acceptance", text]),
    project.run(["feedback", "S-001", "--", text]),
    project.run("accept S-002"),
    project.run("unblock S-003 2026"),
  ]);

  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
  expect(project.story("B-001")).toMatchObject({
    title: "x: y",
    priority: -2,
    requires: ["S-001", "S-002"],
    acceptance: [text],
  });
  expect(project.story("S-001")).toEqual(story("S-001", { status: "uat", uat_feedback: text }));
  expect(project.story("S-002").status).toBe("done");
  expect(project.story("S-003")).toEqual(
    story("S-003", { review_feedback: expect.stringMatching(/Which table.*2026/s) }),
  );
  expect(readdirSync(project.root)).toEqual(["agent"]);
});

test.each([
  [["accept", "S-001"], "only a story at uat"],
  [["feedback", "S-01", "x"], 'Did you mean "S-001"?'],
  [["unblock", "S-001"], "is not blocked"],
  [["add", "x", "--requires", "S-404"], 'no story "S-404"'],
  [["add", " "], "The title is empty"],
])("%j is exit 2 and changes nothing", async (args, message) => {
  const project = bare([story("S-001")]);
  const before = project.read(BACKLOG);
  expect(await project.run(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  expect(project.read(BACKLOG)).toBe(before);
});

test("validate warns of what is probably a slip, and passes", async () => {
  const project = bare([
    story("A", { requires: ["B"], status: "blocked" }),
    story("B", { requires: ["A"] }),
    story("C", { requires: ["Z"], priorty: 1, type: "feature", done: true }),
    story("D", { requires: ["A"], depends_on: ["C"] }),
  ]);
  const { exitCode, stdout } = await project.run("validate");

  expect(exitCode).toBe(0);
  expect(stdout.split("\n")).toEqual(
    [
      /^agent\/backlog.yaml:8:5 warning: A is in a dependency cycle: A → B → A/,
      /warning: B is in a dependency cycle/,
      /warning: C needs Z, which is in no backlog/,
      /warning: C has the key "priorty".*"priority"/,
      /warning: C has done: true, but its status, todo/,
      /warning: D has the key "depends_on".*"requires"/,
      /is valid: 4 stories/,
    ].map((line) => expect.stringMatching(line)),
  );
});

test("validate names the file, line and remedy of each fault", async () => {
  const project = bare([story("S-007", { status: "reviw" })], { files: { ".claude/agents/qa-expert.md": "" } });
  const { exitCode, stderr } = await project.run("validate");
  expect(exitCode).toBe(2);
  expect(stderr).toContain('agent/backlog.yaml:5:13 S-007 has status "reviw". Did you mean "review"?');
  expect(stderr).toContain(".claude/agents/qa-expert.md has no prompt");

  project.write({ "ralph.yaml": "chekcs: []" });
  expect(await project.run("validate")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/^ralph.yaml:1:1/),
  });
});

test("add, edit, block and close manage a story without git", async () => {
  const project = newProject({ git: false, stories: [story("S-001")] });
  await project.run(["add", "Totals", "--description", "Add them up", "--testing", "command: make"]);
  const edited = await project.run(["edit", "S-002", "--title", "Sums", "--description", "", "--next"]);
  expect(edited.stdout).toBe("Changed S-002: title, description.\nS-002 is 1 of 2 in todo, with priority 1.");
  await project.run("edit S-002", { env: { EDITOR: "sed -i s/medium/low/" } });
  await project.run("block S-002 Later");
  await project.run("close S-001");
  expect([project.story("S-001").status, project.story("S-002")]).toEqual([
    "closed",
    {
      id: "S-002",
      title: "Sums",
      status: "blocked",
      blocked_reason: "Later",
      priority: 1,
      complexity: "low",
      testing: ["command: make"],
    },
  ]);
});
