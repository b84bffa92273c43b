// Runs the tool calls in a response of the Messages API.
import { type Call, callTool, isReadOnly } from "../tools/call.ts";
import type { Toolbox, ToolOutput, ToolRun } from "../tools/tool.ts";
import type { Block } from "./history.ts";
import { pictureBlock } from "./pictures.ts";

/**
 * Runs a response's tool calls and returns their results. They run in the model's order, since a call may rely on the
 * one before; only neighbours that change nothing overlap.
 */
export async function callTools(calls: Call[], run: ToolRun, toolbox: Toolbox): Promise<Block[]> {
  const waiting = [...calls];
  const results: Block[] = [];
  while (waiting.length > 0) {
    const firstChange = waiting.findIndex((call) => !isReadOnly(call, toolbox));
    const batch = waiting.splice(0, firstChange < 0 ? waiting.length : Math.max(1, firstChange));
    const running = batch.map(async (call) => toolResult(call.id, await callTool(call, run, toolbox)));
    // If one ends the run, the others must not outlive it.
    await Promise.allSettled(running);
    results.push(...(await Promise.all(running)));
  }
  return results;
}

export function toolResult(id: string, { ok, output, pictures = [] }: ToolOutput): Block {
  // The API takes only text in an error.
  const content =
    ok && pictures.length > 0 ? [{ type: "text" as const, text: output }, ...pictures.map(pictureBlock)] : output;
  return { type: "tool_result", tool_use_id: id, content, ...(!ok && { is_error: true }) };
}
