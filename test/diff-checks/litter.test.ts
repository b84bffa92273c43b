import { expect, test } from "vitest";
import { stagedStory } from "../stage/setup.ts";
import { ENGINEER, REVIEWER } from "../support/loop.ts";
import { completes, runs, writes } from "../support/model.ts";
import { examine, warningsOf } from "./examine.ts";

const ofSize = (megabytes) => ({ length: megabytes * 1e6 });

test("a huge stray file goes back to the engineer, and a small binary is pointed out to the reviewer", async () => {
  const crashes = () =>
    staged.project.sh('cd "$1"; head -c 51000000 /dev/zero > core.dump; head -c 9000 /dev/zero > a.out', worktree());
  const worktree = () => staged.progress().worktree;
  const staged = await stagedStory({ [ENGINEER]: [[writes("a.c", ""), crashes, completes()], runs("rm core.dump")] });

  expect(await staged.run("implement")).toEqual({
    type: "refused",
    feedback: expect.stringContaining("core.dump has 51 MB"),
  });
  for (const stage of ["implement", "review", "qa"]) await staged.run(stage);
  await staged.land();

  expect(staged.model.briefs(REVIEWER)[0]).toContain("a.out: a new binary file of 9 kB");
  expect(staged.project.git("rev-list", "--objects", "main")).toMatch(/^(?!.*core\.dump).*a\.c/s);
});

test("a file that grows huge is refused, and one that already was may change", async () => {
  const before = { "db.sqlite3": ofSize(1), "model.bin": ofSize(80) };
  expect(await examine(before, { "db.sqlite3": ofSize(120), "model.bin": ofSize(90) })).toMatchObject({
    refusals: [expect.stringContaining("db.sqlite3 has 120 MB")],
    warnings: [],
  });
});

test.each([
  ["shop/__pycache__/cart.cpython-312.pyc", Buffer.from("\0"), "binary file of 1 kB"],
  ["target/debug/shop", ofSize(4), "large file of 4 MB"],
  ["src/main.rs.orig", "fn main() {}", "log, backup or temporary file"],
  ["nohup.out", "Listening", "log, backup or temporary file"],
])("a new %s is pointed out", async (path, content, kind) => {
  expect(await warningsOf({}, { [path]: content })).toEqual([expect.stringContaining(`${path}: a new ${kind}`)]);
});

test("a changed or deleted binary and an empty file are no litter", async () => {
  const before = { "logo.png": Buffer.from("\0a"), "old.png": Buffer.from("\0") };
  expect(await warningsOf(before, { "logo.png": Buffer.from("\0b"), "old.png": null, "__init__.py": "" })).toEqual([]);
});
