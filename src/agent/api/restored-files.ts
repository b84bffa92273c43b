// The parts of files that an agent gets back after a compaction.

import { basename } from "node:path";
import { noteSeen, readText } from "../tools/disk.ts";
import type { Toolbox } from "../tools/tool.ts";
import { linesOf, merged, type Span } from "../tools/used-lines.ts";
import type { ApiRun } from "./provider.ts";

/** The most of the room that one file's edits may take before the others have had their turn. */
const SHARE_FOR_EDITS = 0.1;
const MOST_NAMED = 30;

/**
 * Shows what the agent has read and edited, as it is now, within `room` characters. The places that it edited come
 * first, since they are short. Then comes all that it used of each file: first those that its last step or an open todo
 * names, and otherwise the latest. What `lastStep` shows already is left out.
 */
export async function restoredFiles(
  { host }: ApiRun,
  toolbox: Toolbox,
  room: number,
  lastStep: string,
): Promise<string> {
  const files = [];
  for (const [file, { path, read, edited }] of [...toolbox.usedLines].reverse()) {
    // Permission to edit a file is not permission to see it.
    if (!toolbox.seenFiles.has(file) && (await host.judgeRead(path)) !== "allow") continue;
    const text = await readText(file).catch(() => undefined);
    if (!text) continue;
    const show = (spans: Span[]) => excerpts(path, text, merged(spans), lastStep);
    files.push({ file, path, text, edits: show(edited), all: show([...read, ...edited]), shown: "" });
  }

  const ahead = [lastStep, ...toolbox.todos.flatMap(({ status, content }) => (status === "completed" ? [] : content))];
  const isNext = ({ path }: { path: string }) => Number(ahead.some((text) => text.includes(basename(path))));
  files.sort((a, b) => isNext(b) - isNext(a));

  let left = room;
  for (const part of ["edits", "all"] as const) {
    for (const each of files) {
      const more = each[part].length - each.shown.length;
      if (more > left || (part === "edits" && more > room * SHARE_FOR_EDITS)) continue;
      each.shown = each[part];
      left -= more;
    }
  }

  const shown = files.filter((each) => each.shown !== "");
  for (const { file, path, text } of shown) noteSeen(toolbox, file, path, text);
  const missing = files.filter((each) => each.all !== "" && each.shown === "").slice(0, MOST_NAMED);
  return [...shown.map((each) => each.shown), ...missing.map(({ path }) => `Not shown: ${path}`)].join("\n");
}

function excerpts(path: string, text: string, spans: Span[], known: string): string {
  const lines = linesOf(text);
  const parts = spans.flatMap(([first, end]) => {
    const last = Math.min(end, lines.length);
    const body = lines.slice(first - 1, last).join("");
    if (body === "" || known.includes(`[result] ${body}`)) return [];
    const place = body === text ? "" : ` lines="${first}-${last} of ${lines.length}"`;
    return `<file path="${path}"${place}>\n${body.replace(/\n$/, "")}\n</file>`;
  });
  return parts.join("\n");
}
