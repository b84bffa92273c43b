import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { unlessItFails } from "../../../base/errors.ts";
import { plain } from "../../../base/text.ts";
import { fit, joined, type Line, lineWidth, type Style, span, styled } from "./line.ts";
import { hang, marked, wrap, wrapText } from "./wrap.ts";

/** The parser looks for the end of each mark, so a long text or a paragraph full of marks could hold the screen for seconds. */
const LONGEST = 20_000;
const MOST_IN_A_PARAGRAPH: [mark: RegExp, most: number][] = [
  [/(?<![a-z\d])[*_]/gi, 500],
  [/\]\(/g, 100],
];
/** In less room than this, a block is shown as it was written. */
const NARROWEST = 8;

/** Lays Markdown out as styled lines. Text that is too costly to parse, or nests more deeply than the stack allows, stays plain. */
export function markdown(text: string, width: number): Line[] {
  if (isTooCostly(text)) return wrapText(text, width);
  return unlessItFails(() => blocks(new Lexer({ gfm: true }).lex(plain(text)), width, true)) ?? wrapText(text, width);
}

function isTooCostly(text: string): boolean {
  const isCrowded = (part: string) =>
    MOST_IN_A_PARAGRAPH.some(([mark, most]) => (part.match(mark)?.length ?? 0) > most);
  return text.length > LONGEST || text.split(/\n\s*\n/).some(isCrowded);
}

function blocks(tokens: Token[], width: number, spaced: boolean): Line[] {
  const rendered = (tokens as MarkedToken[]).map((token) => block(token, width)).filter((lines) => lines.length > 0);
  return rendered.flatMap((lines, index) => (spaced && index > 0 ? [[], ...lines] : lines));
}

function block(token: MarkedToken, width: number): Line[] {
  if (token.type === "space") return [];
  if (width < NARROWEST) return wrapText(token.raw.trimEnd(), width);
  switch (token.type) {
    case "heading":
      return paragraph(token.tokens, width, ["bold"]);
    case "paragraph":
    case "text":
      return paragraph(token.tokens ?? [token], width, []);
    case "code":
      return marked([span("  ")], token.text, width, "cyan");
    case "blockquote":
      return hang([span("│ ", "dim")], blocks(token.tokens, width - 2, true), [span("│ ", "dim")]);
    case "list":
      return token.items.flatMap((item, index) => {
        const bullet = token.ordered ? `${Number(token.start) + index}. ` : "• ";
        const mark = item.task ? `${item.checked ? "✓" : "○"} ` : bullet;
        return hang([span(mark, "dim")], blocks(item.tokens, width - mark.length, false));
      });
    case "table":
      return table(token, width);
    case "hr":
      return [[span("─".repeat(Math.min(width, 80)), "dim")]];
    default:
      return wrapText(token.raw.trimEnd(), width);
  }
}

function paragraph(tokens: Token[], width: number, styles: Style[]): Line[] {
  const lines: Line[] = [[]];
  for (const piece of inline(tokens, styles)) {
    for (const [index, text] of piece.text.split("\n").entries()) {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push(span(text, ...piece.styles));
    }
  }
  return lines.flatMap((line) => wrap(line, width));
}

/** Inline tokens as spans, which may still hold line breaks. */
function inline(tokens: Token[], styles: Style[]): Line {
  return (tokens as MarkedToken[]).flatMap((token): Line => {
    switch (token.type) {
      case "strong":
        // An agent that writes __init__ means the name.
        return token.raw.startsWith("_") ? [{ text: token.raw, styles }] : inline(token.tokens, [...styles, "bold"]);
      case "em":
        return inline(token.tokens, [...styles, "italic"]);
      case "del":
        return token.raw.startsWith("~~") ? inline(token.tokens, [...styles, "struck"]) : [{ text: token.raw, styles }];
      case "codespan":
        return [{ text: token.text, styles: [...styles, "cyan"] }];
      case "link": {
        const address = token.href.endsWith(token.text) ? [] : [span(` (${token.href})`, "dim")];
        return [...inline(token.tokens, [...styles, "underline"]), ...address];
      }
      case "br":
        return [{ text: "\n", styles }];
      case "escape":
        return [{ text: token.text, styles }];
      default:
        return [{ text: token.raw, styles }];
    }
  });
}

function table({ header, rows }: Tokens.Table, width: number): Line[] {
  const cells = [header, ...rows].map((row) =>
    row.map(({ tokens }) => inline(tokens, []).map(({ text, styles }) => span(text, ...styles))),
  );
  const widths = header.map((_, column) => Math.max(...cells.map((row) => lineWidth(row[column] ?? []))));
  const fits = widths.reduce((sum, each) => sum + each + 3, -3) <= width;
  return cells.flatMap((row, index) => {
    const line = joined(fits ? row.map((cell, column) => fit(cell, widths[column] ?? 0)) : row, span(" │ ", "dim"));
    return wrap(index === 0 ? styled(line, "bold") : line, width);
  });
}
