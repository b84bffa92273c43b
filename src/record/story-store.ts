// The one reader and writer of each story's state.json.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { messageOf } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { replaceFileSync } from "../base/locked-file.ts";
import { parseStored, storedJson } from "../base/stored-json.ts";
import { applyFact, type Fact, type StoryLog } from "../workflow/facts.ts";
import { NO_PROGRESS, type Progress, type StoryState, stateSchema } from "../workflow/progress.ts";
import { withLastBriefed } from "./owner.ts";
import type { RecordPaths } from "./paths.ts";
import { ensureFolder } from "./paths.ts";
import { rebuildProgress } from "./rebuild-state.ts";

/** Facts that a power cut may lose. A later one, or the step's outcome, brings them to the disk. */
const UNSYNCED: Fact["type"][] = [
  "spent",
  "spent_unknown",
  "stage_heard",
  "built",
  "diff_checked",
  "warned",
  "checks_ran",
  "story_commands_ran",
  "worktree_left",
  "worktree_opened",
  "claimed",
  "branch_read",
  "applied",
  "consulted",
  "landing_started",
  "pull_request_opened",
  "restarted",
];

const NO_STATE: StoryState = { progress: NO_PROGRESS };
const STATES_KEPT = 64;

/** A state file's bytes and what they mean. */
interface Reading {
  bytes: Buffer;
  state: StoryState;
  /** If the file is damaged: where it is to be kept. */
  aside?: string;
}

/**
 * Any number of processes may each have a store: a fact is applied to the file as it is, under a lock.
 * Every method throws a LaterFormatError for a file that a later release wrote, and leaves that as it is.
 */
export class StoryStore {
  private readonly readings = new Map<string, Reading>();

  constructor(private readonly paths: RecordPaths) {}

  /** Returns the story's state. That of a damaged file is rebuilt from the journal, and saved with the next fact. */
  read(id: string): StoryState {
    return this.load(id).state;
  }

  /** Applies facts in one write, and returns the new state. A function makes its fact from the state under the lock. */
  record(id: string, ...facts: (Fact | ((state: StoryState) => Fact))[]): StoryState {
    const file = this.paths.state(id);
    const applyTo = (reading: Reading) => {
      let { state } = reading;
      let flush = reading.aside !== undefined;
      for (const each of facts) {
        const fact = typeof each === "function" ? each(state) : each;
        state = applyFact(state, fact);
        flush ||= !UNSYNCED.includes(fact.type);
      }
      return { state, flush };
    };
    const seen = this.load(id);
    const expected = applyTo(seen);
    if (expected.state === seen.state && !seen.aside) return seen.state;

    ensureFolder(this.paths, dirname(file));
    const written = replaceFileSync(file, expected, () => {
      const reading = this.load(id);
      if (reading.aside) writeFileSync(reading.aside, reading.bytes, { flush: true });
      const { state } = reading === seen ? expected : applyTo(reading);
      const bytes = Buffer.from(storedJson(state));
      return { result: { bytes, state }, from: reading.bytes, to: bytes };
    });
    return this.remember(id, written).state;
  }

  /** Moves a task folder away whole, so that another story can have its id. Returns its path in the checkout, if there was one. */
  putAway(id: string): string | undefined {
    const { paths } = this;
    if (!existsSync(paths.task(id))) return undefined;
    const folder = join(ensureFolder(paths, paths.replaced), `${id}-${Date.now()}`);
    renameSync(paths.task(id), folder);
    return relative(dirname(paths.durable), folder);
  }

  /** Returns the part of the store that is about one story. */
  logOf(id: string): StoryLog<Fact> {
    const read = () => this.read(id);
    return {
      get state() {
        return read();
      },
      record: async (fact) => void this.record(id, fact),
    };
  }

  private load(id: string): Reading {
    const file = this.paths.state(id);
    if (!existsSync(file)) return { bytes: Buffer.alloc(0), state: NO_STATE };
    const bytes = readFileSync(file);
    const known = this.readings.get(id);
    if (known?.bytes.equals(bytes)) return known;
    const { state, damage } = parseState(this.paths, id, bytes.toString());
    if (state) return this.remember(id, { bytes, state });
    const aside = `${file}.damaged-${sha256(bytes, 8)}`;
    const rebuilt = `${damage} It is kept as ${basename(aside)}, and rebuilt from the journal and git.`;
    const progress = withLastBriefed(this.paths, id, rebuildProgress(this.paths, id));
    return this.remember(id, { bytes, aside, state: { progress, rebuilt } });
  }

  private remember(id: string, reading: Reading): Reading {
    if (this.readings.size >= STATES_KEPT) this.readings.clear();
    this.readings.set(id, reading);
    return reading;
  }
}

/** Reads a story's state only to show it. It never throws or repairs: a file that cannot be used comes back as a `fault`. */
export function inspectState(paths: RecordPaths, id: string): StoryState & { fault?: string; isRefused?: boolean } {
  const file = paths.state(id);
  try {
    const { state, damage } = existsSync(file)
      ? parseState(paths, id, readFileSync(file, "utf8"))
      : { state: NO_STATE };
    if (state) return { ...state, fault: state.rebuilt };
    return { ...NO_STATE, fault: `${damage} The loop will keep it aside and rebuild it.` };
  } catch (error) {
    return { ...NO_STATE, fault: messageOf(error), isRefused: true };
  }
}

/** Returns a story's progress to show, with any fault of its file as a warning. */
export function readProgress(paths: RecordPaths, id: string): Progress {
  const { progress, fault } = inspectState(paths, id);
  return fault ? { ...progress, warnings: [fault, ...progress.warnings] } : progress;
}

function parseState(paths: RecordPaths, id: string, text: string): { state?: StoryState; damage?: string } {
  const file = paths.state(id);
  const json = parseStored(file, text);
  if (json === undefined) return { damage: `${file} is damaged: it is not whole JSON.` };
  const { data, error } = stateSchema.safeParse(json);
  const place = error?.issues[0]?.path.join(".") || "the top level";
  if (!data) return { damage: `${file} is damaged: it has the wrong kind of value at ${place}.` };
  return { state: { ...data, progress: withLastBriefed(paths, id, data.progress) } };
}
