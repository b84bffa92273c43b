// The files that `init` writes: ralph.yaml and the backlog from templates/, and the JSON Schemas for editors.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { codeOf, EXIT, messageOf, UserError } from "../base/errors.ts";
import { packageFile } from "../base/files.ts";
import { block, inline } from "../base/yaml/render.ts";
import { decode, edited, shownPath } from "../base/yaml/source.ts";
import type { ProjectCommands, SandboxConfig } from "../workflow/config.ts";
import { CONFIG_FILE } from "./config.ts";
import { agentFolderOf, type Project } from "./project.ts";

/** What `init` has found out. `browser` is ready-made lines of YAML. */
export interface StarterSettings extends ProjectCommands {
  dev?: string;
  browser?: string;
  commitMessage?: string;
  changelog?: string | false;
  sandbox: SandboxConfig["mode"];
}

/** Writes those of ralph.yaml and the backlog that do not exist. */
export function writeStarterFiles(
  { root, backlogFile }: Project,
  { setup, format, checks, dev, browser, commitMessage, changelog, sandbox }: StarterSettings,
): { path: string; isNew: boolean }[] {
  const backlog = relative(root, backlogFile);
  const config = filled(CONFIG_FILE, {
    backlog: backlog === "agent/backlog.yaml" ? undefined : backlog,
    setup,
    format,
    checks: checks.length > 0 ? checks : undefined,
    commit_message: commitMessage,
    changelog: changelog || undefined,
  })
    .replace(/^# changelog:.*/m, (line) => (changelog === false ? "changelog: false" : line))
    .replace(/^# dev:.*/m, (line) => (dev ? `dev:\n  command: ${inline(dev)}\n  ready: /` : line))
    .replace(/^# mcp:.*\n(#.*\n)*/m, (lines) => (browser ? `${browser}\n` : lines))
    .replace(/^ {2}mode: .*/m, `  mode: ${inline(sandbox)}`);
  const stories = template("backlog.yaml").replace(/^project:.*/m, () => `project: ${inline(basename(root))}`);
  const remedy = "Make its folder writable, or put the backlog elsewhere with --backlog FILE.";
  return [createFile(join(root, CONFIG_FILE), config), createFile(backlogFile, stories, remedy)];
}

/** Fills in a template. It shows each key as a comment, `# key: example`, and a value takes the place of that line. */
function filled(name: string, values: Record<string, string | string[] | undefined>): string {
  return template(name).replace(/^# (\w+):.*/gm, (line, key: string) => {
    const value = values[key];
    return value === undefined ? line : `${key}:${block(value, 0)}`;
  });
}

function template(name: string): string {
  return readFileSync(packageFile("templates", name), "utf8");
}

/** Writes a new file, and leaves one that exists as it is. */
export function createFile(path: string, content: string, remedy?: string): { path: string; isNew: boolean } {
  try {
    mkdirSync(dirname(path), { recursive: true });
  } catch (error) {
    throw unwritable(path, error, remedy);
  }
  try {
    writeFileSync(path, content, { flag: "wx" });
    return { path, isNew: true };
  } catch (error) {
    if (codeOf(error) === "EEXIST") return { path, isNew: false };
    throw unwritable(path, error, remedy);
  }
}

export function unwritable(path: string, error: unknown, remedy = "Make its folder writable."): UserError {
  return new UserError(`${path} could not be written (${messageOf(error)}). ${remedy}`, EXIT.failed);
}

const MODELINE = /^# *yaml-language-server *: *\$schema=.*/m;

/**
 * Copies a JSON Schema into the project, since it has no public address, and returns the copy's path. An earlier copy
 * is replaced, as an upgrade may have made it stale.
 */
export function copySchema(project: Project, name: "ralph" | "backlog"): string {
  const file = `${name}.schema.json`;
  const copy = join(agentFolderOf(project), "schemas", file);
  try {
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(packageFile("schemas", file), copy);
    return copy;
  } catch (error) {
    throw unwritable(shownPath(copy), error);
  }
}

/** The YAML file's bytes with a first line that names `schema`, unless it names one already. */
export function withModeline(path: string, bytes: Buffer, schema: string): Buffer {
  const source = decode(path, bytes);
  // A comment would make a file that is written as JSON unreadable to other programs.
  if (MODELINE.test(source.text) || /^\s*\{/.test(source.text)) return bytes;
  const text = `# yaml-language-server: $schema=${relative(dirname(path), schema)}\n`;
  return edited(source, [{ start: 0, end: 0, text }]);
}
