// Role files, in Claude Code's sub-agent format.
import { join } from "node:path";
import { EXIT, UserError } from "../base/errors.ts";
import { packageFile } from "../base/files.ts";
import { isWebTool } from "../workflow/delegation.ts";
import { type Role, type RoleName, SUB_AGENTS, type SubAgentName } from "../workflow/role.ts";
import { isRepeatedBy, TOOL_NAMES, type ToolName, toolsBarredBy, toolsNamed } from "../workflow/tool.ts";
import { type PromptFile, readPromptFile } from "./prompt-file.ts";

/** The built-in roles read so far. Every stage needs up to thirteen of them, and they do not change. */
const builtIns = new Map<RoleName, PromptFile>();

/** The project's `.claude/agents/<name>.md`, or else the built-in role. */
export function loadRole(root: string, name: RoleName): Role {
  const { prompt, settings } = readPromptFile(join(root, ".claude", "agents", `${name}.md`)) ?? builtIn(name);
  const withheld = toolsIn(settings.get("disallowedtools")?.replace(/\w+\([^)]*\)/g, "") ?? "", toolsBarredBy);
  const granted = settings.get("tools") || builtIn(name).settings.get("tools") || "";
  // A web page must not be read by an agent that can act on it.
  const tools = toolsIn(granted, toolsNamed).filter(
    (tool) => !withheld.includes(tool) && (name === "web-researcher" || !isWebTool(tool)),
  );
  // A tool that the file names, even in its prompt alone, is always shown.
  const named: string[] = `${granted} ${prompt}`.match(/\w+/g) ?? [];
  const model = settings.get("model");
  return {
    name,
    description: settings.get("description") || (builtIn(name).settings.get("description") ?? ""),
    prompt,
    tools,
    unlisted: tools.filter((tool) => !named.includes(tool) && isRepeatedBy(tool, tools)),
    subAgents: subAgentsIn(granted),
    model: model && !/^inherit$/i.test(model) ? model : undefined,
  };
}

function builtIn(name: RoleName): PromptFile {
  const file = builtIns.get(name) ?? readPromptFile(packageFile("agents", `${name}.md`));
  if (!file) throw new UserError(`The built-in role ${name} is missing. Install ralph-tui again.`, EXIT.failed);
  builtIns.set(name, file);
  return file;
}

/**
 * The tools that a role file's list names. `Bash(git diff:*)` counts as Bash: what a command may do is for the
 * permission rules to say.
 */
function toolsIn(list: string, meaningOf: (name: string) => ToolName[]): ToolName[] {
  const names = list.replace(/\([^)]*\)/g, "").match(/[\w*-]+/g) ?? [];
  const tools = names.flatMap((name) => (name === "*" ? TOOL_NAMES : meaningOf(name)));
  return [...new Set(tools)].filter((tool) => tool !== "submit_verdict");
}

/**
 * The sub-agents that a list of tools is limited to, if it is. `Agent(planner, validator)` gives those two, and
 * `explore`, which comes with every form of `Agent`.
 */
function subAgentsIn(list: string): SubAgentName[] | undefined {
  const names = list.toLowerCase().match(/(?<=\b(?:agent|task)\([^)]*)[\w*-]+/g);
  return names && !names.includes("*")
    ? SUB_AGENTS.filter((name) => name === "explore" || names.includes(name))
    : undefined;
}
