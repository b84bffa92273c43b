// A stream for a pipe: the screen's lines, each printed once it can no longer change.

import { plain } from "../../../base/text.ts";
import type { Event } from "../../../workflow/event.ts";
import { type Line, span } from "../text/line.ts";
import { entryLines } from "./entry-lines.ts";
import { type Entry, Transcript } from "./transcript.ts";

/** How many entries are kept after printing: enough for the end of any running call to find its start. */
const KEPT = 200;

export class StreamPrinter {
  private readonly transcript = new Transcript();
  private readonly printed = new WeakSet<Entry>();
  /** The last line of a check's output, while it is unfinished. */
  private output = "";

  constructor(public width: number) {}

  /** The lines that these events settle. A check's output is not folded: all of it is printed as it comes. */
  add(events: Event[]): Line[] {
    return events.flatMap((event) => {
      if (event.type === "check.output") {
        const lines = (this.output + event.text).split("\n");
        this.output = lines.pop() ?? "";
        return [...this.take(true), ...outputLines(lines)];
      }
      const rest = this.restOfOutput();
      this.transcript.add(event);
      return [...rest, ...this.take(false)];
    });
  }

  /** The lines that were held back in case more would come. */
  flush(): Line[] {
    const lines = [...this.take(true), ...this.restOfOutput()];
    if (!this.transcript.entries.some(isRunning)) this.transcript.trim(0);
    return lines;
  }

  private restOfOutput(): Line[] {
    const rest = this.output;
    this.output = "";
    return rest === "" ? [] : outputLines([rest]);
  }

  /** The lines of the settled entries, or of `all`, that have not been printed yet. */
  private take(all: boolean): Line[] {
    const { entries } = this.transcript;
    const due = entries.filter((entry) => !this.printed.has(entry) && (all || isSettled(entry, entries)));
    for (const entry of due) {
      this.printed.add(entry);
      this.transcript.seal(entry);
    }
    this.transcript.trim(KEPT);
    return due.flatMap((entry) => entryLines(entry, this.width, false));
  }
}

/** Whether an entry can be printed. A call waits for its result, unless a sub-agent's lines are about to follow it. */
function isSettled(entry: Entry, entries: Entry[]): boolean {
  if (entry.kind === "agent.text" || entry.kind === "agent.thinking") return entry !== entries.at(-1);
  return !isRunning(entry) || (entry.kind === "tool" && entries.some(({ parent }) => parent === entry.call.id));
}

function isRunning(entry: Entry): boolean {
  return (entry.kind === "tool" || entry.kind === "check") && !entry.result;
}

function outputLines(lines: string[]): Line[] {
  return lines.flatMap((line) => plain(line).trimEnd().split("\n")).map((line) => [span(`  ${line}`, "dim")]);
}
