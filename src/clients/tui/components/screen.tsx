// The root component. It places the panes; each of them selects what it shows from the store.
import { Box } from "ink";
import type { ComponentType } from "react";
import { layoutOf } from "../layout.ts";
import type { PaneName } from "../state.ts";
import type { Store } from "../store.ts";
import { AskPane } from "./ask-pane.tsx";
import { Dialog } from "./dialog.tsx";
import { ContextPane, TodosPane } from "./figures-panes.tsx";
import { Footer } from "./footer.tsx";
import { Header, WorkTabs } from "./header.tsx";
import { MainPane } from "./main-pane.tsx";
import { PagePane } from "./page-pane.tsx";
import type { Placement } from "./pane.tsx";
import { QueuesPane } from "./queues-pane.tsx";
import { BacklogError, StatusLines } from "./status.tsx";
import { StoreContext, useScreen, useScreenDeep } from "./use-screen.ts";

const PANES: Record<PaneName, ComponentType<Placement>> = {
  queues: QueuesPane,
  main: MainPane,
  todos: TodosPane,
  context: ContextPane,
  ask: AskPane,
  page: PagePane,
};

export function Screen({ store }: { store: Store }) {
  return (
    <StoreContext value={store}>
      <Frame />
    </StoreContext>
  );
}

function Frame() {
  const { width, height } = useScreen((state) => state.size);
  const { showsWorkTabs, rows, dialog, focus } = useScreenDeep(layoutOf);
  return (
    <Box flexDirection="column" width={width} height={height}>
      <Header />
      <BacklogError />
      {showsWorkTabs && <WorkTabs />}
      {rows.map((row) => (
        <Box key={row[0]?.pane} flexShrink={0}>
          {row.map(({ pane, ...size }) => {
            const Component = PANES[pane];
            return <Component key={pane} {...size} focused={!dialog && pane === focus} />;
          })}
        </Box>
      ))}
      <Box flexGrow={1} />
      {dialog && <Dialog {...dialog} />}
      <StatusLines />
      <Footer />
    </Box>
  );
}
