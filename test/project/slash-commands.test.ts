import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { expanded, misspeltCommandWarning, slashCommands, usageOf } from "../../src/project/slash-commands.ts";
import { newProject } from "../support/project.ts";

function projectWith(commands) {
  const files = Object.entries(commands).map(([name, text]) => [`.claude/commands/${name}.md`, text]);
  return newProject({ stories: [], files: Object.fromEntries(files), git: false });
}

const promptOf = (request) => /<command name="\S+">\n(.*)\n<\/command>$/s.exec(request)[1];

test.each([
  ["Fix $ARGUMENTS now.", "12 $1 $&", "Fix 12 $1 $& now."],
  ["Move $1 to $2.", `"a b" c`, "Move a b to c."],
  ["Move $0 to $1.", "a 'b c'", "Move a to b c."],
  ["Move $ARGUMENTS[0] to $ARGUMENTS[1].", "a", "Move a to ."],
  ["---\narguments: [issue, branch]\n---\n$issue on $branch, in $HOME", "7 main", "7 on main, in $HOME"],
  ["It costs $5.", "", "It costs $5."],
  ["Tidy up.", "src", "Tidy up.\n\nARGUMENTS: src"],
])("%j with the arguments %j", (file, args, prompt) => {
  expect(promptOf(expanded(projectWith({ go: file }).root, `/go ${args}`))).toBe(prompt);
});

test("a project's commands are listed after ours, replace them, and are named for their subfolders", () => {
  const project = projectWith({
    test: "---\ndescription: Ours: the slow suite\nargument-hint: [suite] [seed]\n---\nRun it.",
    "git/commit": "# Write a message\n\nThe changes: !`git diff`",
    "api/route": "A route.",
    "web/route": "A page.",
    broken: "---\nargument-hint: x\n",
  });
  symlinkSync("missing", project.path(".claude/commands/dangling"));
  const listed = Object.fromEntries(slashCommands(project.root).map(usageOf));
  expect(listed).toMatchObject({
    "/diagram [subject]": "Draw a Mermaid diagram",
    "/test [suite] [seed]": "Ours: the slow suite",
    "/git:commit": "Write a message",
    "/broken": expect.stringContaining("The frontmatter is never closed"),
  });
  expect(expanded(project.root, "/commit")).toMatch(/^Write a message\n\n.*!`git diff`.*run it yourself/s);
  expect(misspeltCommandWarning(project.root, "/route")).toContain("Did you mean /api:route or /web:route?");
  expect(["/commit", "/health returns 500"].map((text) => misspeltCommandWarning(project.root, text))).toEqual([
    undefined,
    undefined,
  ]);
  expect(expanded(project.root, "/health returns 500, why?")).toBe("/health returns 500, why?");
  expect(() => expanded(project.root, "/explore")).toThrow("/explore needs more: /explore <question>");
  expect(expanded(project.root, "/usr/bin/env fails, why?")).toBe("/usr/bin/env fails, why?");
});
