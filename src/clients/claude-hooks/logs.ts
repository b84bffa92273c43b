// Reads what is new in logs that others write: Claude Code's transcript for what the agent said, git's reflog for its commits.

import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { tryReadText } from "../../base/files.ts";
import { type Usage, usageOf } from "../../workflow/cost.ts";
import { type Fields, fieldsOf, parseFields, textOf } from "./input.ts";

export interface Message {
  id: string;
  /** The model that wrote it. Absent from tool results, and from what Claude Code makes up itself. */
  model?: string;
  usage: Usage;
  blocks: Fields[];
}

/** Matches the transcript lines worth parsing. Most are long and of no use here. */
const OF_USE = /"type":"assistant"|"is_error":true/;

/** The messages that the transcript has gained since the byte `offset`, and the offset to go on from. */
export function messagesAfter(transcript: string, offset: number): { messages: Message[]; offset: number } {
  const read = linesAfter(transcript, offset);
  const messages = read.lines.flatMap((line) => {
    const entry = OF_USE.test(line) ? parseFields(line) : {};
    return entry.type === "assistant" || entry.type === "user" ? messageOf(fieldsOf(entry.message)) : [];
  });
  return { messages, offset: read.offset };
}

type Commits = { commits: string[]; offset: number };

/** The commits that the reflog has gained since the byte `offset`. With no `offset`, it only finds the log's end. */
export function commitsAfter(root: string, offset?: number, env = process.env): Commits {
  const linked = /^gitdir: (.+)/.exec(tryReadText(join(root, ".git")) ?? "")?.[1];
  const gitDir = resolve(root, linked ?? ".git");
  if (existsSync(join(gitDir, "reftable"))) return commitsInReftable(root, offset, env);
  const reflog = join(gitDir, "logs", "HEAD");
  const read = linesAfter(reflog, offset ?? sizeOf(reflog));
  return {
    commits: read.lines.flatMap((line) => /^\w+ (\w+) [^\t]*\tcommit/.exec(line)?.[1] ?? []),
    offset: read.offset,
  };
}

/** The same where only git can read the reflog. There `offset` counts its entries. */
function commitsInReftable(cwd: string, offset: number | undefined, env: NodeJS.ProcessEnv): Commits {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const args = ["reflog", "show", "--no-show-signature", "--format=%H %gs", "HEAD", "--"];
  const { stdout } = spawnSync("git", args, { cwd, env, encoding: "utf8", maxBuffer: Infinity });
  const entries = (stdout ?? "").split("\n").filter(Boolean).reverse();
  const commits = entries.slice(offset ?? entries.length).flatMap((entry) => /^(\w+) commit/.exec(entry)?.[1] ?? []);
  return { commits, offset: entries.length };
}

function messageOf({ id, model, usage, content }: Fields): Message {
  return {
    id: textOf(id),
    model: /^[^<]/.test(textOf(model)) ? textOf(model) : undefined,
    usage: usageOf(fieldsOf(usage)),
    blocks: Array.isArray(content) ? content.map(fieldsOf) : [],
  };
}

/** The whole lines after the byte `offset`. A file that has shrunk was rewritten, and is followed from its new end. */
function linesAfter(file: string, offset: number): { lines: string[]; offset: number } {
  const size = sizeOf(file);
  if (size <= offset) return { lines: [], offset: size || offset };
  const bytes = Buffer.alloc(size - offset);
  const descriptor = openSync(file, "r");
  try {
    readSync(descriptor, bytes, 0, bytes.length, offset);
  } finally {
    closeSync(descriptor);
  }
  const end = bytes.lastIndexOf("\n") + 1;
  return { lines: bytes.toString("utf8", 0, end).split("\n"), offset: offset + end };
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}
