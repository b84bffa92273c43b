import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { expect, test } from "vitest";
import { recordPaths } from "../../src/record/paths.ts";
import { readProgress, StoryStore } from "../../src/record/story-store.ts";
import { REPOSITORY, temporaryFolder, writeFiles } from "../support/environment.ts";

function storeWith(text?) {
  const root = temporaryFolder();
  const paths = recordPaths(root);
  if (text !== undefined) writeFiles(root, { ".ralph/tasks/S-1/state.json": text });
  const read = (name = "state.json") => readFileSync(join(paths.task("S-1"), name), "utf8");
  return { root, paths, read, store: new StoryStore(paths) };
}

test("facts from several processes at once are all kept", async () => {
  const { root, store } = storeWith();
  const program = join(root, "spender.cjs");
  const contents = `import { recordPaths } from "./src/record/paths.ts";
    import { StoryStore } from "./src/record/story-store.ts";
    const store = new StoryStore(recordPaths(process.cwd()));
    for (let count = 0; count < 100; count++) store.record("S-1", { type: "spent", cost: 1 });`;
  await build({
    stdin: { contents, resolveDir: REPOSITORY },
    outfile: program,
    bundle: true,
    platform: "node",
    logLevel: "error",
  });

  await Promise.all([1, 2, 3].map(() => execa(process.execPath, [program], { cwd: root, env: {}, extendEnv: false })));
  expect(store.read("S-1").progress.cost).toBe(300);
});

test.each([
  ["torn", '{"v":1,"progress":{"cost":1', "not whole JSON"],
  ["empty", "", "not whole JSON"],
  ["of zero bytes", "\0".repeat(40), "not whole JSON"],
  ["with text for a number", '{"v":1,"progress":{"cost":"3"}}', "progress.cost"],
  ["with an unknown stage", '{"v":1,"progress":{},"underway":{"stage":"x","run":"r","asked":[]}}', "underway.stage"],
  ["that is a list", "[]", "the top level"],
])("a file that is %s is named, and kept aside by the next write", (_name, text, cause) => {
  const { paths, store, read } = storeWith(text);
  expect(readProgress(paths, "S-1").warnings).toEqual([expect.stringContaining(`${paths.state("S-1")} is damaged`)]);
  expect(read()).toBe(text);

  const { rebuilt } = store.record("S-1", { type: "rebuild_requested" });
  const aside = readdirSync(paths.task("S-1")).find((name) => name.startsWith("state.json.damaged-"));
  expect(read(aside)).toBe(text);
  expect(rebuilt).toContain(cause);
  expect(rebuilt).toContain(aside);
  expect(new StoryStore(paths).read("S-1").rebuilt).toBe(rebuilt);
});

test("a file from a later release is refused, and left as it is", () => {
  const text = '{"v":99,"progress":"in another form"}';
  const { paths, store, read } = storeWith(text);

  expect(() => store.read("S-1")).toThrow(/state\.json was written by a later release.*Upgrade/);
  expect(() => store.record("S-1", { type: "spent", cost: 1 })).toThrow("later release");
  expect(readProgress(paths, "S-1").warnings[0]).toContain("later release");
  expect([read(), readdirSync(paths.task("S-1"))]).toEqual([text, ["state.json"]]);
});

test("a file that an editor saved, with keys that we do not know, keeps all of it", () => {
  const { store, read } = storeWith('\ufeff{"v":1,\r\n"more":1,"progress":{"cost":2,"later":true}}\r\n');
  store.record("S-1", { type: "spent", cost: 1 });
  expect(JSON.parse(read())).toMatchObject({ v: 1, more: 1, progress: { cost: 3, later: true } });
});

test("a fact that changes nothing makes no file", () => {
  const { root, store } = storeWith();
  store.record("S-1", { type: "rework_requested" });
  expect(readdirSync(root)).toEqual([]);
});
