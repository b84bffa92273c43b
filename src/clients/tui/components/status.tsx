// The lines around the panes. Their wording is in views/status.ts, since the layout needs their height.
import { Box } from "ink";
import { memo } from "react";
import { backlogErrorLines, statusLines } from "../views/status.ts";
import { Lines } from "./text.tsx";
import { useScreen, useScreenDeep } from "./use-screen.ts";

/** Why the backlog file cannot be read, above the last good view. */
export const BacklogError = memo(function BacklogError() {
  const { backlogError, size } = useScreen(({ backlogError, size }) => ({ backlogError, size }));
  return (
    <Box flexShrink={0}>
      <Lines lines={backlogErrorLines({ backlogError, size })} maxWidth={size.width} />
    </Box>
  );
});

/** The latest news, or else what runs next. */
export const StatusLines = memo(function StatusLines() {
  const width = useScreen(({ size }) => size.width - 2);
  const lines = useScreenDeep(statusLines);
  return (
    <Box paddingX={1} flexShrink={0}>
      <Lines lines={lines} maxWidth={width} />
    </Box>
  );
});
