import type { Readable } from "node:stream";

/**
 * Calls `listener` with each line of a stream, and last with whatever follows the final newline. Only a newline ends a
 * line: readline would also break at U+2028, which JSON may hold unescaped.
 */
export function onLines(stream: Readable, listener: (line: string) => void): void {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const [rest = "", ...lines] = text.split("\n");
    unfinished += rest;
    for (const line of lines) {
      listener(unfinished);
      unfinished = line;
    }
  });
  stream.once("close", () => unfinished && listener(unfinished));
}
