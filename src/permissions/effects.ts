// What a program would do with its arguments, in the terms that the policy can judge.
import type { Scope } from "./scope.ts";

/**
 * A way to use a path. `look` sees names but no contents. `replace` and `remove` reach everything below a folder, and
 * `remove` takes a link rather than its target. `run` executes a file, and `work` runs the project's own code in a
 * folder.
 */
export type Access = "look" | "read" | "write" | "replace" | "remove" | "run" | "work";

/** A built-in reason not to allow something. `rule` is its name in the journal. */
export interface Objection {
  action: "ask" | "deny";
  rule: string;
  reason: string;
  /** The command's own words do not say what it does, so no rule for that command alone can allow it. */
  hidden?: boolean;
}

export type Effect =
  | { kind: "touch"; access: Access; path: string }
  | { kind: "object"; objection: Objection }
  /** Another command is run. `fed` means that it gets arguments that its wrapper's words do not show. */
  | { kind: "command"; words: string[]; folder?: string; fed?: boolean }
  | { kind: "script"; text: string; parameters?: string[] }
  /** One of the project's own scripts, which is trusted with anything but history and publishing. */
  | { kind: "own-script"; name: string; text: string }
  /** The lines on standard output, where they can be foreseen. */
  | { kind: "print"; lines: string[] }
  | { kind: "link"; path: string; target: string }
  | { kind: "folder"; path: string };

export interface Context {
  /** The program's name, without its folder. */
  name: string;
  cwd: string;
  scope: Scope;
  /** The lines on standard input, if anything is connected to it. */
  input?: string[];
}

/** The model of one program: what it would do, given these arguments. */
export type Program = (args: string[], context: Context) => Effect[];

export const UNLISTED = "default:unlisted";
export const UNPARSABLE = "default:unparsable";

/** The effect of using each of `paths`. */
export function touches(access: Access, ...paths: string[]): Effect[] {
  return paths.map((path) => ({ kind: "touch", access, path }));
}

/** The effect of needing approval, under the built-in rule `default:<name>`. */
export function asks(name: string, reason: string, { hidden = false } = {}): Effect[] {
  return [{ kind: "object", objection: { action: "ask", rule: `default:${name}`, reason, hidden } }];
}

/** The effect of being denied, under the built-in rule `always:<name>`. */
export function forbids(name: string, reason: string): Effect[] {
  return [{ kind: "object", objection: { action: "deny", rule: `always:${name}`, reason } }];
}

/** Asks about a command that no rule allows. */
export function unlisted(what: string): Effect[] {
  return asks(
    "unlisted",
    `No rule allows \`${what}\`; use the project's own scripts and tools if they can do the job.`,
  );
}

/** Asks about something that cannot be known until the line runs. */
export function unclear(what: string): Effect[] {
  return asks("unclear", `${what} is only known once the line runs; write it out in full.`, { hidden: true });
}

export function inlineCode(name: string): Effect[] {
  const reason = `Code given inline to \`${name}\` needs approval; put it in a file in the scratch folder and run that.`;
  return asks("inline-code", reason);
}

/** The effect of running another command. */
export function runs(words: string[], options: { folder?: string; fed?: boolean } = {}): Effect[] {
  return words.length > 0 ? [{ kind: "command", words, ...options }] : [];
}

/** The effect of running `text` as a shell script. */
export function interprets(text: string, parameters?: string[]): Effect[] {
  return [{ kind: "script", text, parameters }];
}

export function prints(...lines: string[]): Effect[] {
  return [{ kind: "print", lines }];
}

/** `effects` if the condition holds, or else none. */
export function when(condition: unknown, effects: Effect[]): Effect[] {
  return condition ? effects : [];
}
