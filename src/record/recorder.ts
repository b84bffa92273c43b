// The one way out for events: redacted once, then written to the journal, the streams, loop.json and the audit log.

import { existsSync, rmSync } from "node:fs";
import { writeAtomically } from "../base/files.ts";
import { mapStrings, type Redact } from "../base/secrets.ts";
import { headAndTail } from "../base/text.ts";
import { type Emit, type Event, type EventBody, isJournalled } from "../workflow/event.ts";
import { foldLive, type Live, NOT_STARTED } from "../workflow/live.ts";
import { appendLine } from "./append.ts";
import { AuditLog } from "./audit/audit-log.ts";
import { LineBatches } from "./line-batches.ts";
import { ensureFolder, type RecordPaths } from "./paths.ts";
import { PieceJoiner } from "./pieces.ts";

const SNAPSHOT_MS = 250;

/** The limit on each string's length, in the events that repeat the transcript. */
const LONGEST: Partial<Record<Event["type"], number>> = {
  "tool.start": 20_000,
  "tool.end": 20_000,
  "agent.text": 500_000,
  "agent.thinking": 500_000,
};

/** Events that only change figures. Anything else reaches loop.json at once. */
const FIGURES: Event["type"][] = [
  "context.size",
  "model.usage",
  "todos.changed",
  "tool.end",
  "check.start",
  "check.end",
];
const SYNCED: Event["type"][] = ["stage.end", "story.landed", "story.reverted"];

export class Recorder {
  live: Live = NOT_STARTED;
  /** Told when the record cannot be written. Emitting never throws, so that the loop can still wind down and say why. */
  onFailure: (error: unknown) => void = () => {};

  private readonly listeners: ((event: Event) => void)[] = [];
  private readonly pieces = new PieceJoiner((event) => this.publish(event));
  private readonly batches = new LineBatches((file, lines) => this.guarded(() => appendLine(this.paths, file, lines)));
  private readonly auditLog: AuditLog;
  private snapshotTimer?: NodeJS.Timeout;

  constructor(
    private readonly paths: RecordPaths,
    private readonly redact: Redact,
    transcriptBytes = Number.POSITIVE_INFINITY,
  ) {
    this.auditLog = new AuditLog(paths, transcriptBytes);
  }

  readonly emit: Emit = (event) => this.pieces.push(event);

  subscribe(listener: (event: Event) => void): void {
    this.listeners.push(listener);
  }

  transcribe(run: string, entry: unknown): void {
    this.guarded(() => this.batches.add(this.paths.transcript(run), JSON.stringify(this.redact(entry))));
  }

  /** Marks the runs of a killed loop as crashed. Only the new holder of the lock may call it. */
  closeAbandonedRuns(): void {
    this.guarded(() => this.auditLog.closeAbandonedRuns());
  }

  /** Empties a story's stream, as a new cycle starts. */
  clearLive(story: string): void {
    this.pieces.flush(story);
    this.batches.flush();
    this.guarded(() => rmSync(this.paths.story(story), { recursive: true, force: true }));
  }

  /** Writes loop.json again if .ralph-temp was deleted, since clients find the loop through it. */
  restoreSnapshot(): void {
    if (!existsSync(this.paths.snapshot)) this.writeSnapshot();
  }

  private publish(body: EventBody): void {
    const event: Event = { v: 1, ts: new Date().toISOString(), ...bounded(this.redact(body)) };
    // A brief is long, and of use to the audit log alone.
    const isPublic = event.type !== "stage.briefed";
    if (isPublic) this.guarded(() => this.append(event));
    this.guarded(() => this.auditLog.write(event));
    if (!isPublic) return;

    const before = this.live;
    this.live = foldLive(before, event);
    if (this.live !== before) {
      if (FIGURES.includes(event.type)) this.snapshotTimer ??= setTimeout(() => this.writeSnapshot(), SNAPSHOT_MS);
      else this.writeSnapshot();
    }
    for (const listener of this.listeners) listener(event);
  }

  private append(event: Event): void {
    const { paths } = this;
    const line = JSON.stringify(event);
    if (event.story) this.batches.add(paths.stream(event.story), line);
    if (!isJournalled(event)) return;
    // What led to an event is on disk before the journal has the event.
    this.batches.flush();
    appendLine(paths, paths.journal, line, { fsync: SYNCED.includes(event.type) });
  }

  private writeSnapshot(): void {
    clearTimeout(this.snapshotTimer);
    this.snapshotTimer = undefined;
    this.guarded(() => {
      ensureFolder(this.paths, this.paths.live);
      writeAtomically(this.paths.snapshot, JSON.stringify(this.live));
    });
  }

  private guarded(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.onFailure(error);
    }
  }
}

function bounded(event: EventBody): EventBody {
  const longest = LONGEST[event.type];
  return longest ? mapStrings(event, (text) => headAndTail(text, longest, "cut; the transcript has it whole")) : event;
}
