// Adds our hooks to a project's Claude Code settings, beside whatever is there.
import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../../base/errors.ts";
import { writeAtomically } from "../../base/files.ts";
import { inLineEndsOf } from "../../base/text.ts";
import { isMapping } from "../../base/yaml/document.ts";
import { unwritable } from "../../project/starter.ts";
import { type Fields, fieldsOf, HOOK_EVENTS, type HookEvent, textOf } from "./input.ts";

export const SETTINGS_FILE = ".claude/settings.json";

const TIMEOUT_SECONDS = 20;

/**
 * The shell command of a hook. The settings file is shared, so it names no path of one machine, and does nothing where
 * ralph-tui is not installed.
 */
const commandFor = (event: HookEvent) =>
  `PATH="$PATH:$CLAUDE_PROJECT_DIR/node_modules/.bin" ralph-tui hook ${event} 2>/dev/null || true`;

/** The settings with our hooks in them, or undefined if they have them all. Nothing is written yet. */
export function settingsWithHooks(root: string): string | undefined {
  const text = readSettings(root);
  const settings = objectAt("the top level", parse(text));
  const hooks = objectAt("`hooks`", settings.hooks ?? {});
  const absent = HOOK_EVENTS.filter((event) => !groupsOf(hooks, event).some((group) => callsUs(group, event)));
  if (absent.length === 0) return undefined;

  for (const event of absent) {
    const ours = { hooks: [{ type: "command", command: commandFor(event), timeout: TIMEOUT_SECONDS }] };
    hooks[event] = [...groupsOf(hooks, event), ours];
  }
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  return inLineEndsOf(text, `${JSON.stringify({ ...settings, hooks }, null, indent)}\n`);
}

/** Replaces the settings file. A link stays a link, and the file keeps its mode. */
export function writeSettings(root: string, text: string): void {
  const path = join(root, SETTINGS_FILE);
  try {
    mkdirSync(dirname(path), { recursive: true });
    const before = statSync(path, { throwIfNoEntry: false });
    writeAtomically(before ? realpathSync(path) : path, text);
    if (before) chmodSync(path, before.mode);
  } catch (error) {
    throw unwritable(SETTINGS_FILE, error);
  }
}

function readSettings(root: string): string {
  const path = join(root, SETTINGS_FILE);
  try {
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  } catch (error) {
    throw refusal(`cannot be read (${messageOf(error)})`);
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw refusal(`is not valid JSON (${messageOf(error)})`);
  }
}

function objectAt(place: string, value: unknown): Fields {
  if (!isMapping(value)) throw refusal(`must have an object at ${place}`);
  return value;
}

function groupsOf(hooks: Fields, event: HookEvent): unknown[] {
  const groups = hooks[event] ?? [];
  if (!Array.isArray(groups)) throw refusal(`must have a list at \`hooks.${event}\``);
  return groups;
}

/**
 * Whether a group of hooks runs ours, even by a command that the user has adapted, such as with a path of their own.
 */
function callsUs(group: unknown, event: HookEvent): boolean {
  const { hooks } = fieldsOf(group);
  const ours = new RegExp(`ralph-tui\\S* hook ${event}\\b`);
  return Array.isArray(hooks) && hooks.some((hook) => ours.test(textOf(fieldsOf(hook).command)));
}

function refusal(fault: string): UserError {
  return new UserError(
    `${SETTINGS_FILE} ${fault}. Nothing was changed. Mend it, then run \`ralph-tui init --hooks\` again.`,
  );
}
