import { diffLines } from "diff";
import type { ToolCall } from "../../../workflow/tool-call.ts";
import { type Line, type Style, span } from "./line.ts";
import { marked } from "./wrap.ts";

const LONGEST_COMPARISON_MS = 50;

/** An added, removed or unchanged line, wrapped so that none of it is hidden. */
export function changeLine(text: string, width: number): Line[] {
  const styles: Style[] = text.startsWith("+") ? ["green"] : text.startsWith("-") ? ["red"] : [];
  return marked([span(text.charAt(0), ...styles)], text.slice(1), width, ...styles);
}

/** What a call would do to a file, as lines that start with +, - or a space. Empty for a call that edits nothing. */
export function changesOf({ tool, input }: ToolCall): string[] {
  if (tool === "write_file" && typeof input.content === "string") return signed("+", input.content);
  if (tool === "patch_file" && typeof input.patch === "string")
    return input.patch
      .trimEnd()
      .split(/\r\n?|\n/)
      .map(inPatch);
  if (tool !== "edit_file" && tool !== "bulk_file_operations") return [];
  const edits: unknown[] = Array.isArray(input.edits) ? input.edits : [input];
  return edits.flatMap((edit) => {
    const { path, old_string: before, new_string: after, replace_all: isEverywhere } = Object(edit);
    if (typeof before !== "string" || typeof after !== "string") return [];
    const changes = diffLines(before, after, { timeout: LONGEST_COMPARISON_MS, ignoreNewlineAtEof: true });
    const lines = changes?.flatMap(({ added, removed, value }) => signed(added ? "+" : removed ? "-" : " ", value));
    const heading = tool === "bulk_file_operations" ? [` @@ ${path}${isEverywhere ? ", every occurrence" : ""}`] : [];
    return [...heading, ...(lines ?? [...signed("-", before), ...signed("+", after)])];
  });
}

/** A patch's line as a change. Its headers count as unchanged, though some start with a sign. */
function inPatch(line: string): string {
  return /^[-+ ]/.test(line) && !/^(--- (a\/|\/dev)|\+\+\+ (b\/|\/dev))/.test(line) ? line : ` ${line}`;
}

function signed(sign: string, text: string): string[] {
  return text
    .replace(/\r?\n$/, "")
    .split(/\r\n?|\n/)
    .map((line) => sign + line);
}
