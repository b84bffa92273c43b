// The pieces that pages are made of.
import type { Member } from "../../../workflow/epics.ts";
import { countsAsLanded } from "../../../workflow/story.ts";
import type { Block } from "../text/document.ts";
import { type Span, type Style, span } from "../text/line.ts";
import { markdown } from "../text/markdown.ts";
import { hang, marked, wrapText } from "../text/wrap.ts";

export const [PASSED, FAILED, UNKNOWN] = [span("✓ ", "green"), span("✗ ", "red"), span("? ", "yellow")];

/** A title with its content indented below it, or nothing if there is no content. */
export function section(title: string, content: Block[], colour: Style = "cyan"): Block[] {
  if (content.length === 0) return [];
  return [() => [[], [span(title, colour, "bold")]], ...content.map(indented)];
}

function indented(block: Block): Block {
  return (width) => hang([span("  ")], block(width - 2));
}

export const EMPTY_LINE: Block = () => [[]];

export function text(words: string, ...styles: Style[]): Block {
  return (width) => wrapText(words, width, ...styles);
}

/** Markdown, or nothing if there are no words. */
export function prose(words: string | undefined): Block[] {
  return words ? [(width) => markdown(words, width)] : [];
}

/** Text that wraps beside a mark. */
export function item(mark: Span, words: string, ...styles: Style[]): Block {
  return (width) => marked([mark], words.trim(), width, ...styles);
}

export function bullets(items: string[]): Block[] {
  return items.map((words) => item(span("• ", "dim"), words));
}

export function storyItem({ id, title, status }: Member): Block {
  return item(
    countsAsLanded(status) ? PASSED : span(status === "closed" ? "– " : "○ ", "dim"),
    `${id} ${title} (${status})`,
  );
}
