// The tools that an MCP client gets. A client is an agent: it may propose and report, but never accept or approve.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult, ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import manifest from "../../../package.json" with { type: "json" };
import { addStory } from "../../backlog/add.ts";
import { sendForRework } from "../../backlog/feedback.ts";
import { blockStory, closeStory, editStory, moveStory, requireNoAcceptance } from "../../backlog/manage.ts";
import { openBacklog } from "../../backlog/open.ts";
import { waitingProposals } from "../../backlog/proposals/proposals.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { oneLine, plain } from "../../base/text.ts";
import { standingHolds } from "../../record/holds.ts";
import { recordPaths } from "../../record/paths.ts";
import { readProgress } from "../../record/story-store.ts";
import { overviewOf } from "../../workflow/overview.ts";
import { MOVES } from "../../workflow/priority.ts";
import { survey } from "../../workflow/selection.ts";
import { COMPLEXITIES, STATUSES } from "../../workflow/story.ts";
import type { Host } from "./host.ts";
import { Proposer } from "./proposer.ts";

const INSTRUCTIONS =
  "ralph-tui builds the stories in this project's backlog with coding agents. Only the operator can accept a story or a proposal, or answer an approval; no tool here does.";

const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
const WRITES: ToolAnnotations = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
/** Marks a tool that spends money as destructive: money cannot be had back, so a client should ask its user first. */
const SPENDS: ToolAnnotations = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };

const text = (max: number) => z.string().trim().min(1).max(max);
const id = text(64);

const STORY_KEYS = {
  description: z.string().max(20_000).optional(),
  acceptance: z.array(text(2000)).max(50).optional().describe("The criteria that review and QA judge by"),
  testing: z.array(text(2000)).max(50).optional().describe("How to test it"),
  requires: z.array(id).max(50).optional().describe("Ids that must land first"),
  priority: z.number().int().optional().describe("Higher goes first; 0 by default"),
  complexity: z.enum(COMPLEXITIES).optional(),
};

interface Tool<Shape extends z.ZodRawShape> {
  description: string;
  annotations: ToolAnnotations;
  input: Shape;
  /** Carries out the call. What it throws reaches the client as the tool's error. */
  run(input: z.infer<z.ZodObject<Shape>>): Promise<string | Record<string, unknown>>;
}

export function mcpServer(host: Host, proposer = new Proposer(host)): McpServer {
  const server = new McpServer({ name: "ralph-tui", version: manifest.version }, { instructions: INSTRUCTIONS });
  const file = () => openBacklog(host.project());
  const paths = () => recordPaths(host.project().root);

  function tool<Shape extends z.ZodRawShape>(name: string, { input, run, ...about }: Tool<Shape>): void {
    // Strict, so that a misspelt key is an error and not a lost list of criteria.
    const inputSchema: z.ZodType = z.strictObject(input);
    server.registerTool(name, { ...about, inputSchema }, async (given) =>
      resultOf(await run(given as z.infer<z.ZodObject<Shape>>)),
    );
  }

  async function overview() {
    const backlog = file().read();
    const holds = standingHolds(host.project(), backlog);
    return overviewOf(backlog, survey(backlog, holds), await host.live());
  }

  async function tell(type: "pause" | "resume"): Promise<string> {
    const reply = await host.tell(type);
    if (!reply?.ok)
      throw new UserError(reply?.message ?? "No loop is running. Only the operator can start one, with `ralph-tui`.");
    return reply.message;
  }

  tool("submit_prd", {
    description:
      "Has an agent study the code and break a PRD or an idea into epics and stories. This spends the operator's money and takes minutes, so call it only when the user asks. The result is a proposal for the operator to accept.",
    annotations: SPENDS,
    input: { prd: text(100_000).describe("The whole text, not a path or an address") },
    run: ({ prd }) => proposer.submit(prd),
  });

  tool("get_proposal", {
    description: "Shows a proposal that waits for the operator. If it is still being planned, waits a while for it.",
    annotations: READS,
    input: { id: id.describe("Such as plan-1") },
    run: (input) => proposer.result(input.id),
  });

  tool("add_story", {
    description: "Adds one small story to the backlog. A running loop will build it, at the operator's cost.",
    annotations: WRITES,
    input: {
      title: text(200),
      ...STORY_KEYS,
      epic: id.optional(),
      milestone: text(200).optional(),
      bug: z.boolean().optional().describe("A bug goes before other new work"),
    },
    async run({ bug, ...draft }) {
      const story = await addStory(file(), { ...draft, prefix: bug ? "B" : "S", trusted: false });
      return `Added ${story.id}: ${oneLine(story.title)}`;
    },
  });

  tool("list_stories", {
    description: "Lists the backlog's stories and why each waits. With an id, gives that story in full.",
    annotations: READS,
    input: {
      id: id.optional(),
      status: z.enum(STATUSES).optional(),
      offset: z.number().int().min(0).default(0),
      limit: z.number().int().min(1).max(500).default(100),
    },
    async run({ id, status, offset, limit }) {
      const stories = (await overview()).stories.filter((story) => story.status === (status ?? story.status));
      if (id) return { ...file().story(id), waiting: stories.find((story) => story.id === id)?.waiting ?? null };
      const end = offset + limit;
      return {
        total: stories.length,
        stories: stories.slice(offset, end),
        ...(end < stories.length && { nextOffset: end }),
      };
    },
  });

  tool("status", {
    description: "The loop's state, what it works on, how far the backlog has come, and what waits for the operator.",
    annotations: READS,
    input: {},
    async run() {
      const { stories, ...rest } = await overview();
      const { active, reason, cost } = await host.live();
      const counts: Record<string, number> = {};
      for (const { status, type } of stories) if (!type) counts[status] = (counts[status] ?? 0) + 1;
      const proposals = waitingProposals(paths()).map(({ id, title }) => ({ id, title }));
      return { ...rest, reason, cost, active: active.map(({ story, stage }) => ({ story, stage })), counts, proposals };
    },
  });

  tool("feedback", {
    description:
      "Sends a story back for rework, at uat or while it waits for approval to land. A running loop will do it, at the operator's cost.",
    annotations: WRITES,
    input: { id, text: text(20_000).describe("What should change") },
    async run(input) {
      await sendForRework(file(), paths(), input.id, input.text);
      return `${input.id} has the feedback, and will be reworked before any new story.`;
    },
  });

  tool("pause", {
    description: "Pauses the running loop before its next call to a model.",
    annotations: { ...WRITES, idempotentHint: true },
    input: {},
    run: () => tell("pause"),
  });

  tool("resume", {
    description: "Lets the operator's paused loop run, which spends their money. Call it only when the user asks.",
    annotations: SPENDS,
    input: {},
    run: () => tell("resume"),
  });

  tool("edit_story", {
    description:
      'Changes the given keys of a story. A list is replaced whole, and "" clears a text. Rewording a story that is begun has it worked on again.',
    annotations: { ...WRITES, destructiveHint: true },
    input: {
      id,
      title: text(200).optional(),
      ...STORY_KEYS,
      epic: z.string().max(64).optional(),
      milestone: z.string().max(200).optional(),
    },
    run: ({ id, ...edit }) => editStory(file(), paths(), id, { ...edit, trusted: false }),
  });

  tool("move_story", {
    description: "Raises or lowers a story in its queue, or with next takes it to the front, by changing its priority.",
    annotations: WRITES,
    input: { id, move: z.enum(MOVES) },
    run: (input) => moveStory(file(), input.id, input.move),
  });

  tool("block_story", {
    description: "Holds a story that has not landed until the operator unblocks it. Its work is kept.",
    annotations: WRITES,
    input: { id, reason: text(2000) },
    run: (input) => blockStory(file(), input.id, input.reason),
  });

  tool("close_story", {
    description: "Ends a story without landing it. Its work is kept on a branch, and stories that require it go ahead.",
    annotations: { ...WRITES, destructiveHint: true },
    input: { id },
    async run({ id }) {
      requireNoAcceptance(file(), paths(), id);
      const closed = await closeStory(file(), paths(), id);
      return readProgress(paths(), id).worktree ? `${closed} ${await host.shelve(id).catch(messageOf)}` : closed;
    },
  });

  return server;
}

function resultOf(value: string | Record<string, unknown>): CallToolResult {
  if (typeof value === "string") return { content: [{ type: "text", text: plain(value) }] };
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}
