// What a planning run leaves for the operator. It waits under .ralph/ until it is accepted or dropped.

import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { UserError } from "../../base/errors.ts";
import { namesIn } from "../../base/files.ts";
import { readStored, writeStored } from "../../base/stored-json.ts";
import { ensureFolder, type RecordPaths } from "../../record/paths.ts";
import type { DraftDocument, ProposedStory } from "../../workflow/verdict.ts";
import type { Source } from "./source.ts";

export type KeyedStory = ProposedStory & { key: string };

export interface Proposal {
  /** The id of the ad-hoc run that made it. */
  id: string;
  source: Source;
  title: string;
  /** The PRD or, if a repository was studied, what was found there. */
  report: string;
  stories: KeyedStory[];
  documents: DraftDocument[];
  assumptions: string[];
  questions: string[];
  /** The changes that the operator has asked for, oldest first. */
  revisions: string[];
  /** Why it cannot be accepted as it is. */
  faults: string[];
}

export const PROPOSAL_ID = /^(plan|research)-\d+$/;

export function readProposal(paths: RecordPaths, id: string): Proposal | undefined {
  return readStored<Proposal>(fileOf(paths, id));
}

/** The proposals that wait for the operator, oldest first within each kind. */
export function waitingProposals(paths: RecordPaths): Proposal[] {
  return namesIn(paths.proposals)
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .flatMap((name) => readProposal(paths, basename(name, ".json")) ?? []);
}

/** Reads a proposal. If there is none by that id, it throws an error that lists those that wait. */
export function openProposal(paths: RecordPaths, id: string): Proposal {
  const proposal = readProposal(paths, id);
  if (proposal) return proposal;
  const waiting = waitingProposals(paths).map((each) => each.id);
  throw new UserError(
    `No proposal ${id} is waiting. ${waiting.length > 0 ? `These are: ${waiting.join(", ")}.` : "Nor is any other."}`,
  );
}

export function saveProposal(paths: RecordPaths, proposal: Proposal): void {
  ensureFolder(paths, paths.proposals);
  writeStored(fileOf(paths, proposal.id), proposal);
}

/** Deletes a proposal, and returns the message for the operator. */
export function dropProposal(paths: RecordPaths, id: string): string {
  rmSync(fileOf(paths, openProposal(paths, id).id), { force: true });
  return `Dropped ${id}.`;
}

function fileOf(paths: RecordPaths, id: string): string {
  return join(paths.proposals, `${basename(id)}.json`);
}
