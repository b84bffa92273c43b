// The researcher's reports. Code saves them in the operator's checkout, where later stories find them.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { namesIn, writeAtomically } from "../../base/files.ts";
import { listing, oneLine, plain, slug } from "../../base/text.ts";
import type { Workshop } from "../workshop.ts";

const LONGEST_NAME = 60;
const MOST_LISTED = 40;

/** Where the report on `topic` is, or will be. */
export function researchFile({ files }: Workshop, topic: string): string {
  return join(files.research, `${slug(topic, LONGEST_NAME) || "research"}.md`);
}

/** Replaces an earlier report on the same topic, and returns the file's path. */
export function saveResearch(shop: Workshop, topic: string, report: string): string {
  const title = oneLine(shop.redact(topic), 100);
  const file = researchFile(shop, title);
  const text = plain(shop.redact(report)).trim();
  mkdirSync(shop.files.research, { recursive: true });
  writeAtomically(file, `${text.startsWith("# ") ? "" : `# ${title}\n\n`}${text}\n`);
  return file;
}

/** A paragraph for a brief that names the saved reports, or nothing if there are none. */
export function savedResearch({ files }: Workshop): string {
  const names = namesIn(files.research, ".md");
  if (names.length === 0) return "";
  return `Earlier research is in ${files.research}: ${listing(names, MOST_LISTED)}. Read what bears on your task before anything is looked up again.`;
}
