// What the loop and its workers say to each other. Small, live things go through Temporal, and the rest by git.

import type { Permission } from "../agent/backend.ts";
import type { Rules } from "../permissions/rules.ts";
import type { StageHost, StageInput, StageResult } from "../stage/boundary.ts";
import type { ProjectCommands } from "../workflow/config.ts";
import type { Ask, Billing, EventBody } from "../workflow/event.ts";
import type { WorkFact } from "../workflow/facts.ts";
import type { Checked } from "../workspace/checks.ts";
import type { Settings } from "../workspace/workspace.ts";

/** Temporal's activities, each with its input. */
export interface Activities {
  /** Waits in a domain's queue, and then holds one of a worker's slots for a story. Its heartbeat shows that the worker lives. */
  seat: SeatRequest;
  /** Each worker runs one. Its heartbeat is the worker's report. */
  link: null;
  /** Goes to one worker's own queue. */
  tell: Orders;
}

export interface SeatRequest {
  id: string;
  story: string;
  lostAfter: number;
}

/** All that the loop wants of one worker now. Each replaces the last, so none that is lost or late matters. */
export interface Orders {
  /** Names the loop's process, which numbers its orders. */
  loop: string;
  number: number;
  isPaused: boolean;
  /** How often the operator has resumed, which ends a wait for the provider. */
  resumes: number;
  rules: Rules;
  /** The dollars that the run may still spend, if it has a limit. */
  runLeft?: number;
  /** The seats to keep, by id, each with its job if it has one. */
  seats: Record<string, JobOrder | null>;
  /** The seats to give up. */
  free: string[];
}

export interface JobOrder {
  ticket: string;
  isAborted: boolean;
  /** How much of the job's stream the loop has read, and how much of its cost it has counted. */
  read: number;
  spent: number;
  budget: Awaited<ReturnType<StageHost["admit"]>>;
  /** By the ask's id. */
  answers: Record<string, Permission>;
  /** What the operator has said to the agent, each under an id of its own. */
  steers: Record<string, string>;
  /** Present once the operator has changed them. */
  settings?: Settings;
}

/** All that a worker has to say now. */
export interface WorkerReport {
  name: string;
  version: string;
  domains: string[];
  /** For each of the domains. */
  slots: number;
  backend: string;
  billing: Billing;
  sandbox: boolean;
  /** The loop that gave it orders while an earlier one still did. */
  intruder?: string;
  seats: { id: string; story: string; job?: JobReport }[];
}

export interface JobReport {
  ticket: string;
  /** The stage, or `checks`. Absent until the job has been fetched. */
  activity?: string;
  stream: Excerpt;
  spent: number;
  /** The open asks by id. One `isAllowed` once a new rule covers it. */
  asks: Record<string, { ask: Omit<Ask, "id">; isAllowed: boolean }>;
  /** Whether an agent is there to be steered. */
  listens: boolean;
  /** Whether a call waits because the run's cost limit is reached. */
  wantsMoney: boolean;
  /** Whether its result is on the remote. */
  isDone: boolean;
}

/** A part of a job's stream, which has one `Message` a line. `from` counts the characters before it. */
export interface Excerpt {
  from: number;
  text: string;
}

export type Message = { event: EventBody } | { entry: unknown } | { research: string; text: string };

/** Files in base64, by their paths within some folder. */
export type Files = Record<string, string>;

/** A job, as it goes out by git. */
export type Assignment = { needsSandbox: boolean } & (
  | {
      kind: "stage";
      input: StageInput;
      /** The base's commit that the branch last took in, and the files that the operator has changed by hand. */
      fork?: string;
      edited?: string[];
      files: Record<"task" | "research" | "memory" | "documents", Files>;
    }
  | { kind: "checks"; commit: string; commands: ProjectCommands; settings: Settings }
);

export type StageAssignment = Extract<Assignment, { kind: "stage" }>;

/** What comes back by git: when the job ends, and before that when an engineer has finished and the checks begin. */
export interface Delivery {
  /** What the loop had not read of the stream. */
  stream: Excerpt;
  spent: number;
  /** The story's code, and all that was found on the way to it, costs apart. */
  work?: { tip: string; fork?: string; facts: WorkFact[]; files: Record<"task" | "runs", Files> };
  /** At most one of these says how it ended. With none, it was interrupted or is not over. */
  result?: Omit<StageResult, "tip" | "facts">;
  checked?: Checked;
  fault?: string;
}

/** The domain of a story that has no other, and of a worker that names none. */
export const DEFAULT_DOMAIN = "default";

/** A worker repeats its report this often when nothing has changed, so that its silence means something. */
export const REPORT_AT_LEAST_MS = 1000;

/** The times that follow from `hive.lost_after`. A worker gives a job up, and sends its work, before the loop counts it lost. */
export function timesFor(lostAfter: number) {
  return {
    repeatOrders: Math.min(2000, lostAfter / 10),
    heartbeat: lostAfter / 6,
    pause: lostAfter / 3,
    giveUp: (lostAfter * 2) / 3,
  };
}
