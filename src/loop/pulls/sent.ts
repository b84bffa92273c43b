// What was pushed, a file for each branch. They lie in .git, which outlasts .ralph/.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn, writeAtomically } from "../../base/files.ts";
import type { Sent } from "../../github/pull-request.ts";
import { readJson } from "../../record/read.ts";
import type { Workshop } from "../workshop.ts";

/** These are the only branches that the loop pushes. */
export const RECORDS_BRANCH = "ralph/records";
export function branchFor(kind: "story" | "revert", id: string): string {
  return `ralph/${kind}/${id}`;
}

/** The story whose branch of that kind this is, if it is one. */
export function storyOn(kind: "story" | "revert", branch: string): string | undefined {
  const prefix = branchFor(kind, "");
  return branch.startsWith(prefix) ? branch.slice(prefix.length) : undefined;
}

export function readSent(shop: Workshop, branch: string): Sent | undefined {
  return readJson<Sent>(fileOf(shop, branch));
}

export function allSent(shop: Workshop): Sent[] {
  const folder = folderOf(shop);
  return namesIn(folder, ".json").flatMap((name) => readJson<Sent>(join(folder, name)) ?? []);
}

export function writeSent(shop: Workshop, sent: Sent): void {
  mkdirSync(folderOf(shop), { recursive: true });
  writeAtomically(fileOf(shop, sent.branch), JSON.stringify(sent), { flush: true });
}

/** Changes `sent`, and its file. */
export function noteSent(shop: Workshop, sent: Sent, change: Partial<Sent>): void {
  const stored = readSent(shop, sent.branch);
  Object.assign(sent, change);
  if (stored) writeSent(shop, { ...stored, ...change });
}

export function forgetSent(shop: Workshop, branch: string): void {
  rmSync(fileOf(shop, branch), { force: true });
}

/** Tells this checkout's rolling requests from those of any other clone. */
export function checkoutId(shop: Workshop): string {
  const file = join(folderOf(shop), "checkout");
  if (!existsSync(file)) {
    mkdirSync(folderOf(shop), { recursive: true });
    writeAtomically(file, randomUUID().slice(0, 8), { flush: true });
  }
  return readFileSync(file, "utf8");
}

function folderOf({ repository }: Workshop): string {
  return join(repository.commonDir, "ralph-tui", "sent");
}

function fileOf(shop: Workshop, branch: string): string {
  return join(folderOf(shop), `${encodeURIComponent(branch)}.json`);
}
