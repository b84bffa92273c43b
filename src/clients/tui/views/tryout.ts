// What QA really ran and looked at, as the loop saw it.
import { existsSync } from "node:fs";
import { formatDuration } from "../../../base/time.ts";
import type { RecordPaths } from "../../../record/paths.ts";
import { picturePath } from "../../../record/pictures.ts";
import type { TriedStep, Tryout } from "../../../workflow/progress.ts";
import type { Block } from "../text/document.ts";
import { span } from "../text/line.ts";
import { marked } from "../text/wrap.ts";
import { FAILED, item, PASSED, section, text } from "./blocks.ts";

/** The lines of a step's output that stand below it. The page and `show --json` have all that was kept. */
const LAST_LINES = 4;

export const RAN_NOTHING = "No command and no browser: its verdict rests on reading alone.";

export function tryoutBlocks(paths: RecordPaths, story: string, tryout: Tryout | undefined): Block[] {
  if (!tryout) return [];
  const { steps, pictures, omitted } = tryout;
  const shown = pictures.flatMap(({ file, source }) => {
    const path = picturePath(paths, story, file);
    return [item(span("• ", "dim"), existsSync(path) ? path : `${path} (gone)`), below(source)];
  });
  const how = text(`O on the screen, or \`ralph-tui show ${story} --open\`, shows them.`, "dim");
  return [
    ...section("QA's pictures", shown.length > 0 ? [...shown, how] : []),
    ...section("What QA ran", [
      ...(omitted > 0 ? [text(omittedInWords(omitted), "dim")] : []),
      ...(steps.length > 0 ? steps.flatMap(stepBlocks) : [text(RAN_NOTHING, "yellow")]),
    ]),
  ];
}

export function omittedInWords(omitted: number): string {
  return `The earliest ${omitted} of its calls and pictures were not kept.`;
}

function stepBlocks({ command, ok, ms, output }: TriedStep): Block[] {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  const last = [...(lines.length > LAST_LINES ? ["…"] : []), ...lines.slice(-LAST_LINES)];
  return [item(ok ? PASSED : FAILED, `${command} (${formatDuration(ms)})`), ...last.map(below)];
}

function below(words: string): Block {
  return (width) => marked([span("  ")], words, width, "dim");
}
