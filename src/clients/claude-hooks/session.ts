// A Claude Code session that a person started, kept as one run folder across the hook calls that it makes.

import { readdirSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { union } from "../../base/collections.ts";
import { codeOf } from "../../base/errors.ts";
import { mapStrings, type Redact } from "../../base/secrets.ts";
import { headAndTail } from "../../base/text.ts";
import { topOf } from "../../project/project.ts";
import { appendLine } from "../../record/append.ts";
import { remove, writePages } from "../../record/audit/pages.ts";
import { pruneTranscripts } from "../../record/audit/prune.ts";
import { newRun } from "../../record/audit/run-facts.ts";
import { RunFolder } from "../../record/audit/run-folder.ts";
import { ensureFolder, type RecordPaths } from "../../record/paths.ts";
import { readJson } from "../../record/read.ts";
import { addUsage, costOf, type Usage } from "../../workflow/cost.ts";
import { toolNamed } from "../../workflow/tool.ts";
import { subjectOf } from "../../workflow/tool-call.ts";
import { type Fields, fieldsOf, type HookInput, textOf } from "./input.ts";
import { commitsAfter, type Message, messagesAfter } from "./logs.ts";
import type { Setup } from "./setup.ts";

export interface HookContext {
  paths: RecordPaths;
  setup: Setup;
  redact: Redact;
  /** Claude Code's own process, if it says which that is. */
  pid?: string;
}

/** What one hook call leaves for the next. */
interface Memory {
  run: string;
  transcript: string;
  transcriptOffset: number;
  reflogOffset?: number;
  /** The latest response, and the totals before it. Each of its blocks repeats its usage, which must count once. */
  response?: { id: string; before: Usage; costBefore: number };
  /** The project's files as this session last saw them. */
  seen?: Pick<Setup, "stamps" | "missing">;
}

const LONGEST_LOGGED_STRING = 20_000;
/** The fields of a hook's input that go in the transcript. */
const LOGGED = [
  "agent_id",
  "source",
  "prompt",
  "tool_use_id",
  "tool_name",
  "tool_input",
  "tool_response",
  "last_assistant_message",
];

export class Session {
  readonly memory: Memory;
  private readonly folder: RunFolder;

  constructor(
    private readonly context: HookContext,
    private readonly id: string,
  ) {
    const { paths } = context;
    const now = new Date().toISOString();
    const run = `${now.replace(/[-:.]/g, "")}-by-hand-${id.slice(0, 8)}`;
    this.memory = readJson<Memory>(join(paths.hooks, "sessions", `${id}.json`)) ?? {
      run,
      transcript: "",
      transcriptOffset: 0,
    };
    const fresh = newRun({ run: this.memory.run, stage: "by hand", role: "claude-code" }, now);
    this.folder =
      RunFolder.find(paths, fresh.run) ?? new RunFolder(paths, { ...fresh, status: "idle", result: "no request yet" });
    if (!this.folder.facts.hasAgent) this.folder.begin();
  }

  /** Closes the turns whose Claude Code is gone: no hook is called when it is killed. */
  static closeAbandoned(context: HookContext): void {
    const open = ensureFolder(context.paths, context.paths.openTurns);
    for (const run of readdirSync(open)) {
      const turn = readJson<{ session: string; pid?: string }>(join(open, run));
      if (!turn || !isGone(turn.pid)) continue;
      remove(join(open, run));
      const session = new Session(context, turn.session);
      session.readTranscript();
      session.endTurn("crashed", "cut off, as Claude Code exited in the middle of a turn");
      session.save();
    }
  }

  record({ event, fields: given }: HookInput): void {
    const { folder, memory } = this;
    const { paths, redact, setup, pid } = this.context;
    const now = new Date().toISOString();
    const fields = redact(Object.fromEntries(LOGGED.map((name) => [name, given[name]])));
    const logged = mapStrings(fields, (text) => headAndTail(text, LONGEST_LOGGED_STRING, "cut"));
    appendLine(paths, paths.transcript(memory.run), JSON.stringify({ ts: now, event, ...logged }));

    memory.transcript = textOf(given.transcript_path) || memory.transcript;
    this.readTranscript();
    if (given.model) folder.change({ model: textOf(given.model) || folder.facts.model });
    if (event === "SessionStart") return;

    // What was committed between two turns is the person's work.
    const isNewTurn = folder.facts.status !== "running";
    const { commits, offset } = commitsAfter(topOf(setup), isNewTurn ? undefined : memory.reflogOffset);
    memory.reflogOffset = offset;
    if (isNewTurn) {
      writeFileSync(join(ensureFolder(paths, paths.openTurns), memory.run), JSON.stringify({ session: this.id, pid }));
      folder.resume(now);
    }
    folder.change({ lastSeen: now, commits: union(folder.facts.commits, commits) });

    if (event === "UserPromptSubmit") folder.quote("The operator says", textOf(fields.prompt));
    if (event === "PostToolUse") folder.change({ files: union(folder.facts.files, this.writtenBy(fields)) });
    if (event === "Stop") {
      folder.change({ answer: textOf(fields.last_assistant_message) });
      this.endTurn("idle", "answered");
    }
  }

  save(): void {
    const { paths } = this.context;
    this.folder.save();
    writePages(paths, join(paths.hooks, "sessions"), { [`${this.id}.json`]: JSON.stringify(this.memory) });
  }

  private endTurn(status: "idle" | "crashed", result: string): void {
    const { paths, setup } = this.context;
    const { run } = this.memory;
    this.folder.end(status, result);
    remove(join(paths.openTurns, run));
    if (setup.config) pruneTranscripts(paths, run, setup.config.transcriptBytes);
  }

  private readTranscript(): void {
    const { messages, offset } = messagesAfter(this.memory.transcript, this.memory.transcriptOffset);
    this.memory.transcriptOffset = offset;
    for (const message of this.context.redact(messages)) {
      this.countUsage(message);
      for (const block of message.blocks) this.recordBlock(block);
    }
  }

  private countUsage({ id, model, usage }: Message): void {
    if (!model) return;
    const { folder, memory } = this;
    if (memory.response?.id !== id) memory.response = { id, before: folder.facts.usage, costBefore: folder.facts.cost };
    const { cost } = costOf(model, usage, this.context.setup.config?.prices ?? {});
    folder.change({ model, usage: addUsage(memory.response.before, usage), cost: memory.response.costBefore + cost });
  }

  private recordBlock(block: Fields): void {
    const { folder } = this;
    if (block.type === "text") folder.hear("says", textOf(block.text));
    else if (block.type === "thinking") folder.hear("thinks", textOf(block.thinking));
    else if (block.is_error) folder.callFailed(textOf(block.content));
    else if (block.type === "tool_use") {
      const input = fieldsOf(block.input);
      const tool = textOf(block.name);
      folder.call(tool, this.pathIn(input) ?? subjectOf({ tool, input: { task: input.description, ...input } }));
    }
  }

  private writtenBy({ tool_name, tool_input }: Fields): string[] {
    const tool = toolNamed(textOf(tool_name));
    const path = this.pathIn(fieldsOf(tool_input));
    return path && (tool === "write_file" || tool === "edit_file") ? [path] : [];
  }

  private pathIn({ file_path, notebook_path }: Fields): string | undefined {
    const { root } = this.context.setup;
    const path = textOf(file_path ?? notebook_path);
    return path ? relative(root, resolve(root, path)) : undefined;
  }
}

function isGone(pid = ""): boolean {
  try {
    if (/^[1-9]\d*$/.test(pid)) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
