// The pane of the selected story: its agents' output, or the story itself until there is some.

import { count, oneLine } from "../../../base/text.ts";
import { formatDuration } from "../../../base/time.ts";
import type { StageFigures } from "../../../workflow/live.ts";
import { queueOf } from "../../../workflow/selection.ts";
import { type Activity, PHASES } from "../../../workflow/stages.ts";
import { isBlocked } from "../../../workflow/story.ts";
import { type Route, stageName } from "../route.ts";
import { type State, selectedNote, selectedProposal, selectedStory, stageOn, streamOf } from "../state.ts";
import { type Document, documentOf } from "../text/document.ts";
import { firstThatFits, joined, type Line, span } from "../text/line.ts";
import { markdown } from "../text/markdown.ts";
import { firstLines, marked, wrapText } from "../text/wrap.ts";
import { noteBlocks, noteTitle } from "./notes.ts";
import { storyBlocks } from "./report.ts";

type Step = Activity | "checks";

/** The validator and the debugger work before the engineer's next attempt. */
const STEPS: Step[] = [
  "plan",
  "validate",
  "diagnose",
  "implement",
  "checks",
  "review",
  "audit",
  "verify",
  "qa",
  "land",
];

const EMPTY_BACKLOG = `**The backlog has no stories yet.**

Press \`:\` and type \`/plan\` with an idea, \`/add\` with a title, or run

    ralph-tui add "Title" --acceptance "…"

You can also edit the backlog file: the screen follows it. Then press \`space\` to start.`;

export function mainDocument(state: State): Document {
  const story = selectedStory(state);
  const stream = streamOf(state);
  const note = selectedNote(state);
  if (note) return documentOf(noteBlocks(note, state.board));
  if (stream) return stream.document(state.folds);
  if (story) return documentOf(storyBlocks(story, state.board));
  if (state.selected) return documentOf([(width) => wrapText("Waiting for the agent…", width, "dim")]);
  return documentOf(state.backlog.stories.length === 0 ? [(width) => markdown(EMPTY_BACKLOG, width)] : []);
}

export function mainTitle(state: State): Line {
  const { selected = "" } = state;
  const note = selectedNote(state);
  if (note) return [span(noteTitle(note), "cyan")];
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
    if (selectedProposal(state)) return wrapText("It waits for you: enter shows the proposal", width, "yellow");
    const unfiled = state.live.errands.some(({ id }) => id === state.selected);
    return unfiled ? wrapText("It changed files: d diff · F file · D drop", width, "yellow") : [];
  }
  const waiting = state.board.waiting.get(story.id);
  if (state.board.held.get(story.id) === "plan")
    return wrapText("Its plan waits for you: enter shows it", width, "yellow");
  if (!streamOf(state) && !stage) return [];
  if (waiting) {
    const [mark, colour] = isBlocked(story) ? (["✗ ", "red"] as const) : (["⊘ ", "yellow"] as const);
    return firstLines(marked([span(mark, colour)], oneLine(waiting, 1000), width, colour), 3);
  }
  const route = state.routes[story.id];
  if (stage || queueOf(story)) return [pipeline(route, stage, width)];
  if (story.status !== "uat") return [[span("✓ ", "green"), span(story.status)]];
  const warnings = route?.warnings ? [span(` · ${count(route.warnings, "warning")}`, "yellow", "bold")] : [];
  return [[span("● landed", "green"), ...warnings, span(" · enter shows the evidence", "dim")]];
}

function pipeline(route: Route | undefined, stage: StageFigures | undefined, width: number): Line {
  const current = stage ? stepOf(stage) : (route?.next ?? "implement");
  const { hasAudit = false, isPlanned = false } = route ?? {};
  const isPlanning = PHASES.some((phase) => phase === current);
  const optional: Partial<Record<Step, boolean>> = {
    research: false,
    plan: isPlanned || isPlanning,
    validate: false,
    diagnose: false,
    audit: hasAudit,
    verify: isPlanned,
  };
  const way = isPlanning ? [...PHASES, "implement" as const] : STEPS;
  const shown = way.filter((step) => step === current || (optional[step] ?? true));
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
  return firstThatFits(
    [joined(steps, span("  ")), ...[steps, ...shorter].map((each) => joined(each, span(" ")))],
    width,
  );
}

function firstCharacter({ text, styles }: Line[number]) {
  return span(text.charAt(0), ...styles);
}

function stepOf({ stage, command }: StageFigures): Step {
  return stage === "implement" && command && command.kind !== "setup" ? "checks" : stage;
}

export function mainNote(state: State): Line {
  const stage = stageOn(state, state.selected);
  if (!stage) return [];
  const elapsed = Math.max(1, Math.round((state.now - Date.parse(stage.startedAt)) / 1000)) * 1000;
  const agent = stage.stage === "land" ? [] : [stage.model.replace(/^claude-/, ""), `attempt ${stage.attempt}`];
  return [span([...agent, formatDuration(elapsed)].join(" · "), "dim")];
}
