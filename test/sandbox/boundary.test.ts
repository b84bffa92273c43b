import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { beforeAll, describe, expect, it } from "vitest";
import { removeAll } from "../../src/base/files.ts";
import { allProcesses } from "../../src/process/processes.ts";
import { REPOSITORY, temporaryFolder } from "../support/environment.ts";
import { trial } from "./trial.ts";
import { HAS_BUBBLEWRAP, HAS_OVERLAYS, newWorld } from "./world.ts";

const IS_ROOT = process.getuid() === 0;
const NOBODY = 65534;

/** Runs the trial from a bundle, since an ordinary user may have no way into this repository. */
async function asNobody(folder) {
  const outfile = join(folder, "dist/trial.mjs");
  const own = join(folder, "own");
  const contents = `import { trial } from "./trial.ts"; console.log(JSON.stringify(await trial(process.argv[2])));`;
  const banner = { js: 'import { createRequire as r } from "node:module"; const require = r(import.meta.url);' };
  const stdin = { contents, resolveDir: import.meta.dirname };
  await build({ stdin, outfile, banner, bundle: true, format: "esm", platform: "node" });
  cpSync(join(REPOSITORY, "bin/sandbox-relay.cjs"), join(folder, "bin/sandbox-relay.cjs"));
  cpSync(process.execPath, join(folder, "bin/node"));
  chmodSync(folder, 0o755);
  mkdirSync(own);
  chownSync(own, NOBODY, NOBODY);
  const options = { uid: NOBODY, gid: NOBODY, cwd: own, env: {}, encoding: "utf8" };
  return JSON.parse(execFileSync(join(folder, "bin/node"), [outfile, own], options));
}

for (const user of ["root", "an ordinary user"]) {
  describe.skipIf(!HAS_BUBBLEWRAP || (user === "root" && !IS_ROOT))(`a command of ${user} in bubblewrap`, () => {
    let seen;
    beforeAll(async () => {
      const folder = mkdtempSync("/tmp/ralph-test-");
      seen = await (IS_ROOT && user !== "root" ? asNobody(folder) : trial(folder)).finally(() => removeAll(folder));
    }, 60_000);

    it("runs as that user, with no special rights", () => {
      expect(seen.uid === 0).toBe(user === "root");
      expect(seen.results.rights.output).toMatch(/CapEff:\s+0+\n/);
    });

    it("writes its worktree, its temporary folder and its home", () => {
      expect(seen.results.own).toMatchObject({ ok: true, output: "S-1 blue\n" });
      expect(seen.outside.made).toBe("new\n");
    });

    it.each(["checkout", "realGit", "otherStory", "userHome", "toolchain", "elsewhere", "link"])(
      "fails to write: %s",
      (name) => expect(seen.results[name].ok).toBe(false),
    );

    it("leaves everything outside as it was", () => {
      expect(seen.outside).toMatchObject({ checkout: "one\n", otherStory: "one\n", strays: [] });
      expect(seen.results.moveMain.ok).toBe(true);
      expect(seen.isGitUnchanged).toBe(true);
    });

    it("finds the user's settings and tools, and none of their keys", () => {
      const { logins, tool } = seen.results;
      expect(logins.output).toContain("registry=https://npm.shop.test/\nfund=false");
      expect(logins.output).toContain("remote.origin.url=https://git.shop.test/shop");
      expect(logins.output.match(/private-\w+/g)).toBeNull();
      expect(tool.output).toBe("the tool ran\n");
    });

    it("uses git's status, diff, add and stash, and makes repositories of its own", () => {
      const { git, gitAgain, newRepository } = seen.results;
      expect(git.output).toBe(" M a.txt\nA  b.txt\n2\n");
      expect(gitAgain).toMatchObject({ ok: true, output: "t\nb.txt\nStart\n" });
      expect(newRepository.output).toBe("test\n");
    });

    it("keeps its home for later commands, and from other stories", () => {
      expect(seen.results.later.output).toMatch(/^h\nspoilt\nls: .*No such file/);
      expect(seen.results.other.output).toMatch(/ls: .*No such file/);
    });

    it.skipIf(!HAS_OVERLAYS)("starts from the user's package cache, and spoils it for nobody", () => {
      expect(seen.results.cache).toMatchObject({ ok: true, output: "as downloaded\n" });
      expect(seen.results.other.output).toMatch(/^as downloaded\n/);
      expect(seen.outside.cache).toBe("as downloaded\n");
    });

    it("reaches a port of the host that is let in", () => {
      expect(seen.results.hostPort.output).toBe("the database");
    });
  });
}

describe.skipIf(!HAS_BUBBLEWRAP)("in bubblewrap", () => {
  const runsAs = (name) =>
    allProcesses().some(({ pid, program }) => program === name && existsSync(`/proc/${pid}/cwd`));

  it("a daemon ends with its command, even one that has dropped our mark", async () => {
    const name = `nap-${process.pid}`;
    const { run } = newWorld(temporaryFolder());
    const daemon = `ln -s /bin/sleep /tmp/${name}; (cd /usr; env -i /usr/bin/setsid /tmp/${name} 60 >&- 2>&- &)`;
    const { ok } = await run(`${daemon}; until grep -qs ${name} /proc/*/comm; do sleep 0.01; done`, {
      timeout: 20_000,
    });
    expect(ok).toBe(true);
    await expect.poll(() => runsAs(name), { timeout: 5000 }).toBe(false);
  });

  it("a command that is stopped gets to clean up", async () => {
    const { run, worktree } = newWorld(temporaryFolder());
    const stop = new AbortController();
    const line = "trap 'echo done > cleaned; exit' TERM; echo ready; sleep 60 & wait";
    await expect(run(line, { signal: stop.signal, onOutput: () => stop.abort() })).rejects.toThrow();
    expect(readFileSync(join(worktree, "cleaned"), "utf8")).toBe("done\n");
  });

  it("the keys open what they name, in the home folder and by its real path", async () => {
    const home = { ".aws/config": "region\n", "data/old": "", ".cache/models/m": "warm\n" };
    const config = { read: ["~/.aws"], write: ["data", "~/out"], caches: ["~/.cache/models"], env: ["SHOP_TOKEN"] };
    const world = newWorld(temporaryFolder(), { home, config, env: { SHOP_TOKEN: "t", OTHER_TOKEN: "u" } });
    const [read, written, refused] = await world.runAll([
      `cat ~/.aws/config ${world.home}/.aws/config; echo "$SHOP_TOKEN$OTHER_TOKEN"`,
      `touch ~/data/new ${world.home}/out/new ~/.cache/models/new`,
      "touch ~/.aws/new",
    ]);
    expect([read.output, written.ok, refused.ok]).toEqual(["region\nregion\nt\n", true, false]);
    const held = ["data", "out", ".cache/models"].map((name) => readdirSync(join(world.home, name)));
    expect(held).toEqual([["new", "old"], ["new"], ["m"]]);
  });

  it.skipIf(!HAS_OVERLAYS)("a cache that a variable has moved is found, and takes two commands at once", async () => {
    const folder = temporaryFolder();
    const env = { CARGO_HOME: join(folder, "rust") };
    const world = newWorld(folder, { home: { "../rust/registry/a": "a\n", "../rust/registry/b": "b\n" }, env });
    const change = (mine, other) =>
      `touch ${mine}; until [ -e ${other} ]; do sleep 0.01; done; cd $CARGO_HOME/registry; echo more >> ${mine} && cat ${mine}`;
    const results = await Promise.all([world.run(change("a", "b")), world.run(change("b", "a"))]);
    expect(results.map(({ output }) => output)).toEqual(["a\nmore\n", "b\nmore\n"]);
  });

  it("a link that a command left in its home leads nowhere when the home is brought up to date", async () => {
    const world = newWorld(temporaryFolder(), { home: { ".config/shop/key": "k\n", "notes/keep": "" } });
    await world.run(`rm -r ~/.config; ln -s ${world.home}/notes ~/.config`);
    world.settings.read = ["~/.config/shop"];
    expect((await world.run("cat ~/.config/shop/key")).output).toBe("k\n");
    expect(readdirSync(join(world.home, "notes"))).toEqual(["keep"]);
  });

  it("a failure that is the sandbox's doing names the key, and no other does", async () => {
    const world = newWorld(temporaryFolder(), { home: { ".config/shop.ini": "" }, env: { SHOP_TOKEN: "t" } });
    const told = [];
    const cases = {
      [`touch ${world.home}/.shop-history`]: "`sandbox.write: [~/.shop-history]`",
      [`touch ${world.home}/.piped 2>&1 | cat`]: "`sandbox.write: [~/.piped]`",
      "cat ~/.config/shop.ini": "`sandbox.read: [~/.config/shop.ini]`",
      ": ${SHOP_TOKEN?}": "`sandbox.env: [SHOP_TOKEN]`",
      [`touch ${world.checkout}/a.txt`]: "no story may write it",
      "echo 'Error: getaddrinfo EAI_AGAIN npm.shop.test'; false": "`sandbox.network: registries`",
      "echo 'Cannot connect to the Docker daemon'; false": "`sandbox.mode: off`",
    };
    const innocent = [
      "cat ~/.config/none.ini /etc/none",
      "echo SHOP_TOKEN",
      "echo 'ECONNREFUSED 127.0.0.1:1'; false",
      "echo 'ModuleNotFoundError, ERESOLVE unable to resolve dependency tree, Could not resolve ./a.js, SHOP_TOKEN_LENGTH'; false",
    ];
    const results = await world.runAll([...Object.keys(cases), ...innocent], {
      place: { onHint: (hint) => told.push(hint) },
    });
    const hints = Object.values(cases).map((text) => expect.stringContaining(text));
    expect(results.map(({ hint }) => hint)).toEqual([...hints, ...innocent.map(() => undefined)]);
    expect(results[0].output).toContain(results[0].hint);
    expect(told).toEqual(hints);
  });
});
