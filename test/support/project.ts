// A user's repository, and the built program to run in it.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { parse, stringify } from "yaml";
import {
  cleanEnvironment,
  EXECUTABLE,
  NODE_FLAGS,
  refuseInQuickRun,
  temporaryFolder,
  writeFiles,
} from "./environment.ts";
import { needsNewProcess, runWarm } from "./warm.ts";

export const BACKLOG = "agent/backlog.yaml";
export const COMMIT = "git -c maintenance.auto=false commit --quiet --message";

export function story(id, fields = {}) {
  return { id, title: `Title of ${id}`, status: "todo", acceptance: [`${id} works`], ...fields };
}

/** `config` is ralph.yaml, `files` are committed with the backlog, and `claude: true` puts Claude Code on PATH. */
export function newProject({ stories = [], config = {}, files = {}, git = true, claude = false, name = "shop" } = {}) {
  const root = join(temporaryFolder(), name);
  const env = cleanEnvironment({ claude });
  writeFiles(root, {
    [BACKLOG]: stringify({ project: "shop", stories }),
    ...(Object.keys(config).length > 0 && { "ralph.yaml": stringify(config) }),
    ...files,
  });

  const project = {
    root,
    env,
    path: (path) => join(root, path),
    read: (path) => readFileSync(join(root, path), "utf8"),
    has: (path) => existsSync(join(root, path)),
    write: (contents) => writeFiles(root, contents),
    git: (...args) => execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" }).trimEnd(),
    /** Runs several commands in one shell, because forking a worker costs more than git does. */
    sh: (script, ...args) =>
      void execFileSync("/bin/sh", ["-ec", script, "sh", ...args], { cwd: root, env, stdio: "pipe" }),
    commit(message, contents = {}) {
      project.write(contents);
      project.sh(`message=$1; shift; git add --all -- "$@"; ${COMMIT} "$message"`, message, ...Object.keys(contents));
    },
    onBase: (path) => project.git("show", `main:${path}`),
    /** The subjects of the commits made since the project was created, oldest first. */
    landed: () => project.git("log", "--reverse", "--format=%s", "main").split("\n").slice(1),
    story: (id) => parsed(project.read(BACKLOG)).stories.find((each) => each.id === id),
    journal: (type?) =>
      (project.has(".ralph/journal.jsonl") ? jsonLines(project.read(".ralph/journal.jsonl")) : []).filter(
        (event) => !type || event.type === type,
      ),
    /** The environment for a child that should talk to `model`. */
    envFor: ({ model = undefined, env: extra = {} } = {}) => ({
      ...env,
      ...(model && { ANTHROPIC_BASE_URL: model.url }),
      ...extra,
    }),

    /**
     * Runs a command of the built program; await it for `{ exitCode, stdout, stderr, all }`. `args` is a list, or words
     * in a string. With `fresh: true` it is sure to be the executable in a new process, and not a warm one.
     */
    run(args, options = {}) {
      refuseInQuickRun("the executable");
      const words = typeof args === "string" ? args.split(" ").filter(Boolean) : args;
      const place = { cwd: options.cwd ?? root, env: project.envFor(options) };
      const isFresh = options.fresh || options.executable || needsNewProcess(words);
      const child = isFresh ? runFresh(words, place, options) : runWarm(words, place);
      onTestFinished(async () => {
        child.kill();
        await child;
      });
      return child;
    },
  };

  if (git) project.sh(`git init --quiet; git add --all; ${COMMIT} Start`);
  return project;
}

function runFresh(words, place, { model = undefined, executable = EXECUTABLE }) {
  const options = { ...place, extendEnv: false, stdin: "ignore", all: true, reject: false };
  return execa(process.execPath, [...(model ? NODE_FLAGS : []), executable, ...words], options);
}

/** Edits the backlog as an operator would. `edit` changes the list of stories in place. */
export function editStories(project, edit, file = BACKLOG) {
  const backlog = parse(project.read(file));
  edit(backlog.stories);
  project.write({ [file]: stringify(backlog) });
}

let last = { text: "", backlog: undefined };

/** A poll reads the same text many times over. */
function parsed(text) {
  if (text !== last.text) last = { text, backlog: parse(text) };
  return structuredClone(last.backlog);
}

/** Leaves out a line that is not whole. */
export function jsonLines(text) {
  return text.split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}
