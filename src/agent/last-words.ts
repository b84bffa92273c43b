// What explains the end of a program that we talk to over pipes.
import { plain } from "../base/text.ts";
import type { Child } from "../process/child.ts";

const KEPT_OF_STDERR = 2000;

/** Returns a function that gives the end of a child's error output so far. */
export function keepErrorOutput({ stdin, stderr }: Child): () => string {
  let kept = "";
  // A write to a process that has died fails here, and its exit says more.
  stdin.on("error", () => undefined);
  stderr.setEncoding("utf8").on("data", (text: string) => {
    kept = (kept + text).slice(-KEPT_OF_STDERR);
  });
  return () => plain(kept).trim();
}

export function exitInWords({ code, error }: Awaited<Child["exited"]>): string {
  return error ?? (code === null ? "it was killed" : `exit code ${code}`);
}
