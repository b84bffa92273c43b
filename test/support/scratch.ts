// Runs once around the whole suite, and gives it one temporary folder that is removed afterwards.
import { existsSync, mkdtempSync, readFileSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Git and the loop sync many small files, which is quicker in memory. */
const MEMORY = "/dev/shm";

export function setup() {
  const folder = mkdtempSync(join(isUsable(MEMORY) ? MEMORY : tmpdir(), "ralph-"));
  process.env.TMPDIR = folder;
  // What runs in a worker must talk to the tests' own servers, whatever proxy this machine has.
  for (const name of Object.keys(process.env)) if (/^(https?|no)_proxy$/i.test(name)) delete process.env[name];
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** In a container it is often small, or mounted noexec. */
function isUsable(folder) {
  const mounts = existsSync("/proc/mounts") ? readFileSync("/proc/mounts", "utf8").split("\n") : [];
  const mount = mounts.findLast((line) => line.split(" ")[1] === folder);
  if (!mount || /\b(noexec|ro)\b/.test(mount)) return false;
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize > 2e9;
}
