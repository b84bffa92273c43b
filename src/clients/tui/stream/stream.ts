// One story's output as the screen holds it: the end of its stream file, folded into a document.

import { existsSync } from "node:fs";
import { StreamReader } from "../../../record/follow.ts";
import type { Event } from "../../../workflow/event.ts";
import type { Document } from "../text/document.ts";
import { type Line, span, textOf } from "../text/line.ts";
import { entryLines } from "./entry-lines.ts";
import { type Entry, Transcript } from "./transcript.ts";

/** How much of a stream is read and kept. `deep` is for an operator who searches or goes back beyond `recent`. */
const DEPTHS = {
  recent: { bytes: 1_000_000, entries: 1000 },
  deep: { bytes: 32_000_000, entries: 20_000 },
};

const STREAMS_KEPT = 4;

/** Which calls show their whole output. A call goes by its key, since a sub-agent's lines shift the blocks below. */
export interface Folds {
  expanded: boolean;
  /** The calls that are the other way. */
  exceptions?: ReadonlySet<string>;
  picked?: string;
}

/** A tool call or a check. */
export interface Call {
  key: string;
  block: number;
}

export function isExpanded({ expanded, exceptions }: Folds, key: string | undefined): boolean {
  return key && exceptions?.has(key) ? !expanded : expanded;
}

export class Stream {
  /** Counts the updates that changed it. A stream changes in place, so this is what a selector compares. */
  version = 0;
  private transcript = new Transcript();
  private readonly reader: StreamReader;
  private readonly drawn = new WeakMap<Entry, { width: number; expanded: boolean; lines: Line[] }>();
  private skipped = false;

  constructor(
    readonly id: string,
    private readonly path: string,
    readonly depth: keyof typeof DEPTHS = "recent",
  ) {
    this.reader = new StreamReader(path, DEPTHS[depth].bytes);
  }

  get isEmpty(): boolean {
    return this.transcript.entries.length === 0;
  }

  /** Whether the file holds earlier output than this does. */
  get isPartial(): boolean {
    return this.skipped || this.transcript.dropped > 0;
  }

  /** Reads what is new. `held` is the block that a reader has scrolled back to, which must stay. */
  update(held?: number): "unchanged" | "grown" | "restarted" {
    const { entries } = DEPTHS[this.depth];
    if (held !== undefined && this.transcript.entries.length > 2 * entries) return "unchanged";
    const { events, restarted, skipped } = this.reader.read();
    if (restarted) this.transcript = new Transcript();
    this.skipped = skipped || (this.skipped && !restarted);
    const hasGap = skipped && !this.isEmpty;
    if (hasGap) this.transcript.add(this.gap());
    for (const event of events) this.transcript.add(event);
    this.transcript.trim(entries, restarted ? undefined : held);
    if (!restarted && !hasGap && events.length === 0) return "unchanged";
    this.version++;
    return restarted ? "restarted" : "grown";
  }

  /** The blocks at which stages start. */
  stages(): number[] {
    const { entries, dropped } = this.transcript;
    return entries.flatMap((entry, index) =>
      entry.kind === "event" && /^(stage|landing)\.start$/.test(entry.event.type) ? [dropped + index] : [],
    );
  }

  calls(): Call[] {
    const { entries, dropped } = this.transcript;
    return entries.flatMap((entry, index) => {
      const key = keyOf(entry);
      return key ? { key, block: dropped + index } : [];
    });
  }

  document(folds: Folds = { expanded: false }): Document {
    const { entries, dropped } = this.transcript;
    return {
      first: dropped,
      end: dropped + entries.length,
      linesAt: (block, width) => {
        const entry = entries[block - dropped];
        if (!entry) return [];
        const key = keyOf(entry);
        const lines = this.linesOf(entry, width, isExpanded(folds, key));
        if (key && key === folds.picked) return [[span(textOf(lines[0] ?? []), "inverse")], ...lines.slice(1)];
        return block === 0 && lines[0]?.length === 0 ? lines.slice(1) : lines;
      },
    };
  }

  private gap(): Event {
    const text = `More came at once than is shown here. It is in ${this.path}.`;
    return { v: 1, ts: new Date().toISOString(), type: "notice", level: "info", text };
  }

  private linesOf(entry: Entry, width: number, expanded: boolean): Line[] {
    const drawn = this.drawn.get(entry);
    if (drawn?.width === width && drawn.expanded === expanded) return drawn.lines;
    const lines = entryLines(entry, width, expanded);
    this.drawn.set(entry, { width, expanded, lines });
    return lines;
  }
}

/**
 * Returns a function that gives a story's stream, read to its end. The last few are kept, since reading one afresh
 * takes longer than all the rest of a key.
 */
export function streamOpener(): (id: string, path: string) => Stream {
  let kept: Stream[] = [];
  return (id, path) => {
    const stream = (existsSync(path) && kept.find((each) => each.id === id)) || new Stream(id, path);
    stream.update();
    kept = [...kept.filter((each) => each.id !== id && !each.isEmpty), stream].slice(-STREAMS_KEPT);
    return stream;
  };
}

/** What identifies a tool call or a check. Other entries have no key. */
function keyOf(entry: Entry): string | undefined {
  if (entry.kind === "tool") return `${entry.call.ts} ${entry.call.id}`;
  return entry.kind === "check" ? `${entry.check.ts} ${entry.check.command}` : undefined;
}
