// Notices when the operator has stashed a file that the loop writes. A write then would make `git stash pop` fail.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { literal } from "./git.ts";
import type { Repository } from "./repository.ts";

export class StashWatch {
  /** The stashes that are not waited for. */
  private readonly dismissed = new Set<string>();

  /** `path` is relative to the root, and undefined for a file outside the repository. */
  constructor(
    private readonly repository: Repository,
    private readonly base: string,
    private readonly path: string | undefined,
  ) {}

  /** Stops waiting for the stashes that there are now. */
  async dismiss(): Promise<void> {
    for (const stash of await this.stashes()) this.dismissed.add(stash);
  }

  /** Whether a stash holds changes to the file, which is still as that stash left it. */
  async holdsFile(): Promise<boolean> {
    const { repository, path, dismissed } = this;
    if (path === undefined) return false;
    const isSame = async (...range: string[]) =>
      (await repository.git.attempt(["diff", "--quiet", "--no-ext-diff", ...range, "--", literal(path)])).ok;
    for (const stash of await this.stashes()) {
      if (dismissed.has(stash)) continue;
      if (await isSame(`${stash}^`, stash)) dismissed.add(stash);
      else if (await isSame(`${stash}^`)) return true;
    }
    return false;
  }

  /** Lists the stashes that were made on the base; hooks make others in the worktrees. Asked often, so git is run only if it must be. */
  private async stashes(): Promise<string[]> {
    const { commonDir, git } = this.repository;
    const log = join(commonDir, "logs", "refs", "stash");
    let lines = existsSync(log) ? readFileSync(log, "utf8") : "";
    if (existsSync(join(commonDir, "reftable"))) lines = await git.run(["stash", "list", "--format=- %H %x09%gs"]);
    return [...lines.matchAll(/^\S+ (\S+) .*\t(?:WIP on|On) (\S+):/gm)].flatMap(([, stash = "", branch]) =>
      branch === this.base ? stash : [],
    );
  }
}
