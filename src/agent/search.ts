import type { RunHost } from "./backend.ts";

/**
 * Which files a search of `path` may show: a rule can keep one below it from being read. If `path` itself took an
 * approval, that covers all that it holds.
 */
export async function shownBySearch(
  path: string,
  host: Pick<RunHost, "mayRead">,
): Promise<(file: string) => Promise<boolean>> {
  const wasApproved = !(await host.mayRead(path));
  const judged = new Map<string, boolean>();
  return async (file) => {
    const isShown = wasApproved || (judged.get(file) ?? (await host.mayRead(file)));
    judged.set(file, isShown);
    return isShown;
  };
}
