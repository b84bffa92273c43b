// A story's entry in CHANGELOG.md: the heading `### <id>: <title>` and a summary, first under `## Unreleased`.
// A changelog in another style gets a list item instead, or nothing.
import { escapeRegExp, inLineEndsOf, oneLine, plain } from "../base/text.ts";

export interface ChangelogEntry {
  id: string;
  title: string;
  summary: string;
  type?: string;
  hasLandedBefore?: boolean;
}

type Named = Pick<ChangelogEntry, "id" | "title">;

/** A Markdown heading. Lines count from 0, and `end` is the first line after the heading. */
interface Heading {
  line: number;
  end: number;
  level: number;
  text: string;
}

const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})/;
const LINK_DEFINITION = /^\[[^\]]+\]:\s/;
const ITEM = /^ ?([-*+]) /;
/** A heading such as `S-001: Title`, but not a version such as `1.2: Name`. */
const OUR_HEADING = /^(?!\W*v?\d+\.\d)\S+: /;
/** The headings by which Keep a Changelog and the release tools sort changes. */
const CATEGORY =
  /^\W*(added|changed|deprecated|removed|fixed|security|(new )?features|(bug ?)?fixes|(major|minor|patch|breaking) changes)\W*$/i;

/**
 * Tells how a changelog takes an entry. One that has ours, or no style yet, gets `headings`. Another style gets a `list` item,
 * or `none` without a section for unreleased changes: it is then written at each release, often by a tool.
 */
function styleOf(text: string): "headings" | "list" | "none" {
  const lines = linesOf(text);
  const headings = headingsOf(lines);
  if (headings.some(({ level, text }) => level === 3 && OUR_HEADING.test(text))) return "headings";
  if (headings.some(isUnreleased) && lines.some((line) => ITEM.test(line))) return "list";
  if (!headings.some(isCategory)) return "headings";
  return headings.some(isUnreleased) ? "list" : "none";
}

/** The changelog's text with the story's entry in the file's own style. */
export function withEntryInStyle(text: string, entry: ChangelogEntry): string {
  const style = styleOf(text);
  if (style === "none") return text;
  return style === "list" ? withItem(text, entry) : withEntry(text, entry);
}

/** Adds a list item to the unreleased changes: under Added or Fixed, if the file sorts its changes so. */
function withItem(text: string, { id, summary, type, hasLandedBefore }: ChangelogEntry): string {
  const words = `${oneLine(inert(summary).replace(/^\s*[-*+] /gm, ""))} (${id})`;
  if (text.includes(words)) return text;
  const lines = linesOf(hasLandedBefore ? withoutItem(text, id) : text);
  const headings = headingsOf(lines);
  const unreleased = headings.find(isUnreleased);
  if (!unreleased) return text;
  const endOf = ({ line, level }: Heading) =>
    headings.find((each) => each.line > line && each.level <= level)?.line ?? endOfProse(lines, line);
  const wanted = type === "fix" ? /fix/i : /added|features/i;
  const named = headings.filter((each) => isCategory(each) && wanted.test(each.text));
  const own = named.find(({ line }) => line > unreleased.line && line < endOf(unreleased));
  const isSorted = headings.some(isCategory);
  const name = named[0]?.text.trim() ?? (type === "fix" ? "Fixed" : "Added");
  const heading = isSorted && !own ? `${"#".repeat(unreleased.level + 1)} ${name}\n\n` : "";

  const section = own ?? unreleased;
  const at = lines.slice(0, endOf(section)).findLastIndex((line) => !isBlank(line)) + 1;
  const continuesList = !heading && lines.slice(section.end, at).some((line) => ITEM.test(line));
  const bullet = lines.map((line) => ITEM.exec(line)?.[1]).find(Boolean) ?? "-";
  const before = `${lines[at - 1]?.endsWith("\n") ? "" : "\n"}${continuesList ? "" : "\n"}`;
  const item = `${before}${heading}${bullet} ${words}\n${isBlank(lines[at] ?? "") ? "" : "\n"}`;
  return lines.toSpliced(at, 0, inLineEndsOf(text, item)).join("");
}

/** Removes the first list item that ends in the story's id, which a formatter may have wrapped, and a category that held it alone. */
function withoutItem(text: string, id: string): string {
  const item = `^ ?[-*+] .*(?:\\r?\\n {2}.*)*\\(${escapeRegExp(id)}\\)\\r?\\n`;
  const alone = new RegExp(`(?<=\\n)\\r?\\n(?:#{3,} .*\\r?\\n\\r?\\n)?${item}(?=\\r?\\n|(?![\\s\\S]))`, "m");
  return text.replace(alone.test(text) ? alone : new RegExp(item, "m"), "");
}

function isUnreleased({ text }: Heading): boolean {
  return /^\[?unreleased\b/i.test(text);
}

function isCategory({ text }: Heading): boolean {
  return CATEGORY.test(text);
}

/** The changelog's text with the story's entry added, in the place of its earlier one. That of another story with its id stays. */
export function withEntry(text: string, { id, title, summary, hasLandedBefore }: ChangelogEntry): string {
  const lines = linesOf(
    hasLandedBefore ? withoutEntry(text, { id, title }) : withoutHeading(text, id, headingOf({ id, title })),
  );
  const headings = headingsOf(lines);
  const unreleased = headings.find((heading) => heading.level === 2 && isUnreleased(heading));
  const blocks = [
    lines.every(isBlank) ? "# Changelog" : "",
    unreleased ? "" : "## Unreleased",
    `### ${headingOf({ id, title })}`,
    inert(summary),
  ].filter(Boolean);

  const section = headings.find(({ line, level, text }) =>
    unreleased ? line > unreleased.line && level <= 3 : level === 2 || (level === 1 && /^\W*v?\d+\.\d/.test(text)),
  );
  const end = section?.line ?? endOfProse(lines, unreleased?.line ?? 0);
  // An entry runs to the next heading. Lines of the user's own that come before one must not become part of it.
  const loose = unreleased
    ? lines.slice(0, end).findIndex((line, index) => index >= unreleased.end && !isBlank(line))
    : -1;
  if (loose >= 0) blocks.push(endMarker(id));
  const at = loose >= 0 ? loose : end;
  const [before, after] = [lines.slice(0, at).join(""), lines.slice(at).join("")];
  const blankLine = before.endsWith("\n") ? "\n" : "\n\n";
  const gap = isBlank(lines[at - 1] ?? "") ? "" : blankLine;
  const added = inLineEndsOf(text, `${gap}${blocks.join("\n\n")}\n${after === "" ? "" : "\n"}`);
  return at === 0 && after.startsWith("\ufeff") ? `\ufeff${added}${after.slice(1)}` : before + added + after;
}

/** The changelog's text without a landed story's entry. If none has its title, that was changed, and the newest with its id is meant. */
export function withoutEntry(text: string, story: Named): string {
  const underId = headingsOf(linesOf(text)).filter(({ level, text }) => level === 3 && text.startsWith(`${story.id}:`));
  const entry = underId.find(({ text }) => text.trim() === headingOf(story)) ?? underId[0];
  if (entry) return withoutHeading(text, story.id, entry.text.trim());
  return styleOf(text) === "list" ? withoutItem(text, story.id) : text;
}

function headingOf({ id, title }: Named): string {
  return `${id}: ${withoutMarkup(oneLine(title))}`;
}

/** The changelog's text without the entries that have this very heading. */
function withoutHeading(text: string, id: string, heading: string): string {
  const lines = linesOf(text);
  const headings = headingsOf(lines);
  const entry = headings.find(({ level, text }) => level === 3 && text.trim() === heading);
  if (!entry) return text;
  const limit =
    headings.find(({ line, level }) => line > entry.line && level <= 3)?.line ?? endOfProse(lines, entry.line);
  const marker = lines.slice(0, limit).findIndex((line, index) => index > entry.line && line.trim() === endMarker(id));
  const hasBlankAt = (index: number) => lines[index]?.trim() === "";
  const end = marker < 0 ? limit : marker + (hasBlankAt(marker + 1) ? 2 : 1);
  // The file's last entry takes the blank line above it along.
  const start = end === lines.length && hasBlankAt(entry.line - 1) ? entry.line - 1 : entry.line;
  return withoutHeading(lines.toSpliced(start, end - start).join(""), id, heading);
}

function endMarker(id: string): string {
  return `<!-- end of ${id} -->`;
}

/** Escapes whatever in a summary would shape the document around it. Emphasis, code spans and lists stay. */
function inert(summary: string): string {
  return withoutMarkup(plain(summary).replace(/[\u2028\u2029]/g, "\n"))
    .trim()
    .split("\n")
    .map((line) =>
      line.trimEnd().replace(/^((?:[\s>]|[-+*]\s|\d+[.)]\s)*)(#{1,6}(?:\s|$)|```|~~~|[-=]+$|\[[^\]]+\]:)/, "$1\\$2"),
    )
    .join("\n");
}

/** Escapes HTML outside code spans. */
function withoutMarkup(text: string): string {
  return text.replace(/(?<![\\`])`[^`\n]+`(?!`)|<(?=[a-z!/?])/gi, (match) => (match === "<" ? "&lt;" : match));
}

/** Splits text into lines, each with its own line end. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function headingsOf(lines: string[]): Heading[] {
  const headings: Heading[] = [];
  let fence: string | undefined;
  for (const [line, content] of lines.entries()) {
    const marker = FENCE.exec(content)?.[1];
    const [, hashes, text = ""] = /^\ufeff? {0,3}(#{1,6})[ \t]+(.*)/.exec(content) ?? [];
    const underline = /^(?:(=+)|-{2,})\s*$/.exec(lines[line + 1] ?? "");
    if (fence) fence = marker?.startsWith(fence) ? undefined : fence;
    else if (marker) fence = marker;
    else if (hashes) headings.push({ line, end: line + 1, level: hashes.length, text });
    else if (underline && /^\ufeff?[\w[]/.test(content) && isBlank(lines[line - 1] ?? ""))
      headings.push({ line, end: line + 2, level: underline[1] ? 1 : 2, text: content.trim() });
  }
  return headings;
}

/**
 * The line where the link definitions start, which close a file in the Keep a Changelog style, or else the file's end.
 */
function endOfProse(lines: string[], from: number): number {
  const links = lines.findIndex((line, index) => index > from && LINK_DEFINITION.test(line));
  return links < 0 ? lines.length : links;
}

function isBlank(line: string): boolean {
  return line.trim() === "";
}
