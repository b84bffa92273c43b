// A folder with one file for each running child, so that the next start can end what a killed loop left behind.
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bootId } from "./processes.ts";
import { endTree, type Tree } from "./tree.ts";

/** Each note of a tree is a line, and the last whole one counts. */
export function noteTree(ledger: string, tree: Tree): void {
  try {
    appendFileSync(join(ledger, tree.mark), `${JSON.stringify({ ...tree, boot: bootId() })}\n`);
  } catch {
    // A full disk must not keep a child from starting or from being ended.
  }
}

export function strikeTree(ledger: string, mark: string): void {
  rmSync(join(ledger, mark), { force: true });
}

export async function endLeftovers(ledger: string): Promise<void> {
  mkdirSync(ledger, { recursive: true });
  for (const mark of readdirSync(ledger)) {
    const tree = lastNote(join(ledger, mark));
    if (tree?.boot === bootId()) await endTree({ ...tree, isOld: true });
    strikeTree(ledger, mark);
  }
}

function lastNote(file: string): (Tree & { boot: string }) | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8").split("\n").at(-2) ?? "");
  } catch {
    return undefined;
  }
}
