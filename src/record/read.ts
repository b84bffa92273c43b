// Reads the record from outside the loop. Any file may be missing, or half written by a loop that was killed.

import { existsSync, readFileSync } from "node:fs";
import { unlessItFails } from "../base/errors.ts";
import { tryReadText } from "../base/files.ts";
import type { StandingHold } from "../workflow/hold.ts";
import { type Live, NOT_STARTED } from "../workflow/live.ts";
import type { RecordPaths } from "./paths.ts";

/** The last snapshot that a loop wrote. Whether that loop still lives, only its socket tells. */
export function readLive(paths: RecordPaths): Live {
  const live = { ...NOT_STARTED, ...readJson<Live>(paths.snapshot) };
  return { ...live, holds: Object.fromEntries(Object.entries(live.holds).map(([id, hold]) => [id, withKind(hold)])) };
}

/** Upgrades a hold that release 0.1 wrote. Those have no kind, but their wording can no longer change. */
function withKind(hold: StandingHold): StandingHold {
  if (hold.kind) return hold;
  if (hold.reason.startsWith("Its plan waits for approval.")) return { ...hold, kind: "plan" };
  return { ...hold, kind: hold.reason.startsWith("Waiting for ") ? "remote" : "person" };
}

/** What happened to a story, oldest first. */
export function readTimeline(paths: RecordPaths, story: string): { ts: string; text: string }[] {
  const lines = tryReadText(paths.timeline(story))?.matchAll(/^- (\S+) (.*)$/gm) ?? [];
  return [...lines].map(([, ts = "", text = ""]) => ({ ts, text }));
}

/** Reads a JSON file that we wrote ourselves and can do without. Undefined if it is absent or torn. */
export function readJson<T>(path: string): T | undefined {
  return existsSync(path) ? unlessItFails(() => JSON.parse(readFileSync(path, "utf8"))) : undefined;
}
