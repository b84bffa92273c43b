// How far each milestone and epic has come.
import { type Group, isComplete, progressInWords } from "../../../workflow/epics.ts";
import type { Board } from "../board.ts";
import { type Document, documentOf } from "../text/document.ts";
import { type Line, span, spread } from "../text/line.ts";
import { wrapText } from "../text/wrap.ts";
import { text } from "./blocks.ts";

const CELLS = 10;

/** A progress bar for each milestone and epic. A line is made only when it comes into view: there may be thousands. */
export function progressDocument({ progress: { milestones, epics } }: Board): Document {
  const end = 1 + milestones.length + epics.length;
  if (end === 1) return documentOf([text("The backlog has no epics or milestones. /plan makes them.")]);
  return {
    first: 0,
    end,
    linesAt(block, width) {
      const group = milestones[block - 1] ?? epics[block - 1 - milestones.length];
      if (!group) return block === 0 ? wrapText("█ accepted  ▒ landed  ░ to come", width, "dim") : [];
      const title = group === milestones[0] ? "Milestones" : group === epics[0] && "Epics";
      return [...(title ? [[], [span(title, "cyan", "bold")]] : []), progressLine(group, width)];
    },
  };
}

function progressLine(group: Group, width: number): Line {
  const { id, title } = group;
  const name = [span(id, "bold"), span(title === id ? "" : ` ${title}`)];
  const figures = [span(progressInWords(group), isComplete(group) ? "green" : "dim")];
  return spread([span("  "), ...bar(group), span(" "), ...name], figures, width);
}

function bar({ stories, landed, accepted, closed }: Group): Line {
  const cells = (amount: number) => Math.floor((CELLS * amount) / Math.max(1, stories.length - closed));
  return [
    span("█".repeat(cells(accepted)), "green"),
    span("▒".repeat(cells(landed) - cells(accepted)), "cyan"),
    span("░".repeat(CELLS - cells(landed)), "dim"),
  ];
}
