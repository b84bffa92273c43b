// Keeps the state true to the files: the backlog and its notes, the loop's record and the selected story's stream.
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { watchBacklog } from "../../backlog/watch.ts";
import { agentFolderOf } from "../../project/project.ts";
import { batched, watchLive, watchUnder } from "../../record/follow.ts";
import { readProgress } from "../../record/story-store.ts";
import { refreshNotes } from "./actions/notes.ts";
import { detailsPage, epicsPage } from "./actions/pages.ts";
import { readBacklog } from "./actions/stories.ts";
import type { App } from "./app.ts";
import { routeOf } from "./route.ts";
import { isDown, nextUp, type State } from "./state.ts";
import type { Store } from "./store.ts";
import { streamOpener } from "./stream/stream.ts";

const BATCH_MS = 100;
/** How long a story stays selected before its stream is watched, so that running down the list starts no watchers. */
const SETTLE_MS = 100;
const TICK_MS = 1000;
const GOOD_NEWS_MS = 6000;

/** Starts watching the files, and returns the function that stops it. */
export function keepInSync(app: App, store: Store): () => Promise<void> {
  let stopStream: (() => Promise<void>) | undefined;
  let settling: NodeJS.Timeout | undefined;
  let fading: NodeJS.Timeout | undefined;
  let ticker: NodeJS.Timeout | undefined;
  const openStream = streamOpener();

  const refresh = batched(() => {
    if (isDown(app.get())) void app.link.rejoin();
    app.link.refresh();
    updateRoutes(app);
    readStream(app);
    if (app.get().page?.kind === "details") app.set({ page: detailsPage(app) });
  }, BATCH_MS);

  /** Shows the selected story's stream, and watches it once the selection has settled. */
  function followSelection() {
    clearTimeout(settling);
    void stopStream?.();
    stopStream = undefined;
    const { selected: id } = app.get();
    const path = id && !app.get().notes.has(id) && app.paths.stream(id);
    app.set({ stream: path ? openStream(id, path) : undefined, routes: readRoutes(app), now: Date.now() });
    if (path) settling = setTimeout(() => (stopStream = watchLive(app.paths, path, refresh)), SETTLE_MS);
  }

  /** Starts or stops the clock, which runs only while there is a time to show. */
  function keepTime({ live }: State) {
    if (live.active.length > 0 || live.wait) ticker ??= setInterval(refresh, TICK_MS);
    else {
      clearInterval(ticker);
      ticker = undefined;
    }
  }

  const unsubscribe = store.subscribe((state, before) => {
    keepTime(state);
    if (state.message !== before.message) {
      clearTimeout(fading);
      if (state.message?.ok) fading = setTimeout(() => app.set({ message: undefined }), GOOD_NEWS_MS);
    }
    if (state.board !== before.board) updateRoutes(app);
    if (state.backlog !== before.backlog && state.page?.kind === "epics")
      app.set({ page: { ...state.page, ...epicsPage(app) } });
    if (state.selected !== before.selected) followSelection();
    if (state.positions.main !== before.positions.main || state.board !== before.board) refresh();
  });
  followSelection();
  const stopSnapshot = watchLive(app.paths, app.paths.snapshot, refresh);
  const backlog = watchBacklog(app.host.project.backlogFile, () => readBacklog(app));
  void backlog.ready.then(() => readBacklog(app));

  const agentFolder = agentFolderOf(app.host.project);
  refreshNotes(app);
  const notes = batched(() => refreshNotes(app), BATCH_MS);
  const noteFiles = [join(agentFolder, "QUESTIONS.md"), join(agentFolder, "ideas")];
  const stopNotes = watchUnder(dirname(agentFolder), noteFiles, notes);

  return async () => {
    unsubscribe();
    clearTimeout(settling);
    clearTimeout(fading);
    clearInterval(ticker);
    await Promise.all([stopSnapshot(), stopStream?.(), stopNotes(), backlog.close()]);
    notes.cancel();
    refresh.cancel();
  };
}

function updateRoutes(app: App): void {
  const routes = readRoutes(app);
  if (!isDeepStrictEqual(routes, app.get().routes)) app.set({ routes });
}

/** Reads the routes of the stories that are selected, at work or next. */
function readRoutes(app: App): State["routes"] {
  const state = app.get();
  const ids = [state.selected, nextUp(state)?.story.id, ...state.live.active.map(({ story }) => story)];
  const stories = ids.flatMap((id) => state.board.stories.get(id ?? "") ?? []);
  const { config } = app.host.project;
  return Object.fromEntries(
    stories.map((story) => [story.id, routeOf(story, readProgress(app.paths, story.id), config)]),
  );
}

/** Reads what is new in the selected story's stream. */
function readStream(app: App): void {
  const { stream, positions } = app.get();
  const change = stream?.update(typeof positions.main === "object" ? positions.main.block : undefined);
  if (change === "restarted") app.set({ positions: { ...positions, main: undefined }, search: undefined });
  else if (change === "grown") app.set({ now: Date.now() });
}
