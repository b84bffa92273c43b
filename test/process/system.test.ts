// These run twice: with /proc, and without it as on a Mac.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { systemPrompt } from "../../src/agent/prompt.ts";
import { clearStaleLocks } from "../../src/git/locks.ts";
import { processInfo, workingIn } from "../../src/process/processes.ts";
import { cleanEnvironment, temporaryFolder, WITHOUT_PROC, writeFiles } from "../support/environment.ts";
import { role } from "../support/host.ts";
import { isRunning } from "../support/loop.ts";
import { newProject } from "../support/project.ts";

/** Runs a script that is no descendant of this process, and waits for its first output. Returns the way to end it. */
async function stranger(script, options) {
  const line = `sh -c 'echo $$ >&2; eval "$0"' "$0" &`;
  const { stdout, stderr } = spawn("sh", ["-c", line, script], { ...options, detached: true });
  const [[printed]] = await Promise.all([once(stderr, "data"), once(stdout, "data")]);
  const pid = Number.parseInt(printed, 10);
  await expect.poll(() => processInfo(processInfo(pid).parent)?.parent).not.toBe(process.pid);
  const end = async () => {
    if (isRunning(pid)) process.kill(-processInfo(pid).group, "SIGKILL");
    await expect.poll(() => isRunning(pid)).toBe(false);
  };
  onTestFinished(end);
  return { pid, end };
}

test("agents are told which system and shell they have", () => {
  const name = WITHOUT_PROC || process.platform === "darwin" ? "macOS" : "Linux";
  expect(systemPrompt(role("explore"), "")).toMatch(new RegExp(`The system is ${name}.* Commands run in /bin/bash`));
});

test("a process is found in its folder, whatever that is called", async () => {
  const cwd = join(temporaryFolder(), "Büro \\ 計画");
  mkdirSync(cwd);
  const { pid } = await stranger("echo; exec sleep 100", { cwd, env: cleanEnvironment() });

  expect(workingIn([pid, process.pid], cwd)).toEqual([pid]);
  expect(workingIn([pid], cwd.slice(0, -1))).toEqual([]);
});

test("the index's lock stays while its git waits for an editor, and goes once that is dead", async () => {
  const project = newProject({ files: { "a.js": "" } });
  project.write({ "a.js": "edited" });
  const env = { ...project.env, GIT_EDITOR: "echo; sleep 100; true" };
  const git = await stranger("exec git commit --all", { cwd: project.root, env });
  const isLeft = () => {
    clearStaleLocks([project.path(".git/index.lock")], project.root);
    return project.has(".git/index.lock");
  };

  expect(isLeft()).toBe(true);
  await git.end();
  expect([project.has(".git/index.lock"), isLeft()]).toEqual([true, false]);
});

test("a lock stays while any program has it open, as an editor's own git library does", async () => {
  const folder = temporaryFolder();
  const lock = join(folder, "index.lock");
  await stranger(`echo; exec sleep 100 4>${lock}`, { cwd: "/", env: cleanEnvironment() });
  await expect.poll(() => existsSync(lock)).toBe(true);

  clearStaleLocks([lock], folder);

  expect(existsSync(lock)).toBe(true);
});

test("a lock that all branches share stays while a git of our own runs", async () => {
  const folder = temporaryFolder();
  const names = ["index.lock", "packed-refs.lock", "reftable/tables.list.lock"];
  writeFiles(folder, Object.fromEntries(names.map((name) => [name, ""])));
  const git = spawn("git", ["hash-object", "--stdin"], { cwd: temporaryFolder(), env: cleanEnvironment() });
  onTestFinished(() => void git.kill());
  const left = () => {
    clearStaleLocks(
      names.map((name) => join(folder, name)),
      folder,
    );
    return names.filter((name) => existsSync(join(folder, name)));
  };

  expect(left()).toEqual(names.slice(1));
  git.stdin.end();
  await once(git, "exit");
  expect(left()).toEqual([]);
});
