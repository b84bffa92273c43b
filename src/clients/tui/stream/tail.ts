// Prints the streams of one story, or of all, as they grow.
import { existsSync, readdirSync, statSync } from "node:fs";
import { StreamReader, watchLive } from "../../../record/follow.ts";
import type { RecordPaths } from "../../../record/paths.ts";
import { readLive } from "../../../record/read.ts";
import { type Line, lineWidth, printLines, span } from "../text/line.ts";
import { hang } from "../text/wrap.ts";
import { StreamPrinter } from "./printer.ts";

/** After this long without news, a message or a call is printed as far as it has come. */
const QUIET_MS = 500;
/** How far a file's time may lag the clock. */
const CLOCK_SLACK_MS = 1000;
const MOST_BYTES = 16_000_000;
/** The width where neither standard output nor standard error is a terminal. */
const PIPE_WIDTH = 120;

export class Tail {
  /** Called when a stream may have grown. The streams are watched only while it is set. */
  onChange?: () => void;
  private readonly sources = new Map<string, { reader: StreamReader; printer: StreamPrinter }>();
  private readonly watchers = new Map<string, () => Promise<void>>();
  private lookedAt = Date.now();
  /** The story whose lines were printed last. */
  private speaker?: string;
  /** Whether each line starts with its story's id. Stories that run side by side take turns too often for headings. */
  private labels = false;
  private quiet?: NodeJS.Timeout;

  constructor(
    private readonly paths: RecordPaths,
    private readonly only: string | undefined,
  ) {}

  /** Prints what is new. */
  print(): void {
    const { active, last } = readLive(this.paths);
    const current = this.only ? [this.only] : [...(last ? [last] : []), ...active].map(({ story }) => story);
    this.labels ||= !this.only && active.length > 1;
    for (const id of new Set([...this.written(), ...current])) {
      const { reader, printer } = this.sourceOf(id);
      printer.width = fullWidth() - (this.labels ? lineWidth(labelOf(id)) : 0);
      const { events, skipped } = reader.read();
      const gap = skipped ? [[span(`… earlier output is in ${this.paths.stream(id)}`, "dim")]] : [];
      this.write(id, [...gap, ...printer.add(events)]);
      if (events.length === 0) continue;
      clearTimeout(this.quiet);
      this.quiet = setTimeout(() => this.flush(), QUIET_MS);
    }
    this.watchOnly(this.onChange ? current : []);
  }

  close(): void {
    this.print();
    this.flush();
  }

  /** The streams written since the last look, oldest first. A quick story may come and go between two snapshots. */
  private written(): string[] {
    if (this.only || !existsSync(this.paths.live)) return [];
    const since = this.lookedAt - CLOCK_SLACK_MS;
    this.lookedAt = Date.now();
    const time = (id: string) => statSync(this.paths.stream(id), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return readdirSync(this.paths.live, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => ({ id: name, at: time(name) }))
      .filter(({ at }) => at >= since)
      .sort((a, b) => a.at - b.at)
      .map(({ id }) => id);
  }

  private sourceOf(id: string) {
    const source = this.sources.get(id) ?? {
      reader: new StreamReader(this.paths.stream(id), MOST_BYTES),
      printer: new StreamPrinter(fullWidth()),
    };
    this.sources.set(id, source);
    return source;
  }

  private watchOnly(ids: string[]): void {
    for (const [id, stop] of this.watchers) if (!ids.includes(id) && this.watchers.delete(id)) void stop();
    for (const id of ids) {
      if (this.watchers.has(id)) continue;
      const stop = watchLive(this.paths, this.paths.stream(id), () => this.onChange?.());
      this.watchers.set(id, stop);
    }
  }

  private flush(): void {
    clearTimeout(this.quiet);
    for (const [id, { printer }] of this.sources) this.write(id, printer.flush());
  }

  private write(id: string, lines: Line[]): void {
    if (lines.length === 0) return;
    const heading = id === this.speaker ? [] : [...(this.speaker ? [[]] : []), [span(`━━ ${id}`, "cyan", "bold")]];
    this.speaker = id;
    printLines(this.labels ? hang(labelOf(id), lines, labelOf(id)) : [...heading, ...lines]);
  }
}

function labelOf(id: string): Line {
  return [span(id, "cyan"), span(" │ ", "dim")];
}

function fullWidth(): number {
  return process.stdout.columns || process.stderr.columns || PIPE_WIDTH;
}
