// A small shell project with real checks, and what is known for certain about it: the players note here what they did.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../support/environment.ts";
import { newProject } from "../../support/project.ts";

const RUN_TESTS = "for t in test/*.test.sh; do sh $t || exit 1; done";
const MAKEFILE = (recipe) => `.PHONY: test\ntest:\n\t${recipe}\n`;

/** The ways in which a project defines its checks. The last of `files` runs the tests. */
const DEFINITIONS = {
  make: { check: "make test", files: { Makefile: MAKEFILE(RUN_TESTS.replace("$", "$$$$")) } },
  script: { check: "sh scripts/check.sh", files: { "scripts/check.sh": `${RUN_TESTS}\n` } },
  nested: { check: "make test", files: { Makefile: MAKEFILE("sh ci/run.sh"), "ci/run.sh": `${RUN_TESTS}\n` } },
  npm: {
    check: "npm test",
    files: { "package.json": `${JSON.stringify({ scripts: { test: RUN_TESTS } }, null, 2)}\n` },
  },
};

export const MODULES = ["sum", "tax"];
/** Both sides add lines to these. Git cannot merge the second. */
export const SHARED = ["notes.txt", "ledger.txt"];

/** Random choices that follow from the seed alone. */
function diceFor(seed) {
  let rolls = 0;
  const roll = () => createHash("sha256").update(`${seed} ${rolls++}`).digest().readUInt32BE() / 2 ** 32;
  return { chance: (odds) => roll() < odds, pick: (items) => items[Math.floor(roll() * items.length)] };
}

export function newWorld(seed) {
  const dice = diceFor(seed);
  const definition = DEFINITIONS[dice.pick(["make", "make", "make", "script", "script", "nested", "nested", "npm"])];
  let marks = 0;
  /** Returns a word that occurs nowhere else, by which a line can be followed through briefs and commits. */
  const mark = (kind) => `${kind}-${++marks}x`;
  const newStory = (id) => ({
    id,
    title: mark("Title"),
    status: "todo",
    description: mark("description"),
    acceptance: [mark("criterion")],
    testing: [mark("testing")],
  });

  // Every fourth scenario has several stories at a time, which meet in the merge queue.
  const concurrency = seed % 4 === 0 ? 3 : 1;
  const few = dice.pick([["S-001"], ["S-001"], ["S-001", "S-002"]]);
  const stories = (concurrency > 1 ? ["S-001", "S-002", "S-003"] : few).map(newStory);
  const project = newProject({
    stories,
    config: {
      setup: "mkdir -p node_modules && echo 'pad() { echo \"0$1\"; }' > node_modules/pad.sh",
      checks: [definition.check],
      limits: { attempts: 2 },
      concurrency,
    },
    files: {
      ...definition.files,
      ...Object.fromEntries(
        MODULES.flatMap((name) => [
          [`src/${name}.sh`, `. ./node_modules/pad.sh\n${name}() { pad $(($1 + $2)); }\n`],
          [`test/${name}.test.sh`, `. ./src/${name}.sh\n[ "$(${name} 2 3)" = 05 ]\n`],
        ]),
      ),
      ...Object.fromEntries(SHARED.map((path) => [path, "first\n"])),
      "test/smoke.test.sh": "true\n",
      ".gitignore": "node_modules/\ndist/\n*.local\n",
      ".gitattributes": "ledger.txt -merge\n",
    },
  });

  return {
    ...dice,
    project,
    mark,
    newStory,
    concurrency,
    definitionFiles: Object.keys(definition.files),
    /** What happened, in words, for the report of a failure. */
    diary: [],
    /** For each id, the first title of the story that has it now. That stands for the story through every rewording. */
    births: new Map(stories.map(({ id, title }) => [id, title])),
    /** The story for which each of the engineers' marks was written. */
    writtenFor: new Map(),
    /** Each approval by a judge: `{ role, id, brief }`. */
    approvals: [],
    /** The files that judges added as tests, which no reviewer sees. */
    judgesTests: new Set(),
    /** Each definition of the checks that the operator approved: `{ birth, texts }`. */
    approvedChecks: [],
    /** The commits on the base that the operator made or the oracle has examined. */
    known: new Set([project.git("rev-parse", "main")]),
    /** The marks that the operator amended out of the base, and their commits on stories' branches. */
    withdrawn: [],
    branchCommits: [],
  };
}

/** Returns the folder in which a story's branch is checked out, if it is. */
export function worktreeFor({ project }, id) {
  const entries = project.git("worktree", "list", "--porcelain").split("\n\n");
  const path = entries
    .find((entry) => entry.split("\n").includes(`branch refs/heads/${id}`))
    ?.match(/^worktree (.*)/)[1];
  return path && existsSync(path) ? path : undefined;
}

/** Returns the ways to edit the files in `folder`. */
export function filesIn(folder) {
  const read = (path) => (existsSync(join(folder, path)) ? readFileSync(join(folder, path), "utf8") : "");
  const write = (path, text) => writeFiles(folder, { [path]: text });
  const edit = (path, change) => write(path, change(read(path)));
  return { folder, read, write, edit, append: (path, line) => edit(path, (text) => `${text}${line}\n`) };
}
