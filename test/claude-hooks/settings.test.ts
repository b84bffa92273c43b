import { expect, test } from "vitest";
import { HOOK_EVENTS } from "../../src/clients/claude-hooks/input.ts";
import { SETTINGS_FILE, settingsWithHooks } from "../../src/clients/claude-hooks/settings.ts";
import { newProject } from "../support/project.ts";
import { spawnIn } from "./setup.ts";

const projectWith = (settings) => newProject({ git: false, files: { [SETTINGS_FILE]: settings } });

test("init --hooks keeps what is there, does it once, and adds commands that are harmless without ralph-tui", async () => {
  const theirs = { matcher: "Bash", hooks: [{ type: "command", command: "./guard.sh" }] };
  const before = { hooks: { PreToolUse: [theirs], Notification: [theirs] }, permissions: { deny: ["Read(.env)"] } };
  const project = projectWith(JSON.stringify(before, null, "\t"));

  expect((await project.run("init --hooks")).stdout).toMatch(/Added the hooks.*\nThe hooks do nothing until/);

  const text = project.read(SETTINGS_FILE);
  const { hooks, ...rest } = JSON.parse(text);
  expect(text).toMatch(/^\{\n\t"hooks"/);
  expect([rest, hooks.Notification, hooks.PreToolUse[0]]).toEqual([
    { permissions: before.permissions },
    [theirs],
    theirs,
  ]);
  for (const event of HOOK_EVENTS) {
    const { command } = hooks[event].at(-1).hooks[0];
    expect(command).toContain(`ralph-tui hook ${event}`);
    expect(await spawnIn(project, "sh", ["-c", command])).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
  }
  expect((await project.run("init --hooks")).stdout).toContain("it has the hooks");
  expect(project.read(SETTINGS_FILE)).toBe(text);
});

test("init --hooks refuses malformed settings and writes nothing at all", async () => {
  const project = projectWith('{ "hooks": ');
  const { exitCode, stderr } = await project.run("init --hooks");
  expect([exitCode, project.read(SETTINGS_FILE), project.has("ralph.yaml")]).toEqual([2, '{ "hooks": ', false]);
  expect(stderr).toContain(".claude/settings.json is not valid JSON");
});

test.each([
  ["[]", "an object at the top level"],
  ["null", "an object at the top level"],
  ['{"hooks": []}', "an object at `hooks`"],
  ['{"hooks": {"Stop": "x"}}', "a list at `hooks.Stop`"],
])("settings of the wrong shape are refused: %s", (settings, words) => {
  expect(() => settingsWithHooks(projectWith(settings).root)).toThrow(words);
});
