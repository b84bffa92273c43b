import { memo } from "react";
import { positionOf } from "../state.ts";
import { span } from "../text/line.ts";
import { askTitle } from "../views/ask.ts";
import { DocumentPane, type Placement } from "./pane.tsx";
import { useScreen } from "./use-screen.ts";

/** The oldest tool call that waits for the operator's approval. */
export const AskPane = memo(function AskPane(placement: Placement) {
  const shown = useScreen((state) => state.shown);
  const open = useScreen((state) => state.live.asks.length);
  const position = useScreen((state) => positionOf(state, "ask"));
  if (!shown) return null;
  return (
    <DocumentPane
      {...placement}
      name="ask"
      title={askTitle(shown.ask, open)}
      borderColor="yellow"
      document={shown.document}
      position={position}
      noteFor={({ moreBelow }) =>
        moreBelow ? [span("↓ there is more · v shows it all", "yellow", "bold")] : undefined
      }
    />
  );
});
