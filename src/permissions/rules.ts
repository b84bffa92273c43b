// The user's rules: read from every place that holds some, and added to by answering "always".
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { codeOf, messageOf, UserError } from "../base/errors.ts";
import { writeAtomically } from "../base/files.ts";
import type { PermissionRules } from "../workflow/config.ts";
import { toolNamed } from "../workflow/tool.ts";
import { parseRule, type Rule } from "./rule.ts";

export type Rules = Record<keyof PermissionRules, Rule[]>;

const List = z.array(z.string()).default([]);
const Settings = z.object({ permissions: z.object({ allow: List, ask: List, deny: List }).prefault({}) });
const LocalRules = z.looseObject({ allow: List });

const SETTINGS_FILES = [".claude/settings.json", ".claude/settings.local.json"];

export function loadRules(sources: { root: string; config: PermissionRules; localFile: string }): Rules {
  const { root, config, localFile } = sources;
  const settings = SETTINGS_FILES.map((file) => readJson(join(root, file), Settings).permissions);
  const rulesTo = (action: keyof PermissionRules) => [
    ...config[action].map((text) => ownRule(text, `ralph.yaml: permissions.${action}`)),
    // Claude Code skips a rule that it cannot read, and these files are its own.
    ...settings.flatMap((lists) => lists[action]).flatMap((text) => parseRule(text) ?? []),
  ];
  const kept = readJson(localFile, LocalRules).allow.map((text) => ownRule(text, localFile));
  return { allow: [...rulesTo("allow"), ...kept], ask: rulesTo("ask"), deny: rulesTo("deny") };
}

export function keepRules(localFile: string, rules: string[]): void {
  const local = readJson(localFile, LocalRules);
  const allow = [...new Set([...local.allow, ...rules])];
  writeAtomically(localFile, `${JSON.stringify({ ...local, allow }, null, 2)}\n`, { flush: true });
}

function ownRule(text: string, where: string): Rule {
  const rule = parseRule(text);
  if (!rule) {
    throw new UserError(
      `${where} has ${JSON.stringify(text)}, which is not a rule. Write Tool or Tool(pattern), such as "Bash(npm run *)" or "Edit(src/**)".`,
    );
  }
  const capitalised = rule.name.charAt(0).toUpperCase() + rule.name.slice(1).toLowerCase();
  if (!rule.tool && toolNamed(capitalised)) {
    throw new UserError(`${where} has ${JSON.stringify(text)}, which names no tool. Did you mean "${capitalised}"?`);
  }
  return rule;
}

/** A file that is missing or empty holds no rules. */
function readJson<Shape>(file: string, schema: z.ZodType<Shape>): Shape {
  let json: unknown = {};
  try {
    json = JSON.parse(readFileSync(file, "utf8").trim() || "{}");
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ENOTDIR") {
      throw new UserError(`${file} cannot be read as JSON: ${messageOf(error)}. Correct the file or remove it.`);
    }
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const place = parsed.error.issues[0]?.path.join(".") || "the top level";
  throw new UserError(
    `${file} has the wrong kind of value at ${place}. Rules are lists of text, as in "allow": ["Bash(npm run *)"].`,
  );
}
