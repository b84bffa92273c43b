// Follows the live record from outside the loop. Any of its files or folders may vanish and come back.

import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { basename, dirname, relative, sep } from "node:path";
import { watch } from "chokidar";
import type { Event } from "../workflow/event.ts";
import { eventIn } from "./journal.ts";
import type { RecordPaths } from "./paths.ts";

const NEWLINE = 10;
/**
 * How much of a stream's start identifies it. Its first line starts with its time, which tells it from an earlier file
 * that had the same inode.
 */
const SIGNATURE_BYTES = 64;

export interface StreamUpdate {
  events: Event[];
  /** The file was replaced, so the events read before belong to an earlier cycle. */
  restarted: boolean;
  /** There was more than one read may take, and the older part was passed over. */
  skipped: boolean;
}

/** Reads the whole lines that were added to a stream file since the last read, `most` bytes at a time at most. */
export class StreamReader {
  private offset = 0;
  private signature = "";

  constructor(
    private readonly path: string,
    private readonly most: number,
  ) {}

  read(): StreamUpdate {
    let file: number | undefined;
    try {
      file = openSync(this.path, "r");
      return this.readFrom(file);
    } catch {
      return { events: [], restarted: false, skipped: false };
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  private readFrom(file: number): StreamUpdate {
    const { size } = fstatSync(file);
    const signature = bytesOf(file, 0, Math.min(size, SIGNATURE_BYTES)).toString("latin1");
    const restarted = size < this.offset || !signature.startsWith(this.signature);
    this.signature = signature;
    if (restarted) this.offset = 0;

    const start = Math.max(this.offset, size - this.most);
    const skipped = start > this.offset;
    const bytes = bytesOf(file, start, size - start);
    const whole = bytes.lastIndexOf(NEWLINE) + 1;
    this.offset = start + whole;
    return {
      events: bytes
        .toString("utf8", 0, whole)
        .split("\n")
        .flatMap((line) => eventIn(line) ?? []),
      restarted,
      skipped,
    };
  }
}

function bytesOf(file: number, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, readSync(file, buffer, 0, length, start));
}

/** Calls back when `file`, which lies in the live folder, may have changed. Returns the function that stops it. */
export function watchLive(paths: RecordPaths, file: string, onChange: () => void): () => Promise<void> {
  return watchUnder(dirname(paths.live), [file], onChange);
}

/** Like `watchLive`, for any `targets` under `root`, which need not exist. A folder stands for the files in it. */
export function watchUnder(root: string, targets: string[], onChange: () => void): () => Promise<void> {
  const names = targets.flatMap((target) => relative(root, target).split(sep));
  const leadsTo = (path: string, target: string) =>
    path === target || dirname(path) === target || target.startsWith(path.endsWith(sep) ? path : path + sep);
  // Only the folders on the way to a target are watched.
  const watcher = watch(root, {
    ignoreInitial: true,
    ignored: (path) => !targets.some((target) => leadsTo(path, target)),
  });
  // Chokidar drops a change that closely follows another, but it passes every raw event on.
  watcher.on("raw", (_event, path, details) => {
    if (!path || names.includes(basename(path)) || targets.includes(Object(details).watchedPath)) onChange();
  });
  watcher.on("all", onChange).on("ready", onChange).on("error", onChange);
  return () => watcher.close();
}

/** Runs `action` soon after the first call, and then at most once in `ms` however many calls follow. */
export function batched(action: () => void, ms: number): { (): void; cancel(): void } {
  let timer: NodeJS.Timeout | undefined;
  let ranAt = 0;
  const run = () => {
    timer = undefined;
    ranAt = performance.now();
    action();
  };
  const request = () => {
    timer ??= setTimeout(run, Math.max(1, ranAt + ms - performance.now()));
  };
  return Object.assign(request, { cancel: () => clearTimeout(timer) });
}
