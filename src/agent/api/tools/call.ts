// Takes tool calls through validation, permission and execution, to results that fit the context.
import type Anthropic from "@anthropic-ai/sdk";
import { codeOf, messageOf } from "../../../base/errors.ts";
import type { Picture } from "../../../base/pictures.ts";
import { isMcpTool } from "../../../workflow/tool.ts";
import { relocated } from "../../relocate.ts";
import { fitOutput } from "../../tool-output.ts";
import type { Block } from "../history.ts";
import { pictureBlock } from "../pictures.ts";
import type { ApiRun } from "../run.ts";
import { type Toolbox, ToolError, type ToolOutput } from "./tool.ts";

type Call = Anthropic.ToolUseBlock;

/**
 * Runs a response's tool calls and returns their results. They run in the model's order, since a call may rely on the
 * one before; only neighbours that change nothing overlap.
 */
export async function callTools(calls: Call[], run: ApiRun, toolbox: Toolbox): Promise<Block[]> {
  const waiting = [...calls];
  const results: Block[] = [];
  while (waiting.length > 0) {
    const firstChange = waiting.findIndex((call) => !isReadOnly(call, toolbox));
    const batch = waiting.splice(0, firstChange < 0 ? waiting.length : Math.max(1, firstChange));
    const running = batch.map((call) => callTool(call, run, toolbox));
    // If one ends the run, the others must not outlive it.
    await Promise.allSettled(running);
    results.push(...(await Promise.all(running)));
  }
  return results;
}

function isReadOnly({ name, input }: Call, toolbox: Toolbox): boolean {
  const readOnly = toolbox.tools.get(name)?.readOnly ?? false;
  return typeof readOnly === "boolean" ? readOnly : readOnly(input);
}

async function callTool({ id, name, input }: Call, run: ApiRun, toolbox: Toolbox): Promise<Block> {
  const { host, request, config } = run;
  const tool = toolbox.tools.get(name);
  const pictures: Picture[] = [];
  let startedAt: number | undefined;

  async function perform(): Promise<string> {
    if (!tool) throw new ToolError(`You have no tool ${name}. Yours are ${[...toolbox.tools.keys()].join(", ")}.`);
    const context = { ...run, toolbox, id, pictures };
    const moved = isMcpTool(name) ? undefined : relocated(input, "path", request);
    const { run: carryOut, ...call } = tool.prepare(moved ?? input, context);
    const permission = await host.authorize({ id, tool: name, ...call });
    host.signal.throwIfAborted();
    if (!permission.allowed) throw new ToolError(permission.message);
    startedAt = Date.now();
    return carryOut(context);
  }

  host.emit({ type: "tool.start", id, tool: name, input: typeof input === "object" ? { ...input } : {} });
  const whole = await perform().then(
    (output) => ({ ok: true, output }),
    (error) => {
      host.signal.throwIfAborted();
      // Anything else, such as a limit that a sub-agent reached, ends the run.
      if (!(error instanceof ToolError || codeOf(error))) throw error;
      return { ok: false, output: messageOf(error) };
    },
  );
  const ms = startedAt === undefined ? 0 : Date.now() - startedAt;

  const { ok } = whole;
  const output =
    ok && tool?.paged ? whole.output : await fitOutput(whole.output, config.context.maxToolOutput, request.scratch);
  if (pictures.length > 0) host.sawPictures(id, pictures);
  host.emit({ type: "tool.end", id, ok, output, ms, ...(output !== whole.output && { truncated: true }) });
  return toolResult(id, { ok, output, pictures });
}

export function toolResult(id: string, { ok, output, pictures = [] }: ToolOutput): Block {
  // The API takes only text in an error.
  const content =
    ok && pictures.length > 0 ? [{ type: "text" as const, text: output }, ...pictures.map(pictureBlock)] : output;
  return { type: "tool_result", tool_use_id: id, content, ...(!ok && { is_error: true }) };
}
