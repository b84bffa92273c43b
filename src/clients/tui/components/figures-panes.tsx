// The two panes about the running stage: its todo list, and what its context and the money have come to.
import { memo } from "react";
import { positionOf, type State } from "../state.ts";
import { type Line, span } from "../text/line.ts";
import { contextDocument, figuresOf, todosDocument, todosPosition } from "../views/figures.ts";
import { DocumentPane, type Placement } from "./pane.tsx";
import { useScreen, useScreenDeep } from "./use-screen.ts";

export const TodosPane = memo(function TodosPane(placement: Placement) {
  const todos = useScreenDeep((state) => figuresOf(state)?.todos ?? []);
  const wraps = useScreen((state) => state.focus === "todos");
  const position = useScreen(todosPosition);
  const owner = useScreen(otherOwner);
  const done = todos.filter(({ status }) => status === "completed").length;
  return (
    <DocumentPane
      {...placement}
      name="todos"
      title={titleOf(todos.length > 0 ? `Todos ${done}/${todos.length}` : "Todos", owner)}
      document={todosDocument(todos, wraps)}
      position={position}
    />
  );
});

export const ContextPane = memo(function ContextPane(placement: Placement) {
  const { figures, live } = useScreen((state) => ({ figures: figuresOf(state), live: state.live }));
  const wraps = useScreen((state) => state.focus === "context");
  const position = useScreen((state) => positionOf(state, "context"));
  const owner = useScreen(otherOwner);
  return (
    <DocumentPane
      {...placement}
      name="context"
      title={titleOf("Context and cost", owner)}
      document={contextDocument(figures, live, wraps)}
      position={position}
    />
  );
});

/** The story that the figures belong to, if that is not the selected one. */
function otherOwner(state: State): string | undefined {
  const story = figuresOf(state)?.story;
  return story === state.selected ? undefined : story;
}

function titleOf(name: string, owner: string | undefined): Line {
  return [span(name), span(owner ? ` · ${owner}` : "", "dim")];
}
