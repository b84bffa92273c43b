import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { unlessItFails } from "./errors.ts";

/**
 * Replaces a file that only one process writes. A reader sees the old content or the new, also after a crash or on a
 * full disk. With `flush` the new content survives a power cut too.
 */
export function writeAtomically(file: string, content: string, { flush = false } = {}): void {
  // Renaming over a file makes some file systems write it out, which costs far more than reading it.
  if (!flush && tryReadText(file) === content) return;
  const draft = join(dirname(file), `.${basename(file)}.draft`);
  writeFileSync(draft, content, { flush });
  renameSync(draft, file);
  if (flush) syncFolder(dirname(file));
}

/** Reads a text file. Undefined if it is absent or cannot be read. */
export function tryReadText(file: string): string | undefined {
  return unlessItFails(() => readFileSync(file, "utf8"));
}

/** Brings the names in a folder to the disk, if its file system can do that. */
export function syncFolder(folder: string): void {
  const descriptor = openSync(folder, "r");
  unlessItFails(() => fsyncSync(descriptor));
  closeSync(descriptor);
}

/** Lists the names in a folder that end in `ending`. A folder that has not been made yet holds none. */
export function namesIn(folder: string, ending = ""): string[] {
  return existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(ending)) : [];
}

/** Returns the path of a file that ships with ralph-tui. The bundle lies one folder below the package's root, and this source file two. */
export function packageFile(...path: string[]): string {
  const root = new URL(import.meta.url.endsWith(".ts") ? "../.." : "..", import.meta.url);
  return join(fileURLToPath(root), ...path);
}

/** Whether `path` is `folder` or lies below it, by their names alone. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Deletes a file or a folder, even with the read-only ones in it that Go's package cache makes. */
export function removeAll(path: string): void {
  const remove = () => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    makeWritable(path);
    remove();
  }
}

function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) makeWritable(join(folder, entry.name));
  }
}

/** Whether a file's name says that it holds a program, as source or compiled. */
export function isCode(path: string): boolean {
  return /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|php|sh|c|cc|cpp|h|o|a|so|dylib|node|wasm|jar|class)$/.test(path);
}

/** Returns the path of a program on `PATH`. A relative entry is skipped, as it would find one in any repository. */
export function programOnPath(program: string, PATH = ""): string | undefined {
  const files = PATH.split(delimiter).flatMap((folder) => (isAbsolute(folder) ? join(folder, program) : []));
  return files.find(isProgram);
}

/** Whether a path leads to a file that can be run. */
export function isProgram(path: string): boolean {
  return unlessItFails(() => accessSync(path, constants.X_OK) ?? statSync(path).isFile()) ?? false;
}

/** Lists `top` and each folder on the way down to `path`, which is relative to it. */
export function foldersDown(top: string, path: string): string[] {
  const names = path.split("/").filter(Boolean);
  return [top, ...names.map((_name, index) => join(top, ...names.slice(0, index + 1)))];
}
