import type { App } from "../app.ts";

/** Enter alone declines. */
export function confirm(app: App, title: string, text: string, label: string, action: () => Promise<unknown>): void {
  const choices = [
    { key: "y", label, run: async () => void (await action()) },
    { key: "n", label: "Cancel", run: () => {} },
  ];
  app.set({ menu: { title, text, choices, chosen: 1 } });
}
