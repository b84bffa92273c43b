// Programs that only a few tests need. `.ci/run` installs them, and without one its tests are skipped.
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";

/** A program of one of the conda environments in the folder that `RALPH_TEST_PROGRAMS` names. */
function installed(environment, name) {
  const folder = process.env.RALPH_TEST_PROGRAMS;
  return [folder && join(folder, environment, "bin", name)].find((file) => file && existsSync(file));
}

export const NODES = [20, 22, 24].map((version) => ({ version, node: installed(`node${version}`, "node") }));
/** A git that knows reftable, which came with 2.45. */
export const NEW_GIT = installed("git", "git");
export const TEMPORAL = installed("temporal", "temporal");
export const GIT_CRYPT = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "git-crypt"))
  .find(existsSync);

/** Puts programs on the PATH of a clean environment, by name, in the place of any that are there. */
export function putOnPath({ PATH }, programs) {
  for (const [name, file] of Object.entries(programs)) {
    rmSync(join(PATH, name), { force: true });
    symlinkSync(file, join(PATH, name));
  }
}
