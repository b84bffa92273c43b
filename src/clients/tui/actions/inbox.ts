// Going through what waits for the operator's decision, one page after the other.
import type { App } from "../app.ts";
import { goTo, openDetails, openPage } from "./pages.ts";

/** Shows the first thing in the inbox, or from a page of details the next. */
export function openInbox(app: App): void {
  const { board, selected = "", page } = app.get();
  const next = page?.kind === "details" ? (board.placeInInbox.get(selected) ?? -1) + 1 : 0;
  show(app, board.inbox[next % board.inbox.length]);
}

/** Carries out a decision about `id`. If its page is still open then, the next thing in the inbox takes its place. */
export async function decideInInbox(app: App, id: string, decide: () => Promise<unknown>): Promise<void> {
  const { inbox: before } = app.get().board;
  await decide();
  const { page, selected, board } = app.get();
  // An answered question has left the board, and the selection with it.
  const hasMovedAway = selected !== id && board.rowOf.has(id);
  if (hasMovedAway || (page?.kind !== "details" && page?.kind !== "diff")) return;
  // The loop may not have lifted its hold yet.
  const next =
    before.slice(before.indexOf(id) + 1).find((each) => board.placeInInbox.has(each)) ??
    board.inbox.find((each) => each !== id);
  if (next) show(app, next);
  else openPage(app, undefined);
}

function show(app: App, id: string | undefined): void {
  goTo(app, id);
  openDetails(app);
}
