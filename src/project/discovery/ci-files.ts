// Reads the scripts that a repository's CI runs on a change, from GitHub Actions, GitLab CI and CircleCI.

import { join } from "node:path";
import { parse } from "yaml";
import { messageOf } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { isMapping } from "../../base/yaml/document.ts";
import { readProse } from "../../base/yaml/source.ts";
import { folderAt } from "../folder.ts";

/** One script of a job. It starts in `folder`, from the top of the repository. */
export interface Step {
  /** The file and the job, in words. */
  source: string;
  name: string;
  script: string;
  folder: string;
  /** The variables that have plain values, and those of them that the step itself sets. */
  variables: Variables;
  ownVariables: Variables;
  /** The servers that CI starts for it. */
  services: string[];
}

type Fields = Record<string, unknown>;
type Variables = Record<string, string>;

/** Workflows and jobs that do something else than judge a change. */
const NOT_A_GATE =
  /(?<![a-z])(release|deploy\w*|publish|pages|nightly|bench\w*|codeql|fuzz\w*|e2e|browsers?|cypress|playwright|docker|miri|windows|macos|android|ios)(?![a-z])/i;
const IS_A_GATE = /(?<![a-z])(ci|tests?|lint|checks?|build)(?![a-z])/i;
/** Matrix keys whose values are different work, and not the same work on another system. */
const PARTS = /dir|folder|path|package|module|project|task|script|command|cmd|app|service|workspace|crate|check/i;

/** How far GitLab's `extends` and `!reference` are followed. It also ends a cycle. */
const DEEPEST = 10;

const READERS: [file: RegExp, read: (file: Fields, name: string) => Step[]][] = [
  [/^\.github\/workflows\/.*\.ya?ml$/, gitHubSteps],
  [/^\.gitlab-ci\.yml$/, gitLabSteps],
  [/^\.circleci\/config\.yml$/, circleSteps],
];

/** Returns the steps of the repository at `top`, and a sentence for each file that could not be read. */
export function readCi(top: string): { steps: Step[]; faults: string[] } {
  const workflows = folderAt(top).list(".github/workflows").toSorted();
  const names = [...workflows.map((name) => `.github/workflows/${name}`), ".gitlab-ci.yml", ".circleci/config.yml"];
  const faults: string[] = [];
  const steps = names.flatMap((name) => {
    const read = READERS.find(([file]) => file.test(name))?.[1];
    try {
      const options = { merge: true, logLevel: "error", maxAliasCount: 1000 } as const;
      return read?.(fields(parse(readProse(join(top, name)) ?? "", options)), name) ?? [];
    } catch (error) {
      faults.push(`${name} could not be read: ${oneLine(messageOf(error).split("\n", 1).join()).replace(/:$/, "")}`);
      return [];
    }
  });
  return { steps, faults };
}

function gitHubSteps(workflow: Fields, file: string): Step[] {
  const { on } = workflow;
  const events = typeof on === "string" || Array.isArray(on) ? list(on).map(text) : Object.keys(fields(on));
  const push = fields(fields(on).push);
  const runsOnChanges =
    events.some((event) => ["pull_request", "merge_group", "workflow_call"].includes(event)) ||
    (events.includes("push") && (push.branches !== undefined || push.tags === undefined));
  const name = file.replace(/.*\//, "");
  if (!runsOnChanges || isOtherWork(name, events.includes("pull_request"))) return [];

  return Object.entries(fields(workflow.jobs)).flatMap(([id, value]) => {
    const job = fields(value);
    if (NOT_A_GATE.test(id) || job.environment || job["continue-on-error"] === true) return [];
    return combinationsOf(fields(fields(job.strategy).matrix)).flatMap((matrix) => {
      const known: Variables = { "runner.os": "Linux", "github.workspace": "$GITHUB_WORKSPACE", ...matrix };
      const filled = (given: unknown, variables: Variables = {}) =>
        text(given).replace(
          /\$\{\{\s*([\w.-]+)\s*\}\}/g,
          (whole, key: string) => known[key] ?? variables[key.replace(/^env\./, "")] ?? whole,
        );
      const plainValues = (env: unknown) => variablesOf(env, filled);
      if (/windows|macos/i.test(filled(job["runs-on"])) || !mayRun(job.if, known)) return [];
      const defaults = { ...fields(fields(workflow.defaults).run), ...fields(fields(job.defaults).run) };

      return list(job.steps).flatMap((each) => {
        const step = { ...defaults, ...fields(each) };
        const isShell = /^(|bash|sh)( |$)/.test(text(step.shell));
        if (!step.run || !isShell || step["continue-on-error"] === true || !mayRun(step.if, known)) return [];
        const variables = { ...plainValues(workflow.env), ...plainValues(job.env), ...plainValues(step.env) };
        return {
          source: `${file}, job ${id}`,
          name: text(step.name),
          script: filled(step.run, variables),
          folder: filled(step["working-directory"], variables) || ".",
          variables,
          ownVariables: plainValues(step.env),
          services: Object.keys(fields(job.services)),
        };
      });
    });
  });
}

/** Whether a workflow's name says that it is no gate. One for pull requests may be both, as test-and-deploy.yml is. */
function isOtherWork(name: string, isForPullRequests: boolean): boolean {
  const mayBeBoth = isForPullRequests && IS_A_GATE.test(name) && /release|deploy|publish/i.test(name);
  return NOT_A_GATE.test(name) && !mayBeBoth;
}

/** Returns a matrix's values as expressions name them: once for each part of the project, with the first choice for Linux. */
function combinationsOf({ include, exclude: _exclude, ...axes }: Fields): Variables[] {
  const isOther = (value: unknown) => /windows|macos|nightly|beta/i.test(JSON.stringify(value));
  const usual = (values: unknown[]) => (values.every(isOther) ? values : values.filter((value) => !isOther(value)));
  const chosen = (key: string, values: unknown[]) => (PARTS.test(key) ? values : usual(values).slice(0, 1));
  const extras = list(include).map(fields);
  let rows: Fields[] = [{}];
  if (Object.keys(axes).length === 0 && extras.length > 0)
    rows = chosen(Object.keys(extras[0] ?? {}).join(), extras).map(fields);
  for (const [key, values] of Object.entries(axes))
    rows = rows.flatMap((row) => chosen(key, list(values)).map((value) => ({ ...row, [key]: value })));

  const flat = (name: string, value: unknown): [string, string][] =>
    value && typeof value === "object"
      ? Object.entries(value).flatMap(([key, inner]) => flat(`${name}.${key}`, inner))
      : [[name, text(value)]];
  const unset = Object.fromEntries(extras.flatMap(Object.keys).map((key) => [key, ""]));
  return rows.map((row) => {
    const fitting = extras.filter((extra) => Object.keys(row).every((key) => (extra[key] ?? row[key]) === row[key]));
    return Object.fromEntries(flat("matrix", Object.assign({}, unset, ...fitting.slice(0, 1), row)));
  });
}

/** False if a condition plainly rules out a change that passes on Linux. Whatever cannot be told counts as met. */
function mayRun(condition: unknown, known: Variables): boolean {
  const isFalse = (term: string) => {
    const [, key = "", operator, wanted] = /^\s*([\w.-]+) *([=!]=) *'?([^']*?)'?\s*$/.exec(term) ?? [];
    const value = key === "github.event_name" && !/push|pull_request/.test(wanted ?? "") ? "" : known[key];
    if (value !== undefined) return (value.toLowerCase() === wanted?.toLowerCase()) !== (operator === "==");
    return known[term.trim()] === "" || /^\s*(false\s*$|failure\(\)|startsWith\(github\.ref, *'refs\/tags)/.test(term);
  };
  const alternatives = text(condition)
    .replace(/\$\{\{|\}\}/g, "")
    .split("||");
  return alternatives.some((each) => !each.split("&&").some(isFalse));
}

function gitLabSteps(config: Fields, file: string): Step[] {
  const inherited = (job: Fields, depth = 0): Fields =>
    Object.assign(
      {},
      ...list(depth < DEEPEST ? job.extends : []).map((name) => inherited(fields(config[text(name)]), depth + 1)),
      job,
    );
  // `!reference [.job, script]` reads as a list that starts with that job's name.
  const linesOf = (script: unknown, depth = 0): string[] => {
    const [first, key] = list(script);
    const referred = Array.isArray(script) && fields(config[text(first)])[text(key)];
    if (depth > DEEPEST || !Array.isArray(script)) return [text(script)];
    return (referred ? [referred] : script).flatMap((each) => linesOf(each, depth + 1));
  };
  return Object.entries(config).flatMap(([id, value]) => {
    const job = {
      before_script: config.before_script,
      ...fields(config.default),
      ...inherited(fields(value)),
    } as Fields;
    const isOptional = job.environment || job.when === "manual" || job.allow_failure === true;
    const isForTags =
      list(job.only).length > 0 && list(job.only).every((each) => /^(tags|schedules)$/.test(text(each)));
    if (id.startsWith(".") || !job.script || isOptional || isForTags || NOT_A_GATE.test(`${id} ${text(job.stage)}`))
      return [];
    return {
      source: `${file}, job ${id}`,
      name: "",
      script: [...linesOf(job.before_script), ...linesOf(job.script)].join("\n"),
      folder: ".",
      variables: { ...variablesOf(config.variables), ...variablesOf(job.variables) },
      ownVariables: {},
      services: list(job.services ?? config.services).map((each) => text(fields(each).name ?? each)),
    };
  });
}

function circleSteps(config: Fields, file: string): Step[] {
  return Object.entries(fields(config.jobs)).flatMap(([id, value]) => {
    const job = fields(value);
    if (NOT_A_GATE.test(id) || job.macos) return [];
    return list(job.steps).flatMap((each) => {
      const { run } = fields(each);
      const step = typeof run === "string" ? { command: run } : fields(run);
      if (!step.command) return [];
      return {
        source: `${file}, job ${id}`,
        name: text(step.name),
        script: text(step.command),
        folder: text(step.working_directory).replace(/^~\/[^/]+/, ".") || ".",
        variables: { ...variablesOf(job.environment), ...variablesOf(step.environment) },
        ownVariables: variablesOf(step.environment),
        services: list(job.docker)
          .slice(1)
          .map((server) => text(fields(server).image)),
      };
    });
  });
}

/** Takes the variables whose values need nothing of CI's. */
function variablesOf(env: unknown, filled = text): Variables {
  const all = Object.entries(fields(env)).map(([name, value]): [string, string] => [name, filled(value)]);
  return Object.fromEntries(all.filter(([name, value]) => /^\w+$/.test(name) && !value.includes("$")));
}

// A CI file may hold anything. These read a value as the kind that is expected, or else as empty.

function fields(value: unknown): Fields {
  return isMapping(value) ? value : {};
}

function list(value: unknown): unknown[] {
  return [value ?? []].flat();
}

function text(value: unknown): string {
  if (Array.isArray(value)) return value.map(text).join(" ");
  return typeof value === "object" ? "" : String(value ?? "");
}
