// Takes a tool call through validation, permission and execution, to a result that fits the context.
import { codeOf, messageOf } from "../../base/errors.ts";
import type { Picture } from "../../base/pictures.ts";
import { isMcpTool } from "../../workflow/tool.ts";
import { relocated } from "../relocate.ts";
import { fitOutput } from "../tool-output.ts";
import { type Toolbox, ToolError, type ToolOutput, type ToolRun } from "./tool.ts";

export interface Call {
  id: string;
  name: string;
  input: unknown;
}

/** Whether a call changes nothing, so that it may run alongside others. */
export function isReadOnly({ name, input }: Call, toolbox: Toolbox): boolean {
  const readOnly = toolbox.tools.get(name)?.readOnly ?? false;
  return typeof readOnly === "boolean" ? readOnly : readOnly(input);
}

/** Runs one call. It rejects only with what must end the whole run. */
export async function callTool({ id, name, input }: Call, run: ToolRun, toolbox: Toolbox): Promise<ToolOutput> {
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
  return { ok, output, pictures };
}
