// Writes a story's state.json: its progress, and what a crash must not make the loop forget.
import { dirname } from "node:path";
import { writeAtomically } from "../base/files.ts";
import { NO_PROGRESS, type StoryState } from "../workflow/progress.ts";
import { ensureFolder, type RecordPaths } from "./paths.ts";
import { readState } from "./read.ts";

/** On disk when this returns, unless `fsync` is false. */
export function writeDurably(paths: RecordPaths, file: string, value: unknown, fsync = true): void {
  ensureFolder(paths, dirname(file));
  writeAtomically(file, `${JSON.stringify(value, null, 2)}\n`, { flush: fsync });
}

export function writeState(paths: RecordPaths, story: string, state: StoryState, fsync = true): void {
  writeDurably(paths, paths.state(story), { v: 1, ...state }, fsync);
}

/** Lets a story that has landed be built again, which the loop otherwise takes for an editor's stale buffer. */
export function forgetLanding(paths: RecordPaths, story: string): void {
  const state = readState(paths, story);
  if (state.progress.ended !== "landed") return;
  const { totalCost, commits } = state.progress;
  writeState(paths, story, { progress: { ...NO_PROGRESS, totalCost, commits } });
}

/** Call as the operator gives feedback, so that the same words as last time are not taken for an editor's stale buffer. */
export function expectFeedback(paths: RecordPaths, story: string): void {
  const state = readState(paths, story);
  if (state.progress.ended !== "landed" || state.progress.rework === undefined) return;
  writeState(paths, story, { ...state, progress: { ...state.progress, rework: undefined } });
}
