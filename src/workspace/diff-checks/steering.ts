// Finds the changed files that will act outside the sandbox. Inline code can write them with nobody asked.
import { posix } from "node:path";
import { covers, literalGlob } from "../../base/globs.ts";
import { STEERING_AT_ROOT, STEERING_NAMES } from "../../workflow/steering-files.ts";
import type { Change } from "./change.ts";

/** Returns a line for each. `folder` is the project's, from the top of the repository. */
export function changedSteeringFiles({ files }: Change, folder = ""): string[] {
  const atRoot = STEERING_AT_ROOT.flatMap((path) => [path, posix.join(folder, path)]).map(literalGlob);
  const globs = [...atRoot, ...STEERING_NAMES.map((name) => `**/${name}`)].flatMap((glob) => [glob, `${glob}/**`]);
  return files
    .filter((path) => covers(globs, path))
    .map((path) => `${path} steers CI, deployment, git's hooks or agents, and changed. Does the story require that?`);
}
