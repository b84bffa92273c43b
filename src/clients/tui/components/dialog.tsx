// The box that takes the keys: a menu, or a text field such as the prompt line.
import { memo } from "react";
import { type DialogSize, inside } from "../layout.ts";
import type { Field } from "../state.ts";
import { type Line, span } from "../text/line.ts";
import { dialogLines } from "../views/dialog.ts";
import { Pane } from "./pane.tsx";
import { Lines } from "./text.tsx";
import { useScreen } from "./use-screen.ts";

export const Dialog = memo(function Dialog({ maxLines, ...size }: DialogSize) {
  const { menu, field } = useScreen(({ menu, field }) => ({ menu, field }));
  const { width, height } = inside(size);
  const lines = dialogLines({ menu, field }, width, maxLines) ?? [];
  return (
    <Pane {...size} focused title={[span((menu ?? field)?.title ?? "")]} note={menu ? [] : lengthNote(field)}>
      <Lines lines={lines.slice(0, height)} maxWidth={width} />
    </Pane>
  );
});

/** How many lines a field's text has, if it has several. */
function lengthNote(field: Field | undefined): Line {
  const total = field ? (field.draft.before + field.draft.after).split("\n").length : 0;
  return total > 1 ? [span(`${total} lines`, "dim")] : [];
}
