// The only place where a proposal reaches the project's files.
import { relative } from "node:path";
import { EXIT, UserError } from "../../base/errors.ts";
import { missingDocs } from "../../project/docs.ts";
import type { Project } from "../../project/project.ts";
import { createFile } from "../../project/starter.ts";
import { recordPaths } from "../../record/paths.ts";
import type { Command } from "../../workflow/command.ts";
import type { Backlog, Story } from "../../workflow/story.ts";
import type { NewStory } from "../draft.ts";
import { openBacklog } from "../open.ts";
import { faultsOf, proposedEpics } from "./graph.ts";
import { savePrd } from "./prd.ts";
import { dropProposal, type KeyedStory, openProposal, type Proposal } from "./proposals.ts";
import { isTrusted } from "./source.ts";

/** What the `source` of a gap's story starts with. */
export const ONBOARDING = "onboarding";

interface Closed {
  /** The ids that the backlog has gained. */
  filed: string[];
  message: string;
}

export type ProposalDecision = Extract<Command, { type: "accept_proposal" | "drop_proposal" }>;

/** Carries out the operator's decision to accept or drop a proposal. */
export async function closeProposal(project: Project, decision: ProposalDecision): Promise<Closed> {
  if (decision.type === "accept_proposal") return acceptProposal(project, decision.id, decision.without);
  return { filed: [], message: dropProposal(recordPaths(project.root), decision.id) };
}

/**
 * Writes a proposal's PRD and documents, and adds its stories to the backlog, except those named in `without`. The
 * proposal is removed last, and no step does anything twice, so an acceptance that was cut short can be repeated.
 */
export async function acceptProposal(project: Project, id: string, without: string[] = []): Promise<Closed> {
  const paths = recordPaths(project.root);
  const proposal = leavingOut(openProposal(paths, id), without);
  const file = openBacklog(project);
  const backlog = file.read();
  // The backlog may have changed since the proposal was made.
  const faults = proposal.faults.length > 0 ? proposal.faults : faultsOf(proposal.stories, backlog);
  if (faults.length > 0)
    throw new UserError(`${id} cannot be accepted until it is revised. ${faults.join(" ")}`, EXIT.needsPerson);

  const prd = proposal.source.kind === "repository" ? undefined : savePrd(project, proposal, backlog.stories);
  const written = [...(prd ? [`Wrote ${prd}`] : []), ...writeDocuments(project, proposal)];
  const added = await file.addAll(draftsOf(proposal, prd ?? ONBOARDING, backlog));
  dropProposal(paths, id);
  return {
    filed: added.map((story) => story.id),
    message: [`Accepted ${id}.`, ...written, ...added.map(lineOf)].join("\n"),
  };
}

function leavingOut(proposal: Proposal, names: string[]): Proposal {
  const isKept = (name: string) => !names.includes(name);
  return {
    ...proposal,
    documents: proposal.documents.filter(({ name }) => isKept(name)),
    stories: proposal.stories
      .filter(({ key }) => isKept(key))
      .map((story) => ({ ...story, requires: story.requires?.filter(isKept) })),
  };
}

function writeDocuments(project: Project, { documents }: Proposal): string[] {
  const missing = missingDocs(project);
  return documents.map(({ name, content }) => {
    const path = missing.get(name);
    return path && createFile(path, `${content}\n`).isNew
      ? `Wrote ${relative(project.root, path)}`
      : `Left out the draft of ${name}, as the project has its own`;
  });
}

/** The new epics, then the stories in the planner's order, which their ids keep. */
function draftsOf({ stories, source }: Proposal, origin: string, backlog: Backlog): NewStory[] {
  const trusted = isTrusted(source);
  const isNew = (epic: string) => epic !== "" && !backlog.stories.some(({ id }) => id === epic);
  // A story's key has no spaces, so it cannot be mistaken for an epic's.
  const keyOf = (epic: string) => (isNew(epic) ? `epic ${epic}` : epic);
  const named = (key: string) => ({ key, source: `${origin}#${key}`, trusted });
  const story = ({ key, epic = "", milestone, ...rest }: KeyedStory) => ({
    ...rest,
    ...named(key),
    epic: keyOf(epic),
    // A new epic holds the milestone for its stories. An existing one is left as it is.
    milestone: isNew(epic) ? undefined : milestone,
  });
  return [
    ...proposedEpics(stories)
      .filter(({ title }) => isNew(title))
      .map(({ title, milestone }) => ({ title, milestone, isEpic: true, ...named(keyOf(title)) })),
    ...stories.map(story),
  ];
}

function lineOf({ id, title, requires }: Story): string {
  return `Added ${id}  ${title}${requires.length > 0 ? `  (requires ${requires.join(", ")})` : ""}`;
}
