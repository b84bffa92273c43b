// A story and its statuses.

export const STATUSES = [
  "todo",
  "in_progress",
  "review",
  "testing",
  "uat",
  "uat_feedback",
  "done",
  "closed",
  "blocked",
] as const;
export type Status = (typeof STATUSES)[number];

export const COMPLEXITIES = ["trivial", "low", "medium", "high"] as const;
export type Complexity = (typeof COMPLEXITIES)[number];

/**
 * `full` plans a story before it is built, and `direct` does not. Nor does `light`, which also has one judge in the
 * place of the reviewer and QA. Without any, the story's complexity chooses between the first two.
 */
export const WORKFLOWS = ["full", "direct", "light"] as const;
export type Workflow = (typeof WORKFLOWS)[number];

/** One entry of the backlog. Absent text is "" and an absent list is []. */
export interface Story {
  id: string;
  title: string;
  status: Status;
  priority: number;
  complexity: Complexity;
  requires: string[];
  requiresReviewed: string[];
  description: string;
  acceptance: string[];
  testing: string[];
  notes: string;
  reviewFeedback: string;
  uatFeedback: string;
  /** The `blocked: true` flag, which holds a story without changing its status. */
  blocked: boolean;
  blockedReason: string;
  /** `ticket_mode: interactive`: left for a person. */
  interactive: boolean;
  /** False for stories that came from an agent or a stranger: their `command:` entries earn no permission. */
  trusted: boolean;
  security: boolean;
  workflow: Workflow | "";
  /** `type: epic`: a heading for the stories that name it as their `epic`. No agent works on it. */
  isEpic: boolean;
  epic: string;
  milestone: string;
  /** Where an imported story came from, by which a second import knows it. */
  source: string;
  /** In a hive: whose workers get it. */
  domain?: string;
}

/** The fields that the loop and the operator's commands change. "" clears a text. */
export type StoryPatch = Partial<
  Omit<Story, "id" | "requiresReviewed" | "interactive" | "security" | "isEpic" | "source" | "domain">
>;

/** What still counts of a story in the archive: where it belonged, and where it came from. */
export type ArchivedStory = Pick<Story, "id" | "title" | "isEpic" | "epic" | "milestone" | "source">;

export interface Backlog {
  project: string;
  stories: Story[];
  /** Ids in backlog_done.yaml. */
  archived: ReadonlySet<string>;
  /** The archived stories themselves. */
  archive: ArchivedStory[];
}

/** The statuses of a story that the loop has begun, and neither landed nor blocked. */
export const IN_FLIGHT: readonly Status[] = ["in_progress", "review", "testing"];

const LANDED: readonly Status[] = ["uat", "uat_feedback", "done", "closed"];

/** Whether a story's code is on the base, or it needs none. */
export function hasLanded(status: Status): boolean {
  return LANDED.includes(status);
}

/** Whether a story counts as landed in a figure. A closed one does not, though nothing waits for it any more. */
export function countsAsLanded(status: Status): boolean {
  return hasLanded(status) && status !== "closed";
}

/** Whether a person has accepted the story, or it needs nothing more. */
export function isFinished(status: Status): boolean {
  return status === "done" || status === "closed";
}

/** What the operator asked to have changed after UAT, or "" if nothing. */
export function uatFeedbackOf(story: Story): string {
  if (story.status === "uat_feedback") return story.uatFeedback || story.reviewFeedback;
  return story.status === "uat" ? story.uatFeedback : "";
}

/** The shell commands among a story's `testing:` entries. */
export function commandsOf(story: Story): string[] {
  return story.testing.flatMap((entry) => /^command:\s*(\S.*)$/is.exec(entry.trim())?.[1] ?? []);
}

export const ID_PATTERN = /^[A-Za-z0-9][\w.-]{0,63}$/;

/** Whether `id` is safe as the name of both a branch and a folder, which it becomes. */
export function isValidId(id: string): boolean {
  return ID_PATTERN.test(id) && !/\.\.|\.lock$|\.$|^HEAD$|^loop\.json$/i.test(id);
}

/**
 * Whether two lists of criteria are identical. An approval, of code or of a plan, holds only for the very criteria that
 * it was given for.
 */
export function sameCriteria(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((criterion, index) => criterion === b[index]);
}

export function isBlocked(story: Story): boolean {
  return story.status === "blocked" || (story.status === "todo" && (story.blocked || story.blockedReason !== ""));
}

export function isBug({ id }: Pick<Story, "id">): boolean {
  return id.startsWith("B-");
}
