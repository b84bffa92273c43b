// For the commands that look at the backlog, with or without a running loop.
import { type Live, NOT_STARTED } from "../domain/live.ts";
import { recordPaths } from "../record/paths.ts";
import { readLive } from "../record/read.ts";
import { connectToLoop } from "./running-loop.ts";

/** A loop that was killed leaves a snapshot that says "running", so only the snapshot of one that answers counts. */
export async function liveNow(root: string): Promise<Live> {
  const loop = await connectToLoop(root);
  loop?.close();
  return loop ? readLive(recordPaths(root)) : NOT_STARTED;
}

/** JSON leaves some control characters as they are, and a terminal would act on them. */
export function printJson(value: unknown): void {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  console.log(JSON.stringify(value).replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escaped));
}
