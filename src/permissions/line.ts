// Follows a command line through its syntax tree, without running it, and collects every part that could run.
import { type Assignment, type Command, type ParsedScript, parse, type Redirection, type SyntaxNode } from "unbash";
import { invoke, note, type Reading, type Result } from "./command.ts";
import { asks, touches, unclear } from "./effects.ts";
import type { Part } from "./parts.ts";
import { rowOf } from "./programs/options.ts";
import { assigns } from "./programs/variables.ts";
import type { Scope } from "./scope.ts";
import { distinct, either, generalised, merged, type Outcome, type State, withVariable } from "./shell-state.ts";
import { isKnown, UNKNOWN } from "./unknowns.ts";
import { BREAK, type Expansion, fieldsOf, substituteWithin, textOf, textOfParts } from "./words.ts";

/** The most work to spend on one line. One that takes more counts as unparsable. */
const MOST_STEPS = 50_000;
/** Beyond this many possible states of the shell, one that generalises them is followed. */
const MOST_STATES = 8;

/** The lines on standard input, if anything is connected to it. */
type Input = string[] | undefined;

/** Every simple command, redirection and assignment that `line` could carry out. */
export function partsOf(line: string, cwd: string, scope: Scope): Part[] {
  let steps = 0;
  const reading: Reading = {
    scope,
    parts: [],
    links: new Map(),
    folders: [],
    scripts: new Set(),
    interpret(text, state) {
      if (text.includes(UNKNOWN)) note(unclear("The script given to the shell"), state, reading);
      return walk(parse(text), state, reading, [UNKNOWN]);
    },
    spend(more) {
      steps += more;
      if (steps > MOST_STEPS) throw new RangeError("it expands to too much");
    },
  };
  const start: State = { cwd, variables: { HOME: scope.home }, stack: [] };
  try {
    walk(parse(line), start, reading, undefined);
  } catch (error) {
    // Ours from `spend`, or the stack's.
    if (!(error instanceof RangeError)) throw error;
    unparsable("it is too large or too deeply nested", start, reading);
  }
  return reading.parts;
}

function unparsable(why: string, state: State, reading: Reading): void {
  note(asks("unparsable", `The command cannot be parsed (${why}); correct it or split it up.`), state, reading);
}

/** Follows one node from one state, and returns the states that the shell could be in afterwards. */
function walk(node: SyntaxNode, state: State, reading: Reading, input: Input): Result {
  reading.spend(1);
  const from = (states: State[], next: SyntaxNode) => walkFrom(states, next, reading, input);
  const expansion = expansionIn(state, reading, input);
  switch (node.type) {
    case "Script":
    case "CompoundList": {
      const [error] = (node.type === "Script" && node.errors) || [];
      if (error) unparsable(error.message, state, reading);
      const [only] = node.commands;
      if (only && node.commands.length === 1) return walk(only, state, reading, input);
      return node.commands.reduce((last, next) => from(orElse(all(last), [state]), next), either([state]));
    }
    case "Statement": {
      const result = walk(node.command, state, reading, input);
      return node.background ? either([state]) : result;
    }
    case "AndOr":
      return node.commands.reduce(
        (last, next, at) => {
          const isAnd = node.operators[at - 1] !== "||";
          // A part that seems out of reach is judged all the same.
          const { ok, failed } = from(orElse(isAnd ? last.ok : last.failed, all(last), [state]), next);
          if (at === 0) return { ok, failed };
          return isAnd ? { ok, failed: distinct(last.failed, failed) } : { ok: distinct(last.ok, ok), failed };
        },
        either([state]),
      );
    case "Pipeline": {
      let result: Result = { ...either([state]), output: input };
      for (const [at, command] of node.commands.entries()) {
        result = walk(command, state, reading, at === 0 ? input : (result.output ?? [UNKNOWN]));
      }
      return { ...either(node.commands.length > 1 ? [state] : all(result)), output: result.output };
    }
    case "Command":
      return simpleCommand(node, state, reading, input);
    case "Redirected":
      return walk(node.command, state, reading, redirect(node.redirects, state, reading, input));
    case "BraceGroup":
      return walk(node.body, state, reading, input);
    case "Subshell":
      return { ...walk(node.body, state, reading, input), ...either([state]) };
    case "If": {
      const outcomes: Outcome[] = [];
      let pending = [state];
      for (const branch of [node, ...node.elif]) {
        const tested = from(pending, branch.clause);
        outcomes.push(from(orElse(tested.ok, pending), branch.then));
        pending = orElse(tested.failed, tested.ok, pending);
      }
      return merged([...outcomes, node.else ? from(pending, node.else) : either(pending)]);
    }
    case "Case": {
      for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)]) textOf(word, expansion);
      // An item may fall through to the next.
      return either(node.items.reduce((states, { body }) => distinct(states, all(from(states, body))), [state]));
    }
    case "For":
    case "Select": {
      const values = orElse(node.wordlist?.flatMap((word) => fieldsOf(word, expansion)) ?? [], [UNKNOWN]);
      const name = node.name.value;
      const round = (states: State[], value: string) => {
        note(assigns(name, value), state, reading);
        const starts = states.map((each) => withVariable(each, name, value));
        return orElse(all(from(starts, node.body)), states);
      };
      // An unknown value stands for any number of rounds.
      if (values.every(isKnown)) return either(values.reduce(round, [state]));
      return repeat(state, (start) => values.reduce(round, [start]));
    }
    case "While":
      return repeat(state, (start) => {
        const tested = orElse(all(from([start], node.clause)), [start]);
        return distinct(tested, all(from(tested, node.body)));
      });
    case "ArithmeticFor":
      for (const term of [node.initialize, node.test, node.update]) if (term) substituteWithin(term, expansion);
      return repeat(state, (start) => all(from([start], node.body)));
    case "Function":
    case "Coproc":
      note(unclear("What a shell function or coprocess does"), state, reading);
      walk(node.body, state, reading, [UNKNOWN]);
      return either([state]);
    default:
      substituteWithin(node, expansion);
      return either([state]);
  }
}

function walkFrom(states: State[], node: SyntaxNode, reading: Reading, input: Input): Outcome {
  const [first, ...others] = states;
  const starts = first && states.length > MOST_STATES ? [generalised(first, others)] : states;
  return merged(starts.map((state) => walk(node, state, reading, input)));
}

/** Follows a loop's body again, with what it changed unknown, until another round would teach nothing new. */
function repeat(start: State, round: (state: State) => State[]): Outcome {
  const next = generalised(start, round(start));
  return distinct([start, next]).length === 1 ? either([start]) : repeat(next, round);
}

function all({ ok, failed }: Outcome): State[] {
  return distinct(ok, failed);
}

/** The first of the lists that is not empty. */
function orElse<Item>(...lists: Item[][]): Item[] {
  return lists.find((list) => list.length > 0) ?? [];
}

function expansionIn(state: State, reading: Reading, input: Input): Expansion {
  return {
    cwd: state.cwd,
    canGlob: reading.links.size === 0,
    spend: reading.spend,
    variable: (name) => rowOf(state.variables, name) ?? (name === "PWD" ? state.cwd : undefined),
    substitute(script: ParsedScript | undefined) {
      if (!script) unparsable("a substitution is nested too deeply", state, reading);
      return (script && walk(script, state, reading, input).output) ?? [UNKNOWN];
    },
  };
}

function simpleCommand(node: Command, state: State, reading: Reading, piped: Input): Result {
  const expansion = expansionIn(state, reading, piped);
  const written = node.name ? [node.name, ...node.args] : [];
  const words = written.flatMap((word) =>
    word.type === "Word" ? fieldsOf(word, expansion) : [`${word.name}=${assigned(word, expansion)}`],
  );
  const input = redirect(node.redirects, state, reading, piped);

  const assignments = node.prefix.filter((item) => item.type === "Assignment");
  const text = written.map((word) => word.text).join(" ");
  const whole = [...assignments, ...written].map((word) => word.text).join(" ");

  let after = state;
  for (const assignment of assignments) {
    const { name } = assignment;
    const value = assigned(assignment, expansionIn(after, reading, piped));
    const effects = name === "IFS" && words[0] === "read" ? [] : assigns(name, value);
    note(effects, state, reading, { words: [`${name}=${value}`], spellings: [whole], exact: ifFixed(whole) });
    after = withVariable(after, name, value);
  }
  if (words.length === 0) return either([after]);

  const result = invoke({ words, input, spellings: [text, whole], exact: ifFixed(text) }, state, reading);
  return node.redirects.some(takesOutput) ? { ...result, output: undefined } : result;
}

/** `text`, or undefined if it has an expansion in it and so can mean something else next time. */
function ifFixed(text: string): string | undefined {
  return /[$`]|[<>]\(/.test(text.replace(/"[^"$`]*"|'[^']*'/g, "")) ? undefined : text;
}

function takesOutput({ operator, descriptor }: Redirection): boolean {
  return operator.includes(">") && !(descriptor?.type === "FileDescriptor" && descriptor.value === 2);
}

function assigned(assignment: Assignment, expansion: Expansion): string {
  if (assignment.value.type === "Word" && !assignment.append && !assignment.index) {
    return textOf(assignment.value, expansion);
  }
  substituteWithin(assignment, expansion);
  return UNKNOWN;
}

/** Notes the files that are opened, and returns what the command then reads. */
function redirect(redirections: readonly Redirection[], state: State, reading: Reading, piped: Input): Input {
  const expansion = expansionIn(state, reading, piped);
  let input = piped;
  for (const redirection of redirections) {
    if (redirection.type === "HereDoc") {
      const { parts, text } = redirection.body;
      input = [parts ? textOfParts(parts, expansion).replaceAll(BREAK, "\n") : text];
    } else if (redirection.type === "HereString") {
      input = redirection.target ? textOf(redirection.target, expansion).split(BREAK) : [];
    } else if (redirection.target) {
      const { operator, target } = redirection;
      const [only] = target.parts ?? [];
      if (operator === "<" && only?.type === "ProcessSubstitution" && target.parts?.length === 1) {
        input = expansion.substitute(only.script);
        continue;
      }
      const files = fieldsOf(target, expansion).filter((file) => !(operator.endsWith("&") && /^(\d+-?|-)$/.test(file)));
      note(touches(operator === "<" ? "read" : "write", ...files), state, reading);
      if (operator.startsWith("<")) input = [UNKNOWN];
    }
  }
  return input;
}
