// The text of agent/memory/learnings.md. Only the list under our marker is ours; the rest of the file stays as it is.

import { inLineEndsOf, oneLine } from "../base/text.ts";

export const MEMORY_BYTES = 6000;
const LONGEST_LEARNING = 300;
/** The most learnings kept from one story, so that a talkative one cannot push out what all the others learned. */
const MOST_A_STORY = 6;

const MARKER =
  "<!-- ralph-tui adds what landed stories learned to this list, and drops the oldest. Edit it freely. -->";
/** Keeps a formatter off the list. One that disagreed with an agent's Markdown would fail the checks on the base. */
const UNFORMATTED = "<!-- prettier-ignore -->";
/** The marker's line, and the list after it. */
const LIST = /<!-- ralph-tui adds .*\r?\n?(?:\s*<!-- prettier-ignore -->\r?\n?)?((?:\s*^- .*\r?\n?)*)/m;
/** The ending of a line that a story added. */
const SIGNED = / \(from [\w.-]+\)$/;

export function learningsIn(text: string): string[] {
  const lines = LIST.exec(text)?.[1]?.split("\n") ?? [];
  return lines.map((line) => line.trim().slice(2).trim()).filter(Boolean);
}

/**
 * The file's text with a story's learnings added, and the oldest dropped to fit. What is learned again becomes the
 * newest. A line that a person added names no story, and is never dropped.
 */
export function withLearnings(text: string, story: string, learnings: string[]): string {
  const known = learningsIn(text);
  const byHand = new Set(known.filter((entry) => !SIGNED.test(entry)).map(learningKey));
  const lines = learnings.map((learning) => `${oneLine(learning, LONGEST_LEARNING)} (from ${story})`);
  const fresh = new Map(
    lines.map((line) => [learningKey(line), line] as const).filter(([key]) => key && !byHand.has(key)),
  );
  const added = [...fresh.values()].slice(-MOST_A_STORY);
  if (added.length === 0) return text;

  const entries = [...known.filter((entry) => !added.map(learningKey).includes(learningKey(entry))), ...added];
  for (const oldest of entries.filter((entry) => SIGNED.test(entry))) {
    if (Buffer.byteLength(listOf(entries)) <= MEMORY_BYTES) break;
    entries.splice(entries.indexOf(oldest), 1);
  }
  const list = `${MARKER}\n${UNFORMATTED}\n${listOf(entries)}`;
  if (LIST.test(text)) return text.replace(LIST, () => inLineEndsOf(text, list));
  return text.trim() === ""
    ? `# Learnings\n\n${list}`
    : text + inLineEndsOf(text, `${text.endsWith("\n") ? "" : "\n"}\n${list}`);
}

/**
 * The key by which learnings are compared: two are the same if they differ only in case, spacing, quotes or the story
 * that they came from.
 */
export function learningKey(entry: string): string {
  return entry
    .replace(SIGNED, "")
    .toLowerCase()
    .replace(/[`"'*]|[.!]+$/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

function listOf(entries: string[]): string {
  return entries.map((entry) => `- ${entry}\n`).join("");
}
