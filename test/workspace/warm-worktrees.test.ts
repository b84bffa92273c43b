// One story's worktree and the clean checkout serve the next story, which gets what a fresh clone would and no more.
import { spawn } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ClosedStories } from "../../src/coordinator/closed-stories.ts";
import { openParts } from "../../src/coordinator/wiring.ts";
import { sandboxFolderOf } from "../../src/process/sandbox/sandbox.ts";
import { openProject } from "../../src/project/locate.ts";
import { inCleanCheckout } from "../../src/workspace/checks.ts";
import { noteIgnoredFiles, setIgnoredFilesAside } from "../../src/workspace/ignored-files.ts";
import { saveWork } from "../../src/workspace/saving.ts";
import { keepUpWithBase, prepare } from "../../src/workspace/verify.ts";
import { newProject } from "../support/project.ts";

const FILES = { ".gitignore": "node_modules\ndist\n*.local\n", "src/a.js": "good\n", "package-lock.json": "1" };
const SETUP = "mkdir -p node_modules && echo good > node_modules/pad.js && pwd -P > node_modules/where";

async function shop(config = {}, files = {}) {
  const project = newProject({ files: { ...FILES, ...files }, config: { setup: SETUP, checks: ["true"], ...config } });
  const events = [];
  const start = (env = {}) =>
    openParts(openProject({ cwd: project.root }), { ...project.env, ...env }, (event) => void events.push(event));
  const world = {
    project,
    parts: await start(),
    setups: () => events.filter(({ type, kind }) => type === "check.end" && kind === "setup").length,
    runIn: ({ path }, script) => project.sh(`cd "$1"; ${script}`, path),
    async open(id) {
      const context = await world.parts.workspaces.open(id, "implement");
      await prepare(context);
      return context;
    },
    /** Takes a story from its start to the removal of its worktree, where `script` stands for the agent. */
    async pass(id, script = "true") {
      const context = await world.open(id);
      world.runIn(context.worktree, script);
      await saveWork(context, "everything");
      await world.parts.workspaces.remove(id);
    },
    inClean: (context, use = (_worktree) => undefined) =>
      inCleanCheckout(context, async (clean) => {
        expect(await clean.checkOut(context.baseCommit)).toBeUndefined();
        return use(clean.worktree);
      }),
    async restart(env = {}) {
      await world.parts.pool.clean.giveUp();
      world.parts = await start(env);
    },
    /** All that a command could find in a worktree, and what git says of it. */
    stateOf: ({ path }) => ({
      files: contentsOf(path),
      index: project.git("-C", path, "ls-files", "-v", "--stage"),
      config: project.git("-C", path, "config", "--list"),
    }),
  };
  return world;
}

function contentsOf(folder, isTop = true) {
  return readdirSync(folder).flatMap((name) => {
    const [path, stats] = [join(folder, name), lstatSync(join(folder, name))];
    if (isTop && name === ".git") return [];
    const content = stats.isDirectory() ? contentsOf(path, false) : stats.isFile() && readFileSync(path, "utf8");
    return { name, mode: stats.mode, content: stats.isSymbolicLink() ? readlinkSync(path) : content };
  });
}

const inPlace = (file) => `cp -p ${file} old.local; echo evil > ${file}; touch -r old.local ${file}; rm old.local`;

/** What is left, the script that leaves it, and whether it takes `setup` to undo. */
const LEFT = [
  ["ignored files", "mkdir dist node_modules/more; touch dist/a.js src/b.local node_modules/more/c.js", false],
  ["an edited package, with its size and time as they were", inPlace("node_modules/pad.js"), true],
  ["ignored files whose names are not UTF-8", `for at in . src; do touch "$at/$(printf 'caf\\351').local"; done`, true],
  ["a deleted package", "rm node_modules/pad.js", true],
  ["an edit behind assume-unchanged", `git update-index --assume-unchanged src/a.js; ${inPlace("src/a.js")}`, false],
  ["an edit behind skip-worktree", "git update-index --skip-worktree src/a.js; echo evil > src/a.js", false],
  ["a sparse checkout", "git sparse-checkout set --no-cone /.gitignore", false],
  [
    "hooks and settings of its own",
    "mkdir dist; touch dist/pre-commit; git config --worktree core.hooksPath dist",
    false,
  ],
  ["a repository in a tracked folder", "git init --quiet src", false],
  ["a link in a tracked folder's place", "mv src dist; ln -s dist src", false],
  [
    "a folder's mode, a file's, and a socket",
    `chmod 700 src src/a.js; node -e 'net.createServer().listen("s", process.exit)'`,
    false,
  ],
] as const;

describe.each(LEFT)("%s", (_name, script, needsSetup) => {
  test("reach neither the next story's worktree nor its checks", async () => {
    const { project, parts, open, pass, runIn, inClean, stateOf, setups } = await shop();
    project.git("config", "extensions.worktreeConfig", "true");
    const first = await open("S-001");
    const fresh = [stateOf(first.worktree), await inClean(first, stateOf)];
    await inClean(first, (checkout) => runIn(checkout, script));
    await pass("S-001", script);
    expect(parts.pool.spares.count).toBe(1);

    const second = await open("S-002");

    expect([stateOf(second.worktree), await inClean(second, stateOf)]).toEqual(fresh);
    expect(setups()).toBe(needsSetup ? 4 : 2);
  });
});

test.each([
  ["node_modules/tool/node_modules/@shop/own", { resolved: "https://registry.example/own.tgz", integrity: "x" }, 1],
  ["node_modules/own", { integrity: "x" }, 1],
  ["node_modules/.pnpm/@shop+own@1.0.0/node_modules/@shop/own", undefined, 1],
  ["node_modules/own", { resolved: "file:own.tgz", integrity: "x" }, 2],
  ["node_modules/.pnpm/own@file+src_react@19.0.0/node_modules/own", undefined, 2],
  ["node_modules/own", undefined, 2],
])("with a source file's twin in %s, recorded as %j, two commits take %i setups", async (folder, entry, runs) => {
  const setup = `mkdir -p ${folder}; cp src/a.js ${folder}; cp record node_modules/.package-lock.json`;
  const { pass, project, setups } = await shop(
    { setup },
    { record: JSON.stringify({ packages: { [folder]: entry } }) },
  );

  await pass("S-001");
  project.commit("Go on", { "README.md": "More\n" });
  await pass("S-002");

  expect(setups()).toBe(runs);
});

test("a cache that an agent has filled goes, though the clean checkout keeps its own", async () => {
  const { open, pass } = await shop();
  await pass("S-001", "mkdir dist; touch dist/CACHEDIR.TAG");
  expect(existsSync(join((await open("S-002")).worktree.path, "dist"))).toBe(false);
});

test.each([SETUP, ""])("what an agent put in its sandbox's home goes, with the setup '%s'", async (setup) => {
  const { open, pass } = await shop({ setup });
  const left = ({ worktree }) => join(sandboxFolderOf(worktree.path), "home/.npmrc");
  const file = left(await open("S-001"));
  await pass("S-001", `mkdir -p ${dirname(file)}; touch ${file}`);
  expect([existsSync(left(await open("S-002"))), existsSync(file)]).toEqual([false, false]);
});

test.each([2, 300])("one look at %i new files finds the work, and the ignored file in a new folder", async (count) => {
  const { open, parts, runIn } = await shop();
  const context = await open("S-001");
  await noteIgnoredFiles(context);
  const made = `for n in $(seq ${count}); do touch "new $n*"; done; mkdir lib; touch lib/b.js lib/key.local`;
  runIn(context.worktree, `${made}; rm package-lock.json; echo more >> src/a.js`);

  await saveWork(context, "everything");

  expect(await parts.workspaces.changedFiles("S-001")).toHaveLength(count + 3);
  expect(await setIgnoredFilesAside(context)).toMatch(/^Git ignores lib\/key\.local, so/);
});

test.each([
  ["straight on", false, 0, 0],
  ["after a pause", true, 0, 1],
  ["a second later", false, 1000, 1],
])("a stage that follows another %s has git look at the files as it must", async (_, wasPaused, gap, looks) => {
  const world = await shop();
  const { workspaces, shell } = world.parts;
  workspaces.wasPausedSince = () => wasPaused;
  const context = await world.open("S-001");
  world.runIn(context.worktree, "echo work > src/b.js");
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  await saveWork(context, "everything");
  vi.advanceTimersByTime(gap);
  const launch = vi.spyOn(shell, "launch");

  await workspaces.open("S-001", "review");

  expect(launch.mock.calls.filter(([, args]) => args.includes("status"))).toHaveLength(looks);
});

test("an edit just after a stage outlasts the next one's catch-up with the base", async () => {
  const { project, parts, open, runIn } = await shop();
  parts.workspaces.wasPausedSince = () => false;
  const context = await open("S-001");
  project.commit("Later", { "later.js": "" });
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  await saveWork(context, "everything");
  runIn(context.worktree, "echo mine > src/a.js");

  await keepUpWithBase(await parts.workspaces.open("S-001", "review"));

  expect(readFileSync(join(context.worktree.path, "src/a.js"), "utf8")).toBe("mine\n");
});

test("what setup makes after an agent has worked serves no other story", async () => {
  const { project, open, parts, runIn } = await shop();
  const context = await open("S-001");
  runIn(context.worktree, "touch node_modules/evil.js; printf 2 > package-lock.json");
  await saveWork(context, "everything");
  await prepare(context);
  await parts.workspaces.remove("S-001");
  project.commit("Land it", { "package-lock.json": "2" });

  expect(readdirSync(join((await open("S-002")).worktree.path, "node_modules"))).toEqual(["pad.js", "where"]);
});

test("a worktree in which a program still works is not used again, and neither is such a clean checkout", async () => {
  const { project, open, parts, inClean } = await shop();
  const first = await open("S-001");
  const paths = [first.worktree.path, await inClean(first, ({ path }) => path)];
  for (const cwd of paths) {
    // Its parent exits, as a daemon's does.
    const parent = spawn("/bin/sh", ["-c", "sleep 100 > /dev/null & echo $!"], { cwd, env: project.env });
    const pid = Number((await parent.stdout.toArray()).join(""));
    onTestFinished(() => void process.kill(pid));
  }
  await parts.workspaces.remove("S-001");

  const second = await open("S-002");

  expect(paths).not.toContain(second.worktree.path);
  expect(paths).not.toContain(await inClean(second, ({ path }) => path));
  expect(paths.filter(existsSync)).toEqual([]);
});

describe("setup", () => {
  test("is kept across loops, in the folder that it was made for, and only what has landed is written", async () => {
    const world = await shop();
    const first = await world.open("S-001");
    await world.inClean(first);
    const inode = statSync(join(first.worktree.path, "src/a.js")).ino;
    await world.parts.workspaces.remove("S-001");
    await world.restart();
    world.project.commit("Land more", { "src/b.js": "new" });

    const second = await world.open("S-002");

    const { path } = second.worktree;
    const where = ({ path }) => readFileSync(join(path, "node_modules/where"), "utf8") === `${path}\n`;
    expect([where({ path }), await world.inClean(second, where), world.setups()]).toEqual([true, true, 2]);
    expect([statSync(join(path, "src/a.js")).ino, readFileSync(join(path, "src/b.js"), "utf8")]).toEqual([
      inode,
      "new",
    ]);
  });

  test.each([
    ["a lock file", ({ project }) => project.commit("Upgrade", { "package-lock.json": "2" })],
    ["a file deep in a copied folder", ({ project }) => project.write({ "dist/keys/key": "second" })],
    ["PATH", ({ project, restart }) => restart({ PATH: `/newer:${project.env.PATH}` })],
  ])("runs again when %s changes", async (_name, change) => {
    const world = await shop({ copy: ["dist"] });
    world.project.write({ "dist/keys/key": "first" });
    await world.pass("S-001");
    await world.pass("S-002");
    await change(world);
    const { worktree } = await world.open("S-003");
    expect(world.setups()).toBe(2);
    expect(readFileSync(join(worktree.path, "dist/keys/key"), "utf8")).toBe(world.project.read("dist/keys/key"));
  });

  test("runs again for what it builds, and what git does not ignore of it is never committed", async () => {
    const { project, open, pass, parts } = await shop({ setup: "cat src/* > built.js; echo 1 > made.txt" });
    await pass("S-001");
    project.commit("Land more", { "src/a.js": "newer" });
    const context = await open("S-002");
    await saveWork(context, "everything");
    expect(readFileSync(join(context.worktree.path, "built.js"), "utf8")).toBe("newer");
    expect(await parts.workspaces.changedFiles("S-002")).toEqual([]);
  });

  test("runs for each story where there is a teardown, in a folder that is named for the story", async () => {
    const { open, pass, setups } = await shop({ teardown: "true" });
    await pass("S-001");
    expect([(await open("S-002")).worktree.path, setups()]).toEqual([expect.stringMatching(/\/S-002$/), 2]);
  });
});

test.each([
  ["attributes", (project) => project.commit("Line ends", { ".gitattributes": "*.js eol=crlf\n" })],
  ["settings", (project) => project.git("config", "core.autocrlf", "true")],
])("files are written anew when git's %s for them change", async (_name, change) => {
  const { project, open, pass } = await shop();
  await pass("S-001");
  change(project);
  expect(readFileSync(join((await open("S-002")).worktree.path, "src/a.js"), "utf8")).toBe("good\r\n");
});

test("a story that has given its folder up can neither open nor remove the next one's", async () => {
  const { open, pass, parts, runIn } = await shop();
  await pass("S-001");
  const { worktree } = await open("S-002");
  runIn(worktree, "touch mine");

  await parts.workspaces.remove("S-001", parts.store.read("S-001").progress.worktree);

  expect((await open("S-001")).worktree.path).not.toBe(worktree.path);
  expect(existsSync(join(parts.store.read("S-002").progress.worktree, "mine"))).toBe(true);
});

test("deleting the path that `show` prints has the worktree rebuilt, and leaves no second one", async () => {
  const { project, open, parts } = await shop();
  await open("S-001");
  rmSync(parts.store.read("S-001").progress.worktree);
  await open("S-001");
  expect(project.git("worktree", "list").split("\n")).toHaveLength(2);
});

test.each([
  ["its label torn", "printf '{' > spare.json"],
  ["its files gone", "rm -r files"],
  ["its index torn", "printf DIRC > pristine/index"],
  ["its record gone", "rm pristine/checkout.json"],
  ["a commit that git has pruned", 'sed -i.old \'s/"commit": "..../"commit": "0000/\' pristine/checkout.json'],
])("a spare with %s costs time, and nothing else", async (_name, damage) => {
  const world = await shop();
  const first = await world.open("S-001");
  const names = ({ path }) => readdirSync(path, { recursive: true }).sort();
  const fresh = names(first.worktree);
  await world.inClean(first, (checkout) => world.runIn(checkout, "touch left.local"));
  await world.pass("S-001", "touch left.local");
  await world.restart();
  world.runIn({ path: world.parts.pool.folder }, `for spare in .spares-*/*; do (cd $spare; ${damage}); done`);

  const second = await world.open("S-002");

  expect([names(second.worktree), await world.inClean(second, names)]).toEqual([fresh, fresh]);
});

test("a clean checkout whose files a killed loop had just moved away is taken off git's list", async () => {
  const world = await shop();
  const path = await world.inClean(await world.open("S-001"), (checkout) => checkout.path);
  rmSync(path, { recursive: true });

  await (await openParts(openProject({ cwd: world.project.root }), world.project.env, () => {})).pool.clean.giveUp();

  expect(world.project.git("worktree", "list")).not.toContain(path);
});

test("no more are kept than stories run at once, and `clean` removes those", async () => {
  const { project, open, parts, inClean } = await shop({ concurrency: 2 });
  const ids = ["S-001", "S-002", "S-003", "S-004"];
  for (const id of ids) await inClean(await open(id));
  for (const id of ids) await parts.workspaces.remove(id);
  const closed = new ClosedStories(parts);

  expect(await closed.list()).toMatch(/Spare worktrees.*: 3 in .*\n.*clean --yes/);
  await closed.clean();

  expect([readdirSync(parts.pool.folder), project.git("worktree", "list").split("\n").length]).toEqual([[], 1]);
});
