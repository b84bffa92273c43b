// Turns one simple command, with whatever it wraps, into parts.
import { basename, dirname, join } from "node:path";
import { isInside } from "../base/files.ts";
import type { Effect, Objection } from "./effects.ts";
import { type Part, quoted, touchOf } from "./parts.ts";
import { folded, from, kindOf, realPath } from "./paths.ts";
import { effectsOf } from "./programs/catalog.ts";
import { rowOf } from "./programs/options.ts";
import type { Scope } from "./scope.ts";
import { BUILTINS, either, type Outcome, type State, withVariable } from "./shell-state.ts";
import { isKnown, UNKNOWN } from "./unknowns.ts";

/** What is collected while one command line is read, and the means to read it. */
export interface Reading {
  scope: Scope;
  parts: Part[];
  /** The links and folders that earlier parts would have made. */
  links: Map<string, string>;
  folders: string[];
  /** The project's scripts that are being looked into, since one may call itself. */
  scripts: Set<string>;
  /** Reads a script within the line, such as the argument of `sh -c`. */
  interpret(text: string, state: State): Outcome;
  /** Counts the work done, and throws once the line has cost too much to follow. */
  spend(steps: number): void;
}

export interface Result extends Outcome {
  /** The lines that it prints, if they can be foreseen. */
  output?: string[];
}

export interface Invocation {
  words: string[];
  input?: string[];
  /** The command as written, and as any wrappers around it were. */
  spellings: string[];
  exact?: string;
}

/** Adds the parts for one command, and returns the states that the shell could be in afterwards. */
export function invoke(invocation: Invocation, state: State, reading: Reading): Result {
  const { words, input, exact } = invocation;
  const [name = "", ...args] = words;
  reading.spend(words.length);
  const spellings = [...invocation.spellings, quoted(words), words.join(" ")];
  // What a command reads may decide what it does, as with `sh` or `psql`, and its words do not show that.
  const part: Part = { words, spellings, exact: input ? undefined : exact, touches: [], objections: [] };
  reading.parts.push(part);

  if (name === "eval") return reading.interpret(args.join(" "), state);
  const isFolder = (path: string) =>
    kindOf(path) === "folder" || reading.folders.some((made) => isInside(realPath(path, reading.links), made));
  const builtin = rowOf(BUILTINS, name)?.(args, { state, input, isFolder });
  const cwd = isKnown(state.cwd) ? realPath(state.cwd, reading.links) : UNKNOWN;
  const effects = builtin?.effects ?? effectsOf(words, { cwd, input, scope: reading.scope });
  const inner = apply([...effects, ...inLowerCase(words, reading.scope)], part, state, reading, input);
  if (name === "command" || name === "builtin") return inner;
  const after = name === "printf" && args[0] === "-v" ? withVariable(state, args[1] ?? "", UNKNOWN) : state;
  return { ...(builtin?.outcome ?? either([after])), output: inner.output };
}

/** Where letter case is ignored, `GIT` starts git. So a command is also judged with its program in lower case. */
function inLowerCase([name = "", ...args]: string[], scope: Scope): Effect[] {
  const lower = name.replace(/[^/]*$/, (program) => folded(program, scope));
  return lower === name ? [] : [{ kind: "command", words: [lower, ...args] }];
}

/** Adds a part that is no command, such as a redirection or an assignment. */
export function note(effects: Effect[], state: State, reading: Reading, written: Partial<Part> = {}): void {
  if (effects.length === 0) return;
  const part: Part = { words: [], spellings: [], touches: [], objections: [], ...written };
  reading.parts.push(part);
  apply(effects, part, state, reading);
}

function apply(effects: Effect[], part: Part, state: State, reading: Reading, input?: string[]): Result {
  const { links } = reading;
  let result: Result = either([state]);
  let output: string[] | undefined;
  for (const effect of effects) {
    switch (effect.kind) {
      case "touch":
        part.touches.push(...touchOf(effect.access, effect.path, state.cwd, links));
        break;
      case "object":
        part.objections.push(effect.objection);
        break;
      case "print":
        output = effect.lines;
        break;
      case "folder":
        reading.folders.push(realPath(from(state.cwd, effect.path), links));
        break;
      case "link": {
        const path = from(state.cwd, effect.path);
        links.set(join(realPath(dirname(path), links), basename(path)), effect.target);
        break;
      }
      case "script": {
        // A new shell sees only exported variables, and which those are is not followed.
        const parameters = Object.fromEntries((effect.parameters ?? []).entries());
        const inherited = part.words[0] === "trap" ? state.variables : { HOME: state.variables.HOME ?? UNKNOWN };
        reading.interpret(effect.text, { ...state, variables: { ...inherited, ...parameters } });
        break;
      }
      case "own-script":
        part.objections.push(...vetted(effect, state, reading));
        break;
      case "command": {
        const { words, folder, fed } = effect;
        const inner: Invocation = fed
          ? { words, spellings: [] }
          : { words, input, spellings: part.spellings, exact: part.exact };
        result = invoke(inner, folder ? { ...state, cwd: from(state.cwd, folder) } : state, reading);
        output = folder && folder !== "." ? undefined : [...(output ?? []), ...(result.output ?? [UNKNOWN])];
        break;
      }
    }
  }
  return { ...result, output };
}

/**
 * An objection if one of the project's scripts commits, pushes or publishes, which its name may hide. Nothing else in
 * it is held against it.
 */
function vetted({ name, text }: { name: string; text: string }, state: State, reading: Reading): Objection[] {
  if (reading.scripts.has(text)) return [];
  const start = reading.parts.length;
  reading.scripts.add(text);
  reading.interpret(text, state);
  reading.scripts.delete(text);
  const inside = reading.parts.splice(start).flatMap(({ objections }) => objections);
  if (!inside.some(({ rule }) => ["always:git", "always:gh", "default:publishing"].includes(rule))) return [];
  const reason = `The script \`${name}\` commits, pushes or publishes; leave that to the loop and the operator.`;
  return [{ action: "ask", rule: "default:publishing", reason }];
}
