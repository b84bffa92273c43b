// What the screen's actions work with.
import { type ExitCode, messageOf } from "../../base/errors.ts";
import type { RecordPaths } from "../../record/paths.ts";
import type { Host } from "./host.ts";
import type { Link } from "./link.ts";
import type { Store } from "./store.ts";

/** What an action works with: the store, the loop, and the world outside the screen. */
export interface App {
  get: Store["getState"];
  set: Store["setState"];
  host: Host;
  paths: RecordPaths;
  link: Link;
  /** Lends the terminal to another program while `work` runs. */
  suspend<T>(work: () => Promise<T>): Promise<T>;
  /** Closes the screen. `farewell` is printed once the terminal is restored. */
  close(exit: ExitCode, farewell?: string): void;
}

/** Shows a text on the status line, in red unless it is `ok`. */
export function showMessage({ set }: Pick<App, "set">, text: string, ok = true): void {
  set({ message: { text, ok } });
}

/** Starts an action at once, so that the next key sees its first effects. A failure goes to the status line. */
export async function attempt(app: App, action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    showMessage(app, messageOf(error), false);
  }
}
