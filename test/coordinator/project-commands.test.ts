import { expect, test } from "vitest";
import { branchWith, ENGINEER, QA, REVIEWER } from "../support/loop.ts";
import { completes, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";

const ran = (project) => project.journal("check.end").map(({ kind, ok }) => `${kind} ${ok ? "✓" : "✗"}`);

test("copy and setup make a worktree usable, format touches only the story's files and its changelog entry, and none of their litter lands", async () => {
  const project = newProject({
    stories: [story("S-001")],
    files: { ".gitignore": ".env.test\n", "other.js": "untidy", "package-lock.json": "1" },
    config: {
      copy: [".env.test"],
      setup: "mkdir -p deps && cp package-lock.json deps/installed",
      format: "sed -i s/untidy/tidy/ *.*",
      checks: ["grep -q 2 deps/installed && grep -q DB .env.test && touch coverage.out"],
    },
  });
  project.write({ ".env.test": "DB=test" });
  const model = await scriptedModel({
    [ENGINEER]: [
      [writes("a.js", "untidy"), writes("package-lock.json", "2"), completes({ summary: "It was untidy." })],
    ],
  });

  expect((await project.run("--ci", { model })).exitCode).toBe(0);

  expect(ran(project)).toEqual(["setup ✓", "setup ✓", "format ✓", "setup ✓", "check ✓", "format ✓"]);
  expect(project.onBase("CHANGELOG.md")).toContain("It was tidy.");
  expect(project.git("show", "--name-only", "--format=", "main").split("\n")).toEqual([
    "CHANGELOG.md",
    "a.js",
    BACKLOG,
    "package-lock.json",
  ]);
  expect([project.onBase("a.js"), project.onBase("other.js")]).toEqual(["tidy", "untidy"]);
});

test.each([
  ["fails", "echo no network; exit 1", "no network"],
  ["never ends", "echo waiting; sleep 100", "was stopped after"],
])("a setup that %s is not blamed on the engineer, and nothing is spent", async (_name, setup, said) => {
  const project = newProject({
    stories: [story("S-001"), story("S-002")],
    config: { setup, limits: { command: "1s" } },
  });
  const model = await scriptedModel();

  const { exitCode, stdout } = await project.run("--ci", { model });

  expect([exitCode, model.requests().length]).toEqual([3, 0]);
  expect(stdout).toMatch(new RegExp(`Setup fails on main.*ralph\\.yaml[\\s\\S]*${said}`));
  expect([project.story("S-001"), project.story("S-002")]).toEqual([
    story("S-001", { status: "in_progress" }),
    story("S-002"),
  ]);
});

test("checks that fail on the base too stop the loop after two attempts, and the story goes on once the base is mended", async () => {
  const project = newProject({ stories: [story("S-001"), story("S-002")], config: { checks: ["test -f mended"] } });
  const model = await scriptedModel();

  const { exitCode, stdout } = await project.run("--ci", { model });

  expect([exitCode, model.briefs(ENGINEER).length, project.story("S-001").status]).toEqual([3, 2, "in_progress"]);
  expect(model.briefs(ENGINEER)[1]).toContain("It fails on main too");
  expect(stdout).toContain("The checks fail on main too");

  project.commit("Mend", { mended: "" });
  expect((await project.run("--ci --story S-001", { model })).exitCode).toBe(0);
  expect(project.landed()).toEqual(["Mend", "story(S-001): Title of S-001"]);
});

test("what the story built is not held against the base, but a check that trips over the loop's own files is", async () => {
  const project = newProject({ stories: [story("S-001")], config: { checks: ["sh check.sh"] } });
  project.commit("Check", { ".gitignore": "dist/", "check.sh": "mkdir -p dist; cp *.txt dist; ! ls dist/S-001.txt" });
  const model = await scriptedModel();
  await project.run("--ci --step", { model });
  expect(project.story("S-001").review_feedback).toMatch(/failed with exit code 1(?![\s\S]*main too)/);

  project.commit("Stricter", { "check.sh": `echo ${BACKLOG} is badly formatted; false` });
  const { exitCode, stdout } = await project.run("--ci", { model });
  expect([exitCode, stdout.includes(`names ${BACKLOG}`), model.briefs(ENGINEER).length]).toEqual([3, true, 2]);
  expect(project.git("branch", "--format=%(refname:short)")).toBe("S-001\nmain");
});

test("checks that the engineer brings to a project without any are found and run", async () => {
  const project = newProject({ stories: [story("S-001")] });
  const model = await scriptedModel({ [ENGINEER]: [writes("Makefile", "test:\n\tfalse\n")] });

  const { stdout } = await project.run("--ci --step", { model });

  expect(stdout).toMatch(/work is unverified[\s\S]*Detected checks: make test[\s\S]*✗ check: make test/);
  expect(project.story("S-001").status).toBe("in_progress");
});

test("a story's commands run before QA; one that cannot run is left to QA, and a real failure returns the story", async () => {
  const testing = [
    "command: test -f a.js",
    "command: git push",
    "command: no-such-runner",
    "command: test -f never",
    "look at it",
  ];
  const project = newProject({
    stories: [
      story("S-001", { status: "testing", testing }),
      story("S-002", { status: "testing", testing: ["command: test ! -f b.js"] }),
    ],
  });
  branchWith(project, "S-001", { "a.js": "" });
  branchWith(project, "S-002", { "b.js": "" });
  const model = await scriptedModel();

  await project.run("--ci --max-stories 1", { model });
  await project.run("--ci --step", { model });

  expect(model.briefs(QA, "S-001")[0]).toContain(
    "- `test -f a.js`: passed\n- `git push`: not allowed\n- `no-such-runner`: not found\n- `test -f never`: fails on the base too",
  );
  expect(project.story("S-002")).toMatchObject({
    status: "in_progress",
    review_feedback: expect.stringContaining("test ! -f b.js"),
  });
  expect([model.briefs(QA, "S-002"), model.briefs(REVIEWER)]).toEqual([[], []]);
});
