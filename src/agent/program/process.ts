// An agent program's process: the folder that it starts in, and what it says when it fails.
import { realpathSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import { parseJson } from "../../base/text.ts";
import type { Child, Shell, TemporaryFolder } from "../../process/shell.ts";
import { exitInWords, keepErrorOutput } from "../last-words.ts";

/** How long a program's last words may take to arrive after its exit. */
export const DRAIN_MS = 200;

/** Makes an empty folder, in which a program finds no configuration. */
export function emptyFolder(shell: Shell): TemporaryFolder {
  const { path, remove } = shell.temporaryFolder("agent-");
  return { path: realpathSync(path), remove };
}

export interface Exit {
  /** Resolves when the process has ended, with how it did and with its last words. */
  ended: Promise<string>;
  /** Returns `cause` with the end of the program's error output. */
  withLastWords(cause: string): string;
}

/** Follows a program's process, to say why it ended. */
export function watchExit(child: Child): Exit {
  const errorOutput = keepErrorOutput(child);
  const withLastWords = (cause: string) => [cause, errorOutput()].filter(Boolean).join(": ");
  const ended = child.exited.then(async (exit) => {
    await delay(DRAIN_MS);
    return withLastWords(exitInWords(exit));
  });
  return { ended, withLastWords };
}

const providerError = z.object({ error: z.object({ message: z.string() }) });

/** Takes an error's message out of the provider's JSON, if the program passed that on whole. */
export function unwrapped(message: string): string {
  return providerError.safeParse(parseJson(message)).data?.error.message ?? message;
}
