// Other tools keep tracked files in a .ralph/ too.
import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { ensureFolder, recordPaths } from "../../src/record/paths.ts";
import { newProject } from "../support/project.ts";

const THEIRS = { ".ralph/PROMPT.md": "Go on\n" };

/** What git says after the record has been written to, and `files` added. */
function statusAfter(project, files = {}) {
  const paths = recordPaths(project.root);
  for (const file of [paths.journal, paths.state("S-1"), paths.transcript("run"), paths.editForm("S-1"), paths.log]) {
    ensureFolder(paths, dirname(file));
    writeFileSync(file, "ours");
  }
  project.write(files);
  return project.git("status", "--porcelain", "--untracked-files=all");
}

test("a folder that is ours alone ignores itself", () => {
  const project = newProject();
  expect(statusAfter(project)).toBe("");
  expect(project.read(".ralph/.gitignore")).toBe("*\n");
});

test.each([
  ["files", THEIRS, {}, ".ralph/specs/api.md"],
  ["tasks", { ".ralph/tasks/a.md": "a" }, {}, ".ralph/tasks/b.md"],
  ["own .gitignore", { ...THEIRS, ".ralph/.gitignore": "logs/\n" }, {}, ".ralph/fix_plan.md"],
  ["files, which an earlier run hid,", THEIRS, { ".ralph/.gitignore": "*\n" }, ".ralph/fix_plan.md"],
])("beside another tool's %s git sees what is new of theirs, and nothing of ours", (_what, files, left, added) => {
  const project = newProject({ files });
  project.write(left);
  expect(statusAfter(project, { [added]: "new" })).toBe(`?? ${added}`);
});
