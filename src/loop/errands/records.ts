// What .ralph/errands/ holds: one file an errand, which outlasts the loop that ran it.
import { basename } from "node:path";
import type { Source } from "../../backlog/proposals/source.ts";
import { namesIn } from "../../base/files.ts";
import type { RecordPaths } from "../../record/paths.ts";
import { writeDurably } from "../../record/progress.ts";
import { readJson } from "../../record/read.ts";
import type { AdHocRun } from "../../workflow/event.ts";

export interface AdHocRecord extends AdHocRun {
  /** `open`: it changed files, which wait to be filed or dropped. */
  state: "running" | "open" | "closed";
  /** Whether the agent got as far as an answer. */
  answered: boolean;
  keepsChanges: boolean;
  /** Of an errand that ends in a proposal. */
  source?: Source;
}

export function readAdHocRun(paths: RecordPaths, id: string): AdHocRecord | undefined {
  return readJson<AdHocRecord>(paths.errand(basename(id)));
}

/** The planning runs under way, if a loop is running; a killed one leaves its own until the next start. */
export function runningProposals(paths: RecordPaths): { id: string; source: Source }[] {
  return allAdHocRuns(paths).flatMap(({ id, state, source }) => (state === "running" && source ? { id, source } : []));
}

export function allAdHocRuns(paths: RecordPaths): AdHocRecord[] {
  return adHocIds(paths).flatMap((id) => readAdHocRun(paths, id) ?? []);
}

export function adHocIds(paths: RecordPaths): string[] {
  return namesIn(paths.errands, ".json").map((name) => basename(name, ".json"));
}

export function saveAdHocRun(paths: RecordPaths, errand: AdHocRecord): AdHocRecord {
  writeDurably(paths, paths.errand(errand.id), { v: 1, ...errand });
  return errand;
}
