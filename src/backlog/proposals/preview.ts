// A proposal as the operator reads it, on the command line and on the screen alike.
import { bullets, count, paragraphs } from "../../base/text.ts";
import { type ProposedEpic, proposedEpics } from "./graph.ts";
import { prdText } from "./prd.ts";
import type { KeyedStory, Proposal } from "./proposals.ts";
import { isTrusted } from "./source.ts";

const UNTRUSTED =
  "This comes from someone else's text. Its stories get `trusted: false`, so their commands earn no permission.";

/** A proposal as Markdown, in pieces that are short enough to be rendered each by itself. */
export function previewOf(proposal: Proposal): string[] {
  const { source, documents, stories, faults } = proposal;
  const noEpic = source.kind === "repository" ? "Gaps, as stories" : "Stories";
  return [
    prdText(proposal),
    ...documents.map(({ name, content }) => `---\n\n# Draft of ${name}\n\n${content.replace(/^/gm, "> ")}`),
    ...proposedEpics(stories).flatMap((epic) => [
      `---\n\n# ${headingOf(epic) || noEpic}`,
      ...epic.stories.map(storyText),
    ]),
    `---\n\n**${proposal.id}: ${sizeOf(proposal)}.** ${isTrusted(source) ? "" : UNTRUSTED}`.trim(),
    ...(faults.length > 0 ? [`**It cannot be accepted until it is revised:**\n\n${listOf(faults)}`] : []),
  ];
}

/** What a proposal holds, such as "1 milestone, 2 epics, 5 stories". */
export function sizeOf({ stories, documents }: Proposal): string {
  const epics = proposedEpics(stories).filter(({ title }) => title);
  const milestones = new Set(epics.flatMap(({ milestone }) => milestone || []));
  const others = Object.entries({ document: documents.length, milestone: milestones.size, epic: epics.length });
  return [
    ...others.flatMap(([name, amount]) => (amount > 0 ? count(amount, name) : [])),
    count(stories.length, "story", "stories"),
  ].join(", ");
}

function headingOf({ title, milestone }: ProposedEpic): string {
  return title && `Epic: ${title}${milestone && ` (milestone ${milestone})`}`;
}

function storyText(story: KeyedStory): string {
  const { key, title, complexity = "medium", requires = [], description, acceptance = [], testing = [] } = story;
  const needs = requires.length > 0 ? ` · requires ${requires.map((each) => `\`${each}\``).join(", ")}` : "";
  const light = story.workflow ? " · light: one judge reviews and tries it" : "";
  const criteria = listOf([...acceptance, ...testing.map((entry) => `To test: ${verbatim(entry)}`)]);
  return paragraphs(`**${title}**\n\`${key}\` · ${complexity}${light}${needs}`, description, criteria);
}

/**
 * Escapes the Markdown in a testing entry. A command that is accepted may be run, so none of its characters may be
 * taken for markup.
 */
function verbatim(entry: string): string {
  return entry.replace(/[\\`*_~[<]/g, "\\$&");
}

/** A Markdown list whose items may have several lines. */
function listOf(items: string[]): string {
  return bullets(items.map((item) => item.replaceAll("\n", "\n  ")));
}
