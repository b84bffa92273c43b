// What .ralph/errands/ holds: one file for each ad-hoc run, which outlasts the loop that ran it.

import { basename } from "node:path";
import type { Source } from "../../backlog/proposals/source.ts";
import { UserError } from "../../base/errors.ts";
import { namesIn } from "../../base/files.ts";
import { readStored, writeStored } from "../../base/stored-json.ts";
import type { RecordPaths } from "../../record/paths.ts";
import { ensureFolder } from "../../record/paths.ts";
import type { Exchange } from "../../stage/ad-hoc-brief.ts";
import type { AdHocRun } from "../../workflow/event.ts";

export interface AdHocRecord extends AdHocRun {
  /** `open`: it changed files, which wait to be filed or dropped. */
  state: "running" | "open" | "closed";
  /** Whether the agent got as far as an answer. */
  answered: boolean;
  keepsChanges: boolean;
  /** The requests and answers that this one follows up, oldest first. */
  earlier?: Exchange[];
  /** What became of its changes, once they are filed or dropped. */
  settled?: string;
  /** What it plans from, if it ends in a proposal. */
  source?: Source;
}

export function readAdHocRun(paths: RecordPaths, id: string): AdHocRecord | undefined {
  return readStored<AdHocRecord>(paths.errand(basename(id)));
}

/** Lists the planning runs under way. Those of a killed loop are listed too, until the next start. */
export function runningProposals(paths: RecordPaths): { id: string; source: Source }[] {
  return allAdHocRuns(paths).flatMap(({ id, state, source }) => (state === "running" && source ? { id, source } : []));
}

export function allAdHocRuns(paths: RecordPaths): AdHocRecord[] {
  return adHocIds(paths).flatMap((id) => readAdHocRun(paths, id) ?? []);
}

export function adHocIds(paths: RecordPaths): string[] {
  return namesIn(paths.errands, ".json").map((name) => basename(name, ".json"));
}

export function saveAdHocRun(paths: RecordPaths, run: AdHocRecord): AdHocRecord {
  ensureFolder(paths, paths.errands);
  writeStored(paths.errand(run.id), run);
  return run;
}

/** Returns the id, and throws if that run is still at work. */
export function requireEnded(paths: RecordPaths, id: string): string {
  if (readAdHocRun(paths, id)?.state !== "running") return id;
  throw new UserError(`An agent is still at work on ${id}. Wait for it, or abort it.`);
}
