import { expect, test } from "vitest";
import { loadRole } from "../../src/project/roles.ts";
import { ROLES } from "../../src/workflow/role.ts";
import { toolsNamed } from "../../src/workflow/tool.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

function reviewerFrom(content) {
  const root = temporaryFolder();
  writeFiles(root, { ".claude/agents/code-reviewer.md": content });
  return loadRole(root, "code-reviewer");
}

test.each(Object.keys(ROLES))("the built-in %s loads", (name) => {
  const role = loadRole(temporaryFolder(), name);
  expect(role.tools).toContain("read_file");
  expect(role.prompt).not.toMatch(/^---|^$/);
});

test("a replacement without frontmatter has the built-in role's tools", () => {
  const { tools } = loadRole(temporaryFolder(), "code-reviewer");
  expect(reviewerFrom("Be strict.\n\n---\nx\n")).toMatchObject({ prompt: "Be strict.\n\n---\nx", tools });
});

test.each([
  [
    "tools: Read, Edit, MultiEdit, WebFetch, Bash(git diff:*, Write)",
    { tools: ["Read", "Edit", "Bash"].flatMap(toolsNamed) },
  ],
  ["tools:\n- Grep\n- list_files # not Bash\nmodel: opus", { tools: ["search_files", "list_files"], model: "opus" }],
  ["tools: []\nmodel: inherit", { tools: [], model: undefined }],
  ["tools: Read, Write\ndisallowedTools: Write", { tools: toolsNamed("Read") }],
  [
    "tools: Read, Write, Edit, Bash\ndisallowedTools: write_file, edit_file, run_command",
    { tools: toolsNamed("Read") },
  ],
  ["tools: Agent\ndisallowedTools: explore_codebase", { tools: [] }],
  ["tools: Edit\ndisallowedTools: patch_file", { tools: ["edit_file"] }],
  ["tools: Task(Planner, mine), Bash(validator)", { subAgents: ["explore", "planner"] }],
  [
    'description: Use it: always. user: "hi"\ntools: [Read]',
    { description: 'Use it: always. user: "hi"', tools: toolsNamed("Read") },
  ],
  ["description: >\n  Two\n  lines", { description: "Two lines" }],
])("the frontmatter %j is understood", (frontmatter, role) => {
  const saved = `\ufeff---\n${frontmatter}\n---\nBe strict.\n`.replaceAll("\n", "\r\n");
  expect(reviewerFrom(saved)).toMatchObject({ ...role, prompt: "Be strict." });
});

test.each([
  ["---\ntools: Read\nBe strict.", "never closed"],
  ["---\ntools: Read\n---\n", "has no prompt"],
])("%j is refused", (content, message) => {
  expect(() => reviewerFrom(content)).toThrow(message);
});
