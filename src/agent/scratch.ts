import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { headAndTail } from "../base/text.ts";

/** Cuts `text` to `max` characters. What does not fit is saved whole in the scratch folder, and the cut says where. */
export async function fitted(text: string, max: number, scratch: string): Promise<string> {
  if (text.length <= max) return text;
  return headAndTail(text, max, `truncated from ${text.length} characters; the whole ${await saved(text, scratch)}`);
}

/** Saves `text` in the scratch folder. Returns the end of a sentence that says where it is, or why it is not. */
export function saved(text: string, scratch: string): Promise<string> {
  const file = join(scratch, `output-${randomUUID().slice(0, 8)}.txt`);
  return mkdir(scratch, { recursive: true })
    .then(() => writeFile(file, text))
    .then(
      () => `is in ${file}`,
      (error) => `could not be saved: ${messageOf(error)}`,
    );
}
