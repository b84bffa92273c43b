// Markdown in which other people's text stays text: it starts no heading or list of ours, and opens no HTML tag.
import { oneLine, paragraphs, plain } from "../../base/text.ts";

type Block = string | false | undefined;

const LONGEST_INLINE = 2000;
const HEADING_START = /^( {0,3})(#{1,6} |[=-]{2})/;

export function page(title: string, ...body: Block[]): string {
  return `${paragraphs(`# ${title}`, ...body)}\n`;
}

/** A section under `heading`, or "" if it has no content. */
export function section(heading: string, ...body: Block[]): string {
  return body.some(Boolean) ? paragraphs(`## ${heading}`, ...body) : "";
}

export function labelled(label: string, body: Block): string {
  return body ? `${label}:\n\n${body}` : "";
}

/** A bulleted list of items that are Markdown already. */
export function list(items: Block[]): string {
  return items.flatMap((item) => (item ? `- ${item}` : [])).join("\n");
}

/** A bulleted list of plain texts, escaped. */
export function bullets(texts: string[] = []): string {
  return list(texts.map((text) => inline(text).replace(/^[#>[`~*+_-]/, "\\$&")));
}

/** A text on one line, with its HTML tags escaped. */
export function inline(text: string, max = LONGEST_INLINE): string {
  return withoutTags(oneLine(text, max));
}

export function code(text: string, max = 200): string {
  const line = oneLine(text, max);
  const longestRun = Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  return line && (longestRun > 0 ? `${fence} ${line} ${fence}` : fence + line + fence);
}

export function quote(text = ""): string {
  return text.trim() && `> ${continueQuote(text.trim())}`;
}

/** Escapes more text for a quotation that has begun. */
export function continueQuote(text: string): string {
  return withoutTags(plain(text)).split("\n").map(withoutHeading).join("\n> ");
}

/** Escapes a heading, or the underline that makes one. No pattern repeats over the line, since that can overflow the stack. */
function withoutHeading(line: string): string {
  const isHeading = line.trimStart().startsWith("#") || !/[^=-]/.test(line.trim());
  return isHeading ? line.replace(HEADING_START, "$1\\$2") : line;
}

/** An indented block, which nothing in the text can close. */
export function verbatim(text = ""): string {
  return plain(text)
    .trim()
    .replace(/^(?=.)/gm, "    ");
}

function withoutTags(text: string): string {
  return text.replace(/(?<![`\\])`[^`\n]+`(?!`)|(?<!\\)\\*<(?=[a-z!/?])/gi, (found) =>
    found.endsWith("<") ? `${found.replaceAll("\\", "\\\\").slice(0, -1)}\\<` : found,
  );
}
