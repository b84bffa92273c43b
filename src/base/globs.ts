import picomatch from "picomatch";

/**
 * The matcher for each list of globs. Compiling costs far more than matching, and the same few lists are asked about at
 * every step.
 */
const compiled = new WeakMap<string[], picomatch.Matcher>();

/** Whether one of the configured `globs` covers a path in the repository. Dot files are no exception. */
export function covers(globs: string[], path: string): boolean {
  const matches = compiled.get(globs) ?? picomatch(globs, { dot: true });
  compiled.set(globs, matches);
  return matches(path);
}

/** Returns the glob that matches `path` alone. */
export function literalGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, "\\$&");
}
