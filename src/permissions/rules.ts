// The user's rules: read from every place that holds some, and added to by answering "always".
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { codeOf, messageOf, UserError } from "../base/errors.ts";
import { writeAtomically } from "../base/files.ts";
import { literalGlob } from "../base/globs.ts";
import type { PermissionRules } from "../workflow/config.ts";
import { toolNamed } from "../workflow/tool.ts";
import { parseRule, type Rule } from "./rule.ts";

export type Rules = Record<keyof PermissionRules, Rule[]>;

const List = z.array(z.string()).default([]);
const Settings = z.object({ permissions: z.object({ allow: List, ask: List, deny: List }).prefault({}) });
const LocalRules = z.looseObject({ allow: List });

/** Claude Code's settings in a project. */
export const SETTINGS_FILES = [".claude/settings.json", ".claude/settings.local.json"];

export interface RuleSources {
  /** The top of the checkout, and the project's folder in it if that is not the whole. */
  root: string;
  folder?: string;
  config: PermissionRules;
  localFile: string;
  /** The user's own Claude Code folder, such as ~/.claude. */
  userFolder?: string;
}

/** Reads the rules from every source. Throws a UserError for a file or a rule of ours that cannot be read. */
export function loadRules({ root, folder = "", config, localFile, userFolder }: RuleSources): Rules {
  const settings = [...new Set(["", folder])].flatMap((owner) =>
    SETTINGS_FILES.map((file) => ({ owner, lists: readJson(join(root, owner, file), Settings).permissions })),
  );
  const { ask, deny } = userFolder ? restrictionsIn(userFolder) : { ask: [], deny: [] };
  const rulesTo = (action: keyof PermissionRules) => [
    ...config[action].map((text) => startingAt(folder, ownRule(text, `ralph.yaml: permissions.${action}`))),
    // Claude Code skips a rule that it cannot read, and these files are its own.
    ...settings.flatMap(({ owner, lists }) =>
      lists[action].flatMap((text) => parseRule(text) ?? []).map((rule) => startingAt(owner, rule)),
    ),
  ];
  const forBoth = (rules: Rule[]) => [...new Set([...rules, ...rules.map((rule) => startingAt(folder, rule))])];
  const kept = readJson(localFile, LocalRules).allow.map((text) => ownRule(text, localFile));
  return {
    allow: [...rulesTo("allow"), ...kept],
    ask: [...rulesTo("ask"), ...forBoth(ask)],
    deny: [...rulesTo("deny"), ...forBoth(deny)],
  };
}

/** Has a rule's path start at `folder` of the repository. One that matches at any depth, or outside, stays as it is. */
function startingAt(folder: string, rule: Rule): Rule {
  const { tool, specifier = "" } = rule;
  const isRelative = /_files?$/.test(tool ?? "") && /^\.$|\/./.test(specifier) && !/^(\/|~|\*\*)\//.test(specifier);
  return folder && isRelative ? { ...rule, specifier: join("/", literalGlob(folder), specifier) } : rule;
}

/**
 * The ask and deny rules of the user's own settings. Their allow rules were written for sessions that someone watches,
 * so those lift nothing here.
 */
function restrictionsIn(userFolder: string): Omit<Rules, "allow"> {
  const { ask, deny } = readJson(join(userFolder, "settings.json"), Settings).permissions;
  const read = (text: string): Rule[] => {
    const rule = parseRule(text);
    if (!rule) return [];
    // To Claude Code `/path` starts at the settings file's folder, though its author may have meant the project's.
    const isAnchored = rule.tool !== "run_command" && /^\/(?!\/)/.test(rule.specifier ?? "");
    return isAnchored ? [rule, { ...rule, specifier: `/${userFolder}${rule.specifier}` }] : [rule];
  };
  return { ask: ask.flatMap(read), deny: deny.flatMap(read) };
}

/** Adds allow rules to the file that holds the answers of "always". */
export function keepRules(localFile: string, rules: string[]): void {
  const local = readJson(localFile, LocalRules);
  const allow = [...new Set([...local.allow, ...rules])];
  writeAtomically(localFile, `${JSON.stringify({ ...local, allow }, null, 2)}\n`, { flush: true });
}

/** Parses a rule from one of our own files, where a mistake is an error. */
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

/** Reads a file of rules. One that is missing or empty holds none. */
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
