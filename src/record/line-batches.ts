import { addTo } from "../base/collections.ts";

const BATCH_MS = 50;
const LARGEST_BATCH = 256_000;

/**
 * Turns a flood of lines into a few writes, each of which costs the loop five system calls and wakes every screen. A
 * line after a quiet spell is written at once; those that follow it closely wait for each other.
 */
export class LineBatches {
  private waiting = new Map<string, string[]>();
  private characters = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly write: (file: string, lines: string) => void) {}

  add(file: string, line: string): void {
    addTo(this.waiting, file, line);
    this.characters += line.length;
    this.timer?.ref();
    if (!this.timer) this.writeAndWait();
    else if (this.characters > LARGEST_BATCH) this.flush();
  }

  flush(): void {
    for (const [file, lines] of this.waiting) this.write(file, lines.join("\n"));
    // Not `clear`: V8 links a cleared table to the next, so one that has grown old keeps every later batch alive.
    this.waiting = new Map();
    this.characters = 0;
    this.timer?.unref();
  }

  private writeAndWait(): void {
    this.timer = this.waiting.size > 0 ? setTimeout(() => this.writeAndWait(), BATCH_MS) : undefined;
    this.flush();
  }
}
