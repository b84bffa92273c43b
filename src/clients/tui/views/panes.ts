// What goes into each pane's frame.
import { type Placed, viewportOf } from "../layout.ts";
import { type Pane, type State, streamOf } from "../state.ts";
import { isExpanded } from "../stream/stream.ts";
import { viewOf } from "../text/document.ts";
import { highlight, type Line, span } from "../text/line.ts";
import { askTitle } from "./ask.ts";
import { contextTitle, todosTitle } from "./figures.ts";
import { type Framed, inside } from "./frame.ts";
import { mainNote, mainTitle } from "./main.ts";
import { queuesPane } from "./queues.ts";

const TITLES: Record<Exclude<Pane, "queues">, (state: State) => Line> = {
  ask: ({ shown, live }) => (shown ? askTitle(shown.ask, live.asks.length) : []),
  main: mainTitle,
  todos: todosTitle,
  context: contextTitle,
  page: ({ page }) => [span(page?.title ?? "")],
};

export function paneOf(state: State, placed: Placed): Framed {
  const { pane } = placed;
  if (pane === "queues") return queuesPane(state, inside(placed));
  const { heading, document, position, size } = viewportOf(state, placed);
  const { lines, moreAbove, moreBelow } = viewOf(document, position, size);
  const query = state.search?.pane === pane ? state.search.query : "";
  const isAsk = pane === "ask" || (pane === "page" && state.page?.kind === "ask");
  return {
    title: TITLES[pane](state),
    lines: [...heading, ...lines.map((line) => highlight(line, query))],
    note: noteOf(state, pane, moreAbove, moreBelow),
    colour: isAsk ? "yellow" : undefined,
  };
}

function noteOf(state: State, pane: Pane, moreAbove: boolean, moreBelow: boolean): Line {
  if (pane === "ask" && moreBelow) return [span("↓ there is more · v shows it all", "yellow", "bold")];
  if (pane === "main" && state.folds.picked) {
    const verb = isExpanded(state.folds, state.folds.picked) ? "folds" : "expands";
    return [span(`, . pick · e ${verb} · G follows`, "yellow")];
  }
  if (pane === "main" && streamOf(state)) return moreBelow ? [span("↓ newer · G follows", "yellow")] : mainNote(state);
  if (moreBelow) return [span(moreAbove ? "↑↓ more" : "↓ more", "dim")];
  return moreAbove ? [span("↑ more", "dim")] : [];
}
