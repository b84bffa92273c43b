// What a landing says about a story, in its commit and in the changelog.

import { headAndTail, oneLine, paragraphs, plain } from "../base/text.ts";
import type { Progress } from "./progress.ts";
import { isBug, type Story } from "./story.ts";

const LONGEST_SUMMARY = 2000;
/** Git's customary width, and the narrowest that commit linters are commonly set to. */
const WIDTH = 72;
/** commitlint's limit for any line. A longer word is broken, unless it is an address, which commitlint lets pass. */
const LONGEST_WORD = /\S{1,90}/gu;

type Named = Pick<Story, "id" | "title">;
/** A change's kind, as Conventional Commits name it. */
export type ChangeType = "feat" | "fix" | "chore";

/** What `commit_message` may hold in braces. */
export const PLACEHOLDERS: Record<string, (story: Named, type: ChangeType) => string> = {
  id: ({ id }) => id,
  title: ({ title }) => title,
  "title.lower": ({ title }) =>
    title
      .replace(/`[^`]*`|[^`]+/g, (part) => (part.startsWith("`") ? part : part.toLowerCase()))
      .replace(/[.\s]+$/, ""),
  type: (_story, type) => type,
};

/** Attribution that agents add out of habit, and anything that would pass for one of our trailers. */
const UNWANTED_LINE = /^\W*(co-authored-by:|signed-off-by:|generated (with|by) \[?claude|ralph-\w+:)/i;

/** What the changelog and the commit say about a story. */
export function summaryOf(story: Named, { engineer }: Progress): string {
  const lines = plain(engineer?.summary ?? "").split("\n");
  const summary = lines
    .filter((line) => !UNWANTED_LINE.test(line))
    .join("\n")
    .trim();
  return headAndTail(summary, LONGEST_SUMMARY, "shortened") || oneLine(story.title);
}

/** What the changelog is told of a landing. */
export function entryOf(story: Story, progress: Progress) {
  const hasLandedBefore = progress.commits.length > 0 || progress.rework !== undefined;
  return {
    id: story.id,
    title: story.title,
    summary: summaryOf(story, progress),
    type: typeOf(story),
    hasLandedBefore,
  };
}

function typeOf(story: Named): ChangeType {
  return isBug(story) || /^fix\b/i.test(story.title) ? "fix" : "feat";
}

/** Fills in the template of a subject. A conventional one is cut at a word to fit, since its linter would refuse it. */
export function subjectLine(template: string, story: Named, type = typeOf(story), suffix = ""): string {
  const line = oneLine(template.replace(/\{([\w.]+)\}/g, (match, name) => PLACEHOLDERS[name]?.(story, type) ?? match));
  const room = WIDTH - suffix.length;
  if (line.length <= room || !/\{(type|title\.lower)\}/.test(template)) return line + suffix;
  const cut = line.lastIndexOf(" ", room - 1);
  return `${cut > room / 2 ? line.slice(0, cut) : oneLine(line, room).slice(0, -1)}…${suffix}`;
}

/** Returns a landing's message. Without `trailers` it is for a project that keeps no records, and says nothing of the loop. */
export function landingMessage(template: string, story: Named, progress: Progress, trailers?: string): string {
  const { rework, qa } = progress;
  const subject = subjectLine(template, story, rework ? "fix" : undefined, rework && trailers ? " (UAT rework)" : "");
  const summary = summaryOf(story, progress);
  const title = oneLine(story.title);
  const cutTitle = subject.includes("…") && summary !== title && title;
  const counts = trailers && qa?.e2e && `E2E: ${qa.e2e.passed} passed, ${qa.e2e.failed} failed`;
  return `${paragraphs(subject, wrapped(paragraphs(cutTitle, summary)), counts, trailers)}\n`;
}

/** Wraps prose to the width. A list item's further lines are indented. */
function wrapped(text: string): string {
  return text.replace(/^.*$/gm, (line) => {
    if (line.length <= WIDTH) return line;
    const [lead = ""] = /^\s{0,8}(?:(?:[-*+]|\d+[.)]) )?/.exec(line) ?? [];
    const words = (line.slice(lead.length).match(/\S+/g) ?? []).flatMap((word) =>
      /https?:\/\//.test(word) ? word : (word.match(LONGEST_WORD) ?? []),
    );
    const lines = [lead + (words.shift() ?? "")];
    for (const word of words) {
      const longer = `${lines.at(-1)} ${word}`;
      // At the start of a line, these would pass for a comment or a trailer.
      const indent = " ".repeat(lead.length || Number(/^#|:$/.test(word)));
      if (longer.length <= WIDTH) lines[lines.length - 1] = longer;
      else lines.push(indent + word);
    }
    return lines.join("\n");
  });
}
