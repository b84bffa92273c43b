// Our tools, as another program's agent calls them: one call at a time, at moments of that program's choosing.
import { randomUUID } from "node:crypto";
import { paragraphs } from "../../base/text.ts";
import { isMcpTool } from "../../workflow/tool.ts";
import { onTopOf, type Verdict } from "../../workflow/verdict.ts";
import { type Call, callTool, isReadOnly } from "../tools/call.ts";
import { folderInstructions } from "../tools/folder-instructions.ts";
import { definitionsOf, type ToolDefinition, toolboxFor, VERDICT_TOOL } from "../tools/table.ts";
import type { Toolbox, ToolOutput, ToolRun } from "../tools/tool.ts";

const RECEIVED = "Received. Your run is over: end your turn now, with no further call or words.";
const OVER: ToolOutput = { ok: false, output: "This call did not run, because your run is over. End your turn." };
const INTERRUPTED: ToolOutput = { ok: false, output: "This call did not run, because the operator spoke." };
const MOST_BAD_VERDICTS = 5;

/** The driver's part in each call. */
export interface CallWatcher {
  /** Whether a call may start. It may not while the agent has yet to hear the operator. */
  admits(): boolean;
  /** Resolves when the agent may have its results, and so make its next request. */
  beforeResults(): Promise<void>;
  /** The agent has given its verdict, or has failed too often to give a valid one. */
  finished(): void;
  /** Something has happened that ends the run, such as a limit. */
  failed(error: unknown): void;
}

export class ServedTools {
  readonly definitions: ToolDefinition[];
  /** All that the agent's verdicts come to. */
  verdict?: Verdict;
  /** Whether calls are refused, because the agent has nothing more to do. */
  isFinished = false;
  private readonly toolbox: Toolbox;
  private badVerdicts = 0;
  /** How many calls are running or waiting to. */
  private open = 0;
  /** Settle when the latest call that changes something has run, and when all calls have. */
  private lastChange: Promise<unknown> = Promise.resolve();
  private all: Promise<unknown> = Promise.resolve();

  /** Serves the role's tools. With `verdictOnly`, the agent gets the verdict tool and its role's MCP tools alone. */
  constructor(
    private readonly run: ToolRun,
    private readonly watcher: CallWatcher,
    verdictOnly = false,
  ) {
    this.toolbox = toolboxFor(run.request);
    for (const name of this.toolbox.tools.keys())
      if (verdictOnly && name !== VERDICT_TOOL && !isMcpTool(name)) this.toolbox.tools.delete(name);
    this.definitions = definitionsOf(this.toolbox.tools, run.request);
  }

  /** Runs a call after those before it, unless none of them changes anything. It never rejects. */
  async call(name: string, input: unknown): Promise<ToolOutput> {
    const call = { id: `call_${randomUUID()}`, name, input };
    const onlyReads = isReadOnly(call, this.toolbox);
    this.open++;
    const running = (onlyReads ? this.lastChange : this.all).then(() => this.perform(call));
    this.all = Promise.allSettled([this.all, running]);
    if (!onlyReads) this.lastChange = this.all;
    try {
      const result = await running.finally(() => this.open--);
      if (this.open === 0 && !this.isFinished && result !== INTERRUPTED) await this.watcher.beforeResults();
      return result;
    } catch (error) {
      this.watcher.failed(error);
      return OVER;
    }
  }

  /** Resolves when no call is running. */
  async settled(): Promise<void> {
    await this.all;
  }

  private async perform(call: Call): Promise<ToolOutput> {
    const { run, toolbox, watcher } = this;
    run.host.signal.throwIfAborted();
    if (!watcher.admits()) return INTERRUPTED;
    if (this.isFinished) return OVER;
    const result = await callTool(call, run, toolbox);
    const [given] = toolbox.verdicts.splice(0);
    if (given) this.verdict = onTopOf(this.verdict, given);
    const output = given ? RECEIVED : paragraphs(result.output, await folderInstructions(run, toolbox));
    run.host.countKept(Buffer.byteLength(JSON.stringify(call.input ?? "") + output));
    if (given || (call.name === VERDICT_TOOL && ++this.badVerdicts >= MOST_BAD_VERDICTS)) {
      this.isFinished = true;
      watcher.finished();
    }
    return { ...result, output };
  }
}
