// Gives each key to whatever has the keyboard: a menu, a text field, or the key table.
import { pasteInto, typeInto } from "./actions/dialogs.ts";
import { interrupt } from "./actions/loop.ts";
import { type App, attempt, showMessage } from "./app.ts";
import { disabledReasonOf } from "./binding.ts";
import { BINDINGS } from "./keys.ts";
import type { Menu } from "./state.ts";
import type { Input } from "./terminal/keyboard.ts";

const MENU_MOVES: Record<string, number> = { j: 1, down: 1, tab: 1, k: -1, up: -1 };
/** Keys that are often followed by a blind `y`, though they may have been refused or have needed no confirmation. */
const OFTEN_CONFIRMED = ["A", "D", "M", "P", "S", "r"];

/** Carries out one key or paste. */
export function dispatch(app: App, input: Input): void {
  const before = app.get();
  if (before.message) app.set({ message: undefined });
  void attempt(app, () => deliver(app, input));

  // Restart the permission request's guard time. Someone who took Enter for a new line types on, and the "a" of their
  // next word must not answer "always".
  const { field, menu, shown, clock } = app.get();
  const hasClosed = (before.field ?? before.menu) && !(field ?? menu);
  const expectsYes = "key" in input && !before.field && OFTEN_CONFIRMED.includes(input.key);
  if ((hasClosed || expectsYes) && shown) app.set({ shown: { ...shown, since: clock() } });
}

function deliver(app: App, input: Input): unknown {
  const { field, menu } = app.get();
  if ("paste" in input)
    return field
      ? pasteInto(app, field, input.paste)
      : showMessage(app, "Paste into a field: press : or f first.", false);
  if (input.key === "ctrl+z") return app.suspend(app.host.background);
  if (field) return typeInto(app, field, input.key);
  if (input.key === "ctrl+c") return interrupt(app);
  return menu ? choose(app, menu, input.key) : press(app, input.key);
}

function choose(app: App, menu: Menu, key: string): unknown {
  const { choices, chosen } = menu;
  const step = MENU_MOVES[key];
  if (step) return app.set({ menu: { ...menu, chosen: (chosen + step + choices.length) % choices.length } });
  const choice = key === "enter" ? choices[chosen] : choices.find((each) => each.key === key);
  if (choice || key === "esc") app.set({ menu: undefined });
  return choice?.run();
}

function press(app: App, key: string): unknown {
  const bound = BINDINGS.filter(({ keys }) => keys.includes(key));
  const enabled = bound.find(({ disabled }) => !disabled?.(app.get()));
  if (enabled) return enabled.run(app);
  const objection = disabledReasonOf(bound, app.get());
  return objection && showMessage(app, objection, false);
}
