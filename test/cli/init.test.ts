import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { BacklogFile } from "../../src/backlog/file.ts";
import { openProject } from "../../src/project/locate.ts";
import { temporaryFolder } from "../support/environment.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";

test("init sets a repository up from any subfolder, with nothing to spend money on", async () => {
  const project = newProject({ name: "no: 1", files: { "go.mod": "", "cmd/main.go": "" } });
  project.git("rm", "--quiet", BACKLOG);

  const init = await project.run("init", { cwd: project.path("cmd") });

  expect(init).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("checks  go test ./...") });
  expect(parse(project.read("ralph.yaml"))).toEqual({
    format: "go fmt ./...",
    checks: ["go test ./..."],
    sandbox: { mode: "auto" },
  });
  expect(new BacklogFile(project.path(BACKLOG)).read()).toMatchObject({ project: "no: 1", stories: [] });
  await project.run("add First");
  expect(project.story("S-001")).toEqual({ id: "S-001", title: "First", status: "todo" });
});

test("init leaves the sandbox off where the checks need Docker, and says so", async () => {
  const project = newProject({
    files: { "package.json": JSON.stringify({ scripts: { test: "docker compose run t" } }) },
  });
  expect((await project.run("init")).stdout).toContain("sandbox off, because `npm test` needs Docker");
  expect(openProject({ cwd: project.root }).config.sandbox.mode).toBe("off");
});

test("init overwrites nothing", async () => {
  const project = newProject({ stories: [story("S-001")], config: { checks: ["mine"] }, files: { "go.mod": "" } });
  const { exitCode, stdout } = await project.run("init");
  expect([exitCode, stdout.match(/^Kept/gm).length, project.git("status", "--porcelain")]).toEqual([0, 2, ""]);
});

test("init makes no second backlog, and says when work would be unverified", async () => {
  const project = newProject({ files: { "backlog.yaml": "stories: []" } });
  project.git("rm", "--quiet", BACKLOG);
  expect((await project.run("init")).stdout).toContain("unverified");
  expect(project.has("agent")).toBe(false);
});

test("init --backlog puts the file where later commands find it, or says how they can", async () => {
  const project = newProject();
  expect((await project.run("init --backlog plans/work.yaml")).stdout).not.toContain("set `backlog");
  expect(openProject({ cwd: project.root }).backlogFile).toBe(project.path("plans/work.yaml"));
  expect((await project.run("init --backlog other.yaml")).stdout).toContain("set `backlog: other.yaml` in ralph.yaml");
});

test("init works without git, and says that git is needed", async () => {
  const cwd = temporaryFolder();
  expect((await newProject({ git: false }).run("init", { cwd })).stdout).toContain("git init");
  expect(readdirSync(cwd)).toEqual(["agent", "ralph.yaml"]);
});

test("init --schemas names copies of the schemas by relative paths, once, and keeps each file's form", async () => {
  const backlog = "\ufeffstories:\r\n  - { id: S-001, title: First }\r\n";
  const project = newProject({ files: { [BACKLOG]: backlog, "ralph.yaml": '{ "checks": [] }' } });
  const named = backlog.replace("stories", "# yaml-language-server: $schema=schemas/backlog.schema.json\r\nstories");

  await project.run("init --schemas");
  expect([project.read(BACKLOG), project.read("ralph.yaml")]).toEqual([named, '{ "checks": [] }']);

  project.write({ "ralph.yaml": "checks: []\n", "agent/schemas/ralph.schema.json": "stale" });
  await project.run("init --schemas");
  expect(project.read(BACKLOG)).toBe(named);
  expect(project.read("ralph.yaml")).toBe(
    "# yaml-language-server: $schema=agent/schemas/ralph.schema.json\nchecks: []\n",
  );
  expect(JSON.parse(project.read("agent/schemas/ralph.schema.json")).properties).toHaveProperty("checks");
});
