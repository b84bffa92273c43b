// Reads a makefile far enough to tell what each target runs.

/** As much of a makefile as it takes to tell what a target runs. Both sides of a conditional count. */
export interface Makefile {
  /** The targets in the file's order, so the first is the default goal. */
  targets: Map<string, { prerequisites: string[]; recipe: string[] }>;
  includes: string[];
  /** The lines that bear on every recipe: its shell, its variables, and whether a failure counts. */
  settings?: string;
}

const ASSIGNMENT = /^(?:export |override )*([\w.-]+)\s*(?::{1,2}|[?+!])?=\s*(.*)/;
const RULE = /^([^\s:#=][^:#=]*)::?([^;#]*)(?:;(.*))?/;
const SETTING = /^(?:\.IGNORE|\.ONESHELL|(?:override )?(?:SHELL|\.SHELLFLAGS|MAKEFLAGS)|export)\b/;
const DEEPEST_VARIABLE = 4;

/** Whether `name` is that of a pattern rule, such as `%.o`, which could make `goal`. */
export function isPatternFor(name: string, goal: string): boolean {
  const [start = "", end] = name.split("%");
  return end !== undefined && goal.startsWith(start) && goal.endsWith(end);
}

export function parseMakefile(text = ""): Makefile {
  const lines = text.replace(/\\\n\s*/g, " ").split("\n");
  const variables = new Map([["MAKE", "make"]]);
  for (const line of lines) {
    const [, name, value] = ASSIGNMENT.exec(line) ?? [];
    if (name) variables.set(name, `${variables.get(name) ?? ""} ${value}`.trim());
  }
  const expand = (words: string, depth = 0): string =>
    words.replace(/\$[({]([\w.-]+)[)}]/g, (reference, name) => {
      const value = variables.get(name);
      return value === undefined || depth > DEEPEST_VARIABLE ? reference : expand(value, depth + 1);
    });
  const wordsOf = (words = "") => expand(words).match(/[^\s|]+/g) ?? [];

  const settings = lines.filter((line) => SETTING.test(line)).join("; ") || undefined;
  const makefile: Makefile = { targets: new Map(), includes: [], settings };
  let recipes: string[][] = [];
  for (const line of lines) {
    const [, names, prerequisites, inline] = (ASSIGNMENT.test(line) ? null : RULE.exec(line)) ?? [];
    if (names) {
      recipes = wordsOf(names).map((name) => {
        const target = makefile.targets.get(name) ?? { prerequisites: [], recipe: [] };
        makefile.targets.set(name, target);
        target.prerequisites.push(...wordsOf(prerequisites));
        return target.recipe;
      });
    }
    const command = (line.startsWith("\t") ? line : inline)?.trim();
    if (command && !/^@?#/.test(command)) for (const recipe of recipes) recipe.push(expand(command));
    makefile.includes.push(...wordsOf(/^[-s]?include (.*)/.exec(line)?.[1]));
  }
  return makefile;
}
