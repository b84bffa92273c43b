// The screen without a terminal: its keys, state and frame, attached to a staged loop.

import { renderToString } from "ink";
import { createElement } from "react";
import { onTestFinished } from "vitest";
import { BacklogFile } from "../../src/backlog/file.ts";
import { redactor } from "../../src/base/secrets.ts";
import { connectToLoop } from "../../src/clients/cli/running-loop.ts";
import { Footer } from "../../src/clients/tui/components/footer.tsx";
import { Screen } from "../../src/clients/tui/components/screen.tsx";
import { StatusLines } from "../../src/clients/tui/components/status.tsx";
import { StoreContext } from "../../src/clients/tui/components/use-screen.ts";
import { dispatch } from "../../src/clients/tui/dispatch.ts";
import { Link } from "../../src/clients/tui/link.ts";
import { initialState } from "../../src/clients/tui/state.ts";
import { createScreenStore } from "../../src/clients/tui/store.ts";
import { Keyboard } from "../../src/clients/tui/terminal/keyboard.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { BACKLOG, newProject } from "../support/project.ts";
import { stagedLoop } from "./staged-loop.ts";

export async function cockpit(stories, size = { width: 80, height: 24 }, files = {}) {
  const project = newProject({ stories, git: false, files });
  const loop = await stagedLoop(project);
  const backlogFile = new BacklogFile(project.path(BACKLOG));
  const store = createScreenStore(initialState(backlogFile.read(), size, "none"));
  const host = { project, backlogFile, redact: redactor([]), findLoop: () => connectToLoop(project.root) };
  const paths = recordPaths(project.root);
  const app = { get: store.getState, set: store.setState, host, paths, link: new Link(store, host, paths) };
  const keyboard = new Keyboard(
    (input) => dispatch(app, input),
    () => app.get().field !== undefined,
  );
  await app.link.open();
  onTestFinished(() => app.link.close());
  onTestFinished(() => keyboard.close());
  const draw = (component, props = {}) =>
    renderToString(createElement(StoreContext, { value: store }, createElement(component, props)), {
      columns: store.getState().size.width,
    });
  return {
    app,
    store,
    project,
    loop,
    type: (...chunks) => chunks.map((chunk) => keyboard.feed(chunk)),
    press: (...keys) => keys.map((key) => dispatch(app, { key })),
    emit(...events) {
      loop.emit(...events);
      app.link.refresh();
    },
    draw,
    frame: () => draw(Screen, { store }),
    status: () => draw(StatusLines).replaceAll("\n", ""),
    footer: () => draw(Footer),
  };
}
