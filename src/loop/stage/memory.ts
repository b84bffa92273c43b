// What landed stories learned. The landing commit holds it first, and the operator's checkout once the base has moved.
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { editNotebook, readNotebook } from "../../backlog/notebook.ts";
import { messageOf } from "../../base/errors.ts";
import { committable } from "../../git/repository.ts";
import { readProgress } from "../../record/read.ts";
import { learningsIn, withLearnings } from "../../workflow/memory.ts";
import { isProtected } from "../loop-files.ts";
import type { Workshop } from "../workshop.ts";

export function readLearnings(shop: Workshop): string[] {
  return learningsIn(readNotebook(memoryFile(shop)));
}

/** The memory as it will be once the story has landed, by its path in the repository. Empty if there is nothing to commit. */
export async function memoryToCommit(shop: Workshop, story: string): Promise<[path: string, content: Buffer][]> {
  const learnings = learningsOf(shop, story);
  if (learnings.length === 0) return [];
  const file = memoryFile(shop);
  const path = relative(shop.project.root, existsSync(file) ? realpathSync(file) : file);
  const before = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const after = withLearnings(before.toString(), story, learnings);
  if (!isUtf8(before) || after === before.toString() || !isProtected(shop.files, path)) return [];
  return (await committable(shop.repository.git, [path])).map((each) => [each, Buffer.from(after)]);
}

/** Safe to repeat. */
export async function keepLearnings(shop: Workshop, story: string): Promise<void> {
  const learnings = learningsOf(shop, story);
  if (withLearnings("", story, learnings) === "") return;
  try {
    await editNotebook(memoryFile(shop), "", (text) => ({ text: withLearnings(text, story, learnings), result: true }));
  } catch (error) {
    // They are in the task folder too, and the story has landed either way.
    shop.emit({
      type: "notice",
      level: "warning",
      story,
      text: `Its learnings could not be kept: ${messageOf(error)}`,
    });
  }
}

/** A stranger's words may have shaped what an untrusted story learned, and every later brief would carry them. */
function learningsOf({ backlog, paths }: Workshop, story: string): string[] {
  const isTrusted = backlog.find(story)?.trusted;
  return isTrusted ? readProgress(paths, story).learnings : [];
}

function memoryFile({ files }: Workshop): string {
  return join(files.memory, "learnings.md");
}
