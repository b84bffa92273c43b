// Our answers to Claude Code's hooks. It stands still until it has one, which is how we guard it and pause it.
import { resolve } from "node:path";
import * as z from "zod";
import { kindOf } from "../../permissions/paths.ts";
import type { Ending } from "../../process/sandbox/story-shell.ts";
import { isWebTool, subAgentOf } from "../../workflow/delegation.ts";
import { ROLES } from "../../workflow/role.ts";
import { claudeNameOf, isMcpTool, isSubAgentTool } from "../../workflow/tool.ts";
import { parseVerdict } from "../../workflow/verdict.ts";
import type { Permission } from "../backend.ts";
import { todoList, verdictReminder } from "../prompt.ts";
import { relocated } from "../relocate.ts";
import { shownBySearch } from "../tool-output.ts";
import { VERDICT_TOOL } from "./launch.ts";
import { answerMcp } from "./mcp.ts";
import type { ControlRequest, HookInput } from "./protocol.ts";
import type { ClaudeRun } from "./run.ts";
import { SubAgents } from "./sub-agents.ts";
import { translateCall } from "./vocabulary.ts";

const EVENTS = [
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "PostToolBatch",
  "SubagentStart",
  "Stop",
  "SessionStart",
  "ConfigChange",
];
const SEARCH_TOOL = claudeNameOf("search_files");
const COMMAND_TOOL = claudeNameOf("run_command");
const MATCHERS: Record<string, string> = {
  PostToolUse: `${SEARCH_TOOL}|${COMMAND_TOOL}|${claudeNameOf("delegate")}`,
  PostToolUseFailure: COMMAND_TOOL,
};
const CommandOutput = z.object({ stdout: z.string(), stderr: z.string() }).catch({ stdout: "", stderr: "" });
const RESEARCHER_ONLY: Permission = {
  allowed: false,
  message: "Only the web-researcher sub-agent may use the web. Ask it.",
};
/**
 * How long Claude Code waits for a hook's answer: over three weeks, and about the most that a timer holds, since a
 * pause or an ask may take any time.
 */
const TIMEOUT_SECONDS = 2_000_000;

/** The hooks that the opening request registers. Unlike hooks in a settings file, these survive `disableAllHooks`. */
export const HOOKS = Object.fromEntries(
  EVENTS.map((event) => [
    event,
    [{ matcher: MATCHERS[event], hookCallbackIds: [event], onFailure: "block", timeout: TIMEOUT_SECONDS }],
  ]),
);

export class Hooks {
  private readonly judged = new Map<string, Permission>();
  /** How many verdicts this turn has given. After one, Claude Code makes no further request. */
  private verdicts = 0;
  /** Whether tokens have been spent that no line shows: on a sub-agent's output, a summary or a web tool. */
  private hasHiddenSpend = false;
  private readonly subAgents: SubAgents;

  constructor(
    private readonly run: ClaudeRun,
    private readonly cli: { say(text: string): void; tally(): Promise<void> },
  ) {
    this.subAgents = new SubAgents(run);
  }

  /** Answers a hook, a permission request or an MCP message. Rejects if the host does, which ends the run. */
  async answer(request: ControlRequest, withdrawn: AbortSignal): Promise<object> {
    if (request.subtype === "hook_callback") return this.answerHook(request.input, withdrawn);
    if (request.subtype === "mcp_message") return answerMcp(request, this.run.request, withdrawn);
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

  /** Closes the turn, and returns the number of verdicts that it gave. */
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
        if (hook.tool_name === COMMAND_TOOL) {
          const { stdout, stderr } = CommandOutput.parse(hook.tool_response);
          return this.withSandboxHint(hookEventName, { ok: true, output: `${stdout}\n${stderr}` });
        }
        const updatedToolOutput = await (hook.tool_name === SEARCH_TOOL
          ? withoutUnreadable(hook, this.run)
          : this.subAgents.finish(hook));
        return updatedToolOutput ? { hookSpecificOutput: { hookEventName, updatedToolOutput } } : {};
      }
      case "PostToolUseFailure":
        return this.withSandboxHint(hookEventName, { ok: false, output: hook.error ?? "" });
      case "PostToolBatch":
      case "SubagentStart":
        return this.beforeRequest(hook);
      case "Stop":
        return this.beforeStop();
      case "SessionStart":
        this.hasHiddenSpend ||= hook.source === "compact";
        return hook.source === "compact" && !hook.agent_id
          ? { hookSpecificOutput: { hookEventName, additionalContext: this.essentials() } }
          : {};
      case "ConfigChange":
        return { decision: "block", reason: "Settings do not change during a run." };
      default:
        return {};
    }
  }

  /** Returns the answer to the hook after a command, which tells the agent if the sandbox was in its way. */
  private withSandboxHint(hookEventName: string, ending: Ending): object {
    const additionalContext = this.run.request.shell?.confinement?.explain(ending);
    return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
  }

  /**
   * The brief and the todos, to repeat word for word after compaction, since a summary may drop the acceptance criteria
   * or the todos.
   */
  private essentials(): string {
    const todos = todoList(this.run.narrator.todos);
    return `Your brief:\n\n${this.run.request.brief}${todos && `\n\nYour todo list:\n\n${todos}`}`;
  }

  private async guard(hook: HookInput, withdrawn: AbortSignal): Promise<object> {
    const { tool_name: name = "", tool_input: given, tool_use_id: id = "" } = hook;
    const { host, request } = this.run;
    const moved = isMcpTool(name)
      ? undefined
      : (relocated(given, "file_path", request) ?? relocated(given, "path", request));
    const input = moved ?? given;
    const call = { ...translateCall(name, input, request.worktree, hook.cwd), role: this.subAgents.speakerIn(hook) };
    const delegates = isSubAgentTool(call.tool);
    if (delegates) call.input.role = subAgentOf(call);
    const isNotOwn = isWebTool(call.tool) && (call.role ?? request.role.name) !== "web-researcher";
    const decided = isNotOwn ? RESEARCHER_ONLY : await host.authorize({ id, ...call }, withdrawn);
    const objection =
      decided.allowed && (delegates ? this.subAgents.objectionTo(input) : this.objectionTo(name, input));
    const permission: Permission = objection ? { allowed: false, message: objection } : decided;
    this.judged.set(id, permission);
    if (!permission.allowed) return { permissionDecision: "deny", permissionDecisionReason: permission.message };

    if (name === VERDICT_TOOL && !hook.agent_id) this.verdicts++;
    this.hasHiddenSpend ||= isWebTool(call.tool);
    return { permissionDecision: "allow", updatedInput: delegates ? this.subAgents.start(id, input) : moved };
  }

  private objectionTo(name: string, input: HookInput["tool_input"]): string | undefined {
    if (name !== VERDICT_TOOL) return undefined;
    const parsed = parseVerdict(ROLES[this.run.request.role.name], input);
    return "error" in parsed ? parsed.error : undefined;
  }

  private async beforeRequest(hook: HookInput): Promise<object> {
    const { agent_id } = hook;
    if (this.verdicts > 0 && !agent_id) return {};
    const { meter } = this.run.narrator;
    if (this.hasHiddenSpend || meter.awaitsPrice) await this.cli.tally();
    meter.release();
    this.hasHiddenSpend = Boolean(agent_id);
    await this.run.host.beforeCall(this.subAgents.speakerIn(hook));
    // Said while Claude Code is held, it joins the next request. At other times it might start a turn of its own.
    if (!agent_id) for (const text of this.run.steering.splice(0)) this.cli.say(text);
    return {};
  }

  /**
   * Reminds an agent that stops without a verdict. Claude Code has a reminder of its own, which ours joins here, so
   * that the agent is reminded once and not twice.
   */
  private async beforeStop(): Promise<object> {
    if (this.verdicts > 0) return {};
    if (this.run.reminded || this.run.steering.length > 0) return { continue: false };
    this.run.reminded = true;
    await this.run.host.beforeCall();
    return { decision: "block", reason: verdictReminder(VERDICT_TOOL) };
  }
}

const Matches = z.looseObject({ filenames: z.array(z.string()), content: z.string().optional() });

/**
 * Claude Code's search results without the files that our own search would not have shown. Undefined if there is
 * nothing to take out.
 */
async function withoutUnreadable(hook: HookInput, { host, request }: ClaudeRun): Promise<object | undefined> {
  const { tool_name = "", tool_input, tool_response, cwd = request.worktree } = hook;
  const found = Matches.safeParse(tool_response).data;
  if (!found) return undefined;
  const { path = "." } = translateCall(tool_name, tool_input, request.worktree, cwd).input;
  const isShown = await shownBySearch(String(path), host);

  async function kept(lines: string[]): Promise<string[]> {
    const shown: string[] = [];
    for (const line of lines) {
      if (!(await Promise.all(filesStarting(line, cwd).map(isShown))).includes(false)) shown.push(line);
    }
    return shown;
  }

  const filenames = await kept(found.filenames);
  const content = found.content && (await kept(found.content.split("\n"))).join("\n");
  if (content === found.content && filenames.length === found.filenames.length) return undefined;
  // The totals would still tell whether the pattern is in a file that may not be read.
  const { mode, appliedLimit, appliedOffset } = found;
  return { mode, appliedLimit, appliedOffset, filenames, numFiles: filenames.length, content };
}

/**
 * The files whose names a line of search output may start with. A name is followed by `:` on a matching line and by `-`
 * on one around it, and may hold either itself.
 */
function filesStarting(line: string, cwd: string): string[] {
  const names = [...line.matchAll(/[:-]|$/g)].map(({ index }) => resolve(cwd, line.slice(0, index)));
  return names.filter((name) => kindOf(name) === "file");
}
