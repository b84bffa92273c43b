// Our sub-agents as Claude Code's own: one agent type for each role and each named job that the caller may reach.
import * as z from "zod";
import { JOBS, type SubAgentJob } from "../../workflow/delegation.ts";
import { SUB_AGENTS, type SubAgentName } from "../../workflow/role.ts";
import { claudeNameOf } from "../../workflow/tool.ts";
import type { RunRequest } from "../backend.ts";
import { briefOf, type Delegation, resultForParent, skipResearch, subAgentFor } from "../sub-agent.ts";
import type { HookInput } from "./protocol.ts";
import type { ClaudeRun } from "./run.ts";
import { agentTypeIn } from "./vocabulary.ts";

type Input = HookInput["tool_input"];
type AgentType = Omit<SubAgentJob, "readOnly"> & { request: Omit<RunRequest, "brief"> };

const Report = z.looseObject({ content: z.array(z.object({ text: z.string() })) });

/** The sub-agents that `parent` may call, by the name that Claude Code knows each by. */
export function agentTypes(parent: RunRequest): Map<string, AgentType> {
  const has = (tool: string) => parent.role.tools.some((each) => each === tool);
  const isListed = (tool: string) => has(tool) && !parent.role.unlisted?.some((each) => each === tool);
  const roles = SUB_AGENTS.filter((role) => has("delegate") || (role === "explore" && has("explore_codebase")));
  const jobs: [string, SubAgentJob][] = [
    ...roles.map((role): [string, SubAgentJob] => [
      role,
      { role, description: parent.subAgents[role]?.role.description || role },
    ]),
    ...Object.entries(JOBS).filter(([tool]) => isListed(tool) && tool !== "explore_codebase"),
  ];
  return new Map(
    jobs.flatMap(([name, job]) => {
      const request = subAgentFor(parent, job.role);
      return request ? [[name, { ...job, request }]] : [];
    }),
  );
}

/** Claude Code's names for a role's tools. */
export function toolsOf({ role }: Pick<RunRequest, "role">): string[] {
  return [...new Set(role.tools.map(claudeNameOf))];
}

/**
 * The tools of the agent and of all its sub-agents, since a sub-agent can have only tools that the session has. The
 * hooks refuse the researcher's to its parent.
 */
export function sessionTools(request: RunRequest): string[] {
  return [...new Set([request, ...[...agentTypes(request).values()].map((type) => type.request)].flatMap(toolsOf))];
}

/** Follows the calls that one Claude Code process makes to its Agent tool. */
export class SubAgents {
  private readonly types: Map<string, AgentType>;
  private readonly running = new Map<string, Delegation>();

  constructor(private readonly run: ClaudeRun) {
    this.types = agentTypes(run.request);
  }

  /** The sub-agent that a hook speaks of, unless that is the main agent. */
  speakerIn({ agent_id, agent_type = "" }: HookInput): SubAgentName | undefined {
    return agent_id ? this.types.get(agent_type)?.role : undefined;
  }

  /** Why the call is refused, if it names a sub-agent that this run lacks. */
  objectionTo(input: Input): string | undefined {
    if (this.types.has(agentTypeIn(input))) return undefined;
    return `There is no such sub-agent in this run. Yours are ${[...this.types.keys()].join(", ")}.`;
  }

  /**
   * Registers a sub-agent's start, and returns the input to start it with. That lacks the options by which the agent
   * could choose another model or worktree.
   */
  start(id: string, input: Input): object | undefined {
    const type = this.types.get(agentTypeIn(input));
    if (!type) return undefined;
    const { description, prompt } = input;
    const delegation = {
      role: type.role,
      instruction: type.instruction,
      task: String(prompt),
      topic: String(description),
    };
    const brief = briefOf(delegation, this.run.request, this.run.host);
    this.running.set(id, delegation);
    this.run.narrator.countKept(brief, id);
    return { description, prompt: brief, subagent_type: agentTypeIn(input) };
  }

  /** Turns a sub-agent's report into the output that its parent reads. Undefined leaves the report as it is. */
  async finish({ tool_use_id: id = "", tool_response }: HookInput): Promise<object | undefined> {
    const { narrator, host } = this.run;
    const delegation = this.running.get(id);
    const report = Report.safeParse(tool_response).data;
    if (!delegation || !report) return undefined;
    const whole = report.content.map(({ text }) => text).join("\n");
    const noWeb = delegation.role === "web-researcher" && narrator.webFailure(id);
    const result = {
      text: whole,
      keptBytes: narrator.keptBy(id),
      isWhole: whole !== "" && !whole.startsWith("BLOCKED"),
    };
    const text = noWeb ? skipResearch(noWeb, host) : await resultForParent(delegation, result, this.run);
    return { ...report, content: [{ type: "text", text }] };
  }
}
