// The shell's file name patterns, in which a backslash makes the next character literal.

import { escapeRegExp } from "../base/text.ts";
import { from, kindOf, linkTarget, readableNamesIn } from "./paths.ts";

const TOKEN = /\\(.)|\[([!^]?)(\]?[^\]]*)\]|(\*+)|(.)/gs;

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]]/g, "\\$&");
}

export function unescapeGlob(pattern: string): string {
  return pattern.replace(/\\(.)/gs, "$1");
}

export function isGlob(pattern: string): boolean {
  return /[*?]|\[.+\]/s.test(pattern.replace(/\\./gs, "x"));
}

export function globMatcher(pattern: string, { ignoreCase = false } = {}): (name: string) => boolean {
  const source = pattern.replace(TOKEN, (_, escaped, negated, set, stars, other) => {
    if (set !== undefined) return `[${negated ? "^" : ""}${set.replace(/^\]/, "\\]")}]`;
    if (stars) return ".*";
    return other === "?" ? "." : escapeRegExp(escaped ?? other);
  });
  try {
    const expression = new RegExp(`^${source.replace(/\[\^?\[:\w+:\]\\\]/g, ".")}$`, ignoreCase ? "si" : "s");
    return (name) => expression.test(name);
  } catch {
    // A range that runs backwards matches nothing in the shell either.
    return () => false;
  }
}

/** The paths that the pattern matches now or, as in the shell, the pattern itself if there are none. */
export function expandGlob(pattern: string, cwd: string, spend: (steps: number) => void): string[] {
  let found = [""];
  for (const [index, segment] of pattern.split("/").entries()) {
    const folders = index === 0 ? found : found.map((path) => `${path}/`);
    found = folders.flatMap((folder) => matchesIn(from(cwd, folder), segment).map((name) => folder + name));
    spend(found.length);
  }
  // A link that leads nowhere matches too: writing to it creates its target.
  const existing = found.filter((path) => kindOf(from(cwd, path)) ?? linkTarget(from(cwd, path)));
  return existing.length > 0 ? existing : [unescapeGlob(pattern)];
}

function matchesIn(folder: string, segment: string): string[] {
  if (!isGlob(segment)) return [unescapeGlob(segment)];
  const matches = globMatcher(segment);
  return readableNamesIn(folder).filter((name) => matches(name) && (!name.startsWith(".") || segment.startsWith(".")));
}
