import { headAndTail, oneLine, paragraphs, plain } from "../base/text.ts";
import type { Progress } from "./progress.ts";
import type { Story } from "./story.ts";

const LONGEST_SUMMARY = 2000;

/** Attribution that agents add out of habit, and anything that would pass for one of our trailers. */
const UNWANTED_LINE = /^\W*(co-authored-by:|signed-off-by:|generated (with|by) \[?claude|ralph-\w+:)/i;

/** What the changelog and the commit say about a story. */
export function summaryOf(story: Story, { engineer }: Progress): string {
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
  return { id: story.id, title: story.title, summary: summaryOf(story, progress), hasLandedBefore };
}

export function subjectLine(template: string, story: Pick<Story, "id" | "title">): string {
  return oneLine(template.replace(/\{(id|title)\}/g, (_match, field: "id" | "title") => story[field]));
}

export function landingMessage(template: string, story: Story, progress: Progress, trailer: string): string {
  const subject = subjectLine(template, story) + (progress.rework ? " (UAT rework)" : "");
  const e2e = progress.qa?.e2e;
  const counts = e2e && `E2E: ${e2e.passed} passed, ${e2e.failed} failed`;
  return `${paragraphs(subject, summaryOf(story, progress), counts, trailer)}\n`;
}
