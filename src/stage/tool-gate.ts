// Lets a run's calls through: not during a pause, not over the operator's edits, and only as the policy or the operator says.

import { homedir } from "node:os";
import { join } from "node:path";
import type { Permission } from "../agent/backend.ts";
import { unlessItFails } from "../base/errors.ts";
import { headAndTail } from "../base/text.ts";
import { judge } from "../permissions/policy.ts";
import type { Rules } from "../permissions/rules.ts";
import type { Scope } from "../permissions/scope.ts";
import type { Emit } from "../workflow/event.ts";
import type { RoleName, SubAgentName } from "../workflow/role.ts";
import type { Story } from "../workflow/story.ts";
import { commandsOf } from "../workflow/story.ts";
import { runsProgram, toolsNamed } from "../workflow/tool.ts";
import type { Decision, ToolCall } from "../workflow/tool-call.ts";
import { subjectOf } from "../workflow/tool-call.ts";
import { protectedIn } from "../workspace/loop-files.ts";
import { commandsIn } from "../workspace/project-commands.ts";
import type { StoryContext } from "../workspace/workspace.ts";
import { scratchOf } from "../workspace/workspace.ts";
import type { RunInput, StageHost } from "./boundary.ts";
import type { PauseWatch } from "./pause-watch.ts";
import type { Watchdog } from "./watchdog.ts";

const LONGEST_SUBJECT = 2000;
const CHANGING_TOOLS: string[] = ["Write", "Edit"].flatMap(toolsNamed);

const OVERTAKEN: Permission = {
  allowed: false,
  message:
    "This call did not run, because the operator edited files after you chose it. Make it again if it still fits.",
};

/** The permission policy, bound to one run in one worktree. */
export class RunPolicy {
  private readonly scope: Scope;
  private readonly role: RoleName;
  private rules: Rules;

  constructor(
    { rules, roles, governing, story }: RunInput & { story?: Story },
    context: StoryContext,
    private readonly live: { emit: Emit; latestRules(): Rules | undefined },
  ) {
    const { worktree, pool, folders } = context;
    const { files, config } = context.settings();
    const { root, commonDir } = pool.repository;
    this.rules = rules;
    this.role = roles[0].name;
    this.scope = {
      worktree: worktree.path,
      folder: config.folder,
      checkout: root,
      scratch: scratchOf(context),
      readable: [
        ...governing.flatMap(({ path, isImport }) => (isImport ? [] : join(folders.documents ?? root, path))),
        folders.research,
        folders.memory,
        folders.task,
      ],
      protectedPaths: protectedIn(files, worktree.path),
      notebooks: files.notebooks,
      state: [commonDir, pool.folder],
      commands: commandsIn(context),
      storyCommands: story?.trusted ? commandsOf(story) : [],
      mcpServers: config.roles[this.role]?.mcp,
      sandbox: pool.sandbox.bounds,
      home: worktree.git.shell.env.HOME ?? homedir(),
      ignoresCase: pool.repository.ignoresCase,
    };
  }

  /** What an agent may read outside its worktree. */
  get readable(): string[] {
    return this.scope.readable;
  }

  /** Lets file tools use the folder that the agent's confined commands have as their temporary one. */
  shareTemporaryFolder(tmp: string): void {
    this.scope.sandbox &&= { ...this.scope.sandbox, tmp };
  }

  /** Returns the call with the role that makes it. A back end says that only of a sub-agent. */
  private withRole(call: ToolCall): ToolCall & { role: RoleName } {
    return { ...call, role: call.role ?? this.role };
  }

  /** Judges a call without recording anything. */
  judge(call: ToolCall): Promise<Decision> {
    // While a settings file is half saved, the last good rules serve this run. The next one reports the fault.
    this.rules = unlessItFails(this.live.latestRules) ?? this.rules;
    return judge(call, this.rules, this.scope);
  }

  /** Judges a call and journals the decision with the rule that made it. */
  async decide(call: ToolCall): Promise<Decision> {
    const decision = await this.judge(call);
    const { action, rule, reason } = decision;
    const subject = headAndTail(subjectOf(call), LONGEST_SUBJECT);
    this.live.emit({ type: "permission.decision", tool: call.tool, subject, action, rule, reason });
    return decision;
  }

  /** Decides a call, and puts it to the operator through `ask` if the policy says so. `signal` withdraws the ask. */
  async permit(call: ToolCall, ask: StageHost["ask"], signal: AbortSignal): Promise<Permission> {
    const made = this.withRole(call);
    const { action, ...decision } = await this.decide(made);
    if (action !== "ask") return action === "allow" ? { allowed: true } : { allowed: false, message: decision.reason };
    const waiting = { signal, isAllowedNow: async () => (await this.judge(made)).action === "allow" };
    const permission = await ask({ ...decision, role: made.role, tool: made.tool, input: made.input }, waiting);
    return permission.allowed ? permission : { allowed: false, message: `${decision.reason} ${permission.message}` };
  }
}

export interface GatedRun {
  policy: RunPolicy;
  signal: AbortSignal;
  watchdog: Watchdog;
  /** Without it, a pause does not hold the run. */
  watch?: PauseWatch;
  /** Says something to the agent, in the operator's voice. */
  tell(text: string): void;
}

export class ToolGate {
  /** Whether the operator has edited files since the agent, or its sub-agent, chose the calls that are now being made. */
  private overtaken = { agent: false, subAgent: false };

  constructor(
    private readonly host: Pick<StageHost, "pauses" | "ask">,
    private readonly run: GatedRun,
  ) {}

  /** Waits until the model may be called. It then hears of any edits, so the calls that it chooses are not overtaken. */
  async admitModelCall(subAgent?: SubAgentName): Promise<void> {
    const { pauses } = this.host;
    const { watchdog, signal } = this.run;
    // A limit that another story has met is this one's too.
    if (pauses.waitsForProvider) await watchdog.offTheClock(() => pauses.whileProviderWaits(signal));
    await this.waitOutPause();
    this.overtaken[subAgent ? "subAgent" : "agent"] = false;
  }

  /** Says whether a tool call may run, once any pause is over and any ask is answered. */
  async admitToolCall(call: ToolCall, withdrawn?: AbortSignal): Promise<Permission> {
    const changesFiles = CHANGING_TOOLS.includes(call.tool) || runsProgram(call.tool);
    const isOvertaken = async () => {
      await this.waitOutPause();
      return changesFiles && this.overtaken[call.role ? "subAgent" : "agent"];
    };
    if (await isOvertaken()) return OVERTAKEN;
    const permission = await this.permit(call, withdrawn);
    if (!permission.allowed || !changesFiles) return permission;
    // The pause may have come while an ask was open.
    if (await isOvertaken()) return OVERTAKEN;
    this.run.watch?.callBegins();
    return permission;
  }

  /** Says whether a call may run, pause or not. The clocks stop while it waits for the operator. */
  async permit(call: ToolCall, withdrawn?: AbortSignal): Promise<Permission> {
    const { policy, watchdog, signal } = this.run;
    const ask: StageHost["ask"] = (...question) => watchdog.offTheClock(() => this.host.ask(...question));
    const permission = await policy.permit(call, ask, withdrawn ? AbortSignal.any([signal, withdrawn]) : signal);
    signal.throwIfAborted();
    return permission;
  }

  /** Waits out a pause, and then tells the agent what the operator has edited meanwhile. */
  async waitOutPause(): Promise<void> {
    const { pauses } = this.host;
    const { watch, watchdog, signal, tell } = this.run;
    signal.throwIfAborted();
    if (!watch) return;
    watch.callEnded();
    do {
      if (pauses.isPaused) await watchdog.offTheClock(() => pauses.whilePaused(signal));
      const news = await watch.takeNews();
      if (!news) continue;
      this.overtaken = { agent: true, subAgent: true };
      tell(news);
    } while (pauses.isPaused);
  }
}
