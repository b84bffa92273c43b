// Picks the commands that judge the code out of CI's scripts, each in a form that runs outside CI.

import { join, relative } from "node:path";
import type { Step } from "./ci-files.ts";
import { commandsIn, wordsOf } from "./scripts.ts";

export interface CiCommand {
  line: string;
  /** Where it runs, from the top of the repository. */
  folder: string;
  step: Step;
}

/** What the name of a script, a target, a subcommand or a program says if it checks something. */
const CHECKS =
  /(?<![a-z])((run)?tests?|specs?|unit(test)?|lint(er|ing)?|check(s|style)?|type-?(check|s)|verify|validate|vet|build|compile|analy[sz]e|clippy|ci|cov(er(age)?)?|fmt|format(ting)?)(?![a-z])|[a-z](Test|Check|Lint)\b/;
const CHECKERS =
  /^(.*lint|.*check|.*test|tsc|vue-tsc|jest|mocha|ava|prettier|biome|knip|mypy|pyright|ruff|flake8|black|isort|tox|nox|pre-commit|rspec|rubocop|rake|phpunit|phpstan|pest|psalm|credo|dialyzer|g?make|mvnw?|gradlew?|cmake)$/;
/** What comes before the program, or the script, that says what a command does. */
const RUNNER =
  /^(?:(?:npx|bunx|uvx)(?: -\S+)*|(?:pnpm|yarn|npm|bundle)(?: exec| dlx)?|(?:uv|poetry|pdm|pipenv|hatch) run(?: -\S+)*|python[\d.]* -m) /;
/** Programs that prepare a machine, move files or report. */
const PLUMBING =
  /^(echo|printf|cat|ls|pwd|test|\[+|set|export|source|\.|env|exit|true|sleep|mkdir|rm|cp|mv|ln|chmod|touch|tar|zip|unzip|find|grep|sed|awk|jq|diff|which|sudo|apt(-get)?|apk|brew|curl|wget|git|gh|glab|aws|gcloud|az|kubectl|helm|ssh|rsync|docker(-compose)?|podman|rustup|corepack|nvm|pip3?|pipx|gem|conda|codecov|coveralls|circleci|twine|cross)$/;
const OTHER_WORK =
  /(?<![a-z])(install|add|sync|download|fetch|restore|publish|deploy|release|upload|push|login|sonar|audit|bench\w*|e2e|browser|chromium|cypress|playwright|docker|storybook|commitlint|migrate|report|miri|fuzz|version|help|cache|clean$)(?![a-z])|^(npm|bun) ci\b|-m build\b|^(uv|poetry) build|^coverage (?!run)|^go tool|\+nightly/i;
const IS_FORMATTED = /^test -z "?\$\(gofmt (-s )?-l [^$]*\)"?$/;
/** It tests as `verify` does, and then leaves the story's code where every other build would find it. */
const MAVEN_INSTALL = /(?<=mvnw? (?:.* )?)install(?= |$)/;
const WORKSPACE = /"?\$\{?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\}?"?/g;

/** Returns a step's commands that check something, in their order. */
export function checksIn(step: Step): CiCommand[] {
  const settings = Object.entries(step.ownVariables).map(([name, value]) => `${name}=${shellWord(value)} `);
  const filled = (text: string) => text.replace(/\$\{(\w+)\}|\$(\w+)/g, (all, a, b) => step.variables[a ?? b] ?? all);
  const start = join(".", step.folder.replace(WORKSPACE, "."));
  const commands = commandsIn(filled(step.script), { unconditional: true });
  const above: string[] = [];
  let folder = start;
  return commands.flatMap((written) => {
    const top = relative(join("/", folder), "/") || ".";
    const line = written
      .replace(WORKSPACE, top)
      .replace(/(?: 2>&1)? *\| *tee .*/, "")
      .replace(MAVEN_INSTALL, "verify");
    const [program, operand = "."] = wordsOf(line);
    if (program === "popd" || (program === "cd" && operand === "-")) folder = above.pop() ?? start;
    else if (program === "cd" || program === "pushd") {
      above.push(folder);
      folder = join(folder, operand);
    } else if (isCheck(line, commands.length === 1 ? step.name : ""))
      return { line: settings.join("") + line, folder: folder.replace(/\/$/, ""), step };
    return [];
  });
}

/** Whether a command judges the code. Of a program that is not known, its words or its step's `name` must say so. */
function isCheck(line: string, name: string): boolean {
  if (IS_FORMATTED.test(line)) return true;
  const words = wordsOf(line);
  const [program = ""] = words;
  if (words.length === 0 || PLUMBING.test(program) || /\|\| *(true|:|echo|exit 0)|&$|--version/.test(line))
    return false;
  // A flag is no verb.
  const said = words.filter((word) => !/^-(?!m$)|=/.test(word)).join(" ");
  if (OTHER_WORK.test(said) || /-D(skipTests|maven\.test\.skip)/.test(line)) return false;
  const tool = said.replace(RUNNER, "").replace(/ .*/, "").replace(/.*\//, "");
  const isNamed = /^(run (the )?)?(\w+ )?(tests?|lint|checks?|build)\b/i.test(name) && !OTHER_WORK.test(name);
  return CHECKERS.test(tool) || CHECKS.test(said) || isNamed;
}

/** Returns a word as a shell must be given it, in quotes only if it needs them. */
export function shellWord(word: string): string {
  return /^[\w./:@,+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
