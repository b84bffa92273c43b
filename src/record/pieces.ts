import type { EventBody } from "../workflow/event.ts";

type Piece = Extract<EventBody, { type: "agent.text" | "agent.thinking" | "check.output" }>;

/** What one agent, sub-agent or command has said that is not passed on yet. */
interface Held {
  piece: Piece;
  /** The context's size after the latest response, which makes the earlier sizes of a batch old news. */
  size?: EventBody;
  /** Whether the text ends where a response did. */
  isWhole: boolean;
}

const BATCH_MS = 50;
const LONGEST_WORD = 512;
const LARGEST_BATCH = 64_000;

/**
 * Joins streamed pieces of text into a few larger events. A batch ends between words, whoever else speaks meanwhile, so
 * that a secret or a control sequence that arrives in two pieces is still seen whole.
 */
export class PieceJoiner {
  private readonly held = new Map<string, Held>();
  /** The calls under way, by story. Only a sub-agent whose call is among them has more to say. */
  private readonly calls = new Map<string | undefined, Set<string>>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly pass: (event: EventBody) => void) {}

  push(event: EventBody): void {
    const speaker = `${event.story} ${"parent" in event ? event.parent : undefined}`;
    const held = this.held.get(speaker);
    if (isPiece(event)) this.join(speaker, event);
    else if (event.type === "context.size" && held) this.hold(speaker, { ...held, size: event, isWhole: true });
    else {
      this.noteCalls(event);
      // What came before the event goes out before it, but for a word that another speaker may not have finished.
      for (const [each, { piece }] of this.held) {
        const isOver = each === speaker || this.ends(event, piece);
        if (piece.story === event.story || isOver) this.release(each, { wholeWords: !isOver });
      }
      this.pass(event);
    }
  }

  flush(story: string): void {
    for (const [speaker, { piece }] of this.held) if (piece.story === story) this.release(speaker);
  }

  private noteCalls(event: EventBody): void {
    const { story } = event;
    if (event.type === "tool.start") this.calls.set(story, (this.calls.get(story) ?? new Set<string>()).add(event.id));
    else if (event.type === "tool.end") this.calls.get(story)?.delete(event.id);
    else if (event.type === "stage.end") this.calls.delete(story);
  }

  /** Whether, after another's event, no more will follow `piece`. */
  private ends(event: EventBody, piece: Piece): boolean {
    if (event.type === "loop.end") return true;
    if (event.story !== piece.story) return false;
    const call = "parent" in piece ? piece.parent : undefined;
    return event.type === "stage.end" || (call !== undefined && !this.calls.get(piece.story)?.has(call));
  }

  private join(speaker: string, piece: Piece): void {
    if (this.held.get(speaker)?.piece.type !== piece.type) this.release(speaker);
    const held = this.held.get(speaker);
    const text = (held?.piece.text ?? "") + piece.text;
    this.hold(speaker, { piece: { ...piece, text }, size: held?.size, isWhole: false });
    if (text.length > LARGEST_BATCH) this.release(speaker, { wholeWords: true });
  }

  private hold(speaker: string, held: Held): void {
    this.held.set(speaker, held);
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      for (const each of [...this.held.keys()]) this.release(each, { wholeWords: true });
    }, BATCH_MS);
  }

  private release(speaker: string, { wholeWords = false } = {}): void {
    const held = this.held.get(speaker);
    if (!held) return;
    const { piece, size, isWhole } = held;
    const kept = wholeWords && !isWhole ? (/[!-~]*$/.exec(piece.text.slice(-LONGEST_WORD))?.[0] ?? "") : "";
    if (kept) this.held.set(speaker, { piece: { ...piece, text: kept }, isWhole });
    else this.held.delete(speaker);
    const text = piece.text.slice(0, piece.text.length - kept.length);
    if (text) this.pass({ ...piece, text });
    if (size) this.pass(size);
  }
}

function isPiece(event: EventBody): event is Piece {
  return event.type === "agent.text" || event.type === "agent.thinking" || event.type === "check.output";
}
