// What follows once stories are accepted, whoever did it and however: epics close, and milestones are looked back on.

import { join, relative } from "node:path";
import { closeEpics } from "../backlog/accept.ts";
import type { BacklogFile } from "../backlog/file.ts";
import { messageOf } from "../base/errors.ts";
import type { Project } from "../project/project.ts";
import { agentFolderOf } from "../project/project.ts";
import { writeRetrospectives } from "../record/stats/retrospective.ts";
import { isComplete, milestonesOf } from "../workflow/epics.ts";
import type { Backlog } from "../workflow/story.ts";
import type { Parts } from "./wiring.ts";

type WrapUpParts = Pick<Parts, "paths" | "emit"> & { project: Project; backlog: BacklogFile };

/**
 * Returns a function that closes finished epics and writes the retrospectives of finished milestones. It spends nothing, never
 * throws, and does nothing while the backlog is unchanged.
 */
export function wrappingUp({ project, backlog, paths, emit }: WrapUpParts): () => Promise<void> {
  const folder = join(agentFolderOf(project), "retrospectives");
  const seen = new WeakSet<Backlog>();
  // The journal is read once for each milestone, and not at each change of the backlog.
  const settled = new Set<string>();

  async function wrapUp(now: Backlog): Promise<void> {
    for (const { id } of await closeEpics(backlog)) {
      emit({ type: "notice", level: "info", text: `${id} is closed: all its stories are accepted.` });
    }
    const finished = milestonesOf(now).filter((milestone) => isComplete(milestone) && !settled.has(milestone.id));
    if (finished.length === 0) return;
    for (const { id } of finished) settled.add(id);
    for (const { milestone, file } of await writeRetrospectives(paths, folder, finished)) {
      emit({ type: "milestone.finished", milestone, file: relative(project.root, file) });
    }
  }

  return async () => {
    const now = backlog.readIfValid();
    if (!now || seen.has(now)) return;
    seen.add(now);
    await wrapUp(now).catch((error) => {
      const text = `An epic or milestone could not be wrapped up: ${messageOf(error)}`;
      emit({ type: "notice", level: "warning", text });
    });
  };
}
