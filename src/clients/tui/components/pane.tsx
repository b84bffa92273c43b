// The bordered box that every pane and dialog is drawn in, and the kind of pane that scrolls a document.
import { Box } from "ink";
import { memo, type ReactNode } from "react";
import { inside } from "../layout.ts";
import type { PaneName } from "../state.ts";
import { type Document, type Position, type Size, type View, viewOf } from "../text/document.ts";
import { type Color, clip, fit, highlight, type Line, lineWidth, type Style, span, styled } from "../text/line.ts";
import { Lines, TextLine } from "./text.tsx";
import { useScreen } from "./use-screen.ts";

/** The focused pane's border is heavier, so that it shows without colour. */
const BORDERS = {
  plain: { topLeft: "╭", topRight: "╮", bottomLeft: "╰", bottomRight: "╯", across: "─", side: "│" },
  focused: { topLeft: "┏", topRight: "┓", bottomLeft: "┗", bottomRight: "┛", across: "━", side: "┃" },
};

/** What the layout gives a pane: its size, border included, and whether the keys go to it. */
export interface Placement extends Size {
  focused: boolean;
}

interface PaneProps extends Placement {
  /** Set into the upper border. */
  title: Line;
  /** Set into the lower border. */
  note?: Line;
  borderColor?: Color;
  paddingLeft?: 0 | 1;
  children: ReactNode;
}

/**
 * A box with a title and a note set into its border, which Ink's own borders cannot hold. The children must fit
 * `inside` it: nothing clips them.
 */
export function Pane({ width, height, focused, title, note = [], borderColor, paddingLeft = 1, children }: PaneProps) {
  const rows = inside({ width, height }).height;
  const border = focused ? BORDERS.focused : BORDERS.plain;
  const style = borderColor ?? (focused ? "cyan" : "dim");
  const edge = (text: string) => span(text, style);
  const label = (line: Line) => (line.length > 0 ? [span(" "), ...clip(line, width - 5), span(" ")] : []);
  const top = fit(label(styled(title, "bold")), width - 2, edge(border.across));
  const foot = label(note);
  const bottom = [edge(border.across.repeat(Math.max(0, width - 3 - lineWidth(foot)))), ...foot, edge(border.across)];

  return (
    <Box flexDirection="column" width={width} height={height} flexShrink={0}>
      {height > 0 && <TextLine line={[edge(border.topLeft), ...top, edge(border.topRight)]} maxWidth={width} />}
      {height > 1 && (
        <Box height={rows}>
          <Side character={border.side} style={style} height={rows} />
          <Box flexDirection="column" width={width - 2} paddingLeft={paddingLeft}>
            {children}
          </Box>
          <Side character={border.side} style={style} height={rows} />
        </Box>
      )}
      {height > 2 && (
        <TextLine line={[edge(border.bottomLeft), ...bottom, edge(border.bottomRight)]} maxWidth={width} />
      )}
    </Box>
  );
}

const Side = memo(function Side({ character, style, height }: { character: string; style: Style; height: number }) {
  return <Lines lines={Array(height).fill([span(character, style)])} />;
});

interface DocumentPaneProps extends Omit<PaneProps, "note" | "children"> {
  name: PaneName;
  /** Lines that stay above the document. */
  heading?: Line[];
  document: Document;
  position: Position;
  /** The note for what is in view. Without one, the pane says in which direction there is more. */
  noteFor?(view: View): Line | undefined;
}

/** A pane that shows the part of a document at `position`, with the matches of the operator's search marked. */
export function DocumentPane({ name, heading = [], document, position, noteFor, ...pane }: DocumentPaneProps) {
  const query = useScreen(({ search }) => (search?.pane === name ? search.query : ""));
  const { width, height } = inside(pane);
  const view = viewOf(document, position, { width, height: height - heading.length });
  return (
    <Pane {...pane} note={noteFor?.(view) ?? scrollNote(view)}>
      <Lines lines={heading} maxWidth={width} />
      <Lines lines={view.lines.map((line) => highlight(line, query))} maxWidth={width} />
    </Pane>
  );
}

function scrollNote({ moreAbove, moreBelow }: View): Line {
  const arrows = (moreAbove ? "↑" : "") + (moreBelow ? "↓" : "");
  return arrows ? [span(`${arrows} more`, "dim")] : [];
}
