import stringWidth from "string-width";

/** Latin text, punctuation, arrows and the marks that frames are drawn with: one cell each. */
const NARROW = /^[ -~\u00a0-\u00ac\u00ae-\u02ff\u2010-\u2027\u2030-\u205e\u2190-\u22ff\u2500-\u25fc✓✗]*$/;
let segmenter: Intl.Segmenter | undefined;

/** The cells that plain text takes. Segmenting costs far more than all else in a frame, so most text avoids it. */
export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

export function graphemes(text: string): string[] {
  if (NARROW.test(text)) return [...text];
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** The longest start of `text` that fits in `width` cells without splitting a character. */
export function headOf(text: string, width: number): string {
  const start = text.slice(0, Math.max(0, width) + 1);
  if (NARROW.test(start)) return start.slice(0, Math.max(0, width));
  let head = "";
  let used = 0;
  // No real character takes more than a few code units a cell.
  for (const character of graphemes(text.slice(0, (width + 1) * 8))) {
    used += widthOf(character);
    if (used > width) break;
    head += character;
  }
  return head;
}
