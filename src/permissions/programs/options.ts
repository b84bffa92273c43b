// Reads a command's arguments as getopt would. Lists of names are written as one string, with spaces between.

export interface Options {
  operands: string[];
  has(names: string): boolean;
  values(names: string): string[];
}

export function list(names: string): string[] {
  return names.split(/\s+/).filter(Boolean);
}

/** A table's rows that give the same value to each of several names. */
export function each<Value>(names: string, value: Value): Record<string, Value> {
  return Object.fromEntries(list(names).map((name) => [name, value]));
}

/** Looks `name` up in a table. It is safe for any word, `constructor` included. */
export function rowOf<Value>(table: Record<string, Value>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** Splits arguments into options and operands. `valued` names the options that take a value. */
export function optionsOf(args: string[], valued = ""): Options {
  return read(args, list(valued), false);
}

/** Like `optionsOf`, for a program whose own options end at its first operand. */
export function leadingOptionsOf(args: string[], valued = ""): Options {
  return read(args, list(valued), true);
}

function read(args: string[], valued: string[], stopAtOperand: boolean): Options {
  const given: { name: string; value?: string }[] = [];
  let operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    const isOption = arg.startsWith("-") && arg !== "-";
    if (arg === "--" || (!isOption && stopAtOperand)) {
      operands = operands.concat(args.slice(isOption ? at + 1 : at));
      break;
    }
    if (!isOption) {
      operands.push(arg);
    } else if (arg.startsWith("--")) {
      const [name = "", ...value] = arg.split("=");
      if (value.length > 0) given.push({ name, value: value.join("=") });
      else given.push({ name, value: valued.includes(name) ? args[++at] : undefined });
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const name = `-${arg[letter]}`;
        given.push({ name, value: valued.includes(name) ? arg.slice(letter + 1) || args[++at] : undefined });
        if (valued.includes(name)) break;
      }
    }
  }
  const named = (names: string) => given.filter(({ name }) => list(names).includes(name));
  return {
    operands,
    has: (names) => named(names).length > 0,
    values: (names) => named(names).flatMap(({ value }) => value ?? []),
  };
}
