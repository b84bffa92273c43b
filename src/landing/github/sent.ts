// What was pushed, a file for each branch. They lie in .git, which outlasts .ralph/.

import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn, writeAtomically } from "../../base/files.ts";
import { readStored, writeStored } from "../../base/stored-json.ts";
import type { Repository } from "../../git/repository.ts";
import type { Sent } from "../../github/pull-request.ts";

/** This and those of `branchFor` are the only branches that the loop pushes. */
export const RECORDS_BRANCH = "ralph/records";

export function branchFor(kind: "story" | "revert", id: string): string {
  return `ralph/${kind}/${id}`;
}

/** Returns the story whose branch of that kind this is, if it is one. */
export function storyOn(kind: "story" | "revert", branch: string): string | undefined {
  const prefix = branchFor(kind, "");
  return branch.startsWith(prefix) ? branch.slice(prefix.length) : undefined;
}

/** Whether a person has closed the request, so that it is not opened again unless there is something new to send. */
export function isDeclined({ at, request }: Sent): boolean {
  return at !== undefined && request === undefined;
}

export class SentBranches {
  private readonly folder: string;

  constructor({ commonDir }: Repository) {
    this.folder = join(commonDir, "ralph-tui", "sent");
  }

  read(branch: string): Sent | undefined {
    return readStored<Sent>(this.fileOf(branch));
  }

  all(): Sent[] {
    return namesIn(this.folder, ".json").flatMap((name) => readStored<Sent>(join(this.folder, name)) ?? []);
  }

  write(sent: Sent): void {
    mkdirSync(this.folder, { recursive: true });
    writeStored(this.fileOf(sent.branch), sent);
  }

  /** Changes `sent`, and its file. */
  update(sent: Sent, change: Partial<Sent>): void {
    const stored = this.read(sent.branch);
    Object.assign(sent, change);
    if (stored) this.write({ ...stored, ...change });
  }

  forget(branch: string): void {
    rmSync(this.fileOf(branch), { force: true });
  }

  /** A name that tells this checkout's rolling requests from those of any other clone. */
  get checkoutId(): string {
    const file = join(this.folder, "checkout");
    if (!existsSync(file)) {
      mkdirSync(this.folder, { recursive: true });
      writeAtomically(file, randomUUID().slice(0, 8), { flush: true });
    }
    return readFileSync(file, "utf8");
  }

  private fileOf(branch: string): string {
    return join(this.folder, `${encodeURIComponent(branch)}.json`);
  }
}
