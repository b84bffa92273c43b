import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BacklogFile } from "../../src/backlog/file.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

/** A backlog with this content, in the agent/ folder of a project called shop. */
export function backlogWith(content, archive?) {
  const path = join(temporaryFolder(), "shop/agent/backlog.yaml");
  writeFiles(dirname(path), { "backlog.yaml": content, ...(archive && { "backlog_done.yaml": archive }) });
  return {
    path,
    file: new BacklogFile(path),
    text: () => readFileSync(path, "utf8"),
    bytes: () => readFileSync(path),
    save: (next) => writeFileSync(path, next),
  };
}

/** The ways that editors save one text. */
export const SAVED_AS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a BOM": (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  CR: (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "UTF-16LE with CRLF": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "UTF-16LE without a BOM": (text) => Buffer.from(text, "utf16le"),
};
