// Text from agents, stories and commands is data: these functions make it safe to show and bound its size.
import stripAnsi from "strip-ansi";

/** Removes everything that a terminal would act on instead of showing. Line breaks and tabs stay. */
export function plain(text: string): string {
  return stripAnsi(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

/** Plain text on one line, cut with an ellipsis if it is longer than `max`. */
export function oneLine(text: string, max = Number.POSITIVE_INFINITY): string {
  const line = plain(text).replace(/\s+/g, " ").trim();
  return line.length > max ? `${whole(line.slice(0, max - 1))}…` : line;
}

/** Cuts the middle out, so that the result with its note is at most `max` characters. Errors tend to be at the ends. */
export function headAndTail(text: string, max: number, note = "output cut"): string {
  if (text.length <= max) return text;
  const marker = `\n[… ${note} …]\n`;
  const room = Math.max(0, max - marker.length);
  const head = Math.floor(room / 3);
  return (whole(text.slice(0, head)) + marker + whole(text.slice(text.length - (room - head)))).slice(0, max);
}

/** The start of a line on which a compiler or a test runner reports an error. */
const ERROR_LINE = /^.*?(?:\berror(?:\[\w+\]| \w+)?:|\wError:|\bFAIL(?:ED)?\b|\bnot ok \d|panicked at|[✗✖✕] )/m;

/** Like `headAndTail`, for a failed command's output: its first error is kept too, where that lies in the middle. */
export function aroundFirstError(output: string, max: number): string {
  const at = output.search(ERROR_LINE);
  const head = Math.floor(max / 5);
  if (output.length <= max || at < head || at > output.length - max / 2) return headAndTail(output, max);
  const start = `${whole(output.slice(0, head))}\n[… output cut …]\n`;
  return start + headAndTail(output.slice(at), max - start.length);
}

/** Drops half of a surrogate pair left at either end by a cut: it is not valid in JSON sent to an API. */
function whole(text: string): string {
  return text.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}

/** An amount of money. If a part of it is unknown, it reads "$0.12+", or "unknown" where nothing is known. */
export function dollars(amount: number, isPartial = false): string {
  if (isPartial) return amount > 0 ? `${dollars(amount)}+` : "unknown";
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

/** An amount with its noun, such as "1 file" or "3 files". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** A number shortened to thousands, such as "12k". */
export function thousands(amount: number): string {
  return amount < 1000 ? String(amount) : `${Math.round(amount / 1000)}k`;
}

/**
 * `value` as one line of JSON that is safe to print. `JSON.stringify` leaves some control characters as they are, and a
 * terminal would act on them.
 */
export function jsonLine(value: unknown): string {
  return JSON.stringify(value).replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, unicodeEscape);
}

/** A character as JSON and YAML escape it. */
export function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

type Part = string | false | undefined;

/** Joins the parts with blank lines, leaving out those that are empty. */
export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function bullets(items: string[] = []): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** `text` in the line ends that `file` already uses. */
export function inLineEndsOf(file: string, text: string): string {
  return file.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

/**
 * The words of a text, in lower case. Many scripts write their vowels as marks, which are part of the word. So are the
 * signs of C# and C++.
 */
function wordsOf(text: string): string[] {
  const spelt = text.replace(/(?<=\p{L})(#|\+\+)(?![\p{L}\p{N}])/gu, (sign) => (sign === "#" ? "sharp" : "pp"));
  return spelt.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
}

/** A name for a file, of at most `max` characters. "" if the text has no words. */
export function slug(text: string, max: number): string {
  return [...wordsOf(text).join("-")].slice(0, max).join("").replace(/-$/, "");
}

/** A title without its case, punctuation and articles, by which one that is filed twice is known. */
export function titleKey(title: string): string {
  const words = wordsOf(title);
  return words.length > 0 ? words.filter((word) => !["a", "an", "the"].includes(word)).join(" ") : title;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** The first few of a list, and how many more there are. */
export function listing(items: (string | number)[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** Parses JSON. Returns undefined for text that is not JSON, such as a line that a crash tore. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
