// Folds a stream's many small events into the entries that a reader sees, and keeps their size bounded.

import { headAndTail } from "../../../base/text.ts";
import type { Event, EventOf } from "../../../workflow/event.ts";

/** One item of the output. It never changes: a newer one takes its place, so whatever was drawn from it can be kept. */
export type Entry = { parent?: string } & (
  | { kind: "agent.text" | "agent.thinking"; text: string; continues?: boolean }
  | { kind: "tool"; call: EventOf<"tool.start">; result?: EventOf<"tool.end"> }
  | { kind: "check"; check: EventOf<"check.start">; output: string; result?: EventOf<"check.end"> }
  | { kind: "event"; event: Event }
);

/** A growing message is laid out afresh for each frame, so a long one is kept in parts. */
const LONGEST_TEXT = 3000;
const LONGEST_OUTPUT = 8000;
/** How far back the start of a call is looked for. */
const REACH = 1000;

/** The events that the output does not show. */
const SILENT: ReadonlySet<Event["type"]> = new Set([
  "context.size",
  "model.usage",
  "todos.changed",
  "stage.applied",
  "landing.end",
]);

export class Transcript {
  entries: Entry[] = [];
  /** How many entries have been dropped from the front. */
  dropped = 0;
  /** What the last verdict said, which the transition after it need not repeat. */
  private verdictWords: (string | undefined)[] = [];
  private readonly sealed = new WeakSet<Entry>();

  add(event: Event): void {
    switch (event.type) {
      case "agent.text":
      case "agent.thinking":
        this.addText(event);
        break;
      case "tool.start":
        this.insert({ kind: "tool", call: event, parent: event.parent });
        break;
      case "tool.end": {
        const result = { ...event, output: headAndTail(event.output, LONGEST_OUTPUT) };
        this.revise((entry) => entry.kind === "tool" && entry.call.id === event.id && { ...entry, result });
        break;
      }
      case "check.start":
        this.insert({ kind: "check", check: event, output: "" });
        break;
      case "check.output":
        this.addOutput(event);
        break;
      case "check.end": {
        const ended = this.revise((entry) => entry.kind === "check" && !entry.result && { ...entry, result: event });
        if (!ended) this.insert({ kind: "check", check: { ...event, type: "check.start" }, output: "", result: event });
        break;
      }
      case "story.transition": {
        const repeatsVerdict = this.verdictWords.includes(event.note);
        this.insert({ kind: "event", event: repeatsVerdict ? { ...event, note: "" } : event });
        break;
      }
      default:
        if (event.type === "stage.end") this.verdictWords = [event.verdict?.summary, event.verdict?.feedback];
        if (event.type === "permission.decision" && event.action !== "deny") break;
        if (!SILENT.has(event.type)) this.insert({ kind: "event", event, parent: parentOf(event) });
    }
  }

  /** Closes an entry, so that further text starts a new one. */
  seal(entry: Entry): void {
    this.sealed.add(entry);
  }

  /** Drops the oldest entries beyond `keep`, but none from number `before` on. */
  trim(keep: number, before = Number.POSITIVE_INFINITY): void {
    const excess = Math.min(this.entries.length - keep, before - this.dropped);
    if (excess > 0) this.dropped += this.entries.splice(0, excess).length;
  }

  private addText({ type: kind, text: piece, parent }: EventOf<"agent.text" | "agent.thinking">): void {
    const at = this.placeFor(parent) - 1;
    const last = this.entries[at];
    const open = last?.kind === kind && last.parent === parent && !this.sealed.has(last) ? last : undefined;
    const parts = inParts((open?.text ?? "") + piece).map((text, index) => ({
      kind,
      parent,
      text,
      continues: index > 0 || open?.continues,
    }));
    this.entries.splice(open ? at : at + 1, open ? 1 : 0, ...parts);
  }

  private addOutput(event: EventOf<"check.output">): void {
    const longer = (output: string) => (output + event.text).slice(-LONGEST_OUTPUT);
    if (this.revise((entry) => entry.kind === "check" && !entry.result && { ...entry, output: longer(entry.output) }))
      return;
    // The check began before the part of the stream that was read.
    const check = { v: 1, ts: event.ts, type: "check.start", kind: "check", command: "…" } as const;
    this.insert({ kind: "check", check, output: longer("") });
  }

  private insert(entry: Entry): void {
    this.entries.splice(this.placeFor(entry.parent), 0, entry);
  }

  /** Where a new entry goes. Each sub-agent's entries stay together under the call that started it. */
  private placeFor(parent: string | undefined): number {
    if (!parent) return this.entries.length;
    for (const [at, entry] of this.recent())
      if (entry.parent === parent || (entry.kind === "tool" && entry.call.id === parent)) return at + 1;
    return this.entries.length;
  }

  /** Replaces the latest entry within reach that `change` has a replacement for. Returns whether there was one. */
  private revise(change: (entry: Entry) => Entry | false): boolean {
    for (const [at, entry] of this.recent()) {
      const revised = change(entry);
      if (!revised) continue;
      this.entries[at] = revised;
      return true;
    }
    return false;
  }

  /** The entries within reach, newest first, with their indexes. */
  private *recent(): Generator<[number, Entry]> {
    for (let at = this.entries.length - 1; at >= Math.max(0, this.entries.length - REACH); at--)
      yield [at, this.entries[at] as Entry];
  }
}

function parentOf(event: Event): string | undefined {
  return "parent" in event ? event.parent : undefined;
}

/**
 * Splits a long text, at line ends if it can. A code fence that a split falls into is opened again in the next part.
 */
function inParts(text: string): string[] {
  const parts: string[] = [];
  let rest = text;
  while (rest.length > LONGEST_TEXT) {
    const breaks = ["\n", " "].map((mark) => rest.lastIndexOf(mark, LONGEST_TEXT));
    const cut = breaks.find((at) => at > LONGEST_TEXT / 4);
    const part = rest.slice(0, cut ?? LONGEST_TEXT);
    parts.push(part);
    rest = (isInsideFence(part) ? "```\n" : "") + rest.slice(cut === undefined ? LONGEST_TEXT : cut + 1);
  }
  return [...parts, rest];
}

function isInsideFence(text: string): boolean {
  return (text.match(/^ *```/gm)?.length ?? 0) % 2 === 1;
}
