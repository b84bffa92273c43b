// Picking the tool calls and checks in the output, and expanding them.
import { type App, showMessage } from "../app.ts";
import { streamOf } from "../state.ts";
import type { Call } from "../stream/stream.ts";
import { blocksInView, revealed } from "../text/document.ts";
import { readEarlier, scrollTo, viewport } from "./navigation.ts";

/**
 * Picks the call before the picked one, the next, or with a step of 0 the same. With none picked in view, it starts
 * from what is in view.
 */
export function pickCall(app: App, step: -1 | 0 | 1): Call | undefined {
  app.set({ focus: "main" });
  const main = viewport(app.get(), "main");
  if (!main) return undefined;
  const { folds } = app.get();
  const calls = streamOf(app.get())?.calls() ?? [];
  const [top, bottom] = blocksInView(main.document, main.position, main.size);
  const at = calls.findIndex(({ key, block }) => key === folds.picked && block >= top && block <= bottom);
  const nearest = step === 1 ? calls.find(({ block }) => block >= top) : calls.findLast(({ block }) => block <= bottom);
  const call = at < 0 ? (nearest ?? calls.at(step === 1 ? -1 : 0)) : calls[at + step];
  if (!call && step === -1 && readEarlier(app)) return pickCall(app, step);
  if (call) {
    app.set({ folds: { ...folds, picked: call.key } });
    reveal(app, call);
  } else if (at < 0) showMessage(app, "There is no call in this output.");
  else showMessage(app, `That is the ${step === 1 ? "last" : "first"} call.`);
  return call;
}

/** Expands or folds the picked call, or else the last in view. */
export function toggleCall(app: App): void {
  const call = pickCall(app, 0);
  if (!call) return;
  const { folds } = app.get();
  const exceptions = new Set(folds.exceptions);
  if (!exceptions.delete(call.key)) exceptions.add(call.key);
  app.set({ folds: { ...folds, exceptions } });
  reveal(app, call);
}

export function toggleAllCalls(app: App): void {
  const { folds } = app.get();
  app.set({ folds: { picked: folds.picked, expanded: !folds.expanded } });
}

function reveal(app: App, { block }: Call): void {
  const main = viewport(app.get(), "main");
  if (main) scrollTo(app, "main", revealed(main.document, main.position, block, main.size));
}
