// Any agent from `backends:`. It keeps its own tools, so all of it runs in the story's shell, and the policy sees only what it asks.

import { setTimeout as delay } from "node:timers/promises";
import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { EXIT, UserError } from "../../base/errors.ts";
import { bullets, headAndTail, oneLine, paragraphs } from "../../base/text.ts";
import type { StoryShell } from "../../process/sandbox/story-shell.ts";
import type { ToolName } from "../../workflow/tool.ts";
import { subjectOf, type ToolCall } from "../../workflow/tool-call.ts";
import type { BackendOptions, OpenBackend, Permission } from "../backend.ts";
import { drive } from "../program/driver.ts";
import type { PromptEnd, SessionSetup } from "../program/session.ts";
import { type AgentNames, probe } from "./connection.ts";
import { diagnosis, loginRemedyOf } from "./custom-faults.ts";
import { type StartedAgent, startAgent } from "./custom-start.ts";
import { merged, outputOf, todosIn, translated } from "./own-calls.ts";
import { AcpSession, type Launch } from "./session.ts";

/** How long an ask waits for the rest of its call's input, which OpenCode may send just after it. */
const LATE_INPUT_MS = 100;
/** What a role must have one of, to make such a call. */
const NEEDS: Record<string, ToolName[]> = { run_command: ["run_command"], edit_file: ["edit_file", "write_file"] };

export const openCustom: OpenBackend = async (options) => {
  const { name, pool } = options;
  const isConfined = Boolean((await pool?.sandbox.status())?.on);
  const names = { title: name, loginRemedy: loginRemedyOf(options, isConfined) };
  if (options.settings.config.backends[name]?.provider && !Object.values(options.credentials).some(Boolean))
    throw new UserError(`${name} has no key for its provider. ${names.loginRemedy}`, EXIT.failed);
  const diagnose = diagnosis(name);
  const tryIn = (cwd?: string, shell?: StoryShell) => tryOut(names, options, cwd, shell);
  const version = await (pool && isConfined ? pool.sandbox.withEmptyFolder(tryIn) : tryIn());
  return {
    name,
    version,
    billing: "unknown",
    payer: `whichever account ${name} uses`,
    notice: warningsOf(options, isConfined).join("\n") || undefined,
    run: drive({ start: (setup) => new CustomSession(setup, names, options, diagnose), keepsOwnTools: true }, options),
  };
};

/** Opens a session without a prompt, and returns the agent's version. Throws a UserError if that fails. */
async function tryOut(names: AgentNames, options: BackendOptions, given?: string, shell?: StoryShell) {
  let started: StartedAgent | undefined;
  try {
    const { version } = await probe(
      names,
      options.shell,
      async (folder) => {
        started = await startAgent(options, given ?? folder, shell);
        return started.child;
      },
      ({ agent }, folder) => agent.request("session/new", { cwd: given ?? folder, mcpServers: [] }),
    );
    return version;
  } catch (error) {
    throw started && error instanceof UserError ? new UserError(started.explain(error.message), error.exit) : error;
  } finally {
    started?.close();
  }
}

/** Says what the user's settings leave unguarded. */
function warningsOf({ name, credentials, settings }: BackendOptions, isConfined: boolean): string[] {
  const unconfined = `${name} has tools of its own, and the sandbox is off. What it does without asking is unguarded: it \
can read and change all your files, reach the network, and start programs that a worktree's settings name. \
\`sandbox.mode: auto\` in ralph.yaml confines it.`;
  const keys = settings.config.backends[name]?.provider ? [] : Object.keys(credentials);
  const keysShown = `${name} is given ${keys.join(" and ")}, which the commands that it runs can read. With \
\`backends.${name}.provider\` in ralph.yaml it gets only a stand-in.`;
  return [isConfined ? [] : unconfined, keys.length > 0 ? keysShown : []].flat();
}

interface OwnCall {
  known: ToolCallUpdate;
  startedAt?: number;
  /** The policy's latest answer, and the call that it was about. An agent may ask twice for one call. */
  judged?: { call: string; permission: Permission };
}

class CustomSession extends AcpSession {
  private readonly calls = new Map<string, OwnCall>();
  /** Why calls were refused. The protocol's answer has no room for that, so the next prompt says it. */
  private readonly refusals: string[] = [];
  private hasSpoken = false;
  private started?: StartedAgent;
  /** Settles when its latest calls have been counted as a turn, and any pause after them is over. */
  private admitted: Promise<void> = Promise.resolve();

  constructor(
    setup: SessionSetup,
    names: AgentNames,
    private readonly options: BackendOptions,
    private readonly diagnose: ReturnType<typeof diagnosis>,
  ) {
    super(setup, names);
  }

  override async prompt(text: string): Promise<PromptEnd> {
    // The protocol has no system prompt.
    const whole = paragraphs(!this.hasSpoken && this.setup.system, text);
    this.hasSpoken = true;
    // Without a meter the session has not opened, which is no fault of the provider.
    const end = this.diagnose(await super.prompt(whole), this.meter && this.started?.traffic);
    for (const { known } of this.calls.values()) this.endCall({ ...known, status: "failed" });
    await this.admitted;
    const refusals = this.refusals.splice(0);
    const { host, tools, watcher } = this.setup;
    if (end.kind !== "stopped" || refusals.length === 0 || tools.isFinished || host.signal.aborted || !watcher.admits())
      return end;
    return this.prompt(paragraphs("These calls were refused. Go on without them.", bullets(refusals)));
  }

  override update(update: SessionUpdate): void {
    super.update(update);
    const { host, watcher } = this.setup;
    if (update.sessionUpdate === "plan") host.emit({ type: "todos.changed", todos: todosIn(update.entries) });
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return;
    const call = this.learn(update);
    if (update.status === "in_progress") this.startCall(call);
    if (update.status !== "completed" && update.status !== "failed") return;
    const isOurs = this.server.serves(call.known);
    this.endCall(call.known);
    if (this.calls.size > 0 || isOurs) return;
    if (watcher.admits()) this.admitted = watcher.beforeResults().catch((error) => watcher.failed(error));
  }

  override async permits(asked: ToolCallUpdate, withdrawn: AbortSignal): Promise<boolean> {
    const own = this.learn(asked);
    if (this.server.serves(own.known)) return true;
    const signal = AbortSignal.any([withdrawn, this.turn.signal]);
    await Promise.all([this.admitted, delay(LATE_INPUT_MS)]);
    if (signal.aborted || this.setup.tools.isFinished || !this.setup.watcher.admits()) return false;
    this.startCall(own);
    const call = translated(own.known, this.setup.request.worktree);
    if (own.judged?.call === JSON.stringify(call)) return own.judged.permission.allowed;
    const permission = await this.judge({ id: asked.toolCallId, ...call }, signal);
    own.judged = { call: JSON.stringify(call), permission };
    if (!permission.allowed) this.refusals.push(`${oneLine(subjectOf(call), 200)}: ${permission.message}`);
    return permission.allowed;
  }

  override async close(): Promise<void> {
    await super.close();
    this.started?.close();
  }

  protected async launch(): Promise<Launch> {
    const { request, folder, model } = this.setup;
    const { worktree: cwd, shell } = request;
    const mcpServers = [await this.server.overSocket(shell?.confinement?.tmp ?? folder, folder)];
    this.started = await startAgent(this.options, cwd, shell);
    return { child: this.started.child, cwd, mcpServers, model };
  }

  /** It may fetch our tools only when it is prompted. */
  protected override async ready(): Promise<void> {}

  protected override async explain(error: unknown): Promise<string> {
    const output = await super.explain(error);
    return this.started?.explain(output) ?? output;
  }

  private async judge(call: ToolCall, signal: AbortSignal): Promise<Permission> {
    const { host, request, watcher } = this.setup;
    const isBeyondRole = NEEDS[call.tool]?.every((tool) => !request.role.tools.includes(tool));
    if (isBeyondRole) return { allowed: false, message: `The role ${request.role.name} has no such tool.` };
    return host.authorize(call, signal).catch((error) => {
      if (!signal.aborted) watcher.failed(error);
      return { allowed: false, message: "It was interrupted." };
    });
  }

  private learn(news: ToolCallUpdate): OwnCall {
    const call = this.calls.get(news.toolCallId);
    const updated = Object.assign(call ?? {}, { known: merged(call?.known, news) });
    this.calls.set(news.toolCallId, updated);
    return updated;
  }

  /** Shows a call, once. Those of our tools show themselves. */
  private startCall(call: OwnCall): void {
    if (call.startedAt || this.server.serves(call.known)) return;
    call.startedAt = Date.now();
    const { tool, input } = translated(call.known, this.setup.request.worktree);
    this.setup.host.emit({ type: "tool.start", id: call.known.toolCallId, tool, input });
    if (tool === "todo_write") this.setup.host.emit({ type: "todos.changed", todos: todosIn(input.todos) });
  }

  private endCall(ending: ToolCallUpdate): void {
    const { toolCallId: id, status } = ending;
    const call = this.calls.get(id);
    if (call) this.startCall(call);
    this.calls.delete(id);
    const refusal = call?.judged?.permission.allowed === false && call.judged.permission.message;
    const output = refusal || outputOf(ending);
    if (!call?.startedAt) return;
    const shown = headAndTail(output, this.options.settings.config.context.maxToolOutput);
    this.setup.host.emit({
      type: "tool.end",
      id,
      ok: status === "completed",
      output: shown,
      ms: Date.now() - call.startedAt,
    });
  }
}
