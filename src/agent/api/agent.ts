// The tool loop: ask the model, run the tools that it calls, and go on until it gives a verdict.
import type Anthropic from "@anthropic-ai/sdk";
import { paragraphs } from "../../base/text.ts";
import { onTopOf, type Verdict } from "../../workflow/verdict.ts";
import type { RunResult } from "../backend.ts";
import { subAgentList, systemPrompt, verdictReminder } from "../prompt.ts";
import { folderInstructions } from "../tools/folder-instructions.ts";
import { definitionsOf, toolboxFor, VERDICT_TOOL } from "../tools/table.ts";
import type { Toolbox } from "../tools/tool.ts";
import { Conversation } from "./conversation.ts";
import { type Block, textBlock } from "./history.ts";
import { type ApiRun, textOf } from "./provider.ts";
import { callTools, toolResult } from "./tool-calls.ts";
import { webToolsFor } from "./web.ts";

/** How often a run may go wrong in each way before it counts as silent. */
const PATIENCE = { "no verdict": 1, "bad verdict": 4, "cut off": 3 };

const CUT_OFF = `Your response reached the output limit, so none of its tool calls ran. Go on in smaller steps: write a \
long file in parts.`;
const NOT_RUN = "This call did not run, because the response did not end in a tool call. Make it again.";
const NO_WEB_TOOLS = "The permission rules or its role file leave the researcher no web tool.";
const ONE_VERDICT = "You gave several verdicts at once, so none counts. Give one.";
const VERDICT_OVERTAKEN = `Your verdict does not count yet, because the operator spoke meanwhile. Act on what follows, \
then call \`${VERDICT_TOOL}\` again. That verdict replaces this one, so it must describe all of your work.`;

/** What to tell the agent next, and how it went wrong if it did. */
interface Reaction {
  blocks: Block[];
  lapse?: keyof typeof PATIENCE;
}

/** Runs one agent until it gives a verdict, keeps failing to give one, or can get no response. */
export async function runAgent(run: ApiRun): Promise<RunResult> {
  const { role, docs, brief } = run.request;
  const toolbox = toolboxFor(run.request);
  const web = await webToolsFor(run);
  if (role.name === "web-researcher" && web.length === 0)
    return { kind: "refused", text: NO_WEB_TOOLS, lacksWeb: true };
  const system = paragraphs(systemPrompt(role, docs, VERDICT_TOOL), subAgentList(run.request));
  const conversation = new Conversation(
    run,
    toolbox,
    { system, tools: definitionsOf(toolbox.tools, run.request) },
    web,
  );
  const patience = { ...PATIENCE };
  let lastWords = "";
  let verdict: Verdict | undefined;
  let next = [textBlock(brief)];

  for (;;) {
    const message = await conversation.say(next);
    if ("kind" in message) return message;
    lastWords = textOf(message) || lastWords;

    const { blocks, lapse } = await reactTo(message, run, toolbox);
    const [given] = toolbox.verdicts.splice(0);
    next = blocks;
    if (given && !lapse) {
      verdict = onTopOf(verdict, given);
      if (!conversation.hasUntoldSteering) return { kind: "verdict", verdict };
      next = [...blocks, textBlock(VERDICT_OVERTAKEN)];
    }
    if (lapse && patience[lapse]-- <= 0 && !conversation.hasUntoldSteering) return { kind: "silent", text: lastWords };
  }
}

async function reactTo({ content, stop_reason }: Anthropic.Message, run: ApiRun, toolbox: Toolbox): Promise<Reaction> {
  const calls = content.filter((block) => block.type === "tool_use");
  if (stop_reason === "tool_use" && calls.length > 0) {
    const blocks = await callTools(calls, run, toolbox);
    const instructions = await folderInstructions(run, toolbox);
    if (instructions) blocks.push(textBlock(instructions));
    const offered = calls.filter(({ name }) => name === VERDICT_TOOL).length;
    if (offered > 1) return { blocks: [...blocks, textBlock(ONE_VERDICT)], lapse: "bad verdict" };
    return { blocks, lapse: offered > toolbox.verdicts.length ? "bad verdict" : undefined };
  }

  // A call in any other response may look whole and still lack half of its input.
  const notRun = (output: string) => calls.map(({ id }) => toolResult(id, { ok: false, output }));
  if (stop_reason === "pause_turn") return { blocks: notRun(NOT_RUN) };
  if (stop_reason === "max_tokens") {
    run.host.emit({ type: "notice", level: "warning", text: "The response was cut off at the model's output limit" });
    return { blocks: calls.length > 0 ? notRun(CUT_OFF) : [textBlock(CUT_OFF)], lapse: "cut off" };
  }
  return { blocks: [...notRun(NOT_RUN), textBlock(verdictReminder(VERDICT_TOOL))], lapse: "no verdict" };
}
