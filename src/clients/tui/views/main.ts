// The text of the main pane: a heading that says where the story stands, and the document below it.

import { count, oneLine } from "../../../base/text.ts";
import type { HoldKind } from "../../../workflow/hold.ts";
import type { StageFigures } from "../../../workflow/live.ts";
import { queueOf } from "../../../workflow/selection.ts";
import { isBlocked } from "../../../workflow/story.ts";
import { type Route, type Step, stageName, stepsAround } from "../route.ts";
import { type State, selectedNote, selectedProposal, selectedStory, stageOn, streamOf } from "../state.ts";
import { type Document, documentOf, type Size } from "../text/document.ts";
import { firstThatFits, joined, type Line, span } from "../text/line.ts";
import { markdown } from "../text/markdown.ts";
import { firstLines, marked, wrapText } from "../text/wrap.ts";
import { noteBlocks } from "./note.ts";
import { storyBlocks } from "./report.ts";

const EMPTY_BACKLOG = `**The backlog has no stories yet.**

Press \`M\` to add one, \`:\` and type \`/plan\` with an idea, or run

    ralph-tui add "Title" --acceptance "…"

You can also edit the backlog file: the screen follows it. Then press \`space\` to start.`;

const WAITS_FOR_OPERATOR: Partial<Record<HoldKind, string>> = {
  plan: "Its plan waits for you: enter shows it",
  checks: "Its change to the checks waits for you: enter shows it",
  landing: "It waits for your approval: enter shows it",
};

export type MainState = ReturnType<typeof selectMain>;

/** The part of the state that the main pane's text depends on. */
export function selectMain({ backlog, board, notes, adHocRuns, live, routes, selected, stream, folds }: State) {
  return { backlog, board, notes, adHocRuns, live, routes, selected, stream, streamVersion: stream?.version, folds };
}

/** The output of what is selected, or until there is some, the story or the note itself. */
export function mainDocument(state: MainState): Document {
  const story = selectedStory(state);
  const stream = streamOf(state);
  const note = selectedNote(state);
  if (note) return documentOf(noteBlocks(note, state.board));
  if (stream) return stream.document(state.folds);
  if (story) return documentOf(storyBlocks(story, state.board));
  if (state.selected) return documentOf([(width) => wrapText("Waiting for the agent…", width, "dim")]);
  return documentOf(state.backlog.stories.length === 0 ? [(width) => markdown(EMPTY_BACKLOG, width)] : []);
}

/** The lines that stay above the output: where the story stands, and what it needs. At most half of the height. */
export function mainHeading(state: MainState, { width, height }: Size): Line[] {
  return headingLines(state, width).slice(0, Math.floor(height / 2));
}

function headingLines(state: MainState, width: number): Line[] {
  const story = selectedStory(state);
  const stage = stageOn(state, state.selected);
  if (!story) {
    if (selectedProposal(state)) return wrapText("It waits for you: enter shows the proposal", width, "yellow");
    const unfiled = state.live.errands.some(({ id }) => id === state.selected);
    return unfiled ? wrapText("It changed files: d diff · F file · D drop", width, "yellow") : [];
  }
  const hold = state.board.held.get(story.id);
  const request = hold && WAITS_FOR_OPERATOR[hold];
  if (request) return wrapText(request, width, "yellow");
  if (!streamOf(state) && !stage) return [];
  const waiting = state.board.waiting.get(story.id);
  if (waiting) {
    const [mark, colour] = isBlocked(story) ? (["✗ ", "red"] as const) : (["⊘ ", "yellow"] as const);
    return firstLines(marked([span(mark, colour)], oneLine(waiting, 1000), width, colour), 3);
  }
  const route = state.routes[story.id];
  if (stage || queueOf(story)) return [pipeline(route, stage, width)];
  if (story.status === "closed") return [[span("– closed without landing", "dim")]];
  if (story.status !== "uat") return [[span("✓ ", "green"), span(story.status)]];
  const warnings = route?.warnings ? [span(` · ${count(route.warnings, "warning")}`, "yellow", "bold")] : [];
  return [[span("● landed", "green"), ...warnings, span(" · enter shows the evidence", "dim")]];
}

/** The story's steps on one line, marked as passed, running or to come. */
function pipeline(route: Route | undefined, stage: StageFigures | undefined, width: number): Line {
  const current = stage ? stepOf(stage) : (route?.next ?? "implement");
  const shown = stepsAround(current, route);
  const at = shown.indexOf(current);
  const steps = shown.map((step, index): Line => {
    const name = step === "checks" ? step : stageName(step);
    if (index < at) return [span("✓ ", "green"), span(name)];
    return index === at && stage ? [span(`◆ ${name}`, "cyan", "bold")] : [span(`○ ${name}`, "dim")];
  });
  // Where room is short, the steps that are over lose their names first, and then the furthest ahead.
  const namedUpTo = (last: number) =>
    steps.map((step, index) => (index >= at && index <= last ? step : step.slice(0, 1).map(firstCharacter)));
  const shorter = steps.slice(at).map((_, less) => namedUpTo(steps.length - 1 - less));
  const tight = [steps, ...shorter].map((each) => joined(each, span(" ")));
  return firstThatFits([joined(steps, span("  ")), ...tight], width);
}

function firstCharacter({ text, styles }: Line[number]) {
  return span(text.charAt(0), ...styles);
}

function stepOf({ stage, command }: StageFigures): Step {
  return stage === "implement" && command && command.kind !== "setup" ? "checks" : stage;
}
