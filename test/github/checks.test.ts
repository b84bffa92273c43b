import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { missingPermissions } from "../../src/github/access.ts";
import { Gh } from "../../src/github/gh.ts";
import { Shell } from "../../src/process/shell.ts";
import { GH } from "../support/github.ts";
import { gitOverHttps } from "../support/github-git.ts";
import { ENGINEER } from "../support/loop.ts";
import { scriptedModel, writes } from "../support/model.ts";
import { story } from "../support/project.ts";
import { NO_RECORDS, projectOnGitHub } from "./setup.ts";

const APPROVED = { approved: { "S-001": { "a.js": "v1" } }, files: NO_RECORDS };
/** CI in which `results` hold for a request, and the base is green. */
const onRequests = (results) => (commit) => (commit.branch === "main" ? { test: true } : results);

describe.skipIf(!GH)("red checks", { timeout: 60_000 }, () => {
  test("of the optional ones, only a job on the code that passes on the base goes back, and only once", async () => {
    const ci = ({ branch }) => ({
      test: true,
      audit: "3 advisories",
      ...(branch !== "main" && {
        "status: Vercel": "Deployment has failed",
        "PR / title": "No type",
        bench: "Too slow",
      }),
    });
    const { project, github } = await projectOnGitHub({
      ...APPROVED,
      rules: { ci, required: ["test"], autoMerge: false },
    });
    const model = await scriptedModel({ [ENGINEER]: [writes("a.js", "v2")] });

    const { exitCode, all } = await project.run("--ci", { model });

    expect(exitCode, all).toBe(0);
    expect(github.pulls).toMatchObject([{ state: "MERGED" }]);
    expect(model.briefs(ENGINEER)).toEqual([expect.stringContaining("Too slow")]);
    expect(model.briefs(ENGINEER)[0]).not.toMatch(/Vercel|No type|advisories/);
    const warned = project.journal("notice").flatMap(({ text }) => /"(.*)" did not pass/.exec(text)?.[1] ?? []);
    expect(warned.toSorted()).toEqual(["CI / audit", "CI / bench", "PR / title", "Vercel"]);
  });

  test("where none is required, one that no code can mend waits for the operator, who can have it ignored", async () => {
    const ci = onRequests({ test: true, "PR / title": "No type", mac: { noRunner: true } });
    const { project, github } = await projectOnGitHub({ ...APPROVED, rules: { ci } });
    const model = await scriptedModel();
    function runIgnoring(names) {
      project.write({ "ralph.yaml": `landing: pr\npr: { poll: 100ms, ignore_checks: [${names}] }\n` });
      return project.run("--ci", { model });
    }

    expect(await runIgnoring("")).toMatchObject({
      exitCode: 3,
      all: expect.stringContaining("not about the code (PR / title). See to it, or list it in pr.ignore_checks"),
    });
    expect((await runIgnoring("title")).all).toContain("could not start or needs leave to run (CI / mac)");
    expect(await runIgnoring("title, mac")).toMatchObject({ exitCode: 0 });
    expect(github.pulls).toMatchObject([{ state: "MERGED", heads: { length: 1 } }]);
    expect(model.requests(ENGINEER)).toEqual([]);
  });
});

describe.skipIf(!GH)("credentials", { timeout: 60_000 }, () => {
  test("a fine-grained token is found out by doctor and at the start, though the base has no check yet", async () => {
    const { project } = await projectOnGitHub({ stories: [story("S-001")], rules: { lacks: ["checks"] } });
    const model = await scriptedModel();

    for (const command of ["doctor", "--ci"]) {
      expect(await project.run(command, { model })).toMatchObject({
        exitCode: 1,
        all: expect.stringMatching(/lacks these permissions: Checks \(read\)\.[\s\S]*classic token/),
      });
    }
    expect(model.requests()).toEqual([]);
  });

  test("every permission that is missing is named, also where only GraphQL refuses", async () => {
    const { project, github } = await projectOnGitHub({ rules: { ci: () => ({ test: true }) } });
    const access = { shell: new Shell(project.env), cwd: project.root, env: {} };
    const gh = new Gh(access, { host: "github.com", owner: "acme", name: "shop" });
    function missingWithout(...lacks) {
      github.rules.lacks = lacks;
      return missingPermissions(gh, github.tipOf("main"));
    }

    expect(await missingWithout()).toEqual([]);
    expect(await missingWithout("check nodes")).toEqual(["Checks (read)"]);
    expect(await missingWithout("statuses", "actions", "pulls")).toEqual([
      "Commit statuses (read)",
      "Actions (read)",
      "Pull requests (write)",
    ]);
  });

  test("a git that has no login, or one that may only read, is found out too", async () => {
    const { project, github } = await projectOnGitHub({
      config: { checks: ["true"] },
      rules: { lacks: ["contents"], login: "github-actions[bot]" },
    });
    const configure = (text) => appendFileSync(join(project.env.HOME, ".gitconfig"), text);
    configure(await gitOverHttps(github, project.env));
    project.git("config", "--remove-section", `url.${github.bare}`);
    const refusal = (pattern) => ({ exitCode: 1, all: expect.stringMatching(pattern) });

    expect(await project.run("doctor")).toMatchObject(refusal(/could not read Username[\s\S]*gh auth setup-git/));
    project.sh("gh auth setup-git");
    expect(await project.run("doctor")).toMatchObject(refusal(/Write access to repository not granted/));
    github.rules.lacks = [];
    expect(await project.run("doctor")).toMatchObject({
      exitCode: 0,
      all: expect.stringContaining("a job's own token"),
    });
    expect(github.git("branch")).toBe("* main");
  });
});
