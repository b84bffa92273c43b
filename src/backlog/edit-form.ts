// A story as a small YAML file for the operator's editor. The file stays until its edit is in the backlog, so no typing is lost.

import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, UserError } from "../base/errors.ts";
import { readStored, writeStored } from "../base/stored-json.ts";
import { parseDocument } from "../base/yaml/document.ts";
import { block } from "../base/yaml/render.ts";
import { check, fields } from "../base/yaml/schema.ts";
import { decode } from "../base/yaml/source.ts";
import { ensureFolder, type RecordPaths } from "../record/paths.ts";
import type { BacklogFile } from "./file.ts";
import { differences, EDITABLE, editStory, type StoryEdit } from "./manage.ts";
import { STORY_FIELDS } from "./parse.ts";

type Form = Pick<typeof STORY_FIELDS, (typeof EDITABLE)[number]>;

const FORM = fields(Object.fromEntries(EDITABLE.map((key) => [key, STORY_FIELDS[key]])) as Form, "refuse");
/** The lines that say what was wrong. They stand last, so that the line numbers in them stay true. */
const FAULT_LINES = /^# ✗.*\n?/gm;

/**
 * Has the operator edit a story with `editFile`, again and again until it is valid. Only the keys that they changed are written.
 * If they give up, the next call goes on with what they typed.
 */
export async function editInEditor(
  file: BacklogFile,
  paths: RecordPaths,
  id: string,
  editFile: (path: string) => Promise<void>,
): Promise<string> {
  const story = file.story(id);
  const form = paths.editForm(id);
  const started = `${form}.json`;
  const unfinished = existsSync(form) ? readStored<{ keys: StoryEdit }>(started)?.keys : undefined;
  if (!unfinished) {
    ensureFolder(paths, dirname(form));
    writeFileSync(form, formOf(id, story));
    writeStored(started, { keys: keysIn(form, id) });
  }
  const before = unfinished ?? keysIn(form, id);
  const typed = () => (existsSync(form) ? readFileSync(form, "utf8") : "").replace(FAULT_LINES, "").trimEnd();

  for (let refused: string | undefined; ; refused = typed()) {
    await editFile(form);
    try {
      const isEmpty = /^\s*$/.test(typed().replace(/^#.*/gm, ""));
      const done = await editStory(file, paths, id, isEmpty ? {} : differences(before, keysIn(form, id)));
      for (const path of [form, started]) rmSync(path, { force: true });
      return done;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const fault = messageOf(error).replace(/^\S*\.yaml:(\d+):\d+/gm, "Line $1:");
      if (typed() === refused)
        throw new UserError(`${fault}\n${id} is as it was. Editing it again brings back what you typed.`);
      writeFileSync(form, `${typed()}\n${fault.replace(/^/gm, "# ✗ ")}\n`);
    }
  }
}

function formOf(id: string, story: Required<StoryEdit>): string {
  const lines = EDITABLE.map((key) => {
    const value = typeof story[key] === "string" ? story[key].trim() : story[key];
    if (String(value) !== "") return `${key}:${block(value, 0)}`;
    // An entry to type over.
    return key === "acceptance" || key === "testing" ? `${key}:\n  - ` : `${key}: `;
  });
  return [`# ${id}. Save and leave to apply your changes; an empty file changes nothing.`, ...lines, ""].join("\n");
}

function keysIn(form: string, id: string): StoryEdit {
  const keys = check(parseDocument(decode(form, readFileSync(form))), FORM, (path) => [id, path]);
  return { ...keys, requires: keys.requires.flat() };
}
