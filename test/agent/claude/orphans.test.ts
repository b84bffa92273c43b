// Claude Code gives each command a process group of its own. These run twice: with /proc, and without it as on a Mac.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { processInfo } from "../../../src/process/processes.ts";
import { MARK_VARIABLE } from "../../../src/process/system.ts";
import { WITHOUT_PROC } from "../../support/environment.ts";
import { runs } from "../../support/model.ts";
import { finishRun, startRun } from "./setup.ts";

test("an abort ends a running command and a detached one", async () => {
  const { host, request, result } = await startRun([runs("setsid sleep 50 & echo $! $$ > p; mv p pids; sleep 50")]);
  const file = join(request.worktree, "pids");
  await expect.poll(() => existsSync(file)).toBe(true);
  const reason = new Error("stopped");
  host.abort(reason);

  await expect(result).rejects.toBe(reason);
  const pids = readFileSync(file, "utf8").trim().split(" ").map(Number);
  expect(pids.map(processInfo)).toEqual([undefined, undefined]);
  expect(host.eventsOf("tool.end")).toMatchObject([{ ok: false }]);
});

test("what a command leaves in the background ends with the run", async () => {
  // A Mac does not show the environment of its own programs, such as sleep.
  const hidden = WITHOUT_PROC ? `env -u ${MARK_VARIABLE}` : "";
  const starts = (command) => runs(`${command} >/dev/null 2>&1 & echo $! >> pids`);
  const { request } = await finishRun([starts("nohup sleep 50 9<&-"), starts(`${hidden} sleep 50`)]);

  const pids = readFileSync(join(request.worktree, "pids"), "utf8").trim().split("\n").map(Number);
  expect(pids.map(processInfo)).toEqual([undefined, undefined]);
});
