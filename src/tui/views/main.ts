// The pane of the selected story: its agents' output, or the story itself until there is some.
import { formatDuration } from "../../domain/duration.ts";
import { isBlocked } from "../../domain/edits.ts";
import type { StageFigures } from "../../domain/live.ts";
import { queueOf } from "../../domain/selection.ts";
import type { Status, Story } from "../../domain/story.ts";
import { oneLine } from "../../domain/text.ts";
import { type State, selectedStory, stageOn, streamOf } from "../state.ts";
import { type Document, documentOf } from "../text/document.ts";
import { firstThatFits, joined, type Line, span } from "../text/line.ts";
import { markdown } from "../text/markdown.ts";
import { firstLines, marked, wrapText } from "../text/wrap.ts";
import { storyBlocks } from "./report.ts";

const STEPS = ["implement", "checks", "review", "QA", "land"];
const STEP_AT: Partial<Record<Status, number>> = { review: 2, testing: 3 };

const EMPTY_BACKLOG = `**The backlog has no stories yet.**

Press \`:\` and type \`/add\` with a title, or run

    ralph-tui add "Title" --acceptance "…"

You can also edit the backlog file: the screen follows it. Then press \`space\` to start.`;

export function mainDocument(state: State): Document {
  const story = selectedStory(state);
  const stream = streamOf(state);
  if (stream) return stream.document(state.expanded);
  if (story) return documentOf(storyBlocks(story, state.board));
  if (state.selected) return documentOf([(width) => wrapText("Waiting for the agent…", width, "dim")]);
  return documentOf(state.backlog.stories.length === 0 ? [(width) => markdown(EMPTY_BACKLOG, width)] : []);
}

export function mainTitle(state: State): Line {
  const { selected = "" } = state;
  // Without output the pane shows the story, which begins with its title.
  const title = streamOf(state) ? selectedStory(state)?.title : undefined;
  const words = oneLine(title ?? state.errands.get(selected) ?? "", 200);
  return selected ? [span(selected, "cyan"), span(words && ` ${words}`)] : [];
}

/** The lines that stay above the output: where the story stands, and what it needs. */
export function mainHeading(state: State, width: number): Line[] {
  const story = selectedStory(state);
  const stage = stageOn(state, state.selected);
  if (!story) {
    const unfiled = state.live.errands.some(({ id }) => id === state.selected);
    return unfiled ? wrapText("It changed files: d diff · F file · D drop", width, "yellow") : [];
  }
  if (!streamOf(state) && !stage) return [];
  const waiting = state.board.waiting.get(story.id);
  if (waiting) {
    const [mark, colour] = isBlocked(story) ? (["✗ ", "red"] as const) : (["⊘ ", "yellow"] as const);
    return firstLines(marked([span(mark, colour)], oneLine(waiting, 1000), width, colour), 3);
  }
  if (stage || queueOf(story)) return [pipeline(story, stage, width)];
  if (story.status !== "uat") return [[span("✓ ", "green"), span(story.status)]];
  return [[span("● landed", "green"), span(" · enter shows the evidence", "dim")]];
}

function pipeline(story: Story, stage: StageFigures | undefined, width: number): Line {
  const at = stage ? stepOf(stage) : (STEP_AT[story.status] ?? 0);
  const steps = STEPS.map((step, index): Line => {
    if (index < at) return [span("✓ ", "green"), span(step)];
    return index === at && stage ? [span(`◆ ${step}`, "cyan", "bold")] : [span(`○ ${step}`, "dim")];
  });
  const marksAlone = steps.map((step, index) => (index === at ? step : step.slice(0, 1).map(firstCharacter)));
  return firstThatFits([joined(steps, span("  ")), joined(steps, span(" ")), joined(marksAlone, span(" "))], width);
}

function firstCharacter({ text, styles }: Line[number]) {
  return span(text.charAt(0), ...styles);
}

function stepOf({ stage, command }: StageFigures): number {
  if (stage === "implement") return command && command.kind !== "setup" ? 1 : 0;
  return { errand: 0, diagnose: 1, review: 2, audit: 2, qa: 3, land: 4 }[stage];
}

export function mainNote(state: State): Line {
  const stage = stageOn(state, state.selected);
  if (!stage) return [];
  const elapsed = Math.max(1, Math.round((state.now - Date.parse(stage.startedAt)) / 1000)) * 1000;
  const agent = stage.stage === "land" ? [] : [stage.model.replace(/^claude-/, ""), `attempt ${stage.attempt}`];
  return [span([...agent, formatDuration(elapsed)].join(" · "), "dim")];
}
