import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { childEnvironment } from "../../src/process/environment.ts";
import { processInfo } from "../../src/process/processes.ts";
import { Shell } from "../../src/process/shell.ts";
import { MARK_VARIABLE } from "../../src/process/system.ts";
import { addToLedger } from "../../src/process/tree.ts";
import { cleanEnvironment, temporaryFolder } from "../support/environment.ts";
import { isRunning } from "../support/loop.ts";

function newShell() {
  const cwd = temporaryFolder();
  const shell = new Shell(cleanEnvironment());
  return { cwd, shell, pidIn: (file) => readFileSync(join(cwd, file), "utf8").trim() };
}

test("a command that waits for input gets none", async () => {
  const { shell, cwd } = newShell();
  expect(await shell.run("read line; echo got:$line; exit 3", { cwd })).toMatchObject({
    ok: false,
    code: 3,
    output: "got:\n",
  });
});

test("a command that never ends is killed, even if it ignores SIGTERM, and its output so far is returned", async () => {
  const { shell, cwd, pidIn } = newShell();
  const result = await shell.run("trap '' TERM; sleep 100 & echo $! > child; echo started; wait", {
    cwd,
    timeout: 1000,
  });
  expect(result).toMatchObject({ ok: false, timedOut: true, output: "started\n" });
  expect(isRunning(pidIn("child"))).toBe(false);
});

test("a detached child that holds the output open does not outlive its command, and a bystander does", async () => {
  const { shell, cwd, pidIn } = newShell();
  let bystander;
  const onOutput = () => (bystander ??= spawn("sleep", ["100"], { cwd, env: shell.env }));
  onTestFinished(() => void bystander.kill());

  const detach =
    "(setsid sh -c 'echo $$ > child; exec sleep 100' &); (setsid sh -c 'echo $$ > daemon; cd /; exec sleep 100' &); echo go; until [ -s child -a -s daemon ]; do sleep 0.01; done";
  expect(await shell.run(detach, { cwd, onOutput })).toMatchObject({ ok: true });
  expect([pidIn("child"), pidIn("daemon"), bystander.pid].map(isRunning)).toEqual([false, false, true]);
});

test("the next owner of a ledger ends a child whose pid was never noted, but no group that only has an old number", async () => {
  const { shell, cwd, pidIn } = newShell();
  const ledger = temporaryFolder();
  const start = (file, env = {}) =>
    spawn("sh", ["-c", `sleep 100 & echo $! > ${file}`], {
      cwd,
      env: { ...shell.env, ...env },
      detached: true,
      stdio: "ignore",
    });
  const [ours, theirs] = [start("ours", { [MARK_VARIABLE]: "a" }), start("theirs")];
  await Promise.all([once(ours, "exit"), once(theirs, "exit")]);
  const bystander = Number(pidIn("theirs"));
  onTestFinished(() => void process.kill(bystander));
  const { started } = processInfo(process.pid);
  addToLedger(ledger, { root: { pid: -1, started }, cwd, mark: "a" });
  addToLedger(ledger, { root: { pid: theirs.pid, started }, cwd, mark: "b" });

  await shell.keepLedger(ledger);

  expect([pidIn("ours"), bystander].map(isRunning)).toEqual([false, true]);
});

test("the next start removes a killed one's temporary folders, and no other", async () => {
  const [ledger, other] = [temporaryFolder(), temporaryFolder()];
  const { shell } = newShell();
  await shell.keepLedger(ledger);
  const { path } = shell.temporaryFolder("agent-");
  shell.temporaryFolder().remove();
  expect(readdirSync(ledger)).toHaveLength(1);
  writeFileSync(join(ledger, "ralph-damaged"), other);

  await newShell().shell.keepLedger(ledger);

  expect([existsSync(path), existsSync(other), readdirSync(ledger)]).toEqual([false, true, []]);
});

test("a variable that is withheld later on is gone from the very next command", async () => {
  const [shell, cwd] = [new Shell({ ...cleanEnvironment(), LATE_KEY: "secret" }), temporaryFolder()];
  const printed = async () => String((await shell.launch("env", [], { cwd, timeout: 10_000 })).stdout);
  expect(await printed()).toContain("LATE_KEY");
  shell.withhold(["LATE_KEY"]);
  expect(await printed()).not.toContain("LATE_KEY");
});

test("an abort ends the command and rejects with its reason", async () => {
  const { shell, cwd } = newShell();
  const abort = new AbortController();
  const running = shell.run("echo go; sleep 100", {
    cwd,
    signal: abort.signal,
    onOutput: () => abort.abort(new Error("enough")),
  });
  await expect(running).rejects.toThrow("enough");
});

test("of a flood, the start and the end are kept", async () => {
  const { shell, cwd } = newShell();
  const { output } = await shell.run("echo first; yes | head -c 30000000; echo last", { cwd });
  expect(output.length).toBeLessThan(7_000_000);
  expect([output.slice(0, 6), output.slice(-5)]).toEqual(["first\n", "last\n"]);
});

test("a program that cannot start says why", async () => {
  const { shell, cwd } = newShell();
  expect(await shell.runProgram("no-such-program", [], { cwd })).toMatchObject({
    ok: false,
    output: expect.stringContaining("ENOENT"),
  });
});

test("children inherit the operator's variables, but none of our secrets", () => {
  const env = {
    PATH: "/bin",
    ANTHROPIC_API_KEY: "a",
    ANTHROPIC_AUTH_TOKEN: "b",
    RALPH_DISCORD_WEBHOOK: "c",
    ROUTER_KEY: "d",
    GIT_DIR: "e",
  };
  expect(Object.keys(childEnvironment(env, "ROUTER_KEY")).filter((name) => name in env)).toEqual(["PATH"]);
});
