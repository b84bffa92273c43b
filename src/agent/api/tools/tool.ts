// What a tool is.
import { normalize } from "node:path";
import * as z from "zod";
import type { ToolName } from "../../../workflow/tool.ts";
import type { Todo, ToolCall } from "../../../workflow/tool-call.ts";
import type { Verdict } from "../../../workflow/verdict.ts";
import type { RunResult } from "../../backend.ts";
import type { ApiRun } from "../run.ts";

/** What an agent's tools keep between calls. It outlasts compaction. */
export interface Toolbox {
  tools: Map<string, Tool>;
  todos: Todo[];
  /** The real paths of the files that the agent knows the text of, each with its name for it. The latest comes last. */
  seenFiles: Map<string, { path: string; digest: string }>;
  /** The valid ones of the current response. */
  verdicts: Verdict[];
  runAgent(run: ApiRun): Promise<RunResult>;
}

export interface CallContext extends ApiRun {
  id: string;
  toolbox: Toolbox;
}

export interface ToolOutput {
  ok: boolean;
  output: string;
}

export interface Tool {
  description: string;
  schema: Record<string, unknown>;
  /** It changes nothing, so calls to it may run side by side. */
  readOnly?: boolean | ((input: unknown) => boolean);
  /** The inputs that are only for a role which has another tool too. */
  needs?: Record<string, ToolName>;
  /** It bounds its own output. */
  paged?: boolean;
  /** Throws a `ToolError` if the input is invalid. */
  prepare(input: unknown, context: CallContext): Plan;
}

/** A call that is ready to be judged. Nothing of the worktree is changed or shown before `run`. */
export interface Plan extends Pick<ToolCall, "input" | "acts"> {
  run(context: CallContext): Promise<string>;
}

/** A failure that the agent is told of, and can act on. */
export class ToolError extends Error {}

type Row<Input> = Omit<Tool, "schema" | "prepare"> & { input: z.ZodType<Input> };

/** A tool that the policy judges by its name and input. */
export function tool<Input extends Record<string, unknown>>(
  row: Row<Input> & { run(input: Input, context: CallContext): Promise<string> },
): Tool {
  return composite({ ...row, plan: (input) => ({ run: (context) => row.run(input, context) }) });
}

/** A tool that first works out its acts for the policy to judge. The plan's `input` adds to what an ask shows. */
export function composite<Input extends Record<string, unknown>>(
  row: Row<Input> & { plan(input: Input, context: CallContext): Partial<Plan> & Pick<Plan, "run"> },
): Tool {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(row.input, { io: "input" });
  return {
    ...row,
    schema,
    prepare(raw, context) {
      const parsed = row.input.safeParse(raw);
      if (!parsed.success) throw new ToolError(`Invalid input:\n${z.prettifyError(parsed.error)}`);
      for (const [input, needed] of Object.entries(row.needs ?? {})) {
        if (parsed.data[input] !== undefined && !context.toolbox.tools.has(needed))
          throw new ToolError(`Your role lacks ${needed}, so leave out \`${input}\`.`);
      }
      const plan = row.plan(parsed.data, context);
      return { ...plan, input: { ...parsed.data, ...plan.input } };
    },
  };
}

/** Text that is handed to the system. */
export const argument = z
  .string()
  .min(1)
  .refine((text) => !text.includes("\0"), "Must not hold a NUL character");

/** Normalised first, so that the permission policy and the tool cannot read `link/../file` differently. */
export const pathInput = argument.overwrite(normalize).describe("Relative to the worktree, or absolute");
