import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { DUMMY_KEY, EXECUTABLE, NODE_FLAGS, temporaryFolder, writeFiles } from "../support/environment.ts";
import { GH, GITHUB_TOKEN, SITE, standInGitHub } from "../support/github.ts";
import { gitOverHttps } from "../support/github-git.ts";
import { approves, blocks, runs, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { pageOf } from "./pages.ts";

const [STEPS, REPLACEMENTS] = pageOf("docs/ci.md")
  .blocks("yaml")
  .map((block) => parse(block).jobs.loop.steps);
const PROTECTED_STEPS = STEPS.map((step) => REPLACEMENTS.find(({ name }) => name === step.name) ?? step);
const SECRETS = {
  "github.token": GITHUB_TOKEN,
  "secrets.GH_TOKEN": GITHUB_TOKEN,
  "secrets.ANTHROPIC_API_KEY": DUMMY_KEY,
};

/** What actions/checkout leaves: the one local branch and no credentials, on a machine where git has no identity. */
const CHECKOUT = `git -c http.extraHeader="Authorization: Basic ${btoa(`x-access-token:${GITHUB_TOKEN}`)}" \\
  clone --quiet --branch main ${SITE}.git . && git config user.useConfigOnly true`;

/** Returns a function that runs the job on a fresh runner, and gives its log. Each step has only the secrets that it names. */
async function runners(project, github, model, steps) {
  const cache = join(temporaryFolder(), "cache");
  const gitConfig = await gitOverHttps(github, project.env);
  return async () => {
    const [cwd, home] = [temporaryFolder(), temporaryFolder()];
    writeFiles(home, {
      "bin/ralph-tui": `#!/bin/sh\nexec node ${NODE_FLAGS.join(" ")} "${EXECUTABLE}" "$@"\n`,
      ".gitconfig": gitConfig,
    });
    const runner = {
      HOME: home,
      PATH: `${home}/bin:${project.env.PATH}`,
      GH_TOKEN: undefined,
      ANTHROPIC_API_KEY: undefined,
    };
    let log = "";
    for (const { name, run, uses = "", env: named = {} } of [{ run: CHECKOUT }, ...steps]) {
      const secrets = Object.entries(named).map(([key, value]) => [key, SECRETS[/{{ (\S+) }}/.exec(value)[1]]]);
      const env = project.envFor({ model, env: { ...runner, ...Object.fromEntries(secrets) } });
      const options = { cwd, env, extendEnv: false, stdin: "ignore" };
      if (run && name !== "Install") log += (await execa("bash", ["-ec", run], options)).stdout;
      if (uses.includes("cache/restore") && existsSync(cache)) cpSync(cache, join(cwd, ".ralph"), { recursive: true });
      if (uses.includes("cache/save")) cpSync(join(cwd, ".ralph"), cache, { recursive: true });
    }
    return log;
  };
}

test.skipIf(!GH)("the workflow pushes what landed, and the next runner finishes what did not", async () => {
  const project = newProject({ stories: [story("S-001"), story("S-002")] });
  const github = await standInGitHub(project);
  const remote = github.bare;
  const branches = () => project.git("-C", remote, "branch", "--format=%(refname:short)").split("\n");
  const model = await scriptedModel({
    "fullstack-developer S-001": [writes("a.js", "a")],
    "fullstack-developer S-002": [[writes("half.js", "half"), blocks("Which table?")], writes("rest.js", "rest")],
    "code-reviewer": [approves()],
    "qa-expert": [
      async () => {
        if (project.has("notes.md")) return approves();
        project.commit("Someone else's push", { "notes.md": "" });
        project.git("push", "--quiet", remote, "main");
        return approves();
      },
    ],
  });

  const job = await runners(project, github, model, STEPS);

  expect(await job()).toContain("::warning::");
  expect(branches()).toEqual(["main", "ralph/wip/S-002", "ralph/wip/main"]);
  project.git("pull", "--quiet", remote, "main");
  expect([project.story("S-001").status, project.story("S-002").status]).toEqual(["uat", "blocked"]);

  await project.run(["unblock", "S-002", "This year's"]);
  project.commit("Answer", { [BACKLOG]: project.read(BACKLOG) });
  project.git("push", "--quiet", remote, "main");
  expect(await job()).not.toContain("::warning::");
  project.git("pull", "--quiet", remote, "main");
  expect(["a.js", "half.js", "rest.js"].map(project.onBase)).toEqual(["a", "half", "rest"]);
  expect(branches()).toEqual(["main", "ralph/wip/main"]);
});

test.skipIf(!GH)(
  "with a protected base it lands through pull requests, across runners",
  { timeout: 120_000 },
  async () => {
    const project = newProject({
      stories: [story("S-001"), story("S-002", { requires: ["S-001"] })],
      config: { landing: "pr", pr: { poll: "100ms" } },
      files: { "steal.sh": "printf 'protocol=https\\nhost=github.com\\n' | git credential fill; echo tried\n" },
    });
    const github = await standInGitHub(project, { protected: true, approval: true });
    const model = await scriptedModel({
      "fullstack-developer S-001": [[runs("sh steal.sh"), writes("a.js", "a")]],
      "fullstack-developer S-002": [writes("b.js", "b")],
    });
    const job = await runners(project, github, model, PROTECTED_STEPS);

    expect(await job()).toContain("::warning::");
    expect(github.pulls.map(({ branch }) => branch)).toEqual(["ralph/story/S-001", "ralph/records"]);
    expect(model.toolResults("fullstack-developer", "S-001")[0].text).toMatch(/could not read Username[\s\S]*tried/);
    for (const pull of github.pulls) pull.mergeByHand();
    github.rules.approval = false;

    expect(await job()).not.toContain("::warning::");
    expect(["a.js", "b.js"].map((path) => github.git("show", `main:${path}`))).toEqual(["a", "b"]);
    expect(github.git("show", `main:${BACKLOG}`).match(/status: \w+/g)).toEqual(["status: uat", "status: uat"]);
    expect(model.briefs("fullstack-developer")).toHaveLength(2);
  },
);
