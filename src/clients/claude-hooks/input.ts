// What Claude Code sends. It is narrowed by hand, because loading zod would take longer than the whole hook may.
import { parseJson } from "../../base/text.ts";

export const HOOK_EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export type Fields = Record<string, unknown>;

export interface HookInput {
  event: HookEvent;
  session: string;
  fields: Fields;
}

export function parseInput(event: HookEvent, json: string): HookInput {
  const fields = parseFields(json);
  const session = textOf(fields.session_id);
  // It becomes the name of a file.
  if (!/^[\w-]{1,100}$/.test(session))
    throw new Error("Standard input must be the JSON that Claude Code gives a hook, with a plain `session_id`.");
  return { event, session, fields };
}

export function parseFields(json: string): Fields {
  return fieldsOf(parseJson(json));
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
