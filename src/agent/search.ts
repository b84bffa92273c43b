import type { RunHost } from "./backend.ts";

/**
 * Which files a search of `path` may show: a rule can keep one below it from being read. If `path` itself took an
 * approval, that covers all that it holds, short of what is denied.
 */
export async function shownBySearch(
  path: string,
  host: Pick<RunHost, "judgeRead">,
): Promise<(file: string) => Promise<boolean>> {
  const shown = (await host.judgeRead(path)) === "allow" ? ["allow"] : ["allow", "ask"];
  const judged = new Map<string, boolean>();
  return async (file) => {
    const isShown = judged.get(file) ?? shown.includes(await host.judgeRead(file));
    judged.set(file, isShown);
    return isShown;
  };
}
