import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { probe, remedyOn } from "../../src/process/sandbox/probe.ts";
import { profileOf } from "../../src/process/sandbox/seatbelt.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { BWRAP, HAS_BUBBLEWRAP, newWorld } from "./world.ts";

const withProgram = (name, script, mode = "auto") =>
  newWorld(temporaryFolder(), { config: { mode }, home: { [`bin/${name}`]: `#!/bin/sh\n${script}\n` } });

describe.skipIf(process.platform !== "linux")("the probe at the start", () => {
  it.skipIf(!HAS_BUBBLEWRAP)(
    "finds that bubblewrap works, and leaves nothing, nor what a killed loop left",
    async () => {
      const { sandbox, worktrees } = newWorld(temporaryFolder());
      writeFiles(worktrees, { ".sandbox/.shell-99999999-abc/tmp/left": "" });
      expect(await sandbox.status()).toEqual({ on: true, text: expect.stringMatching(/^bubblewrap/) });
      await expect.poll(() => readdirSync(join(worktrees, ".sandbox"))).toEqual([]);
    },
  );

  it.skipIf(!HAS_BUBBLEWRAP)("takes a bubblewrap without overlays, whose caches start empty", async () => {
    const old = `#!/bin/sh\ncase "$*" in *--overlay*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1;; esac; exec ${BWRAP} "$@"\n`;
    const { sandbox, run, outside } = newWorld(temporaryFolder(), {
      home: { "bin/bwrap": old, ".cargo/registry/a": "a" },
    });
    expect(await sandbox.status()).toEqual({ on: true, text: expect.stringContaining("caches start empty") });
    expect((await run("touch ~/.cargo/registry/b; ls ~/.cargo/registry/")).output).toBe("b\n");
    expect(outside("ls ~/.cargo/registry")).toBe("a\n");
  });

  it("names the package that is missing: `auto` goes on without, and `required` does not", async () => {
    const [auto, required] = ["auto", "required"].map((mode) => newWorld(temporaryFolder(), { config: { mode } }));
    for (const { home } of [auto, required]) rmSync(join(home, "bin/bwrap"), { force: true });
    expect(await auto.sandbox.status()).toEqual({
      on: false,
      isFault: true,
      text: expect.stringContaining("apt-get install bubblewrap"),
    });
    expect((await auto.run("echo $RALPH_STORY $RALPH_PORT")).output).toMatch(/^S-1 \d{4,5}\n$/);
    await expect(required.sandbox.status()).rejects.toThrow(/`sandbox.mode: required`.*install bubblewrap/);
    await expect(required.run("true")).rejects.toThrow(/required/);
  });

  it("quotes a bubblewrap that may not make namespaces", async () => {
    const { sandbox } = withProgram("bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    expect(await sandbox.status()).toMatchObject({
      on: false,
      text: expect.stringContaining("uid map: Permission denied. "),
    });
  });

  it.each([
    ["linux", "bwrap", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'],
    ["darwin", "sandbox-exec", 'shift 2; exec "$@"'],
  ])("on %s is not satisfied by a %s that runs the command and confines nothing", async (platform, name, script) => {
    const { shell } = withProgram(name, script);
    const { problem } = await probe(shell, temporaryFolder(), platform);
    expect(problem).toContain("a forbidden write succeeded");
  });
});

it.each([
  [{ isContainer: true, isActions: true }, /Docker.*`sandbox.mode: off`/],
  [{ isActions: true, hasAppArmorLimit: true }, /GitHub Actions.*apparmor_restrict_unprivileged_userns=0/],
  [{ hasAppArmorLimit: true }, /Ubuntu.*profile/],
  [{}, /max_user_namespaces/],
])("the remedy on %j", (machine, remedy) => {
  expect(remedyOn(machine)).toMatch(remedy);
});

describe("the profile for macOS", () => {
  const worktree = '/Users/me/state/S "1"';
  const lines = profileOf({
    hidden: ["/Users/me/tools/shop", "/Users/me"],
    readable: ["/Users/me/tools"],
    writable: [worktree],
    git: { link: `${worktree}/.git`, gitDir: "/r/.git/worktrees/S-1", commonDir: "/r/.git" },
  }).split("\n");

  it("denies by default, and reaches the network only on loopback and at its own sockets", () => {
    expect(lines.slice(0, 2)).toEqual(["(version 1)", "(deny default)"]);
    expect(lines.filter((line) => line.includes("network"))).toEqual([
      '(allow network-bind network-inbound (local ip "localhost:*"))',
      '(allow network-outbound (remote ip "localhost:*"))',
      '(allow network-bind network-inbound network-outbound (subpath "/Users/me/state/S \\"1\\""))',
    ]);
    expect(lines.join()).not.toMatch(/SecurityServer|securityd|launchservices|pasteboard|appleevent/i);
  });

  it("puts deeper paths later, where they win, and quotes them", () => {
    expect(lines.filter((line) => /file-.*\/Users/.test(line))).toEqual([
      '(deny file-read-data file-read-xattr file-write* (subpath "/Users/me"))',
      '(allow file-read-data file-read-xattr (subpath "/Users/me/tools"))',
      '(deny file-write* (subpath "/Users/me/tools"))',
      '(deny file-read-data file-read-xattr file-write* (subpath "/Users/me/tools/shop"))',
      '(allow file-read-data file-read-xattr file-write* (subpath "/Users/me/state/S \\"1\\""))',
      '(deny file-write* (literal "/Users/me/state/S \\"1\\"/.git"))',
    ]);
  });

  it("lets git write the worktree's index and loose objects, and nothing else of the repository", () => {
    expect(lines.filter((line) => /allow.*file-write.*"\/r\//.test(line))).toEqual([
      '(allow file-write* (literal "/r/.git/worktrees/S-1/index") (literal "/r/.git/worktrees/S-1/index.lock"))',
      '(allow file-write* (require-all (subpath "/r/.git/objects") (regex #"/objects/[0-9a-f][0-9a-f](/|$)")))',
    ]);
  });
});
