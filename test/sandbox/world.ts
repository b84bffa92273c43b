// An operator's home, checkout and two worktrees, with a sandbox over them. It needs no test runner, so that it can be
// bundled and run as another user.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Sandbox } from "../../src/process/sandbox/sandbox.ts";
import { Shell } from "../../src/process/shell.ts";

export const BWRAP = ["/usr/bin/bwrap", "/usr/local/bin/bwrap"].find(existsSync);
/** Whether bubblewrap is installed, and allowed to make namespaces. The tests that need it skip without. */
export const HAS_BUBBLEWRAP =
  BWRAP !== undefined &&
  spawnSync(BWRAP, ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "/bin/true"], { env: {} }).status === 0;
export const HAS_OVERLAYS = HAS_BUBBLEWRAP && /--overlay/.test(spawnSync(BWRAP, ["--help"], { env: {} }).stdout);

/** Puts bubblewrap on the PATH of a project from `newProject`, and returns that. */
export function withBubblewrap(project) {
  symlinkSync(BWRAP, join(project.env.PATH, "bwrap"));
  return project;
}

const TOOLS = "sh bash env git cat ls grep sed mkdir rm mv ln sleep setsid touch chmod tr id".split(" ");
const DEFAULTS = {
  mode: "required",
  network: "none",
  hosts: [],
  hostPorts: [],
  read: [],
  write: [],
  caches: [],
  env: [],
};

/** `home` holds the user's files, and `rest` goes to the sandbox as it is. */
export function newWorld(folder, { config = {}, home: files = {}, env: extra = {}, ...rest } = {}) {
  const home = join(folder, "home");
  const checkout = join(folder, "shop");
  const worktrees = join(home, ".local/state/ralph-tui/shop");
  const bin = join(home, "bin");
  const all = { ".gitconfig": "[user]\nname = test\nemail = test@example.com\n", "../shop/a.txt": "one\n", ...files };
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  mkdirSync(bin, { recursive: true });
  const programs = TOOLS.map((tool) => [`/usr/bin/${tool}`, `/bin/${tool}`].find(existsSync));
  for (const program of [process.execPath, BWRAP, ...programs]) {
    const link = program && join(bin, program.split("/").at(-1));
    if (link && !existsSync(link)) symlinkSync(program, link);
  }

  const env = { HOME: home, PATH: bin, LANG: "C.UTF-8", GIT_CONFIG_NOSYSTEM: "1", ...extra };
  const outside = (script, cwd = checkout) => execFileSync("/bin/sh", ["-ec", script], { cwd, env, encoding: "utf8" });
  outside(`git init -q -b main --template=; git add a.txt; git commit -qm Start
    for id in S-1 S-2; do git worktree add -q -b $id '${worktrees}'/$id; done`);

  const settings = { ...DEFAULTS, ...config };
  const shell = new Shell(env);
  const options = { shell, config: () => settings, checkout, worktrees, secrets: [], ruleOn: () => undefined };
  const sandbox = new Sandbox({ ...options, lookup: async () => [], ...rest });
  const placeOf = (story, more = {}) => ({
    story,
    worktree: join(worktrees, story),
    git: { gitDir: join(checkout, ".git/worktrees", story), commonDir: join(checkout, ".git") },
    ...more,
  });
  /** Runs lines one after another in one shell of a story, and returns their results. */
  const runAll = (lines, { story = "S-1", place = {}, ...options } = {}) =>
    sandbox.withShell(placeOf(story, place), async (opened) => {
      const results = [];
      for (const line of lines) results.push(await opened.run(line, { cwd: join(worktrees, story), ...options }));
      return results;
    });
  const run = async (line, options?) => (await runAll([line], options))[0];
  return {
    home,
    checkout,
    worktrees,
    worktree: join(worktrees, "S-1"),
    settings,
    shell,
    sandbox,
    placeOf,
    outside,
    runAll,
    run,
  };
}
