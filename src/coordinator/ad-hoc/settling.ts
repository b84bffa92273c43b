// Carries out what the operator decides about an ad-hoc run that has ended: its changes, or its proposal. No agent takes part.

import type { ProposalDecision } from "../../backlog/proposals/accept.ts";
import { closeProposal } from "../../backlog/proposals/accept.ts";
import { UserError } from "../../base/errors.ts";
import { headAndTail, oneLine, paragraphs, plain } from "../../base/text.ts";
import { readFork, writeFork } from "../../git/fork.ts";
import { branchRef } from "../../git/git.ts";
import type { RecordPaths } from "../../record/paths.ts";
import type { Parts } from "../wiring.ts";
import type { AdHocRecord } from "./records.ts";
import { allAdHocRuns, readAdHocRun, requireEnded, saveAdHocRun } from "./records.ts";

export type SettlingParts = Pick<Parts, "checkout" | "settings" | "paths" | "store" | "workspaces" | "emit">;

const LONGEST_TITLE = 72;
const LONGEST_DESCRIPTION = 12_000;

/** Makes a run's changes a story that goes through review and QA like any other. */
export async function fileChanges(
  parts: SettlingParts,
  id: string,
  title?: string,
): Promise<{ id: string; message: string }> {
  const { backlog, repository, base } = parts.checkout;
  const record = withChanges(parts.paths, id);
  // Blocked until its branch exists, or a running loop would find no work and start the engineer.
  const story = await backlog.add({
    ...storyFrom(record, title),
    status: "blocked",
    blockedReason: `Being filed from ${id}`,
  });
  await repository.git.run(["branch", "--no-track", story.id, branchRef(id)]);
  writeFork(repository, story.id, readFork(repository, id));
  parts.store.record(story.id, { type: "adopted", base, files: record.files, summary: record.answer });
  await backlog.update(story.id, () => ({ status: "review", blockedReason: "" }));
  await close(parts, record, story.id);
  return { id: story.id, message: `Filed as ${story.id}, to be reviewed.` };
}

/** Words a run as a story. Its criterion is the request's first paragraph, or after follow-ups the whole conversation. */
function storyFrom(record: AdHocRecord, title?: string): { title: string; description?: string; acceptance: string[] } {
  const exchanges = [...(record.earlier ?? []), record];
  const request = exchanges[0]?.request.split("\n\n")[0] ?? "";
  const story = { title: oneLine(title || request, LONGEST_TITLE), acceptance: [request] };
  if (exchanges.length === 1) return story;
  // "Do option 2" is no criterion without the answer that it refers to.
  const conversation = exchanges.map((each) => `The operator: ${each.request}\n\nThe assistant: ${each.answer}`);
  return {
    ...story,
    description: headAndTail(plain(paragraphs(...conversation)), LONGEST_DESCRIPTION, "shortened"),
    acceptance: ["It does what the operator asks for in the conversation above, the latest wish first"],
  };
}

/** Discards a run's changes. */
export async function dropChanges(parts: SettlingParts, id: string): Promise<string> {
  await close(parts, withChanges(parts.paths, id));
  return `Dropped the changes of ${id}.`;
}

/** Accepts or drops a proposal, and returns what was done in words. */
export async function settleProposal(
  { settings, paths, emit }: SettlingParts,
  decision: ProposalDecision,
): Promise<string> {
  const id = requireEnded(paths, decision.id);
  const { filed, message } = await closeProposal(settings.project, decision);
  emit({ type: "proposal.closed", story: id, id, filed });
  return message;
}

async function close({ workspaces, paths, emit }: SettlingParts, record: AdHocRecord, filedAs?: string): Promise<void> {
  await workspaces.remove(record.id);
  saveAdHocRun(paths, { ...record, state: "closed", settled: filedAs ? `filed as ${filedAs}` : "dropped" });
  emit({ type: "errand.closed", story: record.id, id: record.id, filedAs });
}

/** Returns the run `id`, and throws unless it has changes waiting. */
function withChanges(paths: RecordPaths, id: string): AdHocRecord {
  const record = readAdHocRun(paths, id);
  if (record?.state === "open") return record;
  const open = allAdHocRuns(paths).flatMap((each) => (each.state === "open" ? each.id : []));
  throw new UserError(
    `${id} has no changes waiting. ${open.length > 0 ? `These have: ${open.join(", ")}.` : "No request has."}`,
  );
}
