// The shape of one of our tools, and the two ways to define one.
import { normalize } from "node:path";
import * as z from "zod";
import type { Picture } from "../../base/pictures.ts";
import type { Shell } from "../../process/shell.ts";
import type { Config } from "../../workflow/config.ts";
import type { ToolName } from "../../workflow/tool.ts";
import type { Todo, ToolCall } from "../../workflow/tool-call.ts";
import type { Verdict } from "../../workflow/verdict.ts";
import type { Backend, RunHost, RunRequest } from "../backend.ts";
import type { UsedLines } from "./used-lines.ts";

/** All that one agent's tools work with. A sub-agent has a request and a host of its own. */
export interface ToolRun {
  request: RunRequest;
  host: RunHost;
  shell: Shell;
  config: Config;
  /** Runs a sub-agent. */
  runAgent: Backend["run"];
}

/** What an agent's tools keep between calls. It outlasts compaction. */
export interface Toolbox {
  tools: Map<string, Tool>;
  todos: Todo[];
  /** The real paths of the files that the agent knows the text of, each with its name for it. */
  seenFiles: Map<string, { path: string; digest: string }>;
  /** The lines that the agent has read or edited, by real path. The latest file comes last. */
  usedLines: Map<string, UsedLines>;
  /** The folders whose own instructions the agent has been given, if they have any. */
  seenFolders: Set<string>;
  /** The valid verdicts given in the current response. */
  verdicts: Verdict[];
}

export interface CallContext extends ToolRun {
  id: string;
  toolbox: Toolbox;
  /** Where a tool puts the pictures that go with its text. */
  pictures: Picture[];
}

export interface ToolOutput {
  ok: boolean;
  output: string;
  pictures?: Picture[];
}

export interface Tool {
  description: string;
  /** The JSON Schema of its input. */
  schema: Record<string, unknown>;
  /** Whether a call changes nothing, so that it may run alongside others. */
  readOnly?: boolean | ((input: unknown) => boolean);
  /** The inputs that a role may use only if it also has another tool, each with that tool's name. */
  needs?: Record<string, ToolName>;
  /** Whether the tool bounds its own output, which is then not cut. */
  paged?: boolean;
  /** Validates a call's input, and plans the call. Throws a `ToolError` if the input is invalid. */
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

/** The schema of a text that is passed to a program or used as a path. */
export const argument = z
  .string()
  .min(1)
  .refine((text) => !text.includes("\0"), "Must not hold a NUL character");

/**
 * The schema of a path. It is normalised first, so that the permission policy and the tool cannot read `link/../file`
 * differently.
 */
export const pathInput = argument.overwrite(normalize);
