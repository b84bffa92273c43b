// Claude Code's form of a role or a command: a prompt in Markdown, under optional frontmatter.
import { UserError } from "../base/errors.ts";
import { folded, isMapping, parseDocument } from "../base/yaml/document.ts";
import { proseOf } from "../base/yaml/schema.ts";
import { decode, readProse, shownPath } from "../base/yaml/source.ts";

export interface PromptFile {
  prompt: string;
  /** The frontmatter's values, by the key in lower case without its hyphens. */
  settings: Map<string, string>;
}

/** Reads a role's or a command's file. Undefined if there is no such file. */
export function readPromptFile(path: string): PromptFile | undefined {
  const text = readProse(path)?.trimStart();
  if (text === undefined) return undefined;
  const [whole = "", frontmatter = ""] = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (whole === "" && /^---[ \t]*\n[\w-]+:/.test(text))
    throw new UserError(`${shownPath(path)}:1:1 The frontmatter is never closed. End it with a line of "---".`);
  const prompt = text.slice(whole.length).trim();
  if (prompt === "") throw new UserError(`${shownPath(path)} has no prompt. Write one, or delete the file.`);
  return { prompt, settings: new Map(frontmatter.split(/^(?=[\w-]+:)/m).map(settingOf)) };
}

/**
 * Reads one key of the frontmatter by itself, as plain text if need be: a description with colons in it is seldom valid
 * YAML.
 */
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
