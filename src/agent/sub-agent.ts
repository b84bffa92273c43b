// What passes between an agent and its sub-agent, the same on every back end: a brief one way, a short result the other.
import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { paragraphs } from "../base/text.ts";
import { capped, confined, type SubAgentJob } from "../workflow/delegation.ts";
import type { SubAgentName } from "../workflow/role.ts";
import { basicOf } from "../workflow/tool.ts";
import type { RunHost, RunRequest } from "./backend.ts";

/**
 * The sub-agents that get the governing docs, which say how to change the code. To the other roles the docs would cost
 * more than most questions do.
 */
const NEEDS_DOCS: SubAgentName[] = ["planner", "plan-reviewer", "code-simplifier", "code-reviewer", "test-writer"];

export interface Delegation extends Pick<SubAgentJob, "role" | "instruction"> {
  task: string;
  /** Names the researcher's report. */
  topic?: string;
}

/** All of a sub-agent's request but its brief, or undefined if `parent` may not call that role. */
export function subAgentFor(parent: RunRequest, name: SubAgentName): Omit<RunRequest, "brief"> | undefined {
  const agent = parent.subAgents[name];
  if (!agent) return undefined;
  const docs = NEEDS_DOCS.includes(name) ? parent.docs : "";
  const mcpTools = parent.mcpTools?.filter(({ server }) => agent.mcp?.includes(server));
  return { ...parent, ...agent, role: confined(agent.role, parent.role), docs, mcpTools, subAgents: {} };
}

/** The first message of a sub-agent. */
export function briefOf({ role, task, instruction }: Delegation, parent: RunRequest, host: RunHost): string {
  const heading = [`Role: ${role}`, parent.story && `Story: ${parent.story}`].filter(Boolean).join("\n");
  const runsCommands = subAgentFor(parent, role)?.role.tools.some((tool) => basicOf(tool) === "run_command");
  const checks = parent.checks.map((check) => `\`${check}\``).join(", ");
  return paragraphs(
    heading,
    task,
    instruction,
    runsCommands && checks && `The project's checks are ${checks}.`,
    runsCommands && `The scratch folder is ${parent.scratch}`,
    role === "web-researcher" && host.savedResearch(),
  );
}

/**
 * Returns what the parent gets of a sub-agent's result. A result that is too long is cut, and saved whole in a file.
 * `isWhole` is false if the sub-agent gave up.
 */
export async function resultForParent(
  { role, task, topic }: Delegation,
  { text: result, keptBytes, isWhole }: { text: string; keptBytes: number; isWhole: boolean },
  { request, host }: { request: RunRequest; host: RunHost },
): Promise<string> {
  const saved = role === "web-researcher" && isWhole ? host.saveResearch(topic || task, result) : undefined;
  const file = saved ?? join(request.scratch, `${role}-${randomUUID().slice(0, 8)}.md`);
  const { text, isCut } = capped(role, saved ? `Saved in ${saved}\n\n${result}` : result, file);
  if (isCut && !saved) {
    await mkdir(request.scratch, { recursive: true });
    await writeFile(file, result);
  }
  host.emit({
    type: "context.delegated",
    role,
    keptBytes,
    returnedBytes: Buffer.byteLength(text),
    ...((saved || isCut) && { file }),
  });
  return text;
}

/** Warns the operator that web research is skipped, and returns the note that tells the parent agent. */
export function skipResearch(why: string, host: RunHost): string {
  host.emit({ type: "notice", level: "warning", text: `The research is skipped. ${why}` });
  return `The research was skipped, so go on without it and say what you could not look up. ${why}`;
}
