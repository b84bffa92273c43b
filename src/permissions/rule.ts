// One rule in Claude Code's syntax: how it is read, what it matches, and how a narrow one is written.
import { relative } from "node:path";
import picomatch from "picomatch";
import { isInside } from "../base/files.ts";
import { literalGlob } from "../base/globs.ts";
import { escapeRegExp } from "../base/text.ts";
import type { ToolName } from "../workflow/tool.ts";
import { basicOf, claudeNameOf, toolNamed, toolsBarredBy, toolsNamed } from "../workflow/tool.ts";
import type { ToolCall } from "../workflow/tool-call.ts";
import { subjectOf } from "../workflow/tool-call.ts";
import { folded, realPath } from "./paths.ts";
import type { Scope } from "./scope.ts";

export interface Rule {
  /** The rule as its author wrote it. */
  text: string;
  name: string;
  /** The basic tool of that name, if we have one. */
  tool?: ToolName;
  /** What stood in the parentheses. Without it, the rule covers every use of the tool. */
  specifier?: string;
}

export function parseRule(text: string): Rule | undefined {
  const [, name, specifier] = /^([\w*][\w*.-]*)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (name === undefined || specifier?.trim() === "") return undefined;
  if (specifier === undefined || specifier === "*") return { text, name, tool: toolNamed(name) };
  // A path or a command is judged the same whichever tool uses it, so `patch_file(x)` is read as `Edit(x)`.
  return { text, name, tool: toolsNamed(name).map(basicOf)[0], specifier: specifier.trim() };
}

/** The literal pieces between a pattern's stars. A backslash makes a star, a parenthesis or itself literal. */
function piecesOf(pattern: string): string[] {
  const pieces = [""];
  for (const [token, escaped] of pattern.matchAll(/\\([\\*()])|[^\\*]+|./gs)) {
    if (token === "*") pieces.push("");
    else pieces.push(pieces.pop() + (escaped ?? token));
  }
  return pieces;
}

function matchesWildcards(pattern: string, text: string): boolean {
  return new RegExp(`^${piecesOf(pattern).map(escapeRegExp).join(".*")}$`, "s").test(text);
}

/**
 * Whether a rule covers a command. `npm test *` and `npm test:*` both match `npm test` alone, and neither matches `npm
 * tests`.
 */
export function matchesCommand({ tool, specifier }: Rule, command: string): boolean {
  if (tool !== "run_command") return false;
  if (specifier === undefined) return true;
  // A rule that was pasted from a web page may have no-break spaces.
  return [specifier, specifier.replaceAll("\u00a0", " ")].some((pattern) => {
    const prefix = /^(.*)[ :]\*$/s.exec(pattern)?.[1];
    return (prefix === undefined ? [pattern] : [prefix, `${prefix} *`]).some((each) => matchesWildcards(each, command));
  });
}

/** Whether a rule names this very command line, with no wildcard. */
export function isExactly({ tool, specifier }: Rule, line: string): boolean {
  const pieces = tool === "run_command" && specifier !== undefined ? piecesOf(specifier) : [];
  return pieces.length === 1 && pieces[0] === line;
}

/** The rule that allows exactly this command. */
export function commandRule(command: string): string {
  // A backslash needs escaping only where it would otherwise be read as an escape.
  return `Bash(${command.replace(/\*|\\(?=[\\*()])/g, "\\$&")})`;
}

/**
 * Whether `path` matches a pattern in the syntax of .gitignore. With `orBelow`, a folder matches if the pattern names
 * something inside it.
 */
export function matchesPath(
  pattern: string,
  given: string,
  scope: Scope,
  { orBelow = false, ignoresCase = false } = {},
): boolean {
  const fold = (text: string) => folded(text, { ignoresCase });
  const path = fold(given);
  const [, anchor = "", rest = ""] = /^(\/\/|~\/|\.?\/)?(.*?)\/?$/s.exec(pattern) ?? [];
  const root = { "//": "/", "~/": scope.home }[anchor] ?? scope.worktree;
  const glob = anchor === "" && rest !== "." && !rest.includes("/") ? `**/${rest}` : rest.replace(/^\.$/, "");
  // The fixed start of a pattern may lead through a link, as /tmp does on macOS.
  const { base, glob: tail } = picomatch.scan(glob.replace(/(?<!\\)[()]/g, "\\$&"), { nonegate: true });
  const written = `${root}/${base.replace(/\\(.)/g, "$1")}`.replace(/\/+/g, "/").replace(/(?<=.)\/$/, "");
  const starts = anchor === "//" || anchor === "~/" || base.startsWith("..") ? [written, realPath(written)] : [written];
  return starts.map(fold).some((start) => {
    if (orBelow && base !== "" && isInside(path, start)) return true;
    if (!isInside(start, path)) return false;
    return (
      tail === "" ||
      tail === "**" ||
      picomatch.isMatch(relative(start, path) || "/", [tail, `${tail}/**`].map(fold), { dot: true })
    );
  });
}

/** The rule that allows reading or editing exactly this path. */
export function pathRule(tool: "Read" | "Edit", path: string, scope: Scope): string {
  const anchored = isInside(scope.worktree, path) ? `/${relative(scope.worktree, path)}` : `/${path}`;
  return `${tool}(${literalGlob(anchored)})`;
}

/**
 * Whether a rule covers a call to a tool that takes neither a command nor a path. `mcp__server` covers all of that
 * server's tools.
 */
export function matchesTool({ name, tool, specifier }: Rule, call: ToolCall): boolean {
  const isNamed =
    tool === call.tool ||
    // A call with acts meets Claude Code's names through those.
    (!call.acts && toolsBarredBy(name).some((each) => each === call.tool)) ||
    [call.tool, nameInRules(call)].some((each) => matchesWildcards(name, each)) ||
    (/^mcp__/.test(name) && call.tool.startsWith(`${name}__`));
  if (!isNamed || specifier === undefined) return isNamed;
  const subjects = [subjectOf(call), domainOf(call), call.input.role, call.input.subagent_type, call.input.skill];
  return subjects.some((subject) => typeof subject === "string" && matchesWildcards(specifier, subject));
}

/** The rule that allows this call's tool, narrowed to its domain if it has one. */
export function toolRule(call: ToolCall): string {
  const domain = domainOf(call);
  return domain ? `${nameInRules(call)}(${domain})` : nameInRules(call);
}

function nameInRules({ tool }: ToolCall): string {
  const basic = toolNamed(tool);
  return basic ? claudeNameOf(basic) : tool;
}

function domainOf({ input: { url } }: ToolCall): string | undefined {
  return typeof url === "string" && URL.canParse(url) ? `domain:${new URL(url).hostname}` : undefined;
}
