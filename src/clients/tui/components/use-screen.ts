// How components reach the screen's store.
import { isDeepStrictEqual } from "node:util";
import { createContext, useContext, useRef } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import type { State } from "../state.ts";
import type { Store } from "../store.ts";

export const StoreContext = createContext<Store | undefined>(undefined);

/**
 * Selects from the screen's state, and renders the component again when the result changes. Results are compared
 * shallowly, so a selector may return a fresh object or array. It runs at every change: derive in the component.
 */
export function useScreen<T>(selector: (state: State) => T): T {
  const store = useContext(StoreContext);
  if (!store) throw new Error("useScreen needs a StoreContext around the component.");
  return useStore(store, useShallow(selector));
}

/** Like `useScreen`, for a selector that builds a small nested result. Results are compared deeply. */
export function useScreenDeep<T>(selector: (state: State) => T): T {
  const last = useRef<T>(undefined);
  return useScreen((state) => {
    const next = selector(state);
    if (last.current === undefined || !isDeepStrictEqual(last.current, next)) last.current = next;
    return last.current;
  });
}
