import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Shell } from "../../src/process/shell.ts";
import { cleanEnvironment, temporaryFolder } from "../support/environment.ts";
import { isRunning } from "../support/loop.ts";

function newShell() {
  const cwd = temporaryFolder();
  const shell = new Shell({ ...cleanEnvironment(), INHERITED: "yes" });
  const sh = async (script, { args = [], ...options } = {}) => {
    const answer = await shell.launch("sh", ["-c", script, "sh", ...args], { cwd, timeout: 30_000, ...options });
    return { ...answer, stdout: String(answer.stdout) };
  };
  return { cwd, shell, sh };
}

test("any argument, variable and input reaches the command as it is, and the shell acts on none of it", async () => {
  const { sh } = newShell();
  const special = fc.constantFrom(..."'\"\\\n\r\t $`!%-;}*0c\x01\x7f\x81āĈ語😀", "\\c", "\\0", "$(exit)");
  const word = fc.string({ unit: special });
  const input = fc.string({ unit: fc.oneof(special, fc.constant("\0")) });

  await fc.assert(
    fc.asyncProperty(fc.array(word), word, input, async (args, value, input) => {
      const answer = await sh(`printf '%s|' "$VALUE" "$@"; cat >&2`, { args, env: { VALUE: value }, input });
      expect(answer).toEqual({ code: 0, stdout: `${[value, ...args].join("|")}|`, stderr: input });
    }),
    { numRuns: 60 },
  );
  await expect(sh("true", { args: ["a\0b"] })).rejects.toThrow("NUL");
});

test("commands in a row share a launcher and nothing else, and commands at once each get their own output", async () => {
  const { sh } = newShell();
  const script = "echo $PPID $INHERITED $OWN";
  const first = await sh(script, { env: { INHERITED: undefined, OWN: "mine" } });
  const launcher = Number.parseInt(first.stdout, 10);
  expect([first.stdout, (await sh(script)).stdout]).toEqual([`${launcher} mine\n`, `${launcher} yes\n`]);

  const inputs = ["a", "b", "c"].map((letter) => letter.repeat(300_000));
  const answers = await Promise.all(inputs.map((input) => sh("cat; exit 1", { input })));
  expect(answers).toEqual(inputs.map((stdout) => ({ code: 1, stdout, stderr: "" })));
  await expect.poll(() => isRunning(launcher)).toBe(false);
});

test("a command that hangs, is killed or fails takes what it started with it", async () => {
  const { sh, shell, cwd } = newShell();
  const file = join(cwd, "stray");
  const strayOf = async (ending, interfere = () => {}) => {
    rmSync(file, { force: true });
    const answer = sh(`setsid sleep 100 & echo $! > next; mv next stray; ${ending}`);
    await expect.poll(() => existsSync(file)).toBe(true);
    interfere();
    return [(await answer).code, isRunning(readFileSync(file, "utf8"))];
  };

  expect(await strayOf("wait", () => shell.endOlderThan(-1))).toEqual([null, false]);
  expect(await strayOf("kill -9 $$")).toEqual([null, false]);
  expect(await strayOf("kill -9 $PPID; wait")).toEqual([null, false]);
  expect(await strayOf("exit 128")).toEqual([128, false]);
  expect((await sh("sleep 100", { timeout: 50 })).code).toBe(null);
});

test("a folder that was replaced is entered anew, and a missing folder or program is an error", async () => {
  const { sh, shell, cwd } = newShell();
  await sh("touch old");
  rmSync(cwd, { recursive: true });
  mkdirSync(cwd);
  expect(await sh("touch new; ls")).toMatchObject({ code: 0, stdout: "new\n" });
  expect(await shell.launch("absent", [], { cwd, timeout: 30_000 })).toMatchObject({ code: 127 });

  await sh("true");
  rmSync(cwd, { recursive: true });
  const failure = { code: 126, stderr: expect.stringContaining(cwd) };
  expect([await sh("true"), await sh("true")]).toMatchObject([failure, failure]);
});
