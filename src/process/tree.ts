// Ends everything that one child of ours started, and nothing else. A ledger, a folder with one file for each running
// child and each temporary folder, lets the next start clear what a killed loop left behind.
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { unlessItFails } from "../base/errors.ts";
import { removeAll } from "../base/files.ts";
import { awakeMs } from "../base/time.ts";
import { allProcesses, bootId, isAlive, strangersAmong, withDescendants, workingIn } from "./processes.ts";
import { type ProcessId, type ProcessInfo, system } from "./system.ts";

/** How the name of each temporary folder begins. */
export const TEMPORARY = "ralph-";

export interface Tree {
  /** The child itself, which leads a process group of its own. */
  root: ProcessId;
  cwd: string;
  mark: string;
  /**
   * Whether it is from an earlier start. Once its root is gone, its group's number may since have gone to someone else.
   */
  isOld?: boolean;
}

const GRACE_MS = 1500;
const POLL_MS = 20;
/** The group of the kernel's own threads. */
const KERNEL = 0;
const INIT = 1;
/** Ending this program kills the command in it, which then cannot clean up. It exits by itself when the command does. */
const SANDBOX = "bwrap";

/** Ends every process of a tree: SIGTERM first, then SIGKILL for whatever is left after the grace period. */
export async function endTree(tree: Tree): Promise<void> {
  const deadline = awakeMs() + GRACE_MS;
  let members = membersOf(tree, []);
  for (const member of members) if (member.program !== SANDBOX) send(member, "SIGTERM");

  while (members.length > 0 && awakeMs() < deadline + GRACE_MS) {
    await delay(POLL_MS);
    members = membersOf(tree, members);
    if (awakeMs() > deadline) for (const member of members) send(member, "SIGKILL");
  }
}

/**
 * The tree's living processes. A process is provably ours if it descends from a known member or shares the root's
 * group. One that left both is recognised by the mark, which is looked for only in processes that work in the tree's
 * folder or, as daemons do, in /.
 */
function membersOf({ root, cwd, mark, isOld }: Tree, known: ProcessId[]): ProcessInfo[] {
  const younger = allProcesses().filter(
    ({ pid, started, group }) => started >= root.started && pid !== process.pid && group !== KERNEL,
  );
  const rootWasReplaced = younger.some(({ pid, started }) => pid === root.pid && started !== root.started);
  const groupIsOurs = isOld ? isAlive(root) : !rootWasReplaced;
  const isKnown = (other: ProcessInfo) =>
    (other.group === root.pid && groupIsOurs) ||
    known.some(({ pid, started }) => pid === other.pid && started === other.started);
  const members = withDescendants(younger.filter(isKnown), younger);

  // What still descends from us is another tree's, unless we are the process that adopts orphans.
  const strays = (process.pid === INIT ? younger : strangersAmong(younger)).filter((each) => !members.includes(each));
  const inGroup = strays.filter(({ group }) => group === root.pid).map(({ pid }) => pid);
  const elsewhere = strays.map(({ pid }) => pid).filter((pid) => !inGroup.includes(pid));
  const marked = system.marked([...inGroup, ...workingIn(elsewhere, cwd, { orRoot: true })], mark);
  return withDescendants([...members, ...strays.filter(({ pid }) => marked.includes(pid))], younger);
}

function send(target: ProcessId, signal: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, signal);
  } catch {
    // It has just exited, or it changed its user and is out of our reach.
  }
}

/** Notes a tree in the ledger. Each note of it is a line of its file, and the last whole one counts. */
export function addToLedger(ledger: string, tree: Tree): void {
  try {
    appendFileSync(join(ledger, tree.mark), `${JSON.stringify({ ...tree, boot: bootId() })}\n`);
  } catch {
    // A full disk must not keep a child from starting or from being ended.
  }
}

/** Notes a temporary folder in the ledger, under the folder's own name. */
export function addFolderToLedger(ledger: string, folder: string): void {
  unlessItFails(() => writeFileSync(join(ledger, basename(folder)), folder));
}

export function removeFromLedger(ledger: string, mark: string): void {
  rmSync(join(ledger, mark), { force: true });
}

/** Ends the trees that the ledger still lists from an earlier start, removes their folders, and empties it. */
export async function endLeftovers(ledger: string): Promise<void> {
  mkdirSync(ledger, { recursive: true });
  const entries = readdirSync(ledger);
  for (const mark of entries) {
    const tree = lastNote(join(ledger, mark));
    if (tree?.boot === bootId()) await endTree({ ...tree, isOld: true });
  }
  for (const name of entries) {
    const folder = name.startsWith(TEMPORARY) && readFileSync(join(ledger, name), "utf8");
    if (folder && basename(folder) === name) unlessItFails(() => removeAll(folder));
    removeFromLedger(ledger, name);
  }
}

function lastNote(file: string): (Tree & { boot: string }) | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8").split("\n").at(-2) ?? "");
  } catch {
    return undefined;
  }
}
