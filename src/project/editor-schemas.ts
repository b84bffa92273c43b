// Points an editor at the JSON Schemas. They have no public address, so the project keeps a copy, named by a relative path.
import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { EXIT, messageOf, UserError } from "../base/errors.ts";
import { decode, edited, shownPath } from "../base/yaml/source.ts";
import { agentFolderOf, type Project, packageFile } from "./project.ts";

const MODELINE = /^# *yaml-language-server *: *\$schema=.*/m;

/** Replaces an earlier copy, which an upgrade may have made stale. Returns the copy's path. */
export function copySchema(project: Project, name: "ralph" | "backlog"): string {
  const file = `${name}.schema.json`;
  const copy = join(agentFolderOf(project), "schemas", file);
  try {
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(packageFile("schemas", file), copy);
    return copy;
  } catch (error) {
    const cause = `${shownPath(copy)} could not be written (${messageOf(error)}).`;
    throw new UserError(`${cause} Make its folder writable.`, EXIT.failed);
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
