// The tools that run a sub-agent: it has a history of its own, under its parent's limits and permissions.
import * as z from "zod";
import { JOBS, type SubAgentJob } from "../../workflow/delegation.ts";
import { SUB_AGENTS, type SubAgentName } from "../../workflow/role.ts";
import { basicOf, type SubAgentTool, type ToolName } from "../../workflow/tool.ts";
import { reportOf, type Verdict } from "../../workflow/verdict.ts";
import type { RunHost, RunResult } from "../backend.ts";
import { briefOf, type Delegation, resultForParent, skipResearch, subAgentFor } from "../sub-agent.ts";
import { type CallContext, type Tool, ToolError, tool } from "./tool.ts";

const READING: ToolName[] = ["read_file", "list_files", "search_files"];
const EXPLORING = z.object({ role: z.literal("explore") });
const task = z.string().trim().min(1).describe("All that the sub-agent will know of your work, and what you need back");

const delegate = tool({
  description: `Hands a task to a sub-agent and returns its short result, so that its reading does not fill your context. \
The roles are listed in your instructions.`,
  input: z.object({
    role: z.enum(SUB_AGENTS),
    task,
    topic: z.string().optional().describe("For web-researcher: a few words that name its saved report"),
  }),
  readOnly: (input) => EXPLORING.safeParse(input).success,
  paged: true,
  run: (input, context) => runSubAgent({ ...input, readOnly: input.role === "explore" }, context),
});

function toolFor({ description, ...job }: SubAgentJob): Tool {
  return tool({
    description: `${description} A sub-agent does it, and returns a short result.`,
    // The role is added so that a permission rule on it holds whichever tool reaches it.
    input: z.object({ task }).transform((input) => ({ ...input, role: job.role })),
    readOnly: job.readOnly,
    paged: true,
    run: ({ task }, context) => runSubAgent({ ...job, task }, context),
  });
}

export const SUB_AGENT_TOOLS = {
  delegate,
  ...Object.fromEntries(Object.entries(JOBS).map(([name, job]) => [name, toolFor(job)])),
} as Record<SubAgentTool, Tool>;

async function runSubAgent(
  delegation: Delegation & Pick<SubAgentJob, "readOnly">,
  context: CallContext,
): Promise<string> {
  const { id, ...run } = context;
  const agent = subAgentFor(run.request, delegation.role);
  if (!agent) throw new ToolError(unreachable(delegation.role, Object.keys(run.request.subAgents)));
  const tools = agent.role.tools.filter((tool) => !delegation.readOnly || READING.includes(basicOf(tool)));
  const request = { ...agent, role: { ...agent.role, tools }, brief: briefOf(delegation, run.request, run.host) };

  let keptBytes = 0;
  const host = hostUnder(id, delegation.role, run.host, (bytes) => (keptBytes += bytes));
  const result = await run.runAgent(request, host);
  if (result.kind === "refused" && result.lacksWeb) throw new ToolError(skipResearch(result.text, run.host));
  const isWhole = result.kind === "verdict" && result.verdict.verdict !== "blocked";
  return resultForParent(delegation, { text: answerOf(result), keptBytes, isWhole }, run);
}

function unreachable(role: SubAgentName, others: string[]): string {
  return `${role} does what you may not, so it cannot work for you. Your sub-agents are ${others.join(", ")}.`;
}

/** The host of the sub-agent that the call `parent` started: its parent's, with all that it does marked as its own. */
function hostUnder(parent: string, role: SubAgentName, host: RunHost, countKept: RunHost["countKept"]): RunHost {
  return {
    signal: host.signal,
    countKept,
    alive: host.alive.bind(host),
    sawPictures: host.sawPictures.bind(host),
    beforeCall: () => host.beforeCall(role),
    spend: (model, usage, details) => host.spend(model, usage, { ...details, subAgent: role }),
    authorize: (call, withdrawn) => host.authorize({ ...call, role }, withdrawn),
    judgeRead: host.judgeRead.bind(host),
    waitForProvider: host.waitForProvider.bind(host),
    savedResearch: host.savedResearch.bind(host),
    saveResearch: host.saveResearch.bind(host),
    emit: (event) => host.emit({ ...event, parent }),
    record: (entry) => host.record(Object.assign({ parent }, entry)),
    // The operator speaks to the agent in charge.
    onSteer() {},
  };
}

function answerOf(result: RunResult): string {
  if (result.kind === "verdict") {
    const { verdict } = result.verdict;
    const opening = verdict === "complete" ? "" : `${verdict.toUpperCase()}: `;
    return [opening + reportOf(result.verdict), ...listsIn(result.verdict)].join("\n\n");
  }
  if (result.kind === "silent" && result.text) return result.text;
  const why = result.kind === "unavailable" ? result.reason : result.text || "It said nothing";
  throw new ToolError(`The sub-agent gave no answer, so do it yourself. ${why}`);
}

/**
 * The lists in a sub-agent's verdict, as text for its parent. The loop files nothing from that verdict, so what the
 * parent is not told is lost.
 */
function listsIn({
  not_checked,
  bugs,
  questions,
  assumptions,
  decisions,
  changes,
  ideas,
  learnings,
}: Verdict): string[] {
  const lists = {
    "Not checked": not_checked,
    "Other faults": bugs?.map(({ title, notes }) => (notes ? `${title}: ${notes}` : title)),
    Questions: questions,
    Assumptions: assumptions,
    Decisions: decisions,
    Files: changes?.map(({ path }) => path),
    Ideas: ideas?.map(({ title }) => title),
    Learnings: learnings,
  };
  return Object.entries(lists).flatMap(([title, items]) => (items?.length ? [`${title}:`, ...items].join("\n- ") : []));
}
