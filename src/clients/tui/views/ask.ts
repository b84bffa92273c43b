// A tool call that waits for the operator. Nothing of it is left out: what is not seen cannot be judged.

import { plain } from "../../../base/text.ts";
import type { Live } from "../../../workflow/live.ts";
import { subjectOf } from "../../../workflow/tool-call.ts";
import { changeLine, changesOf } from "../text/diff.ts";
import { type Block, type Document, documentOf } from "../text/document.ts";
import { type Line, span } from "../text/line.ts";
import { marked } from "../text/wrap.ts";
import { text } from "./blocks.ts";

type OpenAsk = Live["asks"][number];

/** The inputs that the subject and the diff show. */
const SHOWN = ["old_string", "new_string", "content", "edits", "patch"];

export function askTitle({ story, role, tool }: OpenAsk, open: number): Line {
  return [
    span(`Allow ${tool}?`, "yellow"),
    span(open > 1 ? ` 1 of ${open} ·` : "", "yellow"),
    span(` ${story} ${role}`),
  ];
}

/** The whole call: its subject, the rule that stopped it, its other inputs and its diff. */
export function askDocument(ask: OpenAsk): Document {
  const subject = subjectOf(ask);
  const changes = changesOf(ask);
  const others = Object.entries(ask.input).filter(
    ([name, value]) => value !== subject && !(changes.length > 0 && SHOWN.includes(name)),
  );
  const why = [
    labelled("rule:", `${ask.rule}${ask.reason && ` — ${ask.reason}`}`),
    ...(ask.suggestions.length > 0 ? [labelled("always adds:", ask.suggestions.join(", "))] : []),
  ];
  const command = visible(subject).split("\n");
  const what = command.map((line) => text(line, "bold"));
  return documentOf([
    // The reason must not be pushed out of sight by a long command.
    ...(command.length > 3 ? [...why, ...what] : [...(subject ? what : []), ...why]),
    ...others.map(([name, value]) => labelled(`${name}:`, typeof value === "string" ? value : JSON.stringify(value))),
    ...changes.map(changeBlock),
  ]);
}

function labelled(label: string, words: string): Block {
  return (width) => marked([span(`${visible(label)} `, "dim")], visible(words), width);
}

function changeBlock(change: string): Block {
  return (width) => changeLine(visible(change), width);
}

/** The text with each escape character shown as a symbol. Removing a sequence could hide part of a command. */
function visible(words: string): string {
  return plain(words.replaceAll("\x1b", "␛").replace(/[\u0080-\u009f]/g, "�"));
}
