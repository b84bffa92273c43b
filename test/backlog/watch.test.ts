import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { watchBacklog } from "../../src/backlog/watch.ts";
import { archivePathOf } from "../../src/project/project.ts";
import { temporaryFolder } from "../support/environment.ts";
import { backlogWith } from "./sample.ts";

/** Resolves to a function that waits until the watcher's listener has read this content. */
async function watching(path, read = path) {
  let seen = "nothing yet";
  const watcher = watchBacklog(path, () => {
    seen = existsSync(read) ? readFileSync(read, "utf8") : "gone";
  });
  onTestFinished(() => watcher.close());
  await watcher.ready;
  return (content) => expect.poll(() => seen).toBe(content);
}

function saveByRename(path, content) {
  writeFileSync(`${path}~`, content);
  utimesSync(`${path}~`, 1000, 1000);
  renameSync(`${path}~`, path);
}

test("follows saves by rename and in place, however quick", async () => {
  const { path, save } = backlogWith("start");
  const sees = await watching(path);
  for (const round of [1, 2, 3, 4, 5]) {
    saveByRename(path, `renamed ${round}`);
    await sees(`renamed ${round}`);
  }
  for (const round of [1, 2, 3]) {
    save(`saved ${round}`);
    await sees(`saved ${round}`);
  }
});

test.each([
  ["file", (path) => path],
  ["folder", dirname],
])("follows the %s being deleted and made again, slowly or at once", async (_, targetOf) => {
  const { path, save } = backlogWith("start");
  const sees = await watching(path);
  for (const slowly of [true, false, true]) {
    rmSync(targetOf(path), { recursive: true });
    if (slowly) await sees("gone");
    mkdirSync(dirname(path), { recursive: true });
    save("back");
    await sees("back");
    saveByRename(path, "edited");
    await sees("edited");
  }
});

test("follows an archive that appears later", async () => {
  const { path } = backlogWith("start");
  const sees = await watching(path, archivePathOf(path));
  writeFileSync(archivePathOf(path), "archived");
  await sees("archived");
});

test("follows the file behind a link", async () => {
  const { path } = backlogWith("start");
  const link = join(temporaryFolder(), "backlog.yaml");
  symlinkSync(path, link);
  const sees = await watching(link);
  for (const content of ["one", "two"]) {
    saveByRename(path, content);
    await sees(content);
  }
});
