import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findRoot, openProject } from "../../src/project/locate.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

/** `files` are empty, but for those given as [path, content]. */
function folderWith(files) {
  const top = temporaryFolder();
  writeFiles(top, Object.fromEntries(files.map((file) => (Array.isArray(file) ? file : [file, ""]))));
  return top;
}

const SANDBOX = "p/.claude-sandbox/agent/backlog.yaml";

test.each([
  ["a bare folder", ["p/backlog.yaml"], { cwd: "p" }, "p/backlog.yaml"],
  ["agent/ before the root", ["p/backlog.yaml", "p/agent/backlog.yaml"], { cwd: "p" }, "p/agent/backlog.yaml"],
  ["inside agent/", ["p/agent/backlog.yaml"], { cwd: "p/agent" }, "p/agent/backlog.yaml"],
  ["the sandbox, from a subfolder", ["p/.git", SANDBOX, "p/a/b/c"], { cwd: "p/a/b" }, SANDBOX],
  ["a package's own", ["p/.git", "p/backlog.yaml", "p/a/agent/backlog.yaml"], { cwd: "p/a" }, "p/a/agent/backlog.yaml"],
  ["the config's", [["p/ralph.yaml", "backlog: x/b.yml"], "p/x/b.yml", "p/backlog.yaml"], { cwd: "p/x" }, "p/x/b.yml"],
  ["the flag's, from elsewhere", ["q/.git", "p/.git", "p/x/b.yml"], { cwd: "q", backlog: "p/x/b.yml" }, "p/x/b.yml"],
  ["the flag's, without git", [SANDBOX], { cwd: ".", backlog: SANDBOX }, SANDBOX],
  [
    "one kept outside",
    ["p/.git", ["p/ralph.yaml", "backlog: ../b.yml"], "b.yml"],
    { cwd: "p", backlog: "b.yml" },
    "b.yml",
  ],
])("finds %s", (_, files, { cwd, backlog }, found) => {
  const top = folderWith(files);
  const project = openProject({ cwd: join(top, cwd), backlog: backlog && join(top, backlog) });
  expect(project).toMatchObject({ root: join(top, "p"), backlogFile: join(top, found) });
});

test.each([
  ["its own ralph.yaml and backlog", ["p/a/ralph.yaml", "p/a/agent/backlog.yaml", "p/backlog.yaml"], "p/a"],
  ["a ralph.yaml, in a repository without a backlog", ["p/a/ralph.yaml"], "p/a"],
  ["a ralph.yaml, while only the top has a backlog", ["p/a/ralph.yaml", "p/backlog.yaml"], "p"],
])("for a folder with %s, the project is found", (_, files, root) => {
  const top = folderWith(["p/.git", "p/a/src/x", ...files]);
  expect(findRoot({ cwd: join(top, "p/a/src") })).toBe(join(top, root));
});

test("never looks above the checkout, and says what to do", () => {
  const cwd = join(folderWith(["backlog.yaml", "p/.git"]), "p");
  expect(findRoot({ cwd })).toBe(cwd);
  expect(() => openProject({ cwd })).toThrow(/No backlog was found.*ralph-tui init/);
  expect(() => openProject({ cwd, backlog: join(cwd, "no/such.yaml") })).toThrow(/--backlog: .* does not exist/);
});

test("without git, a backlog that is yet to be made belongs to the working folder", () => {
  const cwd = folderWith([]);
  expect(findRoot({ cwd, backlog: "plans/work.yaml" })).toBe(cwd);
});

test("the root is a real path", () => {
  const top = folderWith(["p/backlog.yaml"]);
  symlinkSync(join(top, "p"), join(top, "link"));
  expect(findRoot({ cwd: join(top, "link") })).toBe(join(top, "p"));
});
