import { readConfig } from "../../src/project/config.ts";
import { checkDiff } from "../../src/workspace/diff-checks/check-diff.ts";
import { temporaryFolder } from "../support/environment.ts";

/** `edits` are laid over `before`, and null deletes. A Buffer is a binary file. */
export async function examine(before, edits, { checks = [], reads = [], isConfined = false, ...config } = {}) {
  const sides = { before, after: { ...before, ...edits } };
  const change = {
    files: Object.keys(edits),
    exists: async (path, side) => sides[side][path] != null,
    size: async (path, side) => sides[side][path]?.length,
    async read(path, side) {
      reads.push(`${side} ${path}`);
      return typeof sides[side][path] === "string" ? sides[side][path] : undefined;
    },
  };
  return checkDiff(change, { ...readConfig(temporaryFolder()), ...config }, { checks }, { isConfined });
}

export async function warningsOf(before, edits, ...checks) {
  return (await examine(before, edits, { checks })).warnings;
}
