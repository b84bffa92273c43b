// Another tool's tasks, as every reader gives them.
import type { MarkedToken } from "marked";
import { listing, oneLine } from "../../base/text.ts";
import type { Source } from "../../base/yaml/source.ts";

/** A file that is being imported. */
export interface TaskFile {
  path: string;
  /** The path as a story gives it: from the project's root, if it lies there. */
  shownAs: string;
  source: Source;
  /** Its Markdown. A JSON file has none. */
  blocks: MarkedToken[];
  /** The Task Master tag that was asked for. */
  tag?: string;
}

export interface Task {
  /** The task's id in its own file, or "". */
  id: string;
  title: string;
  description: string;
  acceptance: string[];
  testing?: string[];
  notes: string;
  /** The file's priority: 1 goes before 2. */
  rank?: number;
  dependsOn: string[];
  passed: boolean;
  /** Why it may not be wanted, such as "is struck out". It then waits for a person. */
  caveat?: string;
  /** The id of the task that this is a part of, which becomes its epic. */
  parent?: string;
  isEpic?: boolean;
  milestone?: string;
  /** What it is recognised by at the next import. By default, its title. */
  identity?: string;
}

export interface TaskList {
  /** What the file calls itself. Unlike its path, this stays when it is moved. */
  name: string;
  tasks: Task[];
  /** What was left out, and what was unclear and how it was read. */
  doubts: string[];
  /** Whether a known id under a new `identity` is always another task, and never a rewording. */
  reusesIds?: boolean;
}

const PASSED = /^(done|completed?|passed|closed)$/i;
const OPEN = /^(|open|new|pending|ready|backlog|planned|to.?do|not.?started|in.?progress|doing|hooked)$/i;
const RANKS = new Map(
  Object.entries({ critical: 0, urgent: 0, highest: 0, high: 1, medium: 2, normal: 2, low: 3, lowest: 4 }),
);

/** The rank that a priority such as `2`, `P2` or `medium` stands for. */
export function rankOf(text: string): number | undefined {
  const digits = /^p?(-?\d+(\.\d+)?)$/i.exec(text)?.[1];
  return digits ? Number(digits) : RANKS.get(text.toLowerCase());
}

/** What a tracker's status means here. One that is neither finished nor plainly open waits for a person. */
export function readStatus(status: string): Pick<Task, "passed" | "caveat"> {
  const word = oneLine(status);
  const passed = PASSED.test(word);
  return { passed, caveat: passed || OPEN.test(word) ? undefined : `has the status "${word}"` };
}

/** A doubt that names what was left out, if anything was. */
export function leftOut(what: string, names: string[]): string[] {
  const quoted = [...new Set(names)].map((name) => `"${oneLine(name, 60)}"`);
  return quoted.length > 0 ? [`Left out ${what}: ${listing(quoted, 20)}.`] : [];
}
