import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { EXIT, UserError } from "../base/errors.ts";
import { bootId, isAlive, processInfo } from "./processes.ts";

const TRIES = 5;

/**
 * Takes the loop's lock and returns the function that releases it, or throws if another loop holds it. Each contender
 * leaves a file named for its process, then looks for others. A dead process's file counts for nothing, so its lock is
 * taken at once, with no time-out to wait for and no race over who removes it.
 */
export async function takeLock(folder: string): Promise<() => void> {
  const self = processInfo(process.pid);
  if (!self) {
    const remedy = "Run it where /proc can be read or /bin/ps can be run, outside any sandbox that forbids both.";
    throw new UserError(`Processes cannot be listed here, so a running loop would go unseen. ${remedy}`, EXIT.failed);
  }
  const own = [self.pid, self.started, bootId()].join("_");
  const release = () => rmSync(join(folder, own), { force: true });
  mkdirSync(folder, { recursive: true });

  for (let tries = 1; ; tries++) {
    writeFileSync(join(folder, own), "");
    const others = readdirSync(folder).filter((name) => name !== own);
    const holder = others.find(isLive);
    if (!holder) {
      for (const name of others) rmSync(join(folder, name), { force: true });
      return release;
    }
    release();
    if (tries === TRIES) {
      const remedy = "There, run `ralph-tui` to attach to it, or `ralph-tui stop` to end it.";
      throw new UserError(
        `Another loop (process ${holder.split("_")[0]}) is running in this repository, or in another checkout of it. ${remedy}`,
        EXIT.failed,
      );
    }
    // Two that start together both step back; chance decides which returns first.
    await delay(Math.random() * 100);
  }
}

function isLive(name: string): boolean {
  const [pid, started, boot] = name.split("_");
  return boot === bootId() && isAlive({ pid: Number(pid), started: Number(started) });
}
