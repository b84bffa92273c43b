import { expect, test } from "vitest";
import { toolsNamed } from "../../src/workflow/tool.ts";
import { newWorld } from "./world.ts";

const on = (tool, ...paths) => paths.map((path) => ({ tool, input: { path } }));
const running = (command) => [{ tool: "run_command", input: { command } }];

test.each([
  ["patch_file", on("edit_file", "src/a.ts", "src/b.ts"), {}, "allow"],
  ["patch_file", on("edit_file", "src/a.ts", "links/backlog"), { allow: ["patch_file", "Edit"] }, "deny"],
  ["patch_file", on("write_file", "src/c.ts", ".github/workflows/new.yml"), {}, "ask"],
  ["patch_file", on("edit_file", "src/a.ts"), { deny: ["Write(src/**)"] }, "deny"],
  ["patch_file", on("edit_file", "src/a.ts"), { deny: ["patch_file"] }, "deny"],
  ["patch_file", on("edit_file", "src/a.ts"), { deny: ["patch_file(src/**)"] }, "deny"],
  ["scaffold", on("write_file", "src/c.ts"), { ask: ["Edit"] }, "ask"],
  ["scaffold", on("write_file", "src/c.ts"), { deny: ["Write"] }, "deny"],
  ["bulk_file_operations", on("read_file", "src/a.ts", ".env"), {}, "ask"],
  ["bulk_file_operations", on("read_file", "src/a.ts"), { deny: ["Edit"] }, "allow"],
  ["bulk_file_operations", on("read_file", "src/a.ts"), { deny: ["Read(src/**)"] }, "deny"],
  ["run_tests", running("npm test -- test/a.test.ts"), {}, "allow"],
  ["run_tests", running("npm test && git push"), {}, "deny"],
  ["get_coverage", running("npm test -- --coverage"), { deny: ["Bash(npm test *)"] }, "deny"],
  ["get_coverage", on("read_file", "lcov.info"), { deny: ["Bash"] }, "allow"],
])("%s is judged by its acts: %j under %j gives %s", async (tool, acts, rules, action) => {
  expect((await newWorld({ kind: "node" }).call(tool, {}, { acts, ...rules })).action).toBe(action);
});

test("the sub-agent tools are allowed, unless a rule for Agent says otherwise", async () => {
  const { call } = newWorld();
  expect(toolsNamed("Task")).toHaveLength(10);
  for (const tool of toolsNamed("Task")) {
    expect((await call(tool, {})).action).toBe("allow");
    for (const rule of ["Agent", "explore_codebase"])
      expect((await call(tool, {}, { deny: [rule] })).action).toBe("deny");
  }
  const delegating = (role) => call("delegate", { role, task: "Look" }, { deny: ["Agent(planner)"] });
  expect([(await delegating("planner")).action, (await delegating("explore")).action]).toEqual(["deny", "allow"]);
});

test("the web tools are the researcher's, within the user's rules", async () => {
  const page = { url: "https://example.com/a" };
  const { call } = newWorld();
  const researcher = { call: (tool, input, rules?) => call(tool, input, { role: "web-researcher", ...rules }) };

  expect((await researcher.call("web_search", { query: "csv" })).action).toBe("allow");
  expect((await researcher.call("web_fetch", page, { deny: ["WebFetch(domain:example.com)"] })).action).toBe("deny");
  expect((await researcher.call("web_fetch", page, { deny: ["Web*"] })).action).toBe("deny");
  expect(await call("web_fetch", page, { role: "planner" })).toMatchObject({
    action: "ask",
    suggestions: ["WebFetch(domain:example.com)"],
  });
});

test("notes in memory and research are read and never written, though code may lie beside them", async () => {
  const { file, command } = newWorld({ notebooks: ["agent/memory", "agent/research"] });
  const decisions = await Promise.all([
    file("write_file", "agent/memory/new.md", { allow: ["Edit"] }),
    command("echo x > agent/Research/csv.MD"),
    file("read_file", "agent/memory/new.md"),
    file("write_file", "agent/memory/store.py"),
  ]);

  expect(decisions.map(({ action }) => action)).toEqual(["deny", "deny", "allow", "allow"]);
});
