// What one part of a line leaves behind for the next: the folder and the variables. Since a part may fail or be
// skipped, a line is followed in every state that it could be in.
import { resolve } from "node:path";
import { type Effect, touches } from "./effects.ts";
import { from, realPath } from "./paths.ts";
import { each, optionsOf } from "./programs/options.ts";
import { ASSIGNMENT, assigns } from "./programs/variables.ts";
import { isKnown, SOME, UNKNOWN } from "./unknowns.ts";
import { BREAK } from "./words.ts";

export interface State {
  /** The current folder as the shell shows it: links are not resolved. */
  cwd: string;
  variables: Readonly<Record<string, string>>;
  /** The folders that `popd` returns to. */
  stack: string[];
}

/** The states after a command, by its exit status. */
export interface Outcome {
  ok: State[];
  failed: State[];
}

/** The outcome of a command that leaves these states whether it succeeds or fails. */
export function either(states: State[]): Outcome {
  return { ok: states, failed: states };
}

export function distinct(...lists: State[][]): State[] {
  return [...new Map(lists.flat().map((state) => [JSON.stringify(state), state])).values()];
}

export function merged(outcomes: Outcome[]): Outcome {
  return { ok: distinct(...outcomes.map(({ ok }) => ok)), failed: distinct(...outcomes.map(({ failed }) => failed)) };
}

export function withVariable(state: State, name: string, value: string): State {
  return { ...state, variables: { ...state.variables, [name]: value } };
}

/** One state that stands for all of these: whatever differs between them becomes unknown. */
export function generalised(first: State, others: State[]): State {
  const agreed = (of: (state: State) => string | undefined) =>
    (others.every((state) => of(state) === of(first)) ? of(first) : undefined) ?? UNKNOWN;
  const names = Object.keys(first.variables);
  return {
    cwd: agreed(({ cwd }) => cwd),
    variables: Object.fromEntries(names.map((name) => [name, agreed(({ variables }) => variables[name])])),
    stack: agreed(({ stack }) => stack.join()) === UNKNOWN ? [] : first.stack,
  };
}

interface Surroundings {
  state: State;
  input?: string[];
  isFolder(path: string): boolean;
}

type Builtin = (args: string[], surroundings: Surroundings) => { effects: Effect[]; outcome: Outcome };

function enter(target: string, after: State, { state, isFolder }: Surroundings, physical = false): ReturnType<Builtin> {
  const path = from(state.cwd, target);
  const cwd = isKnown(path) ? (physical ? realPath : resolve)(path) : UNKNOWN;
  const moved = withVariable({ ...after, cwd }, "OLDPWD", state.cwd);
  return { effects: touches("look", cwd), outcome: { ok: [moved], failed: isFolder(cwd) ? [] : [state] } };
}

function sets(settings: [name: string, value: string][], state: State): ReturnType<Builtin> {
  return {
    effects: settings.flatMap(([name, value]) => assigns(name, value)),
    outcome: either([settings.reduce((next, [name, value]) => withVariable(next, name, value), state)]),
  };
}

/** The commands that change the shell itself. */
export const BUILTINS: Record<string, Builtin> = {
  cd(args, surroundings) {
    const { state } = surroundings;
    const options = optionsOf(args);
    const [target = state.variables.HOME] = options.operands;
    return enter((target === "-" ? state.variables.OLDPWD : target) ?? UNKNOWN, state, surroundings, options.has("-P"));
  },
  pushd([target = UNKNOWN], surroundings) {
    const { state } = surroundings;
    return enter(
      /^[-+]/.test(target) ? UNKNOWN : target,
      { ...state, stack: [state.cwd, ...state.stack] },
      surroundings,
    );
  },
  popd(args, surroundings) {
    const [top = UNKNOWN, ...stack] = surroundings.state.stack;
    return enter(args.length > 0 ? UNKNOWN : top, { ...surroundings.state, stack }, surroundings);
  },
  exit: () => ({ effects: [], outcome: either([]) }),
  ...each<Builtin>("export declare typeset local readonly", (args, { state }) => {
    const options = optionsOf(args);
    const settings = options.operands.flatMap((operand): [string, string][] => {
      const [, name, value = ""] = ASSIGNMENT.exec(operand) ?? [];
      return name === undefined ? [] : [[name, options.has("-n -i -l -u -a -A") ? UNKNOWN : value]];
    });
    return sets(settings, state);
  }),
  ...each<Builtin>("unset mapfile readarray", (args, { state }) =>
    sets(
      optionsOf(args).operands.map((name) => [name, UNKNOWN]),
      state,
    ),
  ),
  read(args, { state, input = [UNKNOWN] }) {
    const names = optionsOf(args, "-d -n -N -p -t -u").operands;
    const lines = input.flatMap((text) => text.trim().split("\n"));
    const canTell = names.length === 1 && (lines.length === 1 || lines.every((text) => text.includes(SOME)));
    const line = canTell ? lines.join(BREAK) : UNKNOWN;
    return sets(
      names.map((name) => [name, line]),
      state,
    );
  },
};
