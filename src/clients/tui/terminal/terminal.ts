// Takes the terminal over, draws frames on it, and gives it back as it was.

import { oneLine } from "../../../base/text.ts";
import type { Size } from "../text/document.ts";
import type { Shade } from "../text/line.ts";

/** The alternate screen, no cursor, no wrapping at the edge, bracketed paste, and the window's title put aside. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[22;0t";
const LEAVE = "\x1b[0m\x1b[23;0t\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";
/** A terminal that knows these shows what lies between them at once. */
const [BEGIN_FRAME, END_FRAME] = ["\x1b[?2026h", "\x1b[?2026l"];

export class Terminal {
  isOpen = false;
  private frame: string[] = [];
  private shown: string[] = [];
  private title = "";

  constructor(
    private readonly input: NodeJS.ReadStream,
    private readonly output: NodeJS.WriteStream,
  ) {}

  get size(): Size {
    return { width: this.output.columns || 80, height: this.output.rows || 24 };
  }

  open(): void {
    this.isOpen = true;
    this.input.setRawMode(true).resume();
    this.output.write(ENTER);
    this.forget();
    if (this.frame.length > 0) this.draw(this.frame);
    if (this.title) this.output.write(`\x1b]0;${this.title}\x07`);
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.output.write(LEAVE);
    this.input.setRawMode(false).pause();
  }

  /** Makes the next frame a whole one, since after a resize nothing is known about what the terminal shows. */
  forget(): void {
    this.shown = [];
  }

  /** Writes the rows that changed, each at its own place. */
  draw(frame: string[]): void {
    this.frame = frame;
    if (!this.isOpen) return;
    const rows = Array.from({ length: this.size.height }, (_, index) => frame[index] ?? "");
    const changes = rows.map((row, index) => (row === this.shown[index] ? "" : `\x1b[${index + 1};1H\x1b[2K${row}`));
    const clear = this.shown.length === 0 ? "\x1b[2J" : "";
    this.shown = rows;
    if (changes.some(Boolean)) this.output.write(BEGIN_FRAME + clear + changes.join("") + END_FRAME);
  }

  setTitle(text: string): void {
    const title = oneLine(text, 120);
    if (title !== this.title && this.isOpen) this.output.write(`\x1b]0;${title}\x07`);
    this.title = title;
  }

  ring(): void {
    if (this.isOpen) this.output.write("\x07");
  }
}

/** Asks the terminal for the colour of its background. One that does not know the question says nothing. */
export const BACKGROUND_QUERY = "\x1b]11;?\x1b\\";

/** Whether a colour is light or dark. It is written as in rgb:ffff/ffff/dddd, with one to four digits to a part. */
export function shadeOf(colour: string): Shade {
  const parts = colour.split(/[:/]/).slice(1);
  const [red = 0, green = 0, blue = 0] = parts.map((part) => Number.parseInt(part, 16) / (16 ** part.length - 1));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 ? "light" : "dark";
}
