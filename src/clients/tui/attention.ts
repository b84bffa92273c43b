// Calls an operator who is looking elsewhere: by the window's title, and by the bell when something new needs them.
import { isDown, type State } from "./state.ts";
import type { Terminal } from "./terminal/terminal.ts";
import { needsOf, windowTitle } from "./views/header.ts";

export function callOperator(terminal: Pick<Terminal, "setTitle" | "ring">, state: State, before: State): void {
  if (state.board === before.board && state.live === before.live && state.link === before.link) return;
  terminal.setTitle(windowTitle(state));
  const earlier = needsOf(before);
  const hasNewNeed = needsOf(state).some(({ short, ids }) => {
    const known = earlier.find((need) => need.short === short)?.ids;
    if (known === ids) return false;
    const seen = new Set(known);
    return ids.some((id) => !seen.has(id));
  });
  const hasGone = isDown(state) && before.link === "up" && !state.leaving;
  const pausedItself = state.live.state === "paused" && before.live.state !== "paused" && state.live.reason;
  if (hasNewNeed || hasGone || pausedItself) terminal.ring();
}
