// Reads the journal as a stream, since it is never cut.

import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { codeOf, EXIT, messageOf, UserError } from "../base/errors.ts";
import { parseJson } from "../base/text.ts";
import type { Event } from "../workflow/event.ts";
import type { RecordPaths } from "./paths.ts";

/**
 * Calls `visit` with each event, oldest first. A line that a crash tore is passed over, and a missing journal is an
 * empty one.
 */
export async function readJournal({ journal }: RecordPaths, visit: (event: Event) => void): Promise<void> {
  for await (const line of linesOf(journal)) {
    const event = eventIn(line);
    if (event && !Number.isNaN(Date.parse(event.ts))) visit(event);
  }
}

async function* linesOf(file: string): AsyncGenerator<string> {
  try {
    yield* createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY });
  } catch (error) {
    if (codeOf(error) === "ENOENT") return;
    throw new UserError(
      `${file} cannot be read (${messageOf(error)}). Check the file and its permissions.`,
      EXIT.failed,
    );
  }
}

/** The event on a line, or undefined if the line was entered in the middle or cut short by a killed loop. */
export function eventIn(line: string): Event | undefined {
  const event = line === "" ? undefined : (parseJson(line) as Event | null | undefined);
  return typeof event?.type === "string" ? event : undefined;
}
