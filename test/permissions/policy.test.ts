import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { judge } from "../../src/permissions/policy.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { newWorld } from "./world.ts";

const FILES = [
  // path, reading, writing
  ["src/a.ts", "allow", "allow"],
  ["<worktree>/new/folder/file.ts", "allow", "allow"],
  ["<scratch>/notes.md", "allow", "allow"],
  ["agent/notes.md", "allow", "allow"],
  [".env.example", "allow", "allow"],
  [".github/CODEOWNERS", "allow", "allow"],
  ["src/deploy/plan.ts", "allow", "allow"],
  [".env", "ask", "ask"],
  ["web/.env.production", "ask", "ask"],
  [".github/workflows/new.yml", "allow", "ask"],
  [".claude/agents/reviewer.md", "allow", "ask"],
  ["web/CLAUDE.md", "allow", "ask"],
  ["<home>/notes.txt", "ask", "ask"],
  ["<checkout>-other/a.ts", "ask", "ask"],
  ["agent/backlog.yaml", "allow", "deny"],
  ["src/../agent/Backlog.yaml", "allow", "deny"],
  ["agent/ideas/new.md", "allow", "deny"],
  [".git", "allow", "deny"],
  ["links/backlog", "allow", "deny"],
  ["<checkout>/agent/PRD.md", "allow", "deny"],
  ["<checkout>/.ralph/tasks/S-001/plan.md", "allow", "deny"],
  ["<checkout>/.ralph/permissions.json", "ask", "deny"],
  ["<checkout>/.git/hooks/pre-commit", "ask", "deny"],
  ["<checkout>/src/a.ts", "ask", "deny"],
  ["links/checkout/src/a.ts", "ask", "deny"],
  ["links/dangling", "ask", "deny"],
  ["../S-002/src/a.ts", "ask", "deny"],
];

describe("file tools", () => {
  test.each(["state/worktrees/S-001", "shop/.worktrees/S-001"])("with the worktree at %s", async (worktreeAt) => {
    const world = newWorld({ worktreeAt });
    for (const [path, reading, writing] of FILES) {
      const expected = { read_file: reading, search_files: reading, write_file: writing, edit_file: writing };
      for (const [tool, action] of Object.entries(expected)) {
        const decision = await world.file(tool, path);
        expect.soft(decision.action, `${tool} ${path}`).toBe(action);
        const lifted = await world.file(tool, path, { allow: decision.suggestions });
        expect.soft(lifted.action, `${tool} ${path}, always`).toBe(action === "deny" ? "deny" : "allow");
      }
    }
    expect((await world.command("npm test && git add -A && rm -rf dist")).action).toBe("allow");
  });

  test("a pattern cannot lead out of the worktree", async () => {
    const world = newWorld();
    const actionOf = async (tool, input) => (await world.call(tool, input)).action;
    expect(await actionOf("list_files", {})).toBe("allow");
    expect(await actionOf("list_files", { pattern: "src/**/*.ts" })).toBe("allow");
    expect(await actionOf("search_files", { pattern: "/etc/passwd", glob: "*.ts" })).toBe("allow");
    expect(await actionOf("search_files", { pattern: "x", path: "src/a.ts", glob: "*.ts" })).toBe("allow");
    expect(await actionOf("search_files", { pattern: "KEY", glob: ".env" })).toBe("ask");
    expect(await actionOf("list_files", { pattern: "../**" })).toBe("ask");
    expect(await actionOf("list_files", { pattern: "*/../../*" })).toBe("ask");
    expect(await actionOf("list_files", { pattern: `${world.home}/.ssh/*` })).toBe("ask");
  });

  test("a scope given through a link means the same", async () => {
    const world = newWorld();
    const alias = join(temporaryFolder(), "alias");
    symlinkSync(world.home, alias);
    const scope = JSON.parse(JSON.stringify(world).replaceAll(world.home, alias));
    const writing = async (path) =>
      (await judge({ tool: "write_file", input: { path } }, { allow: [], ask: [], deny: [] }, scope)).action;
    expect(await writing(join(world.worktree, "a.ts"))).toBe("allow");
    expect(await writing(join(scope.worktree, "ralph.yaml"))).toBe("deny");
    expect(await writing(join(world.checkout, "a.ts"))).toBe("deny");
  });

  test("links that lead in a circle get a decision", async () => {
    const world = newWorld();
    symlinkSync("loop", join(world.worktree, "loop"));
    expect((await world.file("read_file", "loop/a")).action).toBe("allow");
  });
});

test("our own tools are allowed, and any other is asked", async () => {
  const world = newWorld();
  for (const tool of ["todo_write", "explore_codebase", "submit_verdict"]) {
    expect((await world.call(tool, {})).action).toBe("allow");
  }
  expect(await world.call("mcp__db__drop", {})).toMatchObject({ action: "ask", suggestions: ["mcp__db__drop"] });
  expect((await world.call("WebFetch", { url: "https://example.com/a" })).suggestions).toEqual([
    "WebFetch(domain:example.com)",
  ]);
});

test("relative paths start where the agent's shell is", async () => {
  const world = newWorld();
  const cwd = join(world.worktree, "agent");
  expect((await world.command("rm backlog.yaml", { cwd })).action).toBe("deny");
  expect((await world.file("write_file", "backlog.yaml", { cwd })).action).toBe("deny");
  expect((await world.command("touch CHANGELOG.md ../src/c.ts", { cwd })).action).toBe("allow");
  expect((await world.command("npm test", { cwd: world.checkout })).action).toBe("deny");
});

describe("the project's and the story's commands", () => {
  const commands = {
    setup: "yarn && npm install",
    format: "dprint fmt",
    checks: ["cd web && GOFLAGS=-x docker compose run --rm test", "make", "npx unlisted-checker"],
  };
  const storyCommands = ["npm run db:migrate", "make up (then look)"];

  test.each([
    ["dprint fmt src/a.ts", "allow"],
    ["GOFLAGS=-x docker compose run --rm test -k cart 2>&1 | tail", "allow"],
    ["npx unlisted-checker | tail", "allow"],
    ["npx unlisted-checker src", "allow"],
    ["npm run db:migrate && npm test", "allow"],
    ["dprint upgrade", "ask"],
    ["docker compose run --rm web", "ask"],
    ["npm install left-pad", "ask"],
    ["yarn global add serve", "ask"],
    ["make deploy", "ask"],
    ["dprint fmt > ~/out", "ask"],
    ["make up (then look)", "ask"],
  ])("`%s`: %s", async (line, action) => {
    expect((await newWorld({ commands, storyCommands }).command(line)).action).toBe(action);
  });
});

describe("permission dead ends", () => {
  test("a pipe to tail is allowed, and a chained unlisted command is the one part asked about", async () => {
    const world = newWorld();
    const rules = { allow: ["Bash(npm test)"] };
    expect((await world.command("npm test | tail -5", rules)).action).toBe("allow");
    expect(await world.command("npm test | tail -5 && docker ps", rules)).toEqual({
      action: "ask",
      rule: "default:unlisted",
      reason: "No rule allows `docker`; use the project's own scripts and tools if they can do the job.",
      suggestions: ["Bash(docker ps)"],
    });
  });

  test("a refusal says where the agent may write instead", async () => {
    const world = newWorld();
    for (const line of ["ls > ~/out", "ls > <checkout>/out"]) {
      expect((await world.command(line)).reason).toContain(`keep temporary files in ${world.scratch}`);
    }
  });

  test.each([
    ["an open quote", "echo 'a"],
    ["an error in a substitution", "echo $(ls | )"],
    ["an error in a nested shell", "sh -c 'if true'"],
    ["deep nesting", `${"$(".repeat(2000)}ls${")".repeat(2000)}`],
    ["a huge expansion", `echo ${"{a,b}".repeat(40)}`],
    ["a script that calls itself", `X='eval "$X"'; eval "$X"`],
  ])("%s is asked, whatever is allowed", async (_, line) => {
    const decision = await newWorld().command(line, { allow: ["Bash"] });
    expect(decision).toMatchObject({ action: "ask", rule: "default:unparsable", suggestions: [] });
  });

  test("a large file written by here-document, and a glob over many files, are allowed", async () => {
    const world = newWorld();
    writeFiles(world.worktree, Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`dist/${n}.js`, ""])));
    const line = `cat > big.txt <<'EOF'\n${"git push; $(rm -rf .)\n".repeat(20_000)}EOF\nrm dist/*.js`;
    expect((await world.command(line)).action).toBe("allow");
  });
});

test("the scripts of a package.json that starts with a byte order mark are looked into, as npm runs them", async () => {
  const world = newWorld();
  writeFiles(world.worktree, { "package.json": `\ufeff${JSON.stringify({ scripts: { ship: "git push" } })}\r\n` });

  expect(await world.command("npm run ship")).toMatchObject({ action: "ask", rule: "default:publishing" });
});

test("a rule on a command holds if it was pasted with no-break spaces", async () => {
  const decision = await newWorld().command("git log -3", { deny: ["Bash(git\u00a0log\u00a0*)"] });

  expect(decision.action).toBe("deny");
});
