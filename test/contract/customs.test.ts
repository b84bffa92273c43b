// A repository's own customs: its commit linter, what its commits may hold, and a project that is one folder of it.
import { rmSync } from "node:fs";
import { join } from "node:path";
import rules from "@commitlint/config-conventional";
import lint from "@commitlint/lint";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { examine } from "../../src/coordinator/doctor.ts";
import { examineHive } from "../../src/hive/inspect.ts";
import { readConfig } from "../../src/project/config.ts";
import { landingMessage, subjectLine } from "../../src/workflow/commit-message.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { stagedStory } from "../stage/setup.ts";
import { REPOSITORY } from "../support/environment.ts";
import { ENGINEER, QA } from "../support/loop.ts";
import { approves, completes, runs, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";

const CONVENTIONAL = "{type}: {title.lower}";
const LONG = "Customers can now export every order that they have ever placed, with its lines and taxes. ".repeat(3);

describe("commitlint", () => {
  test.each([
    ["S-001", "Export Orders As CSV.", LONG, "feat: export orders as csv"],
    [
      "B-002",
      "API returns 500 from `getTotal`",
      `- ${LONG}\n- ${"a/".repeat(80)}`,
      "fix: api returns 500 from `getTotal`",
    ],
    [
      "S-003",
      LONG,
      `${"word ".repeat(14)}Note: ${LONG}`,
      "feat: customers can now export every order that they have ever placed,…",
    ],
  ])("passes the message of %s", async (id, title, summary, subject) => {
    const progress = { ...NO_PROGRESS, engineer: { summary } };
    const trailers = `Ralph-Story: ${id} ${"a".repeat(40)}`;
    for (const rework of [undefined, "Make it blue"]) {
      const message = landingMessage(CONVENTIONAL, { id, title }, { ...progress, rework }, trailers);
      expect(await lint(message, rules.rules)).toMatchObject({ errors: [], warnings: [] });
      expect(message.replace(/\s/g, "")).toContain(summary.replace(/\s/g, ""));
    }
    expect(subjectLine(CONVENTIONAL, { id, title })).toBe(subject);
  });

  test("under husky, doctor names the refusal, and with what init writes a story lands", async () => {
    const modules = join(REPOSITORY, "node_modules");
    const project = newProject({
      stories: [story("S-001", { title: "Export Orders", complexity: "trivial" })],
      files: {
        ".commitlintrc.json": JSON.stringify({
          extends: [join(modules, "@commitlint/config-conventional/lib/index.js")],
        }),
        ".husky/commit-msg": `node ${modules}/@commitlint/cli/cli.js --edit "$1"\n`,
        Makefile: "test:\n\ttrue\n",
      },
    });
    project.sh(`node ${modules}/husky/bin.js`);
    const model = await scriptedModel({ [ENGINEER]: [[writes("a.js", "a"), completes({ summary: LONG })]] });

    expect(await project.run("doctor")).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(
        /make test: running\n.*make test: took .*✗ commit hooks: commit-msg refuses.*\{type\}.*type-enum/s,
      ),
    });
    expect((await project.run("init")).stdout).toMatch(/checks {2}make test\n +↳ from Makefile\ncommits "\{type\}/);
    expect(await project.run("--ci", { model })).toMatchObject({ exitCode: 0 });
    expect(project.landed()).toEqual(["feat: export orders"]);
  });
});

describe("with no changelog and no records", () => {
  const config = { changelog: false, commit_records: false };
  const findings = { learnings: ["Prices are in cents."], questions: ["Which tax applies?"] };

  test("a commit holds code alone, and git alone recovers and reverts it, also after a rebase", async () => {
    const project = newProject({ stories: [story("S-001", { complexity: "trivial" })], config });
    const model = await scriptedModel({ [ENGINEER]: [[writes("a.js", "a"), completes(findings)]] });
    project.write({ ".git/hooks/post-merge": '#!/bin/sh\nrm "$0"; kill -9 $(ls .git/ralph-tui/lock | cut -d_ -f1)\n' });

    expect(await project.run("--ci", { model })).toMatchObject({ signal: "SIGKILL" });
    expect(project.story("S-001").status).toBe("testing");
    rmSync(project.path(".ralph"), { recursive: true });
    expect(await project.run("--ci", { model })).toMatchObject({ exitCode: 0 });
    expect([project.story("S-001").status, model.briefs(ENGINEER).length]).toEqual(["uat", 1]);
    expect(project.git("show", "--name-only", "--format=%B")).toBe("Title of S-001\n\nDid the work.\n\n\na.js");

    project.sh(
      `git branch upstream "$(git commit-tree -p HEAD^ -m Theirs HEAD^^{tree})"; git rebase --quiet --autostash upstream`,
    );
    rmSync(project.path(".ralph"), { recursive: true });
    expect(await project.run("revert S-001")).toMatchObject({ exitCode: 0 });
    expect(project.git("show", "--name-only", "--format=%B")).toMatch(
      /^Revert "Title of S-001"\n\nThis reverts commit \w+\.\n+a\.js$/,
    );
    expect([project.has("a.js"), project.has("CHANGELOG.md"), project.story("S-001").status]).toEqual([
      false,
      false,
      "blocked",
    ]);
    expect((await project.run("revert S-001")).all).toContain("No commit on main is left");
  });
});

async function landed(script, options) {
  const staged = await stagedStory(script, options);
  for (const stage of ["implement", "review", "qa"]) await staged.run(stage);
  expect(await staged.land()).toMatchObject({ type: "landed" });
  return staged.project;
}

test("`changelog` names the file, and `bugs: triage` holds QA's bugs", async () => {
  const project = await landed(
    { [QA]: [approves({ bugs: [{ title: "Total is wrong", acceptance: ["It is right"] }] })] },
    { config: { changelog: "docs/NEWS.md", bugs: "triage" } },
  );
  expect([project.onBase("docs/NEWS.md"), project.has("CHANGELOG.md")]).toEqual([
    expect.stringContaining("### S-001"),
    false,
  ]);
  expect(project.story("B-001")).toMatchObject({
    status: "blocked",
    blocked_reason: expect.stringContaining("triage"),
  });
});

test.each(["CHANGES.rst", "../CHANGELOG.md", "/tmp/a.md"])("`changelog: %s` is refused", (changelog) => {
  expect(() => readConfig(newProject({ config: { changelog }, git: false }).root)).toThrow(
    "Markdown file inside the project",
  );
});

describe("doctor", () => {
  async function checksOf(options) {
    const { root, env } = newProject(options);
    let found;
    for await (const each of examine({ cwd: root }, env, "api", new AbortController().signal, { examineHive }))
      found = each;
    return found;
  }

  test("fails a project without checks, and offers those that it finds", async () => {
    expect(await checksOf({ files: { "api/go.mod": "" } })).toMatchObject({
      exit: 1,
      text: expect.stringMatching(/no checks.*`checks: \[\]`.*cd api && go test/s),
    });
  });

  test("does not blame only the message for a hook whose program is missing", async () => {
    const { root, env, write } = newProject({ config: { checks: ["true"] } });
    write({ ".git/hooks/commit-msg": "#!/bin/sh\nexec /missing/commitlint\n" });
    const found = [];
    for await (const each of examine({ cwd: root }, env, "api", new AbortController().signal, { examineHive }))
      found.push(each);
    expect(found.slice(-2)).toMatchObject([
      { subject: "setup and checks", result: "ok" },
      { result: "failed", text: expect.stringMatching(/could not run, have `setup` install.*missing/s) },
    ]);
  });

  test.each([
    [[], "work lands unverified"],
    [["echo tidy > a.js"], "The checks rewrote a.js"],
  ])("warns of `checks: %j`", async (checks, words) => {
    expect(await checksOf({ config: { checks }, files: { "a.js": "" } })).toMatchObject({
      result: "warning",
      text: expect.stringContaining(words),
    });
  });
});

describe("a folder with its own ralph.yaml", () => {
  const config = {
    setup: "touch installed",
    checks: ["sh check.sh"],
    copy: ["local.txt"],
    generated_paths: ["gen/**"],
    permissions: { deny: ["Read(private/**)"] },
  };
  const files = {
    ".gitignore": "installed\nlocal.txt\n",
    "ralph.yaml": "checks: ['false']",
    "CLAUDE.md": "The repository's rule.",
    "apps/web/CLAUDE.md": "The folder's rule.",
    "apps/web/ralph.yaml": stringify(config),
    "apps/web/check.sh": "test -f installed -a -f local.txt && grep -q good a.js\n",
    "apps/web/local.txt": "",
    "apps/web/private/key.txt": "hidden words",
    [`apps/web/${BACKLOG}`]: stringify({ stories: [story("S-001", { complexity: "trivial" })] }),
  };

  test.each(["api", "claude"])(
    "is the project on %s: its config counts, and commands and agents start there",
    async (backend) => {
      const project = newProject({ files, claude: backend === "claude" });
      const model = await scriptedModel({
        [ENGINEER]: [
          [runs("pwd"), runs("cat private/key.txt"), writes("ralph.yaml", "checks: []"), writes("a.js", "bad")],
          [writes("a.js", "good"), writes("../../shared.js", "shared")],
        ],
      });

      const { exitCode, all } = await project.run(`--ci --backend ${backend}`, {
        model,
        cwd: project.path("apps/web"),
      });

      expect(exitCode, all).toBe(0);
      const [where, secret, settings] = model.toolResults(ENGINEER).map(({ text }) => text);
      expect([where, secret, settings]).toEqual(
        [/\/ralph-tui\/web-\w+\/\.warm-\w+\/apps\/web/, /forbids/, /kept by the loop/].map((text) =>
          expect.stringMatching(text),
        ),
      );
      expect(model.briefs(ENGINEER)[1]).toMatch(/Project folder: apps\/web.*`sh check.sh` failed/s);
      expect(JSON.stringify(model.requests(ENGINEER)[0]).match(/The \w+'s rule/g)).toEqual([
        "The repository's rule",
        "The folder's rule",
      ]);
      expect(project.git("show", "--name-only", "--format=").split("\n")).toEqual([
        "apps/web/CHANGELOG.md",
        "apps/web/a.js",
        `apps/web/${BACKLOG}`,
        "shared.js",
      ]);
      expect([project.git("status", "--porcelain"), project.has("apps/web/.ralph"), project.has(".ralph")]).toEqual([
        "",
        true,
        false,
      ]);
    },
  );

  test("holds a story that lowers its bar, and its branch is not taken by another project's story with that id", async () => {
    const project = newProject({ files, stories: [story("S-001", { title: "Of the top" })] });
    const model = await scriptedModel({ [ENGINEER]: [[writes("check.sh", "true\n")]] });

    expect((await project.run("--ci", { model, cwd: project.path("apps/web") })).all).toContain("approve S-001");
    const tip = project.git("rev-parse", "S-001");
    expect((await project.run("--ci", { model })).all).toContain("holds another story's work");
    expect([project.git("rev-parse", "S-001"), project.landed()]).toEqual([tip, []]);
  });

  test("is made by init --here", async () => {
    const project = newProject({ files: { "api/go.mod": "", "web/Cargo.toml": "" } });
    await project.run("init --here", { cwd: project.path("api") });
    expect([parse(project.read("api/ralph.yaml")).checks, project.has(`api/${BACKLOG}`)]).toEqual([
      ["go test ./..."],
      true,
    ]);
    expect(readConfig(project.path("api")).sensitivePaths).toContain(
      "api/{.github/workflows,.circleci,deploy,infra,terraform}/**",
    );
  });
});
