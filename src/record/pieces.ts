import type { EventBody } from "../domain/event.ts";

type Piece = Extract<EventBody, { type: "agent.text" | "agent.thinking" | "check.output" }>;

const BATCH_MS = 50;
const LONGEST_WORD = 512;
const LARGEST_BATCH = 64_000;

/**
 * Joins streamed pieces of text into a few larger events. A batch ends between words, so that a secret or a control
 * sequence that arrives in two pieces is still seen whole.
 */
export class PieceJoiner {
  private pending?: Piece;
  private timer?: NodeJS.Timeout;

  constructor(private readonly pass: (event: EventBody) => void) {}

  push(event: EventBody): void {
    if (!isPiece(event)) {
      this.flush();
      this.pass(event);
      return;
    }
    if (this.pending && sourceOf(this.pending) !== sourceOf(event)) this.flush();
    this.pending = { ...event, text: (this.pending?.text ?? "") + event.text };
    if (this.pending.text.length > LARGEST_BATCH) this.passWholeWords();
    this.timer ??= setTimeout(() => this.passWholeWords(), BATCH_MS);
  }

  flush(): void {
    this.passAllBut(0);
  }

  private passWholeWords(): void {
    const lastWord = /[!-~]*$/.exec(this.pending?.text.slice(-LONGEST_WORD) ?? "");
    this.passAllBut(lastWord?.[0].length ?? 0);
  }

  private passAllBut(kept: number): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { pending } = this;
    if (!pending) return;
    const end = pending.text.length - kept;
    this.pending = kept > 0 ? { ...pending, text: pending.text.slice(end) } : undefined;
    if (end > 0) this.pass({ ...pending, text: pending.text.slice(0, end) });
  }
}

function isPiece(event: EventBody): event is Piece {
  return event.type === "agent.text" || event.type === "agent.thinking" || event.type === "check.output";
}

function sourceOf(piece: Piece): string {
  return [piece.type, piece.story, "parent" in piece ? piece.parent : ""].join(" ");
}
