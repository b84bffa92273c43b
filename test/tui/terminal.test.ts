// Taking the terminal over from a shell, and giving it back.
import { expect, test } from "vitest";
import { EXECUTABLE } from "../support/environment.ts";
import { newProject } from "../support/project.ts";
import { KEY, openTerminal } from "../support/terminal.ts";
import { stagedLoop } from "./staged-loop.ts";

test("a line typed ahead in the shell is carried out, Ctrl+Z goes back there until fg, and Ctrl+C for good", async () => {
  const project = newProject({ git: false });
  const loop = await stagedLoop(project);
  const screen = openTerminal(project, { shell: true });
  screen.press(`"${process.execPath}" "${EXECUTABLE}"\r:/add Typed ahead\r`);
  await screen.sees("▸○ S-001 Typed ahead");
  screen.press("\x1a");
  await screen.sees(/Stopped|Suspended/);
  expect(screen.isRestored()).toBe(true);
  screen.press('fg; echo "exit $?"\r');
  await screen.sees("▸○ S-001 Typed ahead");
  screen.press(KEY.ctrlC);
  await screen.sees("exit 130");
  expect([screen.isRestored(), loop.received("stop")]).toEqual([true, []]);
});

test.each([
  ["SIGTERM", (screen) => process.kill(screen.pid, "SIGTERM"), 143],
  ["SIGHUP", (screen) => process.kill(screen.pid, "SIGHUP"), 143],
  ["a crash", (_, loop) => loop.emit({ type: "loop.commands", checks: null }), 1],
])("the terminal is restored after %s, and another's loop is not stopped", async (_, end, exit) => {
  const project = newProject({ git: false });
  const loop = await stagedLoop(project);
  const screen = openTerminal(project);
  await screen.sees("paused");
  expect(screen.isRestored()).toBe(false);
  end(screen, loop);
  expect(await screen.exited).toBe(exit);
  expect(screen.isRestored()).toBe(true);
  expect(loop.received("stop")).toEqual([]);
});
