// The files that the full workflow's roles leave in a story's task folder. Briefs are written from these, not from history.
import { join } from "node:path";
import { readNotebook } from "../../backlog/notebook.ts";
import { plain } from "../../base/text.ts";
import { writePages } from "../../record/audit/pages.ts";
import { bytesOf, capped } from "../../workflow/delegation.ts";
import { withoutExcerptsOf } from "../../workflow/excerpts.ts";
import { MEMORY_BYTES } from "../../workflow/memory.ts";
import type { Planning } from "../../workflow/planning.ts";
import { ARTIFACTS, researchArtifact, STAGES, type Stage } from "../../workflow/stages.ts";
import { readLearnings } from "../stage/memory.ts";
import type { Job, Workshop } from "../workshop.ts";

/** Each text is within its role's size, and "" if there is none yet. */
export interface Artifacts {
  folder: string;
  problem: string;
  exploration: string;
  research: string[];
  context: string;
  plan: string;
  verification: string;
}

/** Returns the text as it will be read back. */
export function saveArtifact(shop: Workshop, story: string, name: string, text: string): string {
  const saved = plain(shop.redact(text)).trim();
  writePages(shop.paths, shop.paths.task(story), { [name]: `${saved}\n` });
  return saved;
}

export function readArtifact({ paths }: Workshop, story: string, name: string): string {
  return plain(readNotebook(join(paths.task(story), name))).trim();
}

export async function artifactsFor(job: Job, stage: Stage, planning: Planning): Promise<Artifacts> {
  const { shop } = job;
  const story = job.worktree.branch;
  const folder = shop.paths.task(story);
  const read = (from: keyof typeof ARTIFACTS) => readArtifact(shop, story, ARTIFACTS[from]);
  const handedOn = (from: keyof typeof ARTIFACTS, text = read(from), taken = 0) =>
    capped(STAGES[from].role, text, join(folder, ARTIFACTS[from]), taken).text;

  // An engineer reads the files that it is to change, so excerpts of those would be the same bytes twice.
  const toChange = stage === "implement" ? (planning.plan?.files ?? []) : [];
  const leftOut = [...toChange, ...(await changedSince(job, planning.loadedAt))];
  // It can open any file, but could not find what other stories learned. So memory takes its room from the excerpts.
  const forMemory = stage === "implement" ? Math.min(bytesOf(readLearnings(shop).join("\n- ")), MEMORY_BYTES) : 0;
  const plan = planning.plan ? read("plan") : "";
  return {
    folder,
    problem: handedOn("analyse"),
    exploration: handedOn("explore"),
    research: planning.research
      .map(researchArtifact)
      .map((name) => capped("web-researcher", readArtifact(shop, story, name), join(folder, name)).text),
    context: planning.loadedAt ? handedOn("load", withoutExcerptsOf(read("load"), leftOut), forMemory) : "",
    // The size binds the planner, not the operator who has edited its plan.
    plan: bytesOf(plan) === planning.plan?.bytes ? handedOn("plan", plan) : plan,
    verification: handedOn("verify"),
  };
}

/** By the story or on the base. If git no longer has the commit, the excerpts are at worst old. */
async function changedSince({ worktree }: Job, commit?: string): Promise<string[]> {
  const tip = await worktree.tip();
  return commit && commit !== tip ? worktree.git.changedFiles(commit, tip).catch(() => []) : [];
}
