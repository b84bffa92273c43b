// Requests with a name, such as /test: ours in templates/commands/, and the project's in .claude/commands/.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../base/errors.ts";
import { packageFile } from "../base/files.ts";
import { nearest } from "../base/suggest.ts";
import { oneLine } from "../base/text.ts";
import { type PromptFile, readPromptFile } from "./prompt-file.ts";

export interface SlashCommand {
  /** The name without its slash. A subfolder's name comes first, as in git:commit. */
  name: string;
  file: string;
}

const OURS = packageFile("templates", "commands");
/** How many levels of subfolders are searched. This also ends a loop of symbolic links. */
const DEEPEST = 4;
const NAME_AND_TEXT = /^\s*\/([^\s/]+)(?:\s+(.*))?$/s;
const SHELL_NOTE =
  "Where a command is marked with an exclamation mark above, run it yourself and use its output there.";

/** All the commands that a project has. One of its own replaces ours of the same name. */
export function slashCommands(root: string): SlashCommand[] {
  const all = [...commandsIn(OURS), ...commandsIn(join(root, ".claude", "commands"))];
  return [...new Map(all.map((command) => [command.name, command])).values()];
}

function commandsIn(folder: string, above: string[] = []): SlashCommand[] {
  try {
    return readdirSync(folder).flatMap((entry) => {
      const file = join(folder, entry);
      const word = entry.replace(/\.md$/, "").replace(/\s+/g, "-");
      if (entry.startsWith(".")) return [];
      if (entry.endsWith(".md")) return [{ name: [...above, word].join(":"), file }];
      const isFolder = statSync(file, { throwIfNoEntry: false })?.isDirectory();
      return isFolder && above.length < DEEPEST ? commandsIn(file, [...above, word]) : [];
    });
  } catch {
    return [];
  }
}

/** Finds a command by name. One in a subfolder also goes by its last name, if no other does. */
export function commandNamed(commands: SlashCommand[], name: string): SlashCommand | undefined {
  const nested = commands.filter((command) => command.name.endsWith(`:${name}`));
  return commands.find((command) => command.name === name) ?? (nested.length === 1 ? nested[0] : undefined);
}

/** A command's usage and description, for a list. For a broken file, the description says what is wrong with it. */
export function usageOf({ name, file }: SlashCommand): [usage: string, does: string] {
  try {
    const read = readPromptFile(file);
    return [oneLine(`/${name} ${read?.settings.get("argumenthint") ?? ""}`, 60), read ? descriptionOf(read) : ""];
  } catch (error) {
    return [`/${name}`, messageOf(error)];
  }
}

function descriptionOf({ prompt, settings }: PromptFile): string {
  return oneLine(settings.get("description") || (prompt.split("\n", 1)[0] ?? "").replace(/^#+/, ""), 120);
}

/**
 * The request with its slash command replaced by that command's prompt. Text that starts with no command, as "/health
 * returns 500", stays as it is.
 */
export function expanded(root: string, request: string): string {
  const [, name, text = ""] = NAME_AND_TEXT.exec(request) ?? [];
  const command = name ? commandNamed(slashCommands(root), name) : undefined;
  const read = command && readPromptFile(command.file);
  if (!read) return request;
  const args = text.trim();
  const hint = read.settings.get("argumenthint") ?? "";
  // Only in our own files do angle brackets mean that an argument is required.
  const isRequired = hint.startsWith("<") && command.file.startsWith(OURS);
  if (isRequired && args === "") throw new UserError(`/${name} needs more: /${name} ${hint}`);
  // The first paragraph names the request in lists, and is the title of a story that is filed from it.
  const title = oneLine([descriptionOf(read).replace(/\.$/, ""), args].filter(Boolean).join(": "), 500);
  const note = /(^|\s)!`|```!/.test(read.prompt) ? `\n\n${SHELL_NOTE}` : "";
  return `${title}\n\n<command name="${name}">\n${filled(read, args)}${note}\n</command>`;
}

/** A warning for a request that goes as it is, though its first word is nearly a command. */
export function misspeltCommandWarning(root: string, request: string): string | undefined {
  const [, name] = NAME_AND_TEXT.exec(request) ?? [];
  const commands = name ? slashCommands(root) : [];
  if (!name || commandNamed(commands, name)) return undefined;
  const guess = guessAt(
    name,
    commands.map((each) => each.name),
  );
  return guess && `There is no command /${oneLine(name, 40)}, so the text goes as it is. Did you mean ${guess}?`;
}

/** The command that `name` was probably meant to be, with its slash. */
export function guessAt(name: string, names: string[]): string | undefined {
  const nested = names.filter((each) => each.endsWith(`:${name}`));
  const guess = nested.join(" or /") || (nearest(name, names) ?? names.find((each) => each.startsWith(name)));
  return guess && `/${guess}`;
}

/** A command's prompt with the arguments in place of its placeholders, or after it if it has none. */
function filled({ prompt, settings }: PromptFile, args: string): string {
  const words = [...args.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  const names: string[] = settings.get("arguments")?.match(/[\w-]+/g) ?? [];
  // Claude Code used to call the first argument $1 and now calls it $0. Files of both ages are in use.
  const first = /\$0\b|\$ARGUMENTS\[/.test(prompt) ? 0 : 1;
  let isUsed = false;
  const text = prompt.replace(/\$(?:ARGUMENTS\[(\d+)\]|(\w+))/g, (placeholder, index?: string, name = "") => {
    const at = index ? Number(index) : /^\d+$/.test(name) ? Number(name) - first : names.indexOf(name);
    const value = name === "ARGUMENTS" ? args : (words[at] ?? (index || names.includes(name) ? "" : undefined));
    isUsed ||= value !== undefined;
    return value ?? placeholder;
  });
  return isUsed || args === "" ? text : `${text}\n\nARGUMENTS: ${args}`;
}
