// What lands is exactly what was checked: nothing that the checks relied on stays behind, and nothing else comes along.
import { expect, test } from "vitest";
import { branchWith, ENGINEER, nearlyLanded, QA, REVIEWER } from "../support/loop.ts";
import { completes, runs, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, COMMIT, newProject, story } from "../support/project.ts";

const inCommit = (project) =>
  project
    .git("show", "--name-only", "--no-renames", "--format=", "main")
    .split("\n")
    .filter((path) => !/CHANGELOG|backlog/.test(path));

test("a nested repository, a file that became a folder, a file beside a copied one and a check's fixes all land", async () => {
  const project = newProject({
    stories: [story("S-001", { acceptance: ["It refuses the key sk-ant-api03-0000000000000000"] })],
    config: { copy: ["config/local.json"], checks: ["sed -i s/untidy/tidy/ config/*.js"] },
    files: { "scaffold.sh": "git init -q app; echo x > app/index.js; rm a; mkdir a; echo x > a/x", a: "a file" },
  });
  project.write({ "config/local.json": "mine" });
  const model = await scriptedModel({ [ENGINEER]: [[runs("sh scaffold.sh"), writes("config/app.js", "untidy")]] });

  expect((await project.run("--ci --yes", { model })).exitCode).toBe(0);

  expect(inCommit(project)).toEqual(["a", "a/x", "app/index.js", "config/app.js"]);
  expect([project.onBase("config/app.js"), model.briefs(ENGINEER).length]).toEqual(["tidy", 1]);
});

test("the checks do not see source that git ignores, and the engineer is told why", async () => {
  const project = newProject({
    stories: [story("S-001")],
    config: {
      checks: ["test ! -f main.js || test -f src/lib/x.js -a -f node_modules/dep.js"],
      setup: "mkdir -p node_modules; touch node_modules/dep.js",
    },
    files: { ".gitignore": "lib/\n*.log\nnode_modules/\n" },
  });
  const work = [
    writes("main.js", ""),
    writes("src/lib/x.js", "precious"),
    writes("test/in.log", ""),
    writes("node_modules/dep.js", ""),
  ];
  const model = await scriptedModel({
    [ENGINEER]: [work, [writes(".gitignore", "node_modules/\n"), writes("src/lib/x.js", "")]],
  });

  await project.run("--ci", { model });

  expect(model.briefs(ENGINEER)[1]).toContain("Git ignores src/lib/, test/in.log, so that cannot land");
  expect(project.read(`${/\.ralph\/tasks\/S-001\/ignored-\d+/.exec(model.briefs(ENGINEER)[1])}/src/lib/x.js`)).toBe(
    "precious",
  );
  expect(inCommit(project)).toEqual([".gitignore", "main.js", "src/lib/x.js"]);
});

test("a change that the formatter undoes, or that is only git's own line-end noise, is no work", async () => {
  const project = newProject({
    stories: [story("S-001"), story("S-002")],
    config: { format: "echo tidy > a.js" },
    files: { "a.js": "tidy\n", "old.txt": "a\r\n" },
  });
  project.commit("Normalise from now on", { ".gitattributes": "*.txt text" });
  const model = await scriptedModel({
    [`${ENGINEER} S-001`]: [writes("a.js", "untidy")],
    [`${ENGINEER} S-002`]: [completes()],
  });

  await project.run("--ci", { model });

  for (const id of ["S-001", "S-002"]) expect(project.story(id).blocked_reason).toContain("changed nothing");
  expect(model.briefs(REVIEWER)).toEqual([]);
});

test("a branch that was there before is caught up and continued, without its changes to protected files", async () => {
  const project = newProject({
    stories: [story("S-001", { status: "testing" })],
    config: { checks: ["test -f newer && echo row >> a.js"] },
  });
  branchWith(project, "S-001", { "a.js": "", "ralph.yaml": "checks: []", [BACKLOG]: "# Another tool's" });
  project.commit("Newer than the branch", { newer: "" });
  project.write({ [BACKLOG]: `# Edited\n${project.read(BACKLOG)}` });

  const { stdout } = await project.run("--ci", { model: await scriptedModel() });

  expect(stdout).toContain("Going on from the branch S-001");
  expect([inCommit(project), project.onBase("a.js"), project.journal("stage.start").length]).toEqual([["a.js"], "", 1]);
  expect(project.read(/\.ralph\/tasks\S+\.patch/.exec(stdout)[0])).toContain("+checks: []");
});

test("what a check writes anew at every run is not taken for a fix", async () => {
  const project = newProject({ stories: [story("S-001")], config: { checks: ["echo row >> S-001.txt"] } });
  await project.run("--ci --step", { model: await scriptedModel() });
  expect([project.story("S-001").status, project.git("show", "S-001:S-001.txt")]).toEqual(["review", "S-001"]);
});

test.each(["while QA works", "while the commit is being made"])(
  "a check that the operator commits %s must pass before the story lands",
  async (when) => {
    const project = nearlyLanded({ config: { checks: ["true"] } }, { "a.js": "TODO\n" });
    const addCheck = `unset GIT_DIR GIT_INDEX_FILE; cd "${project.root}"; grep -q TODO ralph.yaml && exit
      echo '  - "! grep -s TODO a.js"' >> ralph.yaml; ${COMMIT} Stricter --no-verify ralph.yaml`;
    const isInHook = when !== "while QA works";
    if (isInHook) project.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${addCheck}` });
    const model = await scriptedModel({
      [QA]: [isInHook ? [] : () => project.sh(addCheck), []],
      [ENGINEER]: [writes("a.js", "done\n")],
    });

    await project.run("--ci", { model });

    expect([project.landed(), project.onBase("a.js")]).toEqual([["Stricter", "story(S-001): Title of S-001"], "done"]);
  },
);

test("the debugger can look at a story after the base's only commit was amended", async () => {
  const project = newProject({ stories: [story("S-001")], config: { checks: ["! grep -s broken a.js"] } });
  const amend = () => project.git("commit", "--amend", "--message", "Begin");
  const model = await scriptedModel({
    [ENGINEER]: [writes("a.js", "broken"), [amend, writes("a.js", "still broken")], writes("a.js", "fixed")],
  });

  expect((await project.run("--ci", { model })).exitCode).toBe(0);

  expect([model.briefs("debugger").length, project.onBase("a.js")]).toEqual([1, "fixed"]);
});
