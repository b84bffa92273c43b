// Ends everything that one child of ours started, and nothing else.
import { setTimeout as delay } from "node:timers/promises";
import {
  allProcesses,
  folderOf,
  hasVariable,
  isAlive,
  type ProcessId,
  type ProcessInfo,
  worksIn,
} from "./processes.ts";

/** Every child inherits this variable, with a value that names the tree it belongs to. */
export const MARK_VARIABLE = "RALPH_PROCESS_MARK";

export interface Tree {
  /** The child itself, which leads a process group of its own. */
  root: ProcessId;
  cwd: string;
  mark: string;
}

const GRACE_MS = 1500;
const POLL_MS = 20;

/** SIGTERM first; whatever is left after the grace period gets SIGKILL. */
export async function endTree(tree: Tree): Promise<void> {
  const deadline = Date.now() + GRACE_MS;
  let members = membersOf(tree, []);
  for (const member of members) send(member, "SIGTERM");

  while (members.length > 0 && Date.now() < deadline + GRACE_MS) {
    await delay(POLL_MS);
    members = membersOf(tree, members);
    if (Date.now() > deadline) for (const member of members) send(member, "SIGKILL");
  }
}

/**
 * A process is provably ours if it descends from a known member or shares the root's group. One that left both is
 * recognised by the mark, which is looked for only in processes that work in the tree's folder or, as daemons do, in /.
 */
function membersOf({ root, cwd, mark }: Tree, known: ProcessId[]): ProcessInfo[] {
  const younger = allProcesses().filter(({ pid, started }) => started >= root.started && pid !== process.pid);
  const rootWasReplaced = younger.some(({ pid, started }) => pid === root.pid && started !== root.started);
  const isMarked = (pid: number) =>
    (worksIn(pid, cwd) || folderOf(pid) === "/") && hasVariable(pid, `${MARK_VARIABLE}=${mark}`);
  const members = younger.filter(
    ({ pid, started, group }) =>
      (group === root.pid && !rootWasReplaced) ||
      known.some((member) => member.pid === pid && member.started === started) ||
      isMarked(pid),
  );

  for (const member of members) {
    members.push(...younger.filter((other) => other.parent === member.pid && !members.includes(other)));
  }
  return members;
}

function send(target: ProcessId, signal: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, signal);
  } catch {
    // It has just exited, or it changed its user and is out of our reach.
  }
}
