// Our answers to Claude Code's hooks. It stands still until it has one, which is how we guard it and pause it.
import { ROLES } from "../../domain/role.ts";
import { toolNamed } from "../../domain/tool.ts";
import { parseVerdict } from "../../domain/verdict.ts";
import type { Permission } from "../backend.ts";
import { verdictReminder } from "../prompt.ts";
import { VERDICT_TOOL } from "./launch.ts";
import { REVISIONS } from "./outputs.ts";
import type { ControlRequest, HookInput } from "./protocol.ts";
import type { Run } from "./run.ts";
import { translateCall } from "./vocabulary.ts";

const EVENTS = ["PreToolUse", "PostToolUse", "PostToolBatch", "SubagentStart", "Stop", "SessionStart", "ConfigChange"];
const MATCHERS: Record<string, string> = { PostToolUse: Object.keys(REVISIONS).join("|") };
/** Over three weeks, and about the most that a timer holds: a pause or an ask may take as long as it likes. */
const TIMEOUT_SECONDS = 2_000_000;

/** For the opening request. Unlike hooks in a settings file, these survive `disableAllHooks`. */
export const HOOKS = Object.fromEntries(
  EVENTS.map((event) => [
    event,
    [{ matcher: MATCHERS[event], hookCallbackIds: [event], onFailure: "block", timeout: TIMEOUT_SECONDS }],
  ]),
);

export class Hooks {
  private readonly judged = new Map<string, Permission>();
  /** How many this turn has given. After a verdict Claude Code makes no further request. */
  private verdicts = 0;
  /** Whether tokens have been spent that no line shows: on a sub-agent's output, or on a summary. */
  private hasHiddenSpend = false;

  constructor(
    private readonly run: Run,
    private readonly cli: { say(text: string): void; tally(): Promise<void> },
  ) {}

  /** Rejects if the host does, which ends the run. */
  async answer(request: ControlRequest, withdrawn: AbortSignal): Promise<object> {
    if (request.subtype === "hook_callback") return this.answerHook(request.input, withdrawn);
    // Claude Code asks again about some calls that the hook has allowed, such as edits under .claude/.
    const { tool_name, input, tool_use_id = "" } = request;
    const permission =
      this.judged.get(tool_use_id) ??
      (await this.run.host.authorize(translateCall(tool_name, input, this.run.request.worktree), withdrawn));
    return permission.allowed ? { behavior: "allow" } : { behavior: "deny", message: permission.message };
  }

  hasAllowed(toolUseId: string): boolean {
    return this.judged.get(toolUseId)?.allowed ?? false;
  }

  /** Returns the number of verdicts that the turn gave. */
  endTurn(): number {
    const { verdicts } = this;
    this.verdicts = 0;
    return verdicts;
  }

  private async answerHook(hook: HookInput, withdrawn: AbortSignal): Promise<object> {
    const hookEventName = hook.hook_event_name;
    switch (hookEventName) {
      case "PreToolUse":
        return { hookSpecificOutput: { hookEventName, ...(await this.guard(hook, withdrawn)) } };
      case "PostToolUse": {
        const updatedToolOutput = await REVISIONS[hook.tool_name ?? ""]?.(hook, this.run);
        return updatedToolOutput ? { hookSpecificOutput: { hookEventName, updatedToolOutput } } : {};
      }
      case "PostToolBatch":
      case "SubagentStart":
        return this.beforeRequest(hook);
      case "Stop":
        return this.beforeStop();
      case "SessionStart":
        this.hasHiddenSpend ||= hook.source === "compact";
        // A summary may drop the acceptance criteria, so the brief follows it word for word.
        return hook.source === "compact" && !hook.agent_id
          ? { hookSpecificOutput: { hookEventName, additionalContext: `Your brief:\n\n${this.run.request.brief}` } }
          : {};
      case "ConfigChange":
        return { decision: "block", reason: "Settings do not change during a run." };
      default:
        return {};
    }
  }

  private async guard(hook: HookInput, withdrawn: AbortSignal): Promise<object> {
    const { tool_name: name = "", tool_input: input, tool_use_id: id = "" } = hook;
    const { host, request } = this.run;
    const decided = await host.authorize(translateCall(name, input, request.worktree, hook.cwd), withdrawn);
    const objection = decided.allowed && this.objectionTo(name, input);
    const permission: Permission = objection ? { allowed: false, message: objection } : decided;
    this.judged.set(id, permission);
    if (!permission.allowed) return { permissionDecision: "deny", permissionDecisionReason: permission.message };

    if (name === VERDICT_TOOL && !hook.agent_id) this.verdicts++;
    if (toolNamed(name) !== "explore_codebase") return { permissionDecision: "allow" };
    return { permissionDecision: "allow", updatedInput: this.explorerInput(input) };
  }

  private objectionTo(name: string, input: HookInput["tool_input"]): string | undefined {
    const { role, explorer } = this.run.request;
    if (name === VERDICT_TOOL) {
      const parsed = parseVerdict(ROLES[role.name], input);
      return "error" in parsed ? parsed.error : undefined;
    }
    const wanted = String(input.subagent_type ?? explorer.role.name).toLowerCase();
    const isOtherAgent = toolNamed(name) === "explore_codebase" && wanted !== explorer.role.name;
    return isOtherAgent ? `The only sub-agent in this run is \`${explorer.role.name}\`.` : undefined;
  }

  /** Leaves out the options by which the agent could choose another model or a worktree of its own. */
  private explorerInput({ description, prompt }: HookInput["tool_input"]): object {
    const { explorer, story } = this.run.request;
    const heading = [`Role: ${explorer.role.name}`, ...(story ? [`Story: ${story}`] : [])].join("\n");
    return { description, prompt: `${heading}\n\n${prompt}`, subagent_type: explorer.role.name };
  }

  private async beforeRequest({ agent_id }: HookInput): Promise<object> {
    if (this.verdicts > 0 && !agent_id) return {};
    if (this.hasHiddenSpend) await this.cli.tally();
    this.hasHiddenSpend = Boolean(agent_id);
    await this.run.host.beforeCall();
    // Said while Claude Code is held, it joins the next request. At other times it might start a turn of its own.
    if (!agent_id) for (const text of this.run.steering.splice(0)) this.cli.say(text);
    return {};
  }

  /** Claude Code has a reminder of its own. Ours joins it here, so that the agent is reminded once and not twice. */
  private async beforeStop(): Promise<object> {
    if (this.verdicts > 0) return {};
    if (this.run.reminded || this.run.steering.length > 0) return { continue: false };
    this.run.reminded = true;
    await this.run.host.beforeCall();
    return { decision: "block", reason: verdictReminder(VERDICT_TOOL) };
  }
}
