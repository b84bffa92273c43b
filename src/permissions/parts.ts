// The parts into which a command line is taken apart, each to be judged by itself.
import { basename, dirname, join, resolve } from "node:path";
import type { Access, Objection } from "./effects.ts";
import { from, realPath } from "./paths.ts";
import { UNKNOWN } from "./unknowns.ts";

/** One use of one path. */
export interface Touch {
  access: Access;
  /** The path after links and `..`, or UNKNOWN if it cannot be told. */
  path: string;
  /** The absolute path before links. */
  written: string;
}

/** A simple command, or a redirection, which has no words. */
export interface Part {
  words: string[];
  /** The texts that a rule for this part may match. */
  spellings: string[];
  /** The text for a rule that allows this part and no more, if there is one. */
  exact?: string;
  touches: Touch[];
  objections: Objection[];
}

const DEVICE = /^\/dev\/(null|zero|u?random|std(in|out|err)|fd\/\d+)$/;

/** Resolves a use of `path` from `cwd`. The list is empty for a device that any command may use. */
export function touchOf(access: Access, path: string, cwd: string, links?: ReadonlyMap<string, string>): Touch[] {
  const whole = from(cwd, path);
  if (DEVICE.test(whole) && access !== "remove") return [];
  if (whole.includes(UNKNOWN)) return [{ access, path: UNKNOWN, written: UNKNOWN }];
  const takesLink = access === "remove" && !whole.endsWith("/");
  const real = takesLink ? join(realPath(dirname(whole), links), basename(whole)) : realPath(whole, links);
  return [{ access, path: real, written: resolve(whole) }];
}

/** Joins words into a command line, quoting those that need it. */
export function quoted(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
