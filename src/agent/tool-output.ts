// How much of a tool's output an agent is shown: no more than fits, and no file that it may not read.
import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { headAndTail } from "../base/text.ts";
import type { RunHost } from "./backend.ts";

/** Cuts `text` to `max` characters. What does not fit is saved whole in the scratch folder, and the cut says where. */
export async function fitOutput(text: string, max: number, scratch: string): Promise<string> {
  if (text.length <= max) return text;
  return headAndTail(
    text,
    max,
    `truncated from ${text.length} characters; the whole ${await saveOutput(text, scratch)}`,
  );
}

/** Saves `text` in the scratch folder. Returns the end of a sentence that says where it is, or why it is not. */
export function saveOutput(text: string, scratch: string): Promise<string> {
  const file = join(scratch, `output-${randomUUID().slice(0, 8)}.txt`);
  return mkdir(scratch, { recursive: true })
    .then(() => writeFile(file, text))
    .then(
      () => `is in ${file}`,
      (error) => `could not be saved: ${messageOf(error)}`,
    );
}

/**
 * Returns a test of whether a search of `path` may show a file, since a rule can keep one below it from being read. If
 * `path` itself took an approval, that covers all that it holds, short of what is denied.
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
