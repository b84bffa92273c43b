// Changes to files, gathered in memory and then written wholly or not at all. Every tool that writes goes through here.
import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { codeOf, messageOf } from "../../base/errors.ts";
import { linkTarget, realPath } from "../../permissions/paths.ts";
import { absolutePath, isStale, noteSeen, readBytes } from "./disk.ts";
import { type CallContext, ToolError } from "./tool.ts";
import { noteEdit } from "./used-lines.ts";

interface State {
  bytes: Buffer;
  mode?: number;
}

/** One file before and after the changes. A state is absent where the file does not exist. */
interface DraftFile {
  path: string;
  before?: State;
  after?: State;
  /** The agent wrote all of it, and so knows it without reading. */
  isAuthored?: boolean;
}

export class Draft {
  /** The files touched so far, by real path, so that changes under two names of one file add up. */
  private readonly files = new Map<string, DraftFile>();

  constructor(private readonly context: Pick<CallContext, "request" | "toolbox">) {}

  async has(path: string): Promise<boolean> {
    return (await this.entry(path)).after !== undefined;
  }

  async text(path: string): Promise<string> {
    const { after } = await this.entry(path);
    if (!after) throw new ToolError(`${path} does not exist.`);
    if (!isUtf8(after.bytes)) throw new ToolError(`${path} is not UTF-8, and an edit would damage it. Use a command.`);
    return after.bytes.toString();
  }

  async mode(path: string): Promise<number | undefined> {
    return (await this.entry(path)).after?.mode;
  }

  async put(path: string, text: string, { mode, isAuthored }: { mode?: number; isAuthored?: boolean } = {}) {
    const entry = await this.entry(path);
    entry.after = { bytes: Buffer.from(text), mode: mode ?? entry.after?.mode };
    entry.isAuthored ||= isAuthored;
  }

  async remove(path: string): Promise<void> {
    if (linkTarget(absolutePath(this.context.request.worktree, path)))
      throw new ToolError(`${path} is a link. Use a command to move or remove it.`);
    (await this.entry(path)).after = undefined;
  }

  /**
   * Writes all the changes, or undoes them if one fails. It is synchronous, so that neither an abort nor another agent
   * finds it half done.
   */
  save(): void {
    const undos: (() => void)[] = [];
    try {
      for (const [file, { before, after }] of this.files) {
        if (before === after) continue;
        const folder = after && fs.mkdirSync(dirname(file), { recursive: true });
        if (folder) undos.unshift(() => fs.rmSync(folder, { recursive: true }));
        // What cannot be opened was not changed, and could not be put back either.
        if (before && after) fs.accessSync(file, fs.constants.W_OK);
        undos.unshift(() => store(file, before));
        store(file, after);
      }
    } catch (error) {
      const stuck = undos.flatMap(tryToUndo);
      const outcome = stuck.length > 0 ? `Not all could be undone: ${stuck.join("; ")}` : "Nothing was changed";
      throw new ToolError(`${messageOf(error)}. ${outcome}.`);
    }

    const { toolbox } = this.context;
    for (const [file, { path, before, after, isAuthored }] of this.files) {
      if (after && after !== before)
        noteEdit(toolbox.usedLines, file, path, String(before?.bytes ?? ""), String(after.bytes));
      if (!after) toolbox.seenFiles.delete(file);
      // Permission to edit a file is not permission to see all of it.
      else if (isAuthored || toolbox.seenFiles.has(file)) noteSeen(toolbox, file, path, after.bytes.toString());
    }
  }

  private async entry(path: string): Promise<DraftFile> {
    const { request, toolbox } = this.context;
    const file = realPath(absolutePath(request.worktree, path));
    const known = this.files.get(file);
    if (known) return known;

    const before = await stateOf(file, path);
    if (before && isStale(toolbox, file, before.bytes.toString()))
      throw new ToolError(`${path} has changed since you read it, so this edit is stale. Read it again first.`);
    const entry = { path, before, after: before };
    this.files.set(file, entry);
    return entry;
  }
}

async function stateOf(file: string, path: string): Promise<State | undefined> {
  const stats = await fs.promises.stat(file).catch((error) => {
    if (codeOf(error) !== "ENOENT") throw error;
  });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new ToolError(`${path} is not a regular file.`);
  return { bytes: await readBytes(file), mode: stats.mode };
}

function store(file: string, state: State | undefined): void {
  if (!state) {
    fs.rmSync(file, { force: true });
    return;
  }
  fs.writeFileSync(file, state.bytes);
  if (state.mode !== undefined && state.mode !== fs.statSync(file).mode) fs.chmodSync(file, state.mode);
}

/** Runs `undo`, and returns why it failed, if it did. */
function tryToUndo(undo: () => void): string | [] {
  try {
    undo();
    return [];
  } catch (error) {
    return messageOf(error);
  }
}
