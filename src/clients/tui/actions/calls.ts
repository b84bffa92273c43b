// Picking one call in the stream, and expanding or folding it.
import { type App, say } from "../app.ts";
import { streamOf } from "../state.ts";
import type { Call } from "../stream/stream.ts";
import { blocksInView, revealed } from "../text/document.ts";
import { readEarlier, scrollTo, viewport } from "./navigation.ts";

/** Picks the call before the picked one, or the next. With none picked in view, it starts from what is in view. */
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
    scrollTo(app, "main", revealed(main.document, main.position, call.block, main.size));
  } else say(app, at < 0 ? "There is no call in this output." : `That is the ${step === 1 ? "last" : "first"} call.`);
  return call;
}

export function toggleCall(app: App): void {
  const call = pickCall(app, 0);
  if (!call) return;
  const { folds } = app.get();
  const exceptions = new Set(folds.exceptions);
  if (!exceptions.delete(call.key)) exceptions.add(call.key);
  app.set({ folds: { ...folds, exceptions } });
  const main = viewport(app.get(), "main");
  if (main) scrollTo(app, "main", revealed(main.document, main.position, call.block, main.size));
}

export function toggleAllCalls(app: App): void {
  const { folds } = app.get();
  app.set({ folds: { picked: folds.picked, expanded: !folds.expanded } });
}
