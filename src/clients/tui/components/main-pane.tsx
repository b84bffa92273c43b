// The pane of whatever is selected: its agents' output, or the story itself until there is some.

import { memo } from "react";
import { oneLine } from "../../../base/text.ts";
import { formatDuration } from "../../../base/time.ts";
import { modelInWords } from "../../../workflow/describe.ts";
import type { StageFigures } from "../../../workflow/live.ts";
import { inside } from "../layout.ts";
import { positionOf, selectedNote, selectedStory, stageOn, streamOf } from "../state.ts";
import { isExpanded } from "../stream/stream.ts";
import type { View } from "../text/document.ts";
import { type Line, span } from "../text/line.ts";
import { type MainState, mainDocument, mainHeading, selectMain } from "../views/main.ts";
import { noteTitle } from "../views/note.ts";
import { DocumentPane, type Placement } from "./pane.tsx";
import { useScreen } from "./use-screen.ts";

export const MainPane = memo(function MainPane(placement: Placement) {
  const state = useScreen(selectMain);
  const position = useScreen((state) => positionOf(state, "main"));
  const now = useScreen((state) => state.now);
  const { folds, selected } = state;

  function noteFor({ moreBelow }: View): Line | undefined {
    if (folds.picked)
      return [span(`, . pick · e ${isExpanded(folds, folds.picked) ? "folds" : "expands"} · G follows`, "yellow")];
    if (!streamOf(state)) return undefined;
    return moreBelow ? [span("↓ newer · G follows", "yellow")] : stageNote(stageOn(state, selected), now);
  }

  return (
    <DocumentPane
      {...placement}
      name="main"
      title={titleOf(state)}
      heading={mainHeading(state, inside(placement))}
      document={mainDocument(state)}
      position={position}
      noteFor={noteFor}
    />
  );
});

function titleOf(state: MainState): Line {
  const { selected = "" } = state;
  const note = selectedNote(state);
  if (note) return [span(noteTitle(note), "cyan")];
  // Without output the pane shows the story, which begins with its title.
  const title = streamOf(state) ? selectedStory(state)?.title : undefined;
  const words = oneLine(title ?? state.adHocRuns.get(selected) ?? "", 200);
  return selected ? [span(selected, "cyan"), span(words && ` ${words}`)] : [];
}

/** The running stage's worker, model, attempt and time so far. */
function stageNote(stage: StageFigures | undefined, now: number): Line {
  if (!stage) return [];
  const elapsed = Math.max(1, Math.round((now - Date.parse(stage.startedAt)) / 1000)) * 1000;
  const agent = stage.stage === "land" ? [] : [modelInWords(stage).replace(/^claude-/, ""), `attempt ${stage.attempt}`];
  return [span([stage.worker ?? [], agent, formatDuration(elapsed)].flat().join(" · "), "dim")];
}
