// The researcher's reports, as one run knows them. The host keeps them, so that later stories find them.

import { join } from "node:path";
import { union } from "../base/collections.ts";
import { listing, oneLine, plain, slug } from "../base/text.ts";
import type { StageHost } from "./boundary.ts";

const LONGEST_NAME = 60;
const MOST_LISTED = 40;

export class ResearchReports {
  /** The texts of the reports that were saved during this run, by file name. */
  readonly saved = new Map<string, string>();

  constructor(
    /** Where agents can read them. */
    private readonly folder: string,
    private readonly earlier: string[],
    private readonly host: Pick<StageHost, "saveResearch" | "redact">,
  ) {}

  private get names(): string[] {
    return union(this.earlier, [...this.saved.keys()]).sort();
  }

  has(name: string): boolean {
    return this.names.includes(name);
  }

  pathOf(name: string): string {
    return join(this.folder, name);
  }

  /** Saves a report in place of any earlier one on the same topic, and returns the file's path. */
  save(topic: string, report: string): string {
    const title = oneLine(this.host.redact(topic), 100);
    const name = reportName(title);
    const body = plain(this.host.redact(report)).trim();
    const text = `${body.startsWith("# ") ? "" : `# ${title}\n\n`}${body}\n`;
    this.host.saveResearch(name, text);
    this.saved.set(name, text);
    return this.pathOf(name);
  }

  /** Returns a paragraph for a brief that names the reports, or "" if there are none. */
  listing(): string {
    const { names } = this;
    if (names.length === 0) return "";
    return `Earlier research is in ${this.folder}: ${listing(names, MOST_LISTED)}. Read what bears on your task before anything is looked up again.`;
  }
}

/** Returns the file name that the report on `topic` has, or will have. */
export function reportName(topic: string): string {
  return `${slug(topic, LONGEST_NAME) || "research"}.md`;
}
