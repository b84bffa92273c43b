import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { landingMessage } from "../../src/workflow/commit-message.ts";
import { engineerTier, reviewerTier } from "../../src/workflow/models.ts";
import { temporaryFolder } from "../support/environment.ts";
import { branchWith, ENGINEER, QA, REVIEWER, transitions } from "../support/loop.ts";
import { approves, completes, rejects, runs, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, jsonLines, newProject, story } from "../support/project.ts";
import { parsedStory } from "../support/stories.ts";

test("three dependent stories land as three commits; feedback reworks one on a new branch from the base, and accept finishes it", async () => {
  const project = newProject({
    stories: [story("S-003", { requires: ["S-002"] }), story("S-002", { requires: ["S-001"] }), story("S-001")],
    config: { checks: ["test -f S-001.txt"] },
  });
  const model = await scriptedModel({
    [`${ENGINEER} S-002`]: [
      [writes("two.txt", "v1"), completes({ summary: "First wording." })],
      [runs("ls"), writes("two.txt", "v2"), completes({ summary: "Second wording." })],
    ],
  });

  const first = await project.run("--ci", { model });

  expect(first.exitCode).toBe(0);
  expect(project.landed()).toEqual(["S-001", "S-002", "S-003"].map((id) => `story(${id}): Title of ${id}`));
  expect(project.git("show", "--name-only", "--format=", "main~1").split("\n")).toEqual([
    "CHANGELOG.md",
    BACKLOG,
    "two.txt",
  ]);
  expect(project.git("status", "--porcelain")).toBe("");
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(first.stdout).toMatch(
    /Landed:\n {2}S-001 .*\n {2}S-002 .*\n {2}S-003 .*\nWaiting for you.*\n.*\nCost: \$0\.\d+/,
  );

  project.git("branch", "S-002", "main~1");
  await project.run(["feedback", "S-002", "Say it differently"]);
  expect((await project.run("--ci", { model })).exitCode).toBe(0);

  expect(project.landed().at(-1)).toBe("story(S-002): Title of S-002 (UAT rework)");
  expect(model.toolResults(ENGINEER, "S-002").map(({ text }) => text)).toContainEqual(
    expect.stringContaining("S-003.txt"),
  );
  expect(project.read("two.txt")).toBe("v2");
  expect(project.read("CHANGELOG.md")).toMatch(/## Unreleased\n\n### S-002: Title of S-002\n\nSecond wording\./);
  expect(project.read("CHANGELOG.md")).not.toContain("First wording");
  for (const role of [ENGINEER, REVIEWER, QA]) expect(model.briefs(role, "S-002")[1]).toContain("Say it differently");
  expect(project.story("S-002")).toEqual(story("S-002", { requires: ["S-001"], status: "uat" }));
  expect(project.git("status", "--porcelain")).toBe("");

  await project.run("accept S-002");
  expect(project.story("S-002").status).toBe("done");
});

test("a rejected story returns to a stronger engineer with the feedback, and each role starts afresh on what the one before reported", async () => {
  const project = newProject({
    stories: [story("S-001", { complexity: "trivial" })],
    files: { "CLAUDE.md": "Prefer small functions.", "agent/AGENT_FLOW.md": "Commit your work." },
  });
  const changes = [
    { path: "a.js", description: "holds the parser" },
    { path: "invented.js", description: "does not exist" },
  ];
  const done = completes({ complexity: "low", changes });
  const model = await scriptedModel({
    [ENGINEER]: [
      [writes("a.js", "v1"), done],
      [writes("a.js", "v2"), done],
      [writes("a.js", "v3"), done],
    ],
    [REVIEWER]: [rejects("handle the empty list"), approves({ summary: "Mind the locale." })],
    [QA]: [rejects("crashes on start"), approves({ e2e: { passed: 4, failed: 0 } })],
  });

  const { stdout, stderr } = await project.run("--ci --json", { model });

  expect(project.onBase("a.js")).toBe("v3");
  expect(model.briefs(ENGINEER)[1]).toContain("handle the empty list");
  expect(model.briefs(ENGINEER)[2]).toContain("crashes on start");
  expect(model.briefs(REVIEWER)[0]).toMatch(/^Role: code-reviewer\nStory: S-001\n/);
  expect(model.briefs(REVIEWER)[0]).toContain("Change summary (from fullstack engineer):\n- a.js: holds the parser\n");
  expect(model.briefs(REVIEWER)[0]).toContain("+v1");
  expect(model.briefs(REVIEWER)[0]).not.toContain("invented.js");
  expect(model.requests(QA).map(({ body }) => body.messages.length)).toEqual([1, 1]);
  expect(model.briefs(QA)[0]).toContain("Mind the locale.");
  expect(JSON.stringify(model.requests(QA)[0].body)).toContain("Prefer small functions.");
  expect(JSON.stringify(model.requests(QA)[0].body)).not.toContain("Commit your work.");
  expect(project.git("log", "-1", "--format=%b")).toMatch(
    /^Did the work\.\n\nE2E: 4 passed, 0 failed\n\nRalph-Key: \w{12}\nRalph-Story: S-001 \w{40}$/,
  );

  const events = stdout.split("\n").map((line) => JSON.parse(line));
  const started = events.filter(({ type }) => type === "stage.start");
  expect(started.map(({ model }) => model.split("-")[1]).join(" ")).toBe(
    "haiku sonnet sonnet sonnet opus opus sonnet opus",
  );
  expect(events.every(({ v, ts }) => v === 1 && Date.parse(ts) > 0)).toBe(true);
  expect(events.find(({ type }) => type === "story.landed")).toMatchObject({
    story: "S-001",
    commit: project.git("rev-parse", "main"),
  });
  expect(events.at(-1)).toMatchObject({ type: "loop.end", exit: 0 });
  expect(stderr).toBe("");
  expect(transitions(project, "S-001").slice(0, 3)).toEqual([
    "todo → in_progress",
    "in_progress → review",
    "review → in_progress",
  ]);
  expect(jsonLines(project.read(`.ralph/runs/${started[0].run}/transcript.jsonl`)).length).toBeGreaterThan(3);
});

test("the config names the backlog, the base, the worktrees, the models, the key and the commit message", async () => {
  const worktrees = join(temporaryFolder(), "trees");
  const model = await scriptedModel({ [ENGINEER]: [[runs("pwd"), writes("a.js", "v1")]] });
  const project = newProject({
    files: { "plan/work.yaml": "stories:\n  - id: X-1\n    title: Do it\n" },
    config: {
      backlog: "plan/work.yaml",
      base: "trunk",
      worktrees,
      commit_message: "feat: {title} [{id}]",
      models: { opus: "vendor/large" },
      api: { base_url: model.url, key_env: "ROUTER_KEY" },
    },
  });
  project.git("switch", "--quiet", "--create", "trunk");

  const { exitCode, stdout } = await project.run("--ci", {
    env: { ROUTER_KEY: "router-dummy-key" },
    cwd: project.path("plan"),
  });

  expect(exitCode).toBe(0);
  expect(project.git("log", "-1", "--format=%s", "trunk")).toBe("feat: Do it [X-1]");
  expect(project.landed()).toEqual([]);
  expect(model.toolResults(ENGINEER)[0].text).toContain(join(worktrees, "X-1"));
  expect(readdirSync(worktrees)).toEqual([expect.stringMatching(/^\.spares-/)]);
  expect(model.requests()[0]).toMatchObject({
    body: { model: "vendor/large" },
    headers: { authorization: "Bearer router-dummy-key" },
  });
  expect(stdout).toContain("No price is known for vendor/large");
  expect(stdout).toContain("no checks, so work is unverified");
});

test("of a judge's changes only tests are kept, formatted, marked unreviewed and checked again; the rest is set aside", async () => {
  const project = newProject({
    stories: [story("S-001", { status: "testing" })],
    config: {
      test_paths: ["spec/**"],
      format: "sed -i s/untidy/tidy/ */*.js; true",
      checks: ["! grep -rs untidy spec"],
    },
  });
  branchWith(project, "S-001", { "a.js": "the engineer's" });
  const model = await scriptedModel({
    [QA]: [
      [
        writes("spec/a.js", "untidy"),
        writes("spec/mocks/api.js", ""),
        writes("a.js", "QA's"),
        writes("stray.js", "QA's"),
      ],
    ],
  });

  await project.run("--ci", { model });

  expect([project.onBase("a.js"), project.onBase("spec/a.js"), project.has("stray.js")]).toEqual([
    "the engineer's",
    "tidy",
    false,
  ]);
  expect(JSON.parse(project.read(".ralph/tasks/S-001/state.json")).progress.unreviewed).toEqual(["spec/a.js"]);
  expect(project.read(`.ralph/runs/${project.journal("stage.start")[0].run}/set-aside.patch`)).toContain("+QA's");
  expect(project.journal("check.end").filter(({ kind }) => kind === "check")).toMatchObject([
    { ok: true },
    { ok: true },
  ]);
});

test("whatever a script does with git and protected files is undone after the stage", async () => {
  const script = `git switch -qc mine; echo code > a.js; sed -i s/todo/done/ ${BACKLOG}; echo x > CHANGELOG.md; rm ralph.yaml
    echo secret > ignored.txt; git add -A; git add -f ignored.txt; git commit -qm "My own commit"; echo more > b.js`;
  const project = newProject({
    stories: [story("S-001")],
    config: { checks: [] },
    files: { "go.sh": script, ".gitignore": "ignored.txt" },
  });
  const model = await scriptedModel({ [ENGINEER]: [runs("sh go.sh")] });

  const { stdout } = await project.run("--ci --yes", { model });

  expect(project.landed()).toEqual(["story(S-001): Title of S-001"]);
  expect(project.git("show", "--name-only", "--format=", "main").split("\n")).toEqual([
    "CHANGELOG.md",
    "a.js",
    BACKLOG,
    "b.js",
  ]);
  expect(project.story("S-001").status).toBe("uat");
  expect(project.read("CHANGELOG.md")).toMatch(/^# Changelog/);
  expect(stdout).toMatch(/Changes to .*ralph\.yaml.* are not this stage's to make/);
});

test("the commit is story(id): title, marks a rework, carries the E2E counts, and has no attribution", () => {
  const engineer = { summary: "Added it.\n\nCo-Authored-By: An agent" };
  const message = (progress) =>
    landingMessage("story({id}): {title}", parsedStory("S-001"), { engineer, ...progress }, "Ralph-Story: S-001");
  expect(message({})).toBe("story(S-001): Title of S-001\n\nAdded it.\n\nRalph-Story: S-001\n");
  expect(message({ rework: "Bigger", qa: { e2e: { passed: 42, failed: 0 } } })).toBe(
    "story(S-001): Title of S-001 (UAT rework)\n\nAdded it.\n\nE2E: 42 passed, 0 failed\n\nRalph-Story: S-001\n",
  );
});

test.each([
  ["low", "low", "sonnet", "sonnet"],
  ["low", "medium", "sonnet", "opus"],
  ["low", undefined, "sonnet", "opus"],
  ["medium", "medium", "opus", "opus"],
  ["high", "high", "opus", "opus"],
])("a story planned %s and reported %s is built by %s and reviewed by %s", (planned, reported, ...tiers) => {
  expect([engineerTier(planned, 0), reviewerTier(planned, reported)]).toEqual(tiers);
});

test("a story at review with no branch returns to the engineer", async () => {
  const project = newProject({ stories: [story("S-001", { status: "review" })] });
  await project.run("--ci --step", { model: await scriptedModel() });
  expect(transitions(project, "S-001")).toEqual(["review → in_progress", "in_progress → review"]);
  expect(existsSync(project.path("S-001.txt"))).toBe(false);
});
