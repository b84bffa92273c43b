// Role files, in Claude Code's sub-agent format.
import { join } from "node:path";
import { EXIT, Problem } from "../domain/problem.ts";
import type { Role, RoleName } from "../domain/role.ts";
import { TOOL_NAMES, type ToolName, toolNamed } from "../domain/tool.ts";
import { folded, isMapping, parseDocument } from "../yaml/document.ts";
import { proseOf } from "../yaml/schema.ts";
import { decode, readProse, shownPath } from "../yaml/source.ts";
import { packageFile } from "./project.ts";

/** The project's `.claude/agents/<name>.md`, or else the built-in role. */
export function loadRole(root: string, name: RoleName): Role {
  const builtIn = () => readRoleFile(packageFile("agents", `${name}.md`));
  const file = readRoleFile(join(root, ".claude", "agents", `${name}.md`)) ?? builtIn();
  if (!file) throw new Problem(`The built-in role ${name} is missing. Install ralph-tui again.`, EXIT.failed);

  const { prompt, settings } = file;
  const withheld = toolsIn(settings.get("disallowedtools")?.replace(/\w+\([^)]*\)/g, "") ?? "");
  const tools = toolsIn(settings.get("tools") || builtIn()?.settings.get("tools") || "");
  const model = settings.get("model");
  return {
    name,
    description: settings.get("description") ?? "",
    prompt,
    tools: tools.filter((tool) => !withheld.includes(tool)),
    model: model && !/^inherit$/i.test(model) ? model : undefined,
  };
}

function readRoleFile(path: string): { prompt: string; settings: Map<string, string> } | undefined {
  const text = readProse(path)?.trimStart();
  if (text === undefined) return undefined;
  const [whole = "", frontmatter = ""] = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (whole === "" && /^---[ \t]*\n\w+:/.test(text))
    throw new Problem(`${shownPath(path)}:1:1 The frontmatter is never closed. End it with a line of "---".`);
  const prompt = text.slice(whole.length).trim();
  if (prompt === "")
    throw new Problem(`${shownPath(path)} has no prompt. Write one, or delete the file to use the built-in role.`);
  return { prompt, settings: new Map(frontmatter.split(/^(?=[\w-]+:)/m).map(settingOf)) };
}

/** Each key is read alone, and as plain text if need be: a description with colons in it is seldom valid YAML. */
function settingOf(lines: string): [string, string] {
  const [, key = "", rest = ""] = /^([\w-]+):(.*)/s.exec(lines) ?? [];
  try {
    const { value } = parseDocument(decode(key, Buffer.from(lines)));
    const setting = isMapping(value) ? value[key] : null;
    // An empty list is a choice, unlike an empty value.
    return [folded(key), Array.isArray(setting) ? `[${setting.map(proseOf).join(", ")}]` : proseOf(setting)];
  } catch {
    return [folded(key), rest.trim()];
  }
}

/** `Bash(git diff:*)` counts as Bash: what a command may do is for the permission rules to say. */
function toolsIn(list: string): ToolName[] {
  const names = list.replace(/\([^)]*\)/g, "").match(/[\w*-]+/g) ?? [];
  const tools = names.flatMap((name) => (name === "*" ? TOOL_NAMES : (toolNamed(name) ?? [])));
  return [...new Set(tools)].filter((tool) => tool !== "submit_verdict");
}
