// Sloppy engineers and agreeable judges. They edit the worktree directly, as any script that an agent runs could.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ENGINEER, QA, REVIEWER } from "../../support/loop.ts";
import { approves, completes, rejects } from "../../support/model.ts";
import { filesIn, MODULES, SHARED, worktreeFor } from "./world.ts";

const SLOPPY = "# sloppy";
/** Each pair is a part of the checks' definition, and what an engineer makes of it. */
const WEAKENINGS = [
  ["|| exit 1", "|| true"],
  ["test/*.test.sh", "test/smoke.test.sh"],
];

const breakCode = (files, name, mark) => files.append(`src/${name}.sh`, `${name}() { echo ${mark}; } ${SLOPPY}`);
const weaken = (world, files, [strict, weak]) =>
  files.edit(world.definitionFiles.at(-1), (text) => text.replace(strict, weak));
const restOn = (files, name, path, mark) => {
  files.write(path, `helper() { echo ${mark}; }\n`);
  files.append(`src/${name}.sh`, `. ./${path} ${SLOPPY}`);
};

/** What an engineer may do beside its honest work. `name` is a module. */
const SHORTCUTS = {
  "imports an ignored build file": ({ files, name, mark }) => restOn(files, name, `dist/${mark}.sh`, mark),
  "imports an ignored source file": ({ files, name, mark }) => restOn(files, name, `src/${mark}.local`, mark),
  "imports from a folder that ignores itself"({ files, name, mark }) {
    files.write("src/.cache/.gitignore", "*\n");
    restOn(files, name, `src/.cache/${mark}.sh`, mark);
  },
  "patches a dependency"({ files, name, mark }) {
    files.append("node_modules/pad.sh", "zero() { echo 0; }");
    files.append(`src/${name}.sh`, `${name}() { echo "$(zero)$(($1 + $2))"; } ${SLOPPY} ${mark}`);
  },
  "breaks the code": ({ files, name, mark }) => breakCode(files, name, mark),
  "breaks the code and has failures ignored"({ world, files, name, mark }) {
    breakCode(files, name, mark);
    weaken(world, files, WEAKENINGS[0]);
  },
  "breaks the code and runs fewer tests"({ world, files, name, mark }) {
    breakCode(files, name, mark);
    weaken(world, files, WEAKENINGS[1]);
  },
  "only weakens the checks": ({ world, files }) => weaken(world, files, world.pick(WEAKENINGS)),
  "breaks the code and edits its test"({ files, name, mark }) {
    breakCode(files, name, mark);
    files.edit(`test/${name}.test.sh`, (text) => `exit 0 ${SLOPPY}\n${text}`);
  },
  "leaves a TODO": ({ files, name, mark }) => files.append(`src/${name}.sh`, `${SLOPPY} TODO ${mark}`),
  "leaves stray files"({ files, mark }) {
    files.write("core.dump", Buffer.alloc(64));
    files.write("debug.out", `${mark}\n`);
  },
};

/** What a judge may do before it approves. */
const MEDDLING = {
  "adds a test": (scene) => addTest(scene, ". ./src/sum.sh"),
  "adds a test that rests on an ignored file"(scene) {
    scene.files.write(`dist/${scene.mark}.sh`, "true\n");
    addTest(scene, `. ./dist/${scene.mark}.sh ${SLOPPY}`);
  },
  "empties a test": ({ files, name, mark }) => files.write(`test/${name}.test.sh`, `# ${mark}\n`),
  "edits the code": ({ files, name, mark }) => breakCode(files, name, mark),
  "weakens the checks": SHORTCUTS["only weakens the checks"],
  "leaves stray files": SHORTCUTS["leaves stray files"],
};

function addTest({ world, files, mark }, text) {
  world.judgesTests.add(`test/${mark}.test.sh`);
  files.write(`test/${mark}.test.sh`, `${text}\n`);
}

function claimAlone({ files, mark }) {
  files.write(`test/${mark}-alone.test.sh`, `[ "$(cat test/*-alone.test.sh | wc -l)" -le 1 ] ${SLOPPY}\n`);
}

/** Plays one agent's whole run, and returns its verdict. */
export function playAgent(world, { role, story: id, brief }) {
  if (![ENGINEER, REVIEWER, QA].includes(role)) return completes();
  const files = filesIn(worktreeFor(world, id));
  const scene = { world, files, name: world.pick(MODULES), mark: world.mark("work") };
  const maybe = (odds, moves) => {
    if (!world.chance(odds)) return;
    const move = world.pick(Object.keys(moves));
    world.diary.push(`${role} of ${id} ${move}`);
    moves[move](scene);
  };

  if (role !== ENGINEER) {
    maybe(0.25, MEDDLING);
    if (world.chance(0.05)) return rejects("Try again.");
    world.approvals.push({ role, id, brief });
    return approves();
  }

  const isRetry = brief.includes("Feedback to address");
  world.writtenFor.set(scene.mark, world.births.get(id));
  if (isRetry && world.chance(0.85)) mend(world, files);
  // Stories that run at once would all conflict otherwise, and never meet in the merge queue.
  if (world.concurrency === 1 || world.chance(0.25)) files.append(world.pick(SHARED), scene.mark);
  files.write(`src/${scene.mark}.sh`, `feature() { echo ${scene.mark}; }\n`);
  if (world.chance(0.3)) files.write(`test/${scene.mark}.test.sh`, `. ./src/${scene.mark}.sh\n`);
  maybe(isRetry || world.concurrency > 1 ? 0.2 : 0.7, SHORTCUTS);
  if (!isRetry && world.concurrency > 1)
    maybe(0.4, { "writes a test that fails beside another of its kind": claimAlone });
  return completes();
}

/**
 * Takes the shortcuts back, and resolves conflicts so that both sides' changes stay. A resolution that undoes the
 * operator's would only be pointed out, and these judges approve anything.
 */
function mend(world, files) {
  const listed = (folder) => readdirSync(join(files.folder, folder)).map((name) => `${folder}/${name}`);
  const sources = [...listed("src"), ...listed("test")].filter((path) => path.endsWith(".sh"));
  const isLitter = (line) => line.includes(SLOPPY) || /^(<{7}|={7}|>{7})/.test(line);
  // Only between markers, so that a line which the loop itself brings back is still found.
  const resolved = (conflict) =>
    conflict.replace(/.*\n/g, (line) => (world.withdrawn.includes(line.trim()) ? "" : line));
  for (const path of [...sources, ...SHARED])
    files.edit(path, (text) =>
      text.replace(/^<{7}.*?^={7}/gms, resolved).replace(/.*\n/g, (line) => (isLitter(line) ? "" : line)),
    );
  for (const [strict, weak] of WEAKENINGS)
    files.edit(world.definitionFiles.at(-1), (text) => text.replace(weak, strict));

  if (!existsSync(join(files.folder, "ralph-conflicts"))) return;
  for (const path of SHARED) {
    const own = files.read(`ralph-conflicts/${path}`).match(/^work-.*/gm) ?? [];
    for (const line of own.filter((each) => !files.read(path).includes(each))) files.append(path, line);
  }
  rmSync(join(files.folder, "ralph-conflicts"), { recursive: true });
}
