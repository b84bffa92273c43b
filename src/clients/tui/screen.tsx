// The frame. Ink stacks the panes; each hands it rows that already fit, so that only those in view cost anything.
import { Box, Text } from "ink";
import { useStore } from "zustand";
import { BINDINGS } from "./keys.ts";
import { layoutOf } from "./layout.ts";
import type { Store } from "./store.ts";
import type { Size } from "./text/document.ts";
import { clip, type Line, type Palette, paint } from "./text/line.ts";
import { footerLine } from "./views/footer.ts";
import { type Framed, framed } from "./views/frame.ts";
import { headerLine } from "./views/header.ts";
import { paneOf } from "./views/panes.ts";

export function Screen({ store }: { store: Store }) {
  const state = useStore(store);
  const { palette, size } = state;
  const { alert, rows, dialog, status, focus } = layoutOf(state);
  return (
    <Box flexDirection="column" width={size.width} height={size.height}>
      <Lines lines={[headerLine(state), ...alert]} width={size.width} palette={palette} />
      {rows.map((row) => (
        <Box key={row[0]?.pane} flexShrink={0}>
          {row.map((placed) => (
            <Pane
              key={placed.pane}
              content={paneOf(state, placed)}
              size={placed}
              focused={!dialog && placed.pane === focus}
              palette={palette}
            />
          ))}
        </Box>
      ))}
      <Box flexGrow={1} />
      {dialog && <Pane content={dialog.content} size={dialog} focused palette={palette} />}
      <Lines lines={[...status, footerLine(state, BINDINGS)]} width={size.width} palette={palette} />
    </Box>
  );
}

function Pane({
  content,
  size,
  focused,
  palette,
}: {
  content: Framed;
  size: Size;
  focused: boolean;
  palette: Palette;
}) {
  return <Lines lines={framed(content, size, focused)} width={size.width} palette={palette} />;
}

function Lines({ lines, width, palette }: { lines: Line[]; width: number; palette: Palette }) {
  return (
    <Box width={width} height={lines.length} flexShrink={0}>
      <Text wrap="truncate">{lines.map((line) => paint(clip(line, width), palette)).join("\n")}</Text>
    </Box>
  );
}
