// Puts the screen together, runs it until the operator leaves, and restores the terminal however that happens.
import { Writable } from "node:stream";
import { render } from "ink";
import { EXIT, type ExitCode } from "../../base/errors.ts";
import { recordPaths } from "../../record/paths.ts";
import type { Backlog } from "../../workflow/story.ts";
import { interrupt } from "./actions/loop.ts";
import type { App } from "./app.ts";
import { alertOperator } from "./attention.ts";
import { Screen } from "./components/screen.tsx";
import { dispatch } from "./dispatch.ts";
import { readHistory } from "./history.ts";
import type { Host } from "./host.ts";
import { Link } from "./link.ts";
import { initialState, isDown } from "./state.ts";
import { createScreenStore } from "./store.ts";
import { keepInSync } from "./sync.ts";
import { Keyboard } from "./terminal/keyboard.ts";
import { BACKGROUND_QUERY, shadeOf, Terminal } from "./terminal/terminal.ts";
import { paletteFor } from "./text/line.ts";

/** Runs the screen until the operator leaves, and returns the exit code. */
export async function openScreen(host: Host, backlog: Backlog, env: NodeJS.ProcessEnv): Promise<ExitCode> {
  const { stdin, stdout } = process;
  const terminal = new Terminal(stdin, stdout);
  const paths = recordPaths(host.project.root);
  const initial = initialState(backlog, terminal.size, paletteFor(stdout, env));
  const store = createScreenStore({ ...initial, history: readHistory(paths) });
  let isOver = false;
  const cleanups: (() => unknown)[] = [];

  const closed = new Promise<{ exit: ExitCode; farewell?: string }>((resolve, reject) => {
    const app: App = {
      get: store.getState,
      set: store.setState,
      host,
      paths,
      link: new Link(store, host, paths),
      close: (exit, farewell) => resolve({ exit, farewell }),
      async suspend(work) {
        terminal.close();
        try {
          return await work();
        } finally {
          if (!isOver) terminal.open();
          store.setState({ size: terminal.size });
        }
      },
    };
    cleanups.push(...listenToProcess(app, terminal, reject), ...listenToKeys(app, env));

    terminal.open();
    if (initial.palette !== "effects") stdout.write(BACKGROUND_QUERY);
    const ink = render(<Screen store={store} />, {
      stdout: frameSink(terminal),
      debug: true,
      patchConsole: false,
      isScreenReaderEnabled: false,
    });
    ink.waitUntilExit().catch(reject);
    app.link.open().catch(reject);
    // The files are read before the alerts start, so that what was there already rings no bell.
    const stopSync = keepInSync(app, store);
    cleanups.push(
      store.subscribe((state, before) => {
        alertOperator(terminal, state, before);
        if (state.leaving && isDown(state)) app.close(state.interrupted ?? EXIT.ok);
      }),
      () => app.get().page?.cancel?.(),
      () => app.link.close(),
      () => ink.unmount(),
      stopSync,
    );
  });

  try {
    const { exit, farewell } = await closed;
    terminal.close();
    if (farewell) stdout.write(`${farewell}\n`);
    return exit;
  } finally {
    isOver = true;
    terminal.close();
    await Promise.all(cleanups.map((cleanup) => cleanup()));
  }
}

/** Handles signals, crashes and changes to the terminal. Returns the functions that stop that. */
function listenToProcess(app: App, terminal: Terminal, onCrash: (error: unknown) => void): (() => void)[] {
  // Without a terminal the screen just vanishes, and the loop finishes the stage that it is in.
  const vanish = () => app.close(EXIT.terminated);
  // This one stays, since restoring a terminal that has gone raises errors too.
  process.stdin.on("error", vanish);
  return [
    on(process, "exit", () => terminal.close()),
    on(process, "uncaughtException", onCrash),
    // While an editor has the terminal, Ctrl+C is meant for it.
    on(process, "SIGINT", () => terminal.isOpen && void interrupt(app)),
    on(process, "SIGTERM", () => void interrupt(app, EXIT.terminated)),
    on(process, "SIGHUP", vanish),
    on(process.stdin, "end", vanish),
    on(process.stdout, "resize", () => {
      terminal.forget();
      app.set({ size: terminal.size });
    }),
  ];
}

/** Dispatches what is typed. Returns the functions that stop that. */
function listenToKeys(app: App, env: NodeJS.ProcessEnv): (() => void)[] {
  const keyboard = new Keyboard(
    (input) => dispatch(app, input),
    () => app.get().field !== undefined,
    (colour) => app.set({ palette: paletteFor(process.stdout, env, shadeOf(colour)) }),
  );
  let isTypeAhead = true;
  const stopReading = on(process.stdin.setEncoding("utf8"), "data", (chunk: string) => {
    // Until the screen took it over, the terminal turned Enter into a line feed.
    keyboard.feed(isTypeAhead ? chunk.replace(/\r?\n/g, "\r") : chunk);
    isTypeAhead = false;
  });
  return [stopReading, () => keyboard.close()];
}

/** Adds a listener, and returns the function that removes it. */
function on<Value>(source: NodeJS.EventEmitter, event: string, listener: (value: Value) => void): () => void {
  source.on(event, listener);
  return () => source.off(event, listener);
}

/**
 * Returns a stream that passes Ink's frames to the terminal.
 *
 * Ink's own writer clears the terminal for a frame of full height, draws nothing while CI is set, and holds frames
 * back. In its debug mode it hands over each frame whole and at once, and the terminal draws the rows that changed.
 */
function frameSink(terminal: Terminal): NodeJS.WriteStream {
  const sink = new Writable({
    decodeStrings: false,
    write(frame: string, _encoding, done) {
      if (frame !== "") terminal.draw(frame.split("\n"));
      done();
    },
  });
  return Object.defineProperty(sink, "columns", { get: () => terminal.size.width }) as NodeJS.WriteStream;
}
