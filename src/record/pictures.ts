// The pictures in a story's task folder.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { type Picture, pictureOf } from "../base/pictures.ts";
import { ensureFolder, type RecordPaths } from "./paths.ts";

/** Returns where the picture lies that the evidence calls `file`. No name leads out of the folder. */
export function picturePath(paths: RecordPaths, story: string, file: string): string {
  return join(paths.task(story), "screenshots", basename(file));
}

/** Writes the pictures of a stage's result. Each is named for its content, so none replaces another. */
export function keepPictures(paths: RecordPaths, story: string, pictures: Record<string, string> = {}): void {
  for (const [file, data] of Object.entries(pictures)) {
    const path = picturePath(paths, story, file);
    ensureFolder(paths, dirname(path));
    writeFileSync(path, data, "base64");
  }
}

/** Reads a picture of the evidence. Undefined if its file is gone, or is no picture. */
export function readPicture(paths: RecordPaths, story: string, file: string): Picture | undefined {
  return unlessItFails(() => pictureOf(readFileSync(picturePath(paths, story, file))));
}
