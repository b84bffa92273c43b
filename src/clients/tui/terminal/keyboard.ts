// Turns the terminal's bytes into keys and pastes, however they were cut into chunks.

/** A key is a character, or a name such as "enter" or "ctrl+e". */
export type Input = { key: string } | { paste: string };

const ESC = "\x1b";
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;
/** How long the rest of an escape sequence, or of a paste without brackets, may take to arrive. */
const WAIT_MS = { sequence: 25, burst: 25, unbracketed: 200, bracketed: 3000 };

const NAMES: Record<string, string> = {
  " ": "space",
  "\r": "enter",
  "\r\n": "enter",
  "\n": "ctrl+j",
  "\t": "tab",
  "\x7f": "backspace",
  "\b": "backspace",
  [ESC]: "esc",
  [`${ESC}\r`]: "alt+enter",
  [`${ESC}\x7f`]: "ctrl+w",
};

/** Word keys. They look like `esc` and a letter, so count only in a field, and as a chunk of their own. */
const WORD_KEYS = new Map(["b", "f", "d"].map((letter) => [ESC + letter, `alt+${letter}`]));

/** The names of keys, by what follows `ESC [` or `ESC O`. */
const SEQUENCES: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  H: "home",
  F: "end",
  M: "enter",
  Z: "shift+tab",
  "1~": "home",
  "7~": "home",
  "4~": "end",
  "8~": "end",
  "3~": "delete",
  "5~": "pgup",
  "6~": "pgdn",
  "13;2u": "alt+enter",
};

/** What may follow ESC, whole and as far as it has come. */
const SEQUENCE = /^(\[[0-?]*[ -/]*[@-~]|O[A-Z])/;
const UNFINISHED = /^(\[[0-?]*[ -/]*|O|\]1{0,2})?$/;
/** The terminal's answer about its background. None of it may be taken for keys, even if its ESC came long before. */
const BACKGROUND = new RegExp(`^${ESC}?\\]11;([\\w:/]*)(\x07|${ESC}\\\\)?`);

export class Keyboard {
  private pending = "";
  private paste?: "bracketed" | "unbracketed";
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly onInput: (input: Input) => void,
    private readonly isTyping: () => boolean,
    private readonly onBackground?: (colour: string) => void,
  ) {}

  feed(chunk: string): void {
    const wordKey = WORD_KEYS.get(chunk);
    if (wordKey && this.pending === "" && !this.paste && this.isTyping()) {
      this.onInput({ key: wordKey });
      return;
    }
    clearTimeout(this.timer);
    this.pending += chunk;
    this.drain(false);
  }

  close(): void {
    clearTimeout(this.timer);
  }

  /** Delivers the keys and pastes that are complete. `quiet` means that the wait for more is over. */
  private drain(quiet: boolean): void {
    if (!this.paste && this.looksPasted()) this.paste = "unbracketed";
    // A line that arrives with its end may be the first of a paste.
    const mayBePaste = !this.paste && this.isTyping() && /^[^\r\n]+[\r\n]/.test(this.pending) && !this.hasEscape();
    let wait = mayBePaste && !quiet ? WAIT_MS.burst : undefined;
    while (wait === undefined && (this.pending !== "" || this.paste))
      wait = this.paste ? this.takePaste(this.paste, quiet) : this.takeKey(quiet);
    if (wait !== undefined) this.timer = setTimeout(() => this.drain(true), wait);
  }

  private hasEscape(): boolean {
    return this.pending.includes(ESC);
  }

  /** Whether the input is a paste without brackets: lines of text at once, which no typist produces. */
  private looksPasted(): boolean {
    if (this.hasEscape()) return false;
    if (this.isTyping()) return /[^\r\n][\r\n]+[^\r\n]{3}|([^\r\n][\r\n]+[^\r\n]*){3}/.test(this.pending);
    return this.pending.length > 60 && this.pending.split(/[\r\n]+/, 4).length > 3;
  }

  /** Delivers a paste, or returns how long to wait for its end. */
  private takePaste(kind: "bracketed" | "unbracketed", quiet: boolean): number | undefined {
    const end = this.pending.indexOf(PASTE_END);
    if (end < 0 && !quiet) return WAIT_MS[kind];
    const paste = end < 0 ? this.pending : this.pending.slice(0, end);
    this.pending = end < 0 ? "" : this.pending.slice(end + PASTE_END.length);
    this.paste = undefined;
    this.onInput({ paste });
    return undefined;
  }

  /** Delivers one key or the terminal's report of its background, or returns how long to wait for the rest. */
  private takeKey(quiet: boolean): number | undefined {
    const [report, colour = "", end] = BACKGROUND.exec(this.pending) ?? [];
    if (report) {
      const after = this.pending.slice(report.length);
      if (!end && !quiet && ESC.startsWith(after)) return WAIT_MS.bracketed;
      this.pending = after;
      if (end) this.onBackground?.(colour);
      return undefined;
    }
    const rest = this.pending.startsWith(ESC) ? this.pending.slice(1) : undefined;
    if (rest !== undefined && !quiet && UNFINISHED.test(rest)) return WAIT_MS.sequence;
    const sequence = SEQUENCE.exec(rest ?? "")?.[0];
    const [first = "", second = ""] = this.pending.slice(0, 4);
    const character = Object.hasOwn(NAMES, first + second) ? first + second : first;
    const bytes = sequence ? ESC + sequence : character;
    this.pending = this.pending.slice(bytes.length);

    const key = sequence ? SEQUENCES[sequence.slice(1).replace(/^1;\d+/, "")] : nameOf(bytes);
    if (bytes === PASTE_START) this.paste = "bracketed";
    else if (key) this.onInput({ key });
    return undefined;
  }
}

function nameOf(bytes: string): string {
  return NAMES[bytes] ?? (bytes < " " ? `ctrl+${String.fromCharCode(bytes.charCodeAt(0) + 96)}` : bytes);
}
