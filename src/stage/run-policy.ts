import { homedir } from "node:os";
import { join } from "node:path";
import type { Permission } from "../agent/backend.ts";
import { unlessItFails } from "../base/errors.ts";
import { headAndTail } from "../base/text.ts";
import { judge } from "../permissions/policy.ts";
import type { Rules } from "../permissions/rules.ts";
import type { Scope } from "../permissions/scope.ts";
import type { Emit } from "../workflow/event.ts";
import type { RoleName } from "../workflow/role.ts";
import type { Story } from "../workflow/story.ts";
import { commandsOf } from "../workflow/story.ts";
import type { Decision, ToolCall } from "../workflow/tool-call.ts";
import { subjectOf } from "../workflow/tool-call.ts";
import { protectedIn } from "../workspace/loop-files.ts";
import { commandsIn } from "../workspace/project-commands.ts";
import type { StoryContext } from "../workspace/workspace.ts";
import { scratchOf } from "../workspace/workspace.ts";
import type { RunInput, StageHost } from "./boundary.ts";

const LONGEST_SUBJECT = 2000;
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
