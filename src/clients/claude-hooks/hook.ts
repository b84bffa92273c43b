// One call of a hook: keeps the record, and says so if the backlog has broken. Nothing here loads a library.
import { existsSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../../base/errors.ts";
import { redactor } from "../../base/secrets.ts";
import { headAndTail, plain } from "../../base/text.ts";
import { remove } from "../../record/audit/pages.ts";
import { ensureFolder, type RecordPaths, recordPaths } from "../../record/paths.ts";
import type { HookEvent, HookInput } from "./input.ts";
import { Session } from "./session.ts";
import { currentSetup, type Setup } from "./setup.ts";

export interface Caller {
  /** Where Claude Code was started. */
  folder: string;
  pid?: string;
  /** The values to hide, given the variable that `api.key_env` names. */
  secrets(keyVariable: string): (string | undefined)[];
}

const LONGEST_FAULT = 4000;

const toPerson = (fault: string) => ({ systemMessage: `ralph-tui cannot run until this is mended:\n${fault}` });
const toAgent = (fault: string) =>
  `ralph-tui can no longer read the backlog or its settings. If your last step caused this, mend it now:\n${fault}`;

/**
 * The reply that reports broken files, for each hook. A command that fails is followed by no PostToolUse, so what it
 * broke is told at the next call or at the end.
 */
const WARNINGS: Record<HookEvent, (fault: string) => object> = {
  SessionStart: toPerson,
  UserPromptSubmit: toPerson,
  PreToolUse: (fault) => ({ hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: toAgent(fault) } }),
  PostToolUse: (fault) => ({ decision: "block", reason: toAgent(fault) }),
  Stop: (fault) => ({ decision: "block", reason: toAgent(fault) }),
};

/** Records one hook call. Returns the reply for Claude Code, if there is anything to say. */
export function runHook(input: HookInput, caller: Caller): Promise<object | undefined> {
  const root = rootOf(realpathSync.native(caller.folder));
  const paths = recordPaths(root);
  return withHookLock(paths, async () => {
    const setup = await currentSetup(root, paths);
    const redact = redactor(caller.secrets(setup.config?.keyEnv ?? "ANTHROPIC_API_KEY"));
    const context = { paths, setup, redact, pid: caller.pid };
    if (input.event === "SessionStart") Session.closeAbandoned(context);

    const session = new Session(context, input.session);
    session.record(input);
    const fault = newFault(setup, session.memory.seen);
    session.memory.seen = { stamps: setup.stamps, missing: setup.missing };
    session.save();

    // An agent that cannot mend it must still be able to stop.
    const warn = input.fields.stop_hook_active ? toPerson : WARNINGS[input.event];
    return fault ? warn(headAndTail(plain(redact(fault)), LONGEST_FAULT)) : undefined;
  });
}

/**
 * The fault to report, if the files have changed since `seen`, so that each broken version is told once. A project may
 * have no backlog, but it may not lose one.
 */
function newFault({ stamps, fault, missing }: Setup, seen?: Pick<Setup, "stamps" | "missing">): string | undefined {
  if (JSON.stringify(stamps) === JSON.stringify(seen?.stamps)) return undefined;
  return missing && seen && !seen.missing ? `The backlog is gone: ${missing} does not exist.` : fault;
}

/** Finds the project without reading its config, which takes too long for a hook. */
function rootOf(start: string, folder = start): string {
  if ([".git", "ralph.yaml"].some((name) => existsSync(join(folder, name)))) return folder;
  return dirname(folder) === folder ? start : rootOf(start, dirname(folder));
}

/** A lock this old was left by a hook that was killed. */
const STALE_MS = 5000;
const POLL_MS = 5;

/**
 * Runs `task` under a lock, since Claude Code runs the hooks of parallel tool calls at once and they all write the same
 * files.
 */
async function withHookLock<T>(paths: RecordPaths, task: () => Promise<T>): Promise<T> {
  const lock = join(ensureFolder(paths, paths.hooks), "lock");
  while (!tryLock(lock)) {
    const taken = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    if (taken !== undefined && Math.abs(Date.now() - taken) > STALE_MS) remove(lock);
    else await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  try {
    return await task();
  } finally {
    remove(lock);
  }
}

function tryLock(lock: string): boolean {
  try {
    writeFileSync(lock, "", { flag: "wx" });
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}
