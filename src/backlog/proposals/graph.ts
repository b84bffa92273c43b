// How a proposal's stories hang together, and whether they can be built.
import { cyclesIn, waitsAmong } from "../../workflow/dependencies.ts";
import { type Backlog, isFinished } from "../../workflow/story.ts";
import type { KeyedStory } from "./proposals.ts";

export interface ProposedEpic {
  /** The epic's title, or "" for the stories that belong to none. */
  title: string;
  milestone: string;
  stories: KeyedStory[];
}

/** Groups a proposal's stories by epic, in the order of each epic's first story. */
export function proposedEpics(stories: KeyedStory[]): ProposedEpic[] {
  return [...new Set(stories.map(({ epic = "" }) => epic))].map((title) => {
    const own = stories.filter(({ epic = "" }) => epic === title);
    return { title, milestone: own.find(({ milestone }) => milestone)?.milestone ?? "", stories: own };
  });
}

/**
 * Why the stories cannot be built as proposed. Each fault is a sentence that both the agent and the operator can act
 * on.
 */
export function faultsOf(stories: KeyedStory[], backlog: Backlog): string[] {
  const keys = stories.map(({ key }) => key);
  const known = new Set([...keys, ...backlog.archived, ...backlog.stories.map(({ id }) => id)]);
  const repeated = new Set(keys.filter((key, index) => keys.indexOf(key) !== index));
  const cycles = cyclesWith(stories, backlog).filter((cycle) => cycle.some((name) => keys.includes(name)));
  return [
    ...[...repeated].map((key) => `Several stories have the key "${key}".`),
    ...stories.flatMap(({ key, title, acceptance = [], requires = [] }) => [
      ...(title ? [] : [`"${key}" has no title.`]),
      ...(acceptance.some(Boolean) ? [] : [`"${key}" has no acceptance criteria.`]),
      ...requires
        .filter((needed) => !known.has(needed))
        .map((needed) => `"${key}" requires "${needed}", which is neither a key here nor an id in the backlog.`),
    ]),
    ...cycles.map((cycle) => `These require each other: ${[...cycle, cycle[0]].join(" → ")}.`),
    ...proposedEpics(stories).flatMap((epic) => epicFault(epic, backlog) ?? []),
  ];
}

/** The cycles among the proposed stories and those in the backlog that are still to be built. */
function cyclesWith(stories: KeyedStory[], backlog: Backlog): string[][] {
  const unbuilt = [
    ...stories.map(({ key, epic = "", requires = [] }) => ({ id: key, epic, requires, requiresReviewed: [] })),
    ...backlog.stories.filter(({ status, isEpic }) => status === "todo" && !isEpic),
  ];
  return cyclesIn(waitsAmong(unbuilt, backlog.stories));
}

function epicFault({ title, milestone, stories }: ProposedEpic, backlog: Backlog): string | undefined {
  const existing = backlog.stories.find(({ id }) => id === title);
  if (!title && milestone) return `Stories of the milestone "${milestone}" have no epic. A milestone is made of epics.`;
  if (existing ? !existing.isEpic : /^E-\d+$/.test(title))
    return `${title} is not an epic in the backlog. Name a new epic by its title.`;
  if (existing && isFinished(existing.status))
    return `The epic ${title} is ${existing.status}. Name a new epic by its title.`;
  if (stories.some((story) => story.milestone && story.milestone !== milestone))
    return `The stories of the epic "${title}" name different milestones.`;
  return undefined;
}
