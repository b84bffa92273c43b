import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { cleanEnvironment, REPOSITORY, temporaryFolder, writeFiles } from "../support/environment.ts";

const bundle = (word) => `(async function () { console.log("${word}"); })`;

function installed() {
  const [folder, env] = [temporaryFolder(), cleanEnvironment()];
  writeFiles(folder, {
    "main.js": bundle("old"),
    "launch.mjs": readFileSync(join(REPOSITORY, "bin/launch.js")),
    "start.mjs":
      'import { launch } from "./launch.mjs"; await launch(new URL("main.js", import.meta.url), process.argv[2]);',
  });
  const start = (name = "screen", flags = []) =>
    execFileSync(process.execPath, [...flags, "start.mjs", name], { cwd: folder, env, encoding: "utf8" }).trim();
  return { folder, start, cache: () => join(folder, "cache", readdirSync(join(folder, "cache"))[0]) };
}

test("the cache of another build of the same length, or a damaged one, is replaced and never run", () => {
  const { folder, start, cache } = installed();
  expect(start()).toBe("old");
  writeFiles(folder, { "main.js": bundle("new") });
  expect(start()).toBe("new");

  const good = readFileSync(cache(), "latin1");
  expect(good).toContain("new");
  for (const damaged of [good.replace("new", "bad"), ""]) {
    writeFileSync(cache(), damaged, "latin1");
    expect(start()).toBe("new");
    expect(statSync(cache()).size).toBe(good.length);
  }
});

test("a cache that cannot be written stops nothing", () => {
  const { folder, start } = installed();
  writeFiles(folder, { cache: "a file in the folder's place" });
  expect(start()).toBe("old");
});

test("a loop with a small heap and one without share a cache that V8 accepts", () => {
  const { folder, start, cache } = installed();
  start("loop", ["--max-semi-space-size=2", "--heap-growing-percent=50"]);
  // Only a cache that is refused, or one of a much shorter run, is written again.
  const bytes = readFileSync(cache());
  bytes.writeUInt32LE(1e6, 4);
  bytes.writeUInt32LE(crc32(bytes.subarray(4), crc32(bundle("old"))), 0);
  writeFileSync(cache(), bytes);

  expect([start("loop"), start("loop", ["--max-semi-space-size=2"])]).toEqual(["old", "old"]);

  expect([readdirSync(join(folder, "cache")).length, readFileSync(cache())]).toEqual([1, bytes]);
});
