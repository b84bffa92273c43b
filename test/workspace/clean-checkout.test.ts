import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkOnce, inCleanCheckout } from "../../src/workspace/checks.ts";
import { inputsOfSetup } from "../../src/workspace/setup.ts";
import { stagedStory } from "../stage/setup.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { ENGINEER, QA, REVIEWER } from "../support/loop.ts";
import { runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { lacks, provide } from "../support/toolchains.ts";

const IGNORE = { ".gitignore": "node_modules\ndist\nbuild\n.venv\n__pycache__\n" };
const INSTALL = "mkdir -p node_modules && echo 'exports.pad = 1' > node_modules/pad.js";
const scratchIn = ({ brief }) => /^Scratch folder: (.+)$/m.exec(brief)[1];

describe("the checks do not rest on files that do not land", () => {
  test.each([
    ["a patched package", "node_modules/pad.js", "./node_modules/pad.js"],
    ["a package that no manifest names", "node_modules/other/index.js", "other"],
    ["a helper in an ignored dist/", "dist/helper.js", "./dist/helper.js"],
    ["a helper in the scratch folder", ".ralph-scratch/helper.js", "./.ralph-scratch/helper.js"],
  ])("%s returns the story, with the file named", async (_name, path, specifier) => {
    const work = [writes(path, "exports.pad = 2"), writes("a.js", `if (require("${specifier}").pad !== 2) throw 1`)];
    const { run } = await stagedStory(
      { [ENGINEER]: [work] },
      { files: { ...IGNORE, "a.js": "" }, config: { setup: INSTALL, checks: ["node - < a.js"] } },
    );

    const outcome = await run("implement");

    expect(outcome).toMatchObject({ type: "checks_failed", baseFailsToo: false });
    expect(outcome.feedback).toMatch(/fails in a clean checkout of your work, though it passes in your worktree/);
    expect(outcome.feedback).toContain(`made them: ${path}.`);
  });

  test("with no such file, a failure is not tried in the worktree, and names that and not the clean checkout", async () => {
    const { run, ran, progress } = await stagedStory(
      { [ENGINEER]: [[writes(".ralph-scratch/e.js", ""), writes("bad", "")]] },
      { config: { checks: ['test ! -f bad || { echo "Error in $PWD/bad"; exit 1; }'] } },
    );
    expect((await run("implement")).feedback).toContain(`Error in ${progress().worktree}/bad`);
    expect(ran("in the worktree")).toEqual([]);
  });

  test("a failure that is the code's own blames no ignored file", async () => {
    const { run } = await stagedStory(
      { [ENGINEER]: [[writes("dist/a.js", "built"), writes("bad", "")]] },
      { files: IGNORE, config: { checks: ["test ! -f bad"] } },
    );
    expect((await run("implement")).feedback).toMatch(/^`test ! -f bad` failed/);
  });

  test("what one run of the checks builds or patches is gone by the next, and setup runs again only for the patch", async () => {
    const attempts = [
      "mkdir dist; echo stale > dist/a; exit 1",
      "test ! -e dist/a || exit 0; echo patched > node_modules/pad.js; exit 1",
      "grep patched node_modules/pad.js",
    ];
    const { run, ran } = await stagedStory(
      { [ENGINEER]: attempts.map((text) => writes("a.sh", text)) },
      { files: { ...IGNORE, "a.sh": "" }, config: { setup: INSTALL, checks: ["sh < a.sh"] } },
    );

    expect((await run("implement")).type).toBe("checks_failed");
    expect(ran("setup")).toHaveLength(2);
    expect((await run("implement")).type).toBe("checks_failed");
    expect((await run("implement")).type).toBe("checks_failed");
  });

  test.each([
    ["builds in dist/", "mkdir -p dist && cat src* > dist/out.js", "dist/out.js"],
    ["compiles to a program", "cat src* > app && chmod +x app", "app"],
    ["installs as a package", "mkdir -p .venv/lib && cat src* > .venv/lib/src.py", ".venv/lib/*"],
    ["builds in a cache", "mkdir -p build && touch build/CACHEDIR.TAG && cat src* > build/app", "build/app"],
  ])("what setup %s is made again from the story's source", async (_name, setup, made) => {
    const { run } = await stagedStory(
      { [ENGINEER]: [writes("src.py", "good too"), writes("src.py", "bad")], [REVIEWER]: [] },
      {
        files: { ...IGNORE, "src.py": "good", wait: "" },
        config: { setup, checks: [`grep good ${made}`, "test ! -f wait"] },
      },
    );
    expect((await run("implement")).feedback).toContain("test ! -f wait");
    expect((await run("implement")).feedback).toContain(`grep good ${made}`);
  });

  test.each([
    ["sh script/bootstrap", "script/bootstrap"],
    ["make deps", "Makefile"],
    ["npm ci", "db/schema.prisma"],
  ])("`%s` has to run again when %s changes", async (setup, path) => {
    const { prepare, project } = await stagedStory({}, { files: { [path]: "", "a.js": "" }, config: { setup } });
    const { workspace } = await prepare("implement");
    const inputsAfter = (edited) => {
      project.sh('cd "$1"; echo more >> "$2"; git add .', workspace.worktree.path, edited);
      return inputsOfSetup(workspace);
    };
    const first = await inputsOfSetup(workspace);
    expect([(await inputsAfter("a.js")) === first, (await inputsAfter(path)) === first]).toEqual([true, false]);
  });

  test("a setup that serves one story runs again for the next", async () => {
    const config = { setup: "mkdir -p node_modules && env > node_modules/database", teardown: "true" };
    const { workspace } = await (await stagedStory({}, { files: IGNORE, config })).prepare("implement");
    for (const story of ["S-001", "S-002"]) {
      const { failure } = await inCleanCheckout({ ...workspace, owner: { ...workspace.owner, story } }, (clean) =>
        checkOnce(clean, workspace.baseCommit, "check", [`grep RALPH_STORY=${story} node_modules/database`]),
      );
      expect(failure).toBeUndefined();
    }
  });

  test("a cache that its tool keeps up to date stays", async () => {
    const check =
      "mkdir -p build && touch build/CACHEDIR.TAG && echo run >> build/runs && test $(wc -l < build/runs) -gt 1";
    const { run, progress } = await stagedStory({}, { files: IGNORE, config: { checks: [check] } });
    await run("implement");
    expect(progress().checks).toMatchObject([{ ok: true }]);
  });

  test("a story's own command runs there too, and gets what the checks build if it needs that", async () => {
    const { run, progress } = await stagedStory(
      { [ENGINEER]: [[writes("dist/mine", ""), writes("a.js", "")]] },
      {
        files: IGNORE,
        config: { checks: ["mkdir -p dist && touch dist/built"] },
        fields: { testing: ["command: test -f dist/built", "command: test -f dist/mine"] },
      },
    );
    for (const stage of ["implement", "review", "qa"]) await run(stage);
    expect(progress().commands.map(({ result }) => result)).toEqual(["passed", "fails on the base too"]);
  });

  test("three stories in a row check once each, are set up once, and leave git no worktree", async () => {
    const project = newProject({
      stories: [story("S-001"), story("S-002"), story("S-003")],
      files: IGNORE,
      config: { setup: INSTALL, checks: ["test -f node_modules/pad.js"] },
    });

    expect((await project.run("--ci", { model: await scriptedModel() })).exitCode).toBe(0);

    const kinds = project.journal("check.end").map(({ kind }) => kind);
    expect(kinds.join(" ")).toBe("setup setup check check check");
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  });
});

describe("no route leads to the code in the operator's checkout", () => {
  const PRICE = { ...IGNORE, "packages/price/index.js": "exports.price = 1" };
  const BREAKS = { [ENGINEER]: [writes("packages/price/index.js", "exports.price = 0")] };
  const CHECK = `node -e 'process.exit(require("price").price ? 0 : 1)'`;
  const link = (project, target = "../packages/price") => {
    mkdirSync(project.path("node_modules"));
    symlinkSync(target, project.path("node_modules/price"));
  };
  const failsOnlyWithTheStory = async ({ run }) =>
    expect(await run("implement")).toMatchObject({ type: "checks_failed", baseFailsToo: false });

  test.each(["relative", "absolute"])("a copied %s link leads to the story's package", async (kind) => {
    const staged = await stagedStory(BREAKS, { files: PRICE, config: { copy: ["node_modules"], checks: [CHECK] } });
    link(staged.project, kind === "absolute" ? staged.project.path("packages/price") : undefined);
    await failsOnlyWithTheStory(staged);
  });

  test("so do a copied launcher and an editable install, which name the checkout in their text", async () => {
    const staged = await stagedStory(BREAKS, {
      files: PRICE,
      config: { copy: [".venv"], checks: [".venv/bin/price || grep -q 1 $(cat .venv/lib/price.pth)/price/index.js"] },
    });
    const { project } = staged;
    project.write({
      ".venv/bin/price": `#!/bin/sh\ngrep -q 1 ${project.path("packages/price/index.js")}\n`,
      ".venv/lib/price.pth": project.path("packages"),
    });
    await failsOnlyWithTheStory(staged);
  });

  test("a script in the scratch folder imports the story's code by its name, and never lands", async () => {
    const probe = (request) => [
      writes(`${scratchIn(request)}/probe.test.js`, 'console.log("price", require("price").price)'),
      runs(`node ${scratchIn(request)}/probe.test.js`),
      runs(`rm ${scratchIn(request)}/.gitignore`),
    ];
    const { project, model, run, land } = await stagedStory(
      { [ENGINEER]: [writes("packages/price/index.js", "exports.price = 2")], [QA]: [probe] },
      { files: PRICE, config: { copy: ["node_modules"] } },
    );
    link(project);

    for (const stage of ["implement", "review", "qa"]) await run(stage);
    await land();

    expect(JSON.stringify(model.toolResults(QA))).toContain("price 2");
    expect(project.git("ls-files", "--cached", "--others")).not.toContain("probe.test.js");
  });

  test("an inherited variable leads to the worktree, for the checks and for agents, and a local file stays where it is", async () => {
    const staged = await stagedStory(
      { [ENGINEER]: [[BREAKS[ENGINEER], writes("env.sh", "echo $NODE_PATH; cat $CERTIFICATE"), runs("sh env.sh")]] },
      {
        files: PRICE,
        config: { checks: [CHECK] },
        prepare(project) {
          project.write({ "build/local.pem": "a certificate" });
          return { NODE_PATH: `/none:${project.path("packages")}`, CERTIFICATE: project.path("build/local.pem") };
        },
      },
    );

    await failsOnlyWithTheStory(staged);

    const said = JSON.stringify(staged.model.toolResults(ENGINEER));
    expect(said).toContain(`/none:${staged.progress().worktree}/packages\\na certificate`);
    expect(staged.parts.diversions).toEqual([
      expect.stringContaining("in NODE_PATH lead to each story's own worktree"),
    ]);
  });

  test("worktrees inside a checkout that has node_modules go elsewhere, and the operator is told", async () => {
    const staged = await stagedStory(BREAKS, {
      files: PRICE,
      config: { worktrees: "build/stories", checks: [CHECK] },
      prepare: (project) => link(project),
    });

    expect((await staged.run("implement")).feedback).toContain("Cannot find module 'price'");
    expect(staged.parts.diversions).toEqual([
      expect.stringMatching(/would load code from .*node_modules.*Remove `worktrees`/),
    ]);
  });

  test("a setup that links to the checkout is refused with the remedy, before anything is spent", async () => {
    const { run, model } = await stagedStory(BREAKS, {
      files: PRICE,
      config: { setup: 'ln -s "$(git rev-parse --git-common-dir)/../node_modules" .', checks: [CHECK] },
      prepare: (project) => link(project),
    });

    expect(await run("implement")).toMatchObject({
      type: "held",
      kind: "project",
      reason: expect.stringMatching(/links node_modules to .* list the folder under `copy`/),
    });
    expect(model.requests()).toEqual([]);
  });

  test("a link that the story adds is refused", async () => {
    const staged = await stagedStory(
      {
        [ENGINEER]: [
          [
            writes("a.js", ""),
            () => symlinkSync(staged.project.path("packages"), join(staged.progress().worktree, "lib")),
          ],
        ],
      },
      { files: PRICE },
    );
    expect(await staged.run("implement")).toMatchObject({
      type: "refused",
      feedback: expect.stringMatching(/^lib is a link/),
    });
  });

  test.skipIf(lacks("python"))("a package that the user installed with pip install -e is the story's", async () => {
    const staged = await stagedStory(
      { [ENGINEER]: [writes("src/price/__init__.py", "PRICE = 0")] },
      {
        files: { ...IGNORE, "pyproject.toml": "", "src/price/__init__.py": "PRICE = 1" },
        config: { setup: "", checks: ["python3 -B -c 'import price; assert price.PRICE'"] },
        prepare(project) {
          provide(project, "python");
          project.sh('site=$(python3 -m site --user-site); mkdir -p "$site"; echo "$PWD/src" > "$site/_price.pth"');
        },
      },
    );
    await failsOnlyWithTheStory(staged);
  });
});

describe("checks that can be believed", () => {
  /** A check whose runs fail or pass as `pattern` says, such as "011". After that it passes. */
  async function withPattern(pattern, script = {}) {
    const counter = join(temporaryFolder(), "runs");
    const check = `printf x >> ${counter}; test "$(echo ${pattern} | cut -c$(wc -c < ${counter} | tr -d ' '))" != 0`;
    return { ...(await stagedStory(script, { config: { checks: ["true", check] } })), check };
  }

  test("a check that fails once and then passes twice costs no engineer, and the evidence says flaky from then on", async () => {
    const { run, ran, progress, model, check } = await withPattern("011", {
      [REVIEWER]: [writes("test/more.txt", "")],
    });

    expect((await run("implement")).type).toBe("implemented");
    expect(ran("check").filter((command) => command === check)).toHaveLength(3);
    await run("review");
    await run("qa");

    expect(model.briefs(REVIEWER)[0]).toContain(": passed, but is flaky");
    expect(progress()).toMatchObject({ failedAttempts: 0, checks: [{ ok: true }, { ok: true, flaky: true }] });
    expect(progress().warnings).toContain(`\`${check}\` is flaky: it both failed and passed on the same code.`);
  });

  test.each([
    ["00", 2, false],
    ["010", 3, true],
  ])("with the results %s it fails, after %i runs", async (pattern, times, isFlaky) => {
    const { run, ran, check } = await withPattern(pattern);
    const outcome = await run("implement");
    expect([outcome.type, outcome.feedback.includes("It is flaky")]).toEqual(["checks_failed", isFlaky]);
    expect(ran("check").filter((command) => command === check)).toHaveLength(times);
  });

  test("a check does not pass on what its own failure left behind", async () => {
    const check = "test -f dist/a || test -f $TMPDIR/a || { mkdir dist; touch dist/a $TMPDIR/a; false; }";
    const { run } = await stagedStory({}, { files: IGNORE, config: { checks: [check] } });
    expect((await run("implement")).type).toBe("checks_failed");
  });

  test("stories that are checked at once each have their own temporary folder, so the failing one does not land", async () => {
    const meeting = temporaryFolder();
    // Each writes its verdict, waits until the other has too, and reads it back.
    const check = `ls S-* > $TMPDIR/result; touch ${meeting}/$(ls S-*); until [ $(ls ${meeting} | wc -l) -ge 2 ]; do sleep 0.05; done; test "$(cat $TMPDIR/result)" = "$(ls S-*)" && ! grep -q S-002 $TMPDIR/result`;
    const project = newProject({
      stories: [story("S-001"), story("S-002")],
      config: { concurrency: 2, checks: [`! ls S-* || { ${check}; }`], limits: { attempts: 1 } },
    });

    await project.run("--ci", { model: await scriptedModel() });

    expect([project.story("S-001").status, project.story("S-002").status]).toEqual(["uat", "blocked"]);
    expect(project.journal("check.end").filter(({ story, ok }) => story === "S-001" && !ok)).toEqual([]);
    expect(readdirSync(project.env.TMPDIR)).toEqual([]);
  });

  test("checks_at_once keeps checks that share something else from meeting", async () => {
    const shared = temporaryFolder();
    writeFiles(shared, { log: "" });
    const check = `mkdir ${shared}/port || echo met >> ${shared}/log; sleep 0.3; rmdir ${shared}/port`;
    const project = newProject({
      stories: [story("S-001"), story("S-002"), story("S-003")],
      config: { concurrency: 3, checks_at_once: 1, checks: [check] },
    });

    expect((await project.run("--ci", { model: await scriptedModel() })).exitCode).toBe(0);

    expect([readFileSync(join(shared, "log"), "utf8"), existsSync(join(shared, "port"))]).toEqual(["", false]);
  });
});
