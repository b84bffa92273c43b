// The keys of a text field, as in a shell.
import { plain } from "../../../base/text.ts";
import { graphemes } from "../text/width.ts";

/** The text on either side of the cursor. */
export interface Draft {
  before: string;
  after: string;
}

export function draftOf(text: string): Draft {
  return { before: text, after: "" };
}

export function inserted({ before, after }: Draft, text: string): Draft {
  return { before: before + plain(text), after };
}

/** The character under the cursor, or "" at the end. */
export function nextCharacter({ after }: Draft): string {
  return graphemes(after.slice(0, 32))[0] ?? "";
}

// How far each kind of movement goes, in code units. Only the text near the cursor is looked at.
const previous = ({ before }: Draft) => (graphemes(before.slice(-32)).at(-1) ?? "").length;
const column = ({ before }: Draft) => before.length - before.lastIndexOf("\n") - 1;
const restOfLine = ({ after }: Draft) => (after.split("\n", 1)[0] ?? "").length;
const word = ({ before }: Draft) => (/\S*\s*$/.exec(before.slice(-200))?.[0] ?? "").length;
const nextWord = ({ after }: Draft) => (/^\s*\S*/.exec(after.slice(0, 200))?.[0] ?? "").length;

function move({ before, after }: Draft, by: number): Draft {
  const text = before + after;
  const at = Math.max(0, before.length + by);
  return { before: text.slice(0, at), after: text.slice(at) };
}

function erase({ before, after }: Draft, back: number, forward = 0): Draft {
  return { before: before.slice(0, before.length - back), after: after.slice(forward) };
}

/** Moves from the start of a line to the column that `from` has, or as near as the line allows. */
function toColumn(start: Draft, from: Draft): Draft {
  const wanted = graphemes(from.before.slice(from.before.length - column(from))).length;
  const line = graphemes(start.after.slice(0, restOfLine(start)));
  return move(start, line.slice(0, wanted).join("").length);
}

const home = (draft: Draft) => move(draft, -column(draft));

const EDITS: Record<string, (draft: Draft) => Draft> = {
  space: (draft) => inserted(draft, " "),
  "alt+enter": (draft) => inserted(draft, "\n"),
  "ctrl+j": (draft) => inserted(draft, "\n"),
  left: (draft) => move(draft, -previous(draft)),
  right: (draft) => move(draft, nextCharacter(draft).length),
  up: (draft) => toColumn(home(move(draft, -column(draft) - 1)), draft),
  down: (draft) => toColumn(move(draft, restOfLine(draft) + 1), draft),
  "alt+b": (draft) => move(draft, -word(draft)),
  "alt+f": (draft) => move(draft, nextWord(draft)),
  "alt+d": (draft) => erase(draft, 0, nextWord(draft)),
  home,
  "ctrl+a": home,
  end: (draft) => move(draft, restOfLine(draft)),
  backspace: (draft) => erase(draft, previous(draft)),
  delete: (draft) => erase(draft, 0, nextCharacter(draft).length),
  "ctrl+w": (draft) => erase(draft, word(draft)),
  "ctrl+u": (draft) => erase(draft, draft.before.length),
  "ctrl+k": (draft) => erase(draft, 0, restOfLine(draft)),
};

/** The draft after a key. One that neither edits nor is a character changes nothing. */
export function edited(draft: Draft, key: string): Draft {
  return EDITS[key]?.(draft) ?? ([...key].length === 1 ? inserted(draft, key) : draft);
}
