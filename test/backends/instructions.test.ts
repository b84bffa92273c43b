// What a project and its user have written for Claude Code holds on every back end.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { governingDocs, missingDocs } from "../../src/project/docs.ts";
import { ENGINEER } from "../agent/api/harness.ts";
import { stagedStory } from "../stage/setup.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { calls, runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

/** Each file holds a word that starts with IN_. */
const wordsIn = (value) => (JSON.stringify(value).match(/IN_\w+/g) ?? []).sort();
const reads = (path) => calls("read_file", { path });

const INSTRUCTIONS = {
  "CLAUDE.md": "@AGENTS.md",
  "AGENTS.md": `IN_agents. See @docs/1.md, @./part.md#top and **@with\\ space.md**; not \`@code.md\` or me@mail.md.

<!-- IN_comment @commented.md -->

~~~
@fenced.md
~~~

@package.json @missing.md @CLAUDE.md`,
  ".claude/CLAUDE.md": "IN_dot_claude",
  ".claude/rules/style.md": "---\ndescription: IN_frontmatter\n---\nIN_rule",
  ".claude/rules/deep/sql.md": "---\npaths:\n  - src/**\n---\nIN_scoped",
  ".claude/rules/notes.txt": "IN_no_rule",
  "CLAUDE.local.md": "IN_local",
  "docs/1.md": "IN_hop2 @2.md",
  "docs/2.md": "IN_hop3 @3.md",
  "docs/3.md": "IN_hop4 @4.md",
  "docs/4.md": "IN_hop5",
  "part.md": "IN_part",
  "with space.md": "IN_space",
  "package.json": '{"name": "IN_package"}',
  ...Object.fromEntries(["code", "mail", "commented", "fenced"].map((name) => [`${name}.md`, `IN_${name}`])),
  "src/CLAUDE.md": "IN_folder @more.md",
  "src/more.md": "IN_folder_import",
  "src/lib/a.js": "",
  "src/lib/b.js": "",
};
const AT_THE_START = "agents dot_claude hop2 hop3 hop4 local package part rule scoped space".split(" ");

describe.each(["api", "claude"])("on %s", (backend) => {
  async function step(steps, { files = {}, home = {}, config = {}, local = {} }) {
    const project = newProject({ stories: [story("S-001")], config: { checks: [], ...config }, files, claude: true });
    writeFiles(project.env.HOME, home);
    project.write(local);
    const model = await scriptedModel({ [ENGINEER]: [[...steps, writes("a.txt", "a")]] });
    const { exitCode, all } = await project.run(`--ci --step --backend ${backend}`, { model });
    expect(exitCode, all).toBe(0);
    return { project, model, words: model.requests().map(({ body }) => wordsIn(body)) };
  }

  test("the instructions arrive once each, with their imports, and a folder's own when a file there is read", async () => {
    const { words } = await step([reads("src/lib/a.js"), reads("src/lib/b.js")], { files: INSTRUCTIONS });

    const expected = (names) => names.map((name) => `IN_${name}`).sort();
    expect(words[0]).toEqual(expected(AT_THE_START));
    expect(words.at(-1)).toEqual(expected([...AT_THE_START, "folder", "folder_import"]));
  });

  test("an import brings in nothing that the agent could not read", async () => {
    const files = {
      "CLAUDE.md": "IN_root @.env @token.txt @vault/key.md @~/own.md",
      ".gitignore": ".env\ntoken.txt\n",
      "vault/key.md": "IN_denied",
    };
    const { words } = await step([], {
      files,
      local: { ".env": "KEY=IN_env", "token.txt": "IN_ignored" },
      home: { "own.md": "IN_home" },
      config: { copy: [".env"], permissions: { deny: ["Read(vault/**)"] } },
    });

    expect(words[0]).toEqual(["IN_root"]);
  });

  test("the user's own ask and deny rules hold, and their allow rules lift nothing", async () => {
    const permissions = { allow: ["Bash(docker *)"], ask: ["Bash(touch asked)"], deny: ["Edit(private/**)"] };
    const { project } = await step([runs("touch asked"), runs("touch private/a"), runs("docker ps")], {
      home: { ".claude/settings.json": JSON.stringify({ permissions }) },
    });

    expect(project.journal("permission.decision").slice(0, 3)).toMatchObject([
      { action: "ask", rule: "Bash(touch asked)" },
      { action: "deny", rule: "Edit(private/**)" },
      { action: "ask" },
    ]);
  });
});

test("the user's rules are found in CLAUDE_CONFIG_DIR, where `/path` also means that folder", async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { "settings.json": '{"permissions": {"deny": ["Read(/notes/**)"]}}', "notes/a.md": "" });
  const steps = [reads(join(folder, "notes/a.md")), reads("notes/a.md")];
  const staged = await stagedStory({ [ENGINEER]: [steps] }, { env: { CLAUDE_CONFIG_DIR: folder } });
  await staged.run("implement");

  const decisions = staged.events.filter(({ type }) => type === "permission.decision");
  expect(decisions.slice(0, 2)).toMatchObject(Array(2).fill({ action: "deny", rule: "Read(/notes/**)" }));
});

function projectOf(files) {
  const root = join(temporaryFolder(), "shop");
  writeFiles(root, files);
  return { root, backlogFile: join(root, "agent/backlog.yaml") };
}

test("instructions in .claude/ alone are the project's, and a rule for some paths says which", () => {
  const project = projectOf({
    ".claude/CLAUDE.md": "Mine",
    ".claude/rules/a.md": '---\npaths: ["*.sql"]\n---\nQuote.',
  });

  expect(governingDocs(project)).toMatchObject([
    { path: ".claude/CLAUDE.md", authority: expect.stringContaining("safety") },
    { text: 'This applies only to files that match: ["*.sql"]\n\nQuote.' },
  ]);
  expect(missingDocs(project).has("CLAUDE.md")).toBe(false);
});

test("no import leads out of the project, by a link either, and no document is given twice", () => {
  const project = projectOf({
    "AGENTS.md": "@../out.md @link.md @AGENTS.md @agent/PRD.md @a.png",
    "../out.md": "Out",
    "agent/PRD.md": "PRD",
    "a.png": "\0",
  });
  symlinkSync("../out.md", join(project.root, "link.md"));
  symlinkSync("AGENTS.md", join(project.root, "CLAUDE.md"));

  expect(governingDocs(project).map(({ path }) => path)).toEqual(["CLAUDE.md", "agent/PRD.md"]);
});
