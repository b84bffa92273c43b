// Searching a pane, and filtering the queues.
import { setImmediate as nextTurn } from "node:timers/promises";
import { type App, showMessage } from "../app.ts";
import { listInSlices } from "../listing.ts";
import { type Anchor, find, topOf } from "../text/document.ts";
import { askFor } from "./dialogs.ts";
import { readEarlier, scrollTo, viewport } from "./navigation.ts";

/** Searches the focused pane, or in the queues filters them. */
export function search(app: App, text?: string): unknown {
  const pane = viewport(app.get())?.pane;
  if (!pane) return filterQueues(app, text);
  const mark = (query: string) => app.set({ search: query ? { pane, query } : undefined });
  const submit = (query: string) => {
    if (pane === "main") readEarlier(app);
    mark(query);
    // Output is searched from its newest line back.
    searchAgain(app, pane === "main" ? -1 : 1);
  };
  return askFor(app, text, { name: "search", title: "Search", verb: "find", submit, change: mark });
}

function filterQueues(app: App, text?: string): unknown {
  return askFor(app, text, {
    name: "search",
    title: "Filter by id, title or queue",
    verb: "keep",
    submit: (filter) => app.set({ filter }),
    change: (filter) => filterAsTyped(app, filter),
  });
}

/** Filters the queues in slices between keys, so that typing never waits. The next key calls the rest off. */
async function filterAsTyped(app: App, filter: string): Promise<void> {
  if (filter === "" || filter === app.get().filter) return app.set({ filter });
  const { board, field } = app.get();
  const slices = listInSlices(board, filter);
  let step = slices.next();
  for (; !step.done; step = slices.next()) {
    await nextTurn();
    if (app.get().field !== field) return;
  }
  const isCurrent = app.get().board.items === board.items;
  app.set(isCurrent ? { filter, board: { ...board, ...step.value } } : { filter });
}

/** Goes to the next match, or the one before. */
export function searchAgain(app: App, step: 1 | -1): void {
  const { search } = app.get();
  const target = search && viewport(app.get(), search.pane);
  if (!search || !target) return;
  const { document, position, size, pane } = target;
  const top = topOf(document, position, size);
  const edge: Anchor = step === 1 ? { ...top, line: top.line - 1 } : { block: document.end, line: 0 };
  const found = find(document, search.found ?? edge, search.query, step, size.width);
  app.set({ search: { ...search, found } });
  if (found) scrollTo(app, pane, found);
  else showMessage(app, `"${search.query}" is not here.`, false);
}
