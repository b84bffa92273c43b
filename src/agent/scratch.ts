import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../domain/problem.ts";
import { headAndTail } from "../domain/text.ts";

const LONGEST_ANSWER = 2000;

/** Cuts `text` to `max` characters. What does not fit is saved whole in the scratch folder, and the cut says where. */
export async function fitted(text: string, max: number, scratch: string): Promise<string> {
  if (text.length <= max) return text;
  const file = join(scratch, `output-${randomUUID().slice(0, 8)}.txt`);
  const where = await mkdir(scratch, { recursive: true })
    .then(() => writeFile(file, text))
    .then(
      () => `the whole is in ${file}`,
      (error) => `the whole could not be saved: ${messageOf(error)}`,
    );
  return headAndTail(text, max, `truncated from ${text.length} characters; ${where}`);
}

/** A sub-agent is there to spare its parent's context, so its answer is short. */
export function fittedAnswer(text: string, scratch: string): Promise<string> {
  return fitted(text, LONGEST_ANSWER, scratch);
}
