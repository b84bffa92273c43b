import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { UserError } from "../../src/base/errors.ts";
import { keepRules } from "../../src/permissions/rules.ts";
import { writeFiles } from "../support/environment.ts";
import { newWorld } from "./world.ts";

describe("syntax", () => {
  test.each([
    ["Bash", "docker ps", true],
    ["Bash(*)", "docker ps", true],
    ["run_command(docker ps)", "docker ps", true],
    ["Bash(docker ps)", "docker ps -a", false],
    ["Bash(docker ps *)", "docker ps", true],
    ["Bash(docker ps *)", "docker psql", false],
    ["Bash(docker ps*)", "docker psql", true],
    ["Bash(docker ps:*)", "docker ps -a", true],
    ["Bash(docker ps:*)", "docker psql", false],
    ["Bash(docker * web)", "docker compose logs web", true],
    ["Bash(docker * web)", "docker compose logs db", false],
    ["Bash(docker ps *)", "A=1 timeout 5 docker  'ps' 2>&1 | head", true],
    ["Bash(docker ps *)", "docker ps && docker rm x", false],
    ["Bash(docker ps *)", "docker ps $(docker rm x)", false],
    ["Bash(docker ps *)", "PATH=. docker ps", false],
    ["Bash(PATH=* docker ps)", "PATH=. docker ps", true],
    ["Bash(docker ps *)", "docker ps > ~/out", false],
    ["Bash(docker ps && docker images)", "docker ps && docker images", true],
    ["Bash(docker rm \\*)", "docker rm x", false],
    ["Bash(find *)", "find . -exec docker rm {} +", false],
    ["Bash(uv run *)", "uv run alembic upgrade head", true],
    ["Bash(npm run *)", "npm run deploy", true],
    ["Bash(python *)", "python - <<EOF\nprint(1)\nEOF", true],
    ["Bash(cat *)", 'cat "$FILE"', true],
    ["Bash", 'rm "$FILE"', false],
    ["Bash", "$PROGRAM push", false],
    ["Bash", "CDPATH=agent; ls", false],
    ["Edit(~/out)", "ls > ~/out", true],
    ["Read(.env)", "cat .env", true],
    ["Read(.env)", "echo x > .env", false],
    ["Edit(.env)", "cp .env.example .env && cat .env", true],
  ])("%s with `%s`: allowed is %s", async (rule, line, isAllowed) => {
    expect((await newWorld().command(line, { allow: [rule] })).action).toBe(isAllowed ? "allow" : "ask");
  });

  test("paths follow .gitignore, from the anchor that the rule names", async () => {
    const world = newWorld();
    const rows = [
      ["a.ts", "src/a.ts", true],
      ["./a.ts", "src/a.ts", false],
      ["*.ts", "web/src/app.ts", true],
      ["src/*.ts", "src/a.ts", true],
      ["src/*.ts", "src/deep/a.ts", false],
      ["src/**", "src/deep/.hidden", true],
      ["src", "src/deep/a.ts", true],
      ["/src/", "src/a.ts", true],
      ["/src", "srcs/a.ts", false],
      ["./**", "README.md", true],
      ["**/*.{pem,key}", "web/tls.key", true],
      ["src/(shop)/**", "src/(shop)/page.tsx", true],
      ["src/(shop)/*.tsx", "src/shop/page.tsx", false],
      ["src/*/(shop)/*.tsx", "src/app/(shop)/page.tsx", true],
      ["src/**", "<checkout>/src/a.ts", true],
      [`/${world.checkout}/src/**`, "src/a.ts", true],
      ["~/.ssh/**", "<home>/.ssh/config", true],
      ["~/.ssh/**", "~/.ssh/config", true],
      [`/${world.home}/*.txt`, "<home>/notes.txt", true],
      [`${world.home}/*.txt`, "<home>/notes.txt", false],
      ["agent/**", "links/backlog", true],
      ["links/**", "links/backlog", true],
    ];
    for (const [pattern, path, matches] of rows) {
      const { action } = await world.file("read_file", path, { deny: [`Read(${pattern})`] });
      expect.soft(action === "deny", `${pattern} on ${path}`).toBe(matches);
    }
  });

  test("an Edit rule covers every way of writing, and a Read rule every way of reading", async () => {
    const world = newWorld();
    const rules = { deny: ["Edit(src/a.ts)", "Read(docs/**)"] };
    const decisions = await Promise.all([
      ...["write_file", "edit_file"].map((tool) => world.file(tool, "src/a.ts", rules)),
      ...["read_file", "list_files", "search_files"].map((tool) => world.file(tool, "docs", rules)),
      ...["ls > src/a.ts", "sed -i 1d src/*.ts", "rm -r src", "wc < docs/guide.md"].map((line) =>
        world.command(line, rules),
      ),
    ]);
    expect(decisions.map(({ action }) => action)).toEqual(Array(9).fill("deny"));
    expect((await world.command("cat src/a.ts > docs/copy.md", rules)).action).toBe("allow");
  });

  test("an allow rule does not follow a link out of what it names", async () => {
    const decision = await newWorld().file("read_file", "links/checkout/README.md", { allow: ["Read(links/**)"] });
    expect(decision.action).toBe("ask");
  });

  test.each([
    ["mcp__db", "mcp__db__query", {}, "allow"],
    ["mcp__db__*", "mcp__db__query", {}, "allow"],
    ["mcp__db", "mcp__dbx__query", {}, "ask"],
    ["WebFetch(domain:example.com)", "WebFetch", { url: "https://example.com/a" }, "allow"],
    ["WebFetch(domain:example.com)", "WebFetch", { url: "https://example.com.example.org" }, "ask"],
    ["Bash", "WebSearch", {}, "ask"],
  ])("%s with the tool %s %j: %s", async (rule, tool, input, action) => {
    expect((await newWorld().call(tool, input, { allow: [rule] })).action).toBe(action);
  });
});

describe("precedence", () => {
  test("deny beats ask beats allow, and the decision names the rule", async () => {
    const world = newWorld();
    const rules = { allow: ["Bash(docker *)"], ask: ["Bash(docker rm *)"], deny: ["Bash(docker rm -f *)"] };
    expect(await world.command("docker ps", rules)).toMatchObject({ action: "allow", rule: "Bash(docker *)" });
    expect(await world.command("docker rm x", rules)).toMatchObject({
      action: "ask",
      rule: "Bash(docker rm *)",
      suggestions: [],
    });
    expect(await world.command("docker rm -f x", rules)).toMatchObject({
      action: "deny",
      rule: "Bash(docker rm -f *)",
    });
  });

  test.each([
    ["Bash(npm test *)", "CI=1 timeout 9 npm test"],
    ["Bash(curl *)", "/usr/bin/curl localhost"],
    ["Bash(git log *)", "git -C src --no-pager log"],
    ["Bash(curl * | sh)", "curl localhost | sh"],
    ["Bash", "> out.txt"],
  ])("the deny rule %s holds against `%s`, even as a check", async (rule, line) => {
    const world = newWorld({ commands: { checks: [line] } });
    expect(await world.command(line, { deny: [rule] })).toMatchObject({ action: "deny", rule });
  });

  test("a rule can take away a tool of ours", async () => {
    expect((await newWorld().call("explore_codebase", {}, { deny: ["Task"] })).action).toBe("deny");
  });
});

describe("sources", () => {
  test("ralph.yaml, both of Claude Code's files and the local file all count", async () => {
    const world = newWorld();
    writeFiles(world.checkout, {
      ".claude/settings.json":
        '\uFEFF{"model": "x", "permissions": {"allow": ["Bash(b)", "not a rule"], "deny": ["Bash(e)"]}}',
      ".claude/settings.local.json": '{"permissions": {"allow": ["Bash(c)", "Bash(e)"]}}',
      ".ralph/permissions.json": '{"allow": ["Bash(d)"]}',
    });
    expect((await world.command("a; b; c; d", { allow: ["Bash(a)"] })).action).toBe("allow");
    expect((await world.command("e")).action).toBe("deny");
  });

  test("settings in the worktree, where an agent could write them, do not count", async () => {
    const world = newWorld();
    writeFiles(world.worktree, { ".claude/settings.json": '{"permissions": {"allow": ["Bash"]}}' });
    expect((await world.command("docker ps")).action).toBe("ask");
  });

  test.each([
    [".claude/settings.json", "{ nope", /settings\.json cannot be read as JSON.*Correct the file/],
    [
      ".claude/settings.local.json",
      '{"permissions": {"deny": "Bash"}}',
      /local\.json .* at permissions\.deny\. Rules are lists/,
    ],
    [".ralph/permissions.json", "[]", /permissions\.json .* at the top level/],
    [
      ".ralph/permissions.json",
      '{"allow": ["Bash(ls"]}',
      /permissions\.json has "Bash\(ls", which is not a rule\. Write/,
    ],
  ])("%s holding %s is a problem", (file, content, message) => {
    const world = newWorld();
    writeFiles(world.checkout, { [file]: content });
    expect(() => world.command("ls")).toThrow(UserError);
    expect(() => world.command("ls")).toThrow(message);
  });

  test.each([
    ["npm test", /ralph\.yaml: permissions\.deny has "npm test", which is not a rule/],
    ["Bash()", /not a rule/],
    ["bash(rm *)", /Did you mean "Bash"\?/],
  ])("%s in ralph.yaml is a problem", (rule, message) => {
    expect(() => newWorld().command("ls", { deny: [rule] })).toThrow(message);
  });
});

describe('answering "always"', () => {
  test("keeps each rule once, for later runs", async () => {
    const world = newWorld();
    const { suggestions } = await world.command("docker ps && docker images");
    keepRules(world.localFile, suggestions);
    keepRules(world.localFile, ["Bash(docker ps)", "WebSearch"]);

    expect(JSON.parse(readFileSync(world.localFile, "utf8"))).toEqual({
      allow: ["Bash(docker ps)", "Bash(docker images)", "WebSearch"],
    });
    expect(readdirSync(dirname(world.localFile))).toEqual(["permissions.json", "tasks"]);
    expect((await world.command("docker images")).action).toBe("allow");
  });

  test("never overwrites a file that it cannot read", () => {
    const world = newWorld();
    writeFiles(world.checkout, { ".ralph/permissions.json": '{"allow": ["Bash(a)",]}' });
    expect(() => keepRules(world.localFile, ["Bash(b)"])).toThrow(UserError);
    expect(readFileSync(world.localFile, "utf8")).toBe('{"allow": ["Bash(a)",]}');
  });

  test.each([
    ["npm run deploy 2>&1 | tail", ["Bash(npm run deploy)"]],
    ["ls > ~/out.txt", ["Edit(/<home>/out.txt)"]],
    ["docker rm web*", ["Bash(docker rm web\\*)"]],
    ["docker exec web grep '\\(a\\\\*\\)'", ["Bash(docker exec web grep '\\\\(a\\\\\\\\\\*\\\\)')"]],
    ["echo 'print(1)' | python", ["Bash(echo 'print(1)' | python)"]],
    ["ID=3; docker rm $ID", ["Bash(ID=3; docker rm $ID)"]],
    ["a; b; c; d; e", ["Bash(a; b; c; d; e)"]],
  ])("`%s` suggests %j", async (line, rules) => {
    const world = newWorld();
    const allow = rules.map((rule) => rule.replace("<home>", world.home));
    expect((await world.command(line)).suggestions).toEqual(allow);
    expect((await world.command(line, { allow })).action).toBe("allow");
  });

  test("a rule suggested for a file allows that file and not its neighbour", async () => {
    const world = newWorld();
    for (const name of ["a.txt", "[id] (1)*.txt", "{a,b}!+@|.txt", "back\\slash"]) {
      const { suggestions: allow } = await world.file("write_file", `<home>/elsewhere/${name}`);
      expect.soft((await world.file("write_file", `<home>/elsewhere/${name}`, { allow })).action, name).toBe("allow");
      expect.soft((await world.file("write_file", "<home>/elsewhere/i 1.txt", { allow })).action, name).toBe("ask");
    }
  });

  test("no rule is suggested that would open the whole home folder", async () => {
    expect(await newWorld().file("list_files", "/")).toMatchObject({ action: "ask", suggestions: [] });
  });
});
