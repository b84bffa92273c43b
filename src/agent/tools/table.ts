// Every tool that an agent can be given.
import * as z from "zod";
import { plain } from "../../base/text.ts";
import { formatDuration } from "../../base/time.ts";
import { jobOf } from "../../workflow/delegation.ts";
import { ROLES, type RoleName, verdictSchemaOf } from "../../workflow/role.ts";
import type { ToolName } from "../../workflow/tool.ts";
import { parseVerdict } from "../../workflow/verdict.ts";
import type { RunRequest } from "../backend.ts";
import { fullNameOf, type McpTool } from "../mcp/tool.ts";
import { bulkFileOperations } from "./bulk.ts";
import { editFile, editInput, readFile, writeFile } from "./files.ts";
import { patchFile } from "./patch.ts";
import { scaffold } from "./scaffold.ts";
import { listFiles, searchFiles } from "./search.ts";
import { SUB_AGENT_TOOLS } from "./sub-agents.ts";
import { analyzeCoverageGaps, getCoverage } from "./testing/coverage.ts";
import { runTests } from "./testing/run-tests.ts";
import { argument, pathInput, type Tool, type Toolbox, ToolError, tool } from "./tool.ts";

export const VERDICT_TOOL = "submit_verdict";

/** A tool as a model is told of it. */
export interface ToolDefinition {
  name: string;
  description: string;
  input_schema: { type: "object"; properties: Record<string, unknown> };
}

const todo = z.object({ content: z.string().min(1), status: z.enum(["pending", "in_progress", "completed"]) });

/** The tools by name. The web tools have no rows, because the provider runs them. */
const TOOLS: Record<Exclude<ToolName, "submit_verdict" | "web_search" | "web_fetch">, Tool> = {
  read_file: tool({
    description: `Reads a text file, or shows a picture. If the text does not fit, the result names the offset to go on \
with. To read several files, make the calls together.`,
    input: z.object({
      path: pathInput,
      offset: z.int().min(0).optional().describe("The first line to read, counted from 1"),
      limit: z.int().min(1).optional().describe("How many lines to read"),
    }),
    readOnly: true,
    paged: true,
    run: readFile,
  }),
  write_file: tool({
    description: "Creates a file and its folders, or replaces all that a file holds. For a part, use edit_file.",
    input: z.object({ path: pathInput, content: z.string() }),
    run: writeFile,
  }),
  edit_file: tool({
    description: "Replaces exact text in a file. `old_string` must occur just once, unless `replace_all` is set.",
    input: editInput,
    run: editFile,
  }),
  patch_file: patchFile,
  bulk_file_operations: bulkFileOperations,
  scaffold,
  list_files: tool({
    description: "Lists the files in a folder and below it, by default the worktree, without those that git ignores.",
    input: z.object({
      path: pathInput.optional(),
      pattern: argument.optional().describe("A glob, such as src/**/*.ts. One with no slash matches at any depth"),
    }),
    readOnly: true,
    run: listFiles,
  }),
  search_files: tool({
    description: `Finds the lines that match a regular expression, as path:line:text. It skips binary files, .env files \
and those that git ignores.`,
    input: z.object({
      pattern: argument,
      path: pathInput.optional(),
      glob: argument.optional().describe("Search only the files that match this, such as *.py"),
      ignore_case: z.boolean().optional(),
    }),
    readOnly: true,
    run: searchFiles,
  }),
  run_command: tool({
    description: `Runs a command line with bash at the top of the worktree, with no terminal and no input. Each call is a \
new shell, and whatever it starts in the background is ended when it returns. Of long output you get the start and the \
end, and the path of a file that holds it all.`,
    input: z.object({ command: argument }),
    async run({ command }, { shell, request, host, config }) {
      const timeout = config.limits.command;
      const options = { cwd: request.worktree, timeout, signal: host.signal, onOutput: () => host.alive() };
      const { ok, code, timedOut, output } = await (request.shell ?? shell).run(command, options);
      const text = plain(output).trimEnd();
      if (ok) return text || "(no output)";
      const ending = timedOut ? `timed out after ${formatDuration(timeout)}` : `exit code ${code ?? "none: killed"}`;
      throw new ToolError(`${text}\n[${ending}]`.trimStart());
    },
  }),
  run_tests: runTests,
  get_coverage: getCoverage,
  analyze_coverage_gaps: analyzeCoverageGaps,
  todo_write: tool({
    description: `Replaces your todo list, which the operator watches. Use it for work of three or more steps, and send \
it along with other calls. Only one item may be in progress at a time.`,
    input: z.object({
      todos: z
        .array(todo)
        .refine(
          (todos) => todos.filter(({ status }) => status === "in_progress").length <= 1,
          "Only one item may be in_progress at a time",
        ),
    }),
    async run({ todos }, { toolbox, host }) {
      toolbox.todos = todos;
      host.emit({ type: "todos.changed", todos });
      return `${todos.filter(({ status }) => status === "completed").length} of ${todos.length} done.`;
    },
  }),
  ...SUB_AGENT_TOOLS,
};

function verdictTool(role: RoleName): Tool {
  return {
    description: "Gives your result, and ends the run. Call it once, by itself, when all else is done.",
    schema: verdictSchemaOf(role),
    prepare(input) {
      const parsed = parseVerdict(ROLES[role], input);
      if ("error" in parsed) throw new ToolError(`Invalid verdict. Correct it and call again:\n${parsed.error}`);
      return {
        input: parsed.verdict,
        async run({ toolbox }) {
          toolbox.verdicts.push(parsed.verdict);
          return "Received.";
        },
      };
    },
  };
}

/** Makes a tool of a role's MCP server one like ours. The server checks the input. */
function mcpTool({ description, schema, call }: McpTool): Tool {
  return {
    description,
    schema,
    paged: true,
    prepare(given) {
      const input = { ...Object(given) };
      return {
        input,
        async run({ host, pictures }) {
          const result = await call(input, host.signal);
          pictures.push(...result.pictures);
          if (!result.ok) throw new ToolError(result.text);
          return result.text;
        },
      };
    },
  };
}

/** A new toolbox, with the tools that a run's role is granted and the verdict tool. */
export function toolboxFor({ role, subAgents, mcpTools = [] }: RunRequest): Toolbox {
  const granted = Object.entries(TOOLS).filter(([name]) => {
    const job = jobOf(name);
    return role.tools.some((each) => each === name) && (!job || job.role in subAgents);
  });
  const ofServers = mcpTools.map((each) => [fullNameOf(each), mcpTool(each)] as const);
  const tools = new Map([...granted, ...ofServers, [VERDICT_TOOL, verdictTool(role.name)]]);
  return { tools, todos: [], seenFiles: new Map(), usedLines: new Map(), seenFolders: new Set(), verdicts: [] };
}

/** The tools as the model is told of them, each once, and without the inputs that this agent would be refused. */
export function definitionsOf(tools: Map<string, Tool>, { role, subAgents }: RunRequest): ToolDefinition[] {
  const listed = [...tools].filter(([name]) => !role.unlisted?.some((each) => each === name));
  return listed.map(([name, { description, schema, needs = {} }]) => {
    const inputs = Object.entries(schema.properties ?? {}).filter(([input]) => tools.has(needs[input] ?? name));
    const properties = Object.fromEntries(inputs);
    if (name === "delegate") properties.role = { type: "string", enum: Object.keys(subAgents) };
    return { name, description, input_schema: { ...schema, type: "object", properties } };
  });
}
