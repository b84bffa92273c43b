// Leaves out of an issue whatever its page hides, so that an agent reads only what the person who labelled it could.

import { oneLine, plain } from "../base/text.ts";

const TOOLTIP = /\s+(?:"[^"]*"|'[^']*'|\([^()]*\))/.source;
/** Markdown that GitHub shows only as code. */
const UNSHOWN = new RegExp(
  [
    /<!--[\s\S]*?(?:-->|(?![\s\S]))/.source,
    // A tag that has more than a name.
    /<[/?!]?[a-z[][^\s<>]*\s(?:"[^"]*"|'[^']*'|[^<>"'])*>|<\?[\s\S]*?\?>/.source,
    // A picture's description, and the tooltip of a link or of its definition.
    /(?<=!\[)[^\]]+/.source,
    String.raw`(?=\s)(?:(?<=\]\(\S+)${TOOLTIP}(?=\s*\))|(?<=\]: *\S+)${TOOLTIP})`,
    // A link's definition that has more than a word and an address.
    /^ {0,3}\[(?![\w-]{1,30}\]: *\S+ *$)[^\]]{0,999}\]:.*/.source,
  ].join("|"),
  "gim",
);
/** A picture or a link in HTML, with its address. */
const TAG_WITH_ADDRESS = /^<(?:img|a)\s[^>]*?\b(?:src|href)="(https?:[^\s"]+)"/i;
/** What Markdown has on a line besides its words. */
const MARKUP = /^\s*(\d+[.)]|```\w*)|\[x\]|\]\(\S*\)|[^\p{L}\p{N}]/giu;
/** Characters without a shape, which a model reads all the same. Joiners stay, since scripts and emoji need them. */
const SHAPELESS = /[\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]|\p{Variation_Selector}{2,}/gu;

/** Returns Markdown without what its page hides. `bodyText` is what GitHub shows of it. */
export function shownText({ body, bodyText = body }: { body: string; bodyText?: string }): string {
  const wordsOf = (line: string) => line.replace(MARKUP, "");
  const [shown, words] = [oneLine(bodyText), wordsOf(bodyText)];
  const text = plain(body).replace(UNSHOWN, (part) => {
    if (shown.includes(oneLine(part))) return part;
    // A `<!--` in code starts nothing, so what follows it may be shown after all.
    const lines = shown.includes(part.slice(0, 2))
      ? part.split("\n").filter((line) => words.includes(wordsOf(line)))
      : [];
    return lines.some(wordsOf) ? lines.join("\n") : (TAG_WITH_ADDRESS.exec(part)?.[1] ?? "");
  });
  return text.replace(SHAPELESS, "").trim();
}
