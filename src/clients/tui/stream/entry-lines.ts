// How each entry of a stream looks, on the screen and in `tail`.

import { count, dollars, oneLine, plain } from "../../../base/text.ts";
import { formatDuration } from "../../../base/time.ts";
import { describe } from "../../../workflow/describe.ts";
import type { Event, EventOf } from "../../../workflow/event.ts";
import { subjectOf } from "../../../workflow/tool-call.ts";
import { reportOf } from "../../../workflow/verdict.ts";
import { withoutAttachments } from "../attachments.ts";
import { stageName } from "../route.ts";
import { delegatedInWords } from "../text/delegated.ts";
import { changeLine, changesOf } from "../text/diff.ts";
import { clip, fit, type Line, lineWidth, type Style, span, spread } from "../text/line.ts";
import { markdown } from "../text/markdown.ts";
import { firstLines, hang, marked, wrapText } from "../text/wrap.ts";
import type { Entry } from "./transcript.ts";

/** How many lines of each kind a folded entry shows. */
const FOLDED = { diff: 8, failure: 3, check: 6, thinking: 2 };
const INDENT = [span("  ")];
const GUTTER = [span("  │ ", "dim")];

type Mark = [mark: string, ...styles: Style[]];

/** The marks of a stage's results. Any other result is a failure. */
const RESULT_MARKS: Record<string, [mark: string, colour: Style]> = {
  complete: ["✓", "green"],
  approved: ["✓", "green"],
  diagnosed: ["✓", "green"],
  skipped: ["○", "yellow"],
};

const EVENT_MARKS: Partial<Record<Event["type"], Mark>> = {
  "story.landed": ["●", "green", "bold"],
  "story.reverted": ["←", "yellow"],
  "story.replaced": ["!", "yellow"],
  "story.held": ["⊘", "yellow"],
  "bugs.filed": ["+", "red"],
  "ideas.filed": ["+", "magenta"],
  "questions.filed": ["?", "yellow"],
  "context.compacted": ["≡", "magenta"],
  "provider.wait": ["◌", "yellow"],
  "permission.decision": ["✗", "red"],
  "operator.steer": ["»", "magenta", "bold"],
  "operator.edited": ["»", "magenta", "bold"],
  "plan.ready": ["?", "yellow"],
  "plan.approved": ["✓", "green"],
  "plan.returned": ["»", "magenta", "bold"],
  "pr.opened": ["↑", "cyan"],
  "pr.returned": ["←", "yellow"],
  "pr.comment": ["!", "yellow"],
};

const NOTICES: Record<"info" | "warning" | "error", Mark> = {
  info: ["·", "dim"],
  warning: ["!", "yellow"],
  error: ["!", "red"],
};

/** Lays one entry of the output out. A call that is not `expanded` is folded to a few lines. */
export function entryLines(entry: Entry, width: number, expanded: boolean): Line[] {
  if (!entry.parent) return ownLines(entry, width, expanded);
  const lines = ownLines(entry, width - lineWidth(GUTTER), expanded).filter((line) => line.length > 0);
  return hang(GUTTER, lines, GUTTER);
}

function ownLines(entry: Entry, width: number, expanded: boolean): Line[] {
  switch (entry.kind) {
    case "agent.text": {
      const lines = markdown(entry.text, width);
      return entry.continues || lines.length === 0 ? lines : [[], ...lines];
    }
    case "agent.thinking": {
      const lines = wrapText(entry.text.trim(), width, "dim", "italic");
      if (entry.continues) return expanded ? lines : [];
      return [[], ...(expanded ? lines : firstLines(lines, FOLDED.thinking))];
    }
    case "tool":
      return toolLines(entry, width, expanded);
    case "check":
      return checkLines(entry, width, expanded);
    case "event":
      return eventLines(entry.event, width);
  }
}

function toolLines({ call, result }: Extract<Entry, { kind: "tool" }>, width: number, expanded: boolean): Line[] {
  const subject = subjectOf(call) || currentTodo(call.input.todos);
  const changes = changesOf(call);
  const output = plain(result?.output ?? "").trim();
  const name = [span("› ", "dim"), span(call.tool, "blue"), span(` ${oneLine(subject, width * 2)}`)];
  const gist = result?.ok ? gistOf(call.tool, changes, output) : "";
  const right = outcome(result, lineWidth(name) + gist.length + 10 <= width ? gist : "");
  const isCut = lineWidth(name) + lineWidth(right) >= width || subject.includes("\n");

  const shown = expanded ? changes : changes.slice(0, FOLDED.diff * 4);
  const diff = shown.flatMap((change) => (expanded ? changeLine(change, width - 2) : clippedChange(change, width - 2)));
  const hidden = changes.length - FOLDED.diff + 1;
  const more = [span(`… ${hidden} more lines`, "dim")];
  const body = [
    ...(expanded && isCut ? wrapText(subject, width - 2) : []),
    ...(expanded || hidden <= 1 ? diff : [...diff.slice(0, FOLDED.diff - 1), more]),
    ...(output && expanded ? wrapText(output, width - 2, "dim") : []),
    ...(output && !expanded && !result?.ok ? lastLines(failuresIn(output), FOLDED.failure, width - 2) : []),
  ];
  return [spread(name, right, width), ...hang(INDENT, body)];
}

function currentTodo(todos: unknown): string {
  const current = Array.isArray(todos) && todos.find((todo) => todo?.status === "in_progress");
  return typeof current?.content === "string" ? current.content : "";
}

function clippedChange(change: string, width: number): Line[] {
  return changeLine(change.slice(0, width * 2), Number.POSITIVE_INFINITY).map((line) => clip(line, width));
}

/** A result in a few characters. */
function gistOf(tool: string, changes: string[], output: string): string {
  const signs = (sign: string) => changes.filter((change) => change.startsWith(sign)).length;
  if (changes.length > 0) return tool === "write_file" ? `+${signs("+")}` : `+${signs("+")} -${signs("-")}`;
  if (output === "" || tool === "todo_write" || tool === "submit_verdict") return "";
  const lines = output.split("\n");
  if (tool === "run_tests") return /\d+ passed, \d+ failed/.exec(lines[0] ?? "")?.[0] ?? "";
  return lines.length === 1 && output.length <= 24 ? output : count(lines.length, "line");
}

/** The end of a call's first line: that it is running, or how it ended and how long it took. */
function outcome(result: { ok: boolean; ms: number } | undefined, gist = ""): Line {
  if (!result) return [span("◆", "cyan")];
  const mark = result.ok ? span("✓", "green") : span("✗", "red");
  return [span(gist && `${gist} `, "dim"), mark, span(` ${formatDuration(result.ms)}`, "dim")];
}

function checkLines(entry: Extract<Entry, { kind: "check" }>, width: number, expanded: boolean): Line[] {
  const { kind, command } = entry.result ?? entry.check;
  const name = [span("$ ", "dim"), span(kind, "magenta"), span(` ${oneLine(command)}`)];
  const output = plain(entry.output).trimEnd();
  const tail = () => lastLines(output, entry.result?.ok ? 1 : FOLDED.check, width - 2);
  const body = output === "" ? [] : expanded ? wrapText(output, width - 2, "dim") : tail();
  return [spread(name, outcome(entry.result), width), ...hang(INDENT, body)];
}

/** The first lines of a failed command's output that name a failure, and its last line. With none, all of it. */
function failuresIn(output: string): string {
  const lines = output.split("\n");
  const failures = lines.slice(0, -1).filter((line) => /error|fail|not ok|[✗✖×]/i.test(line));
  return failures.length > 0 ? [...failures.slice(0, FOLDED.failure - 1), lines.at(-1)].join("\n") : output;
}

function lastLines(output: string, max: number, width: number): Line[] {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  return lines.slice(-max).map((line) => clip([span(line.slice(0, width * 2), "dim")], width));
}

function eventLines(event: Event, width: number): Line[] {
  // "The plan is ready" stands just above, and each restart holds the story again.
  if (event.type === "story.held" && event.kind === "plan") return [];
  switch (event.type) {
    case "stage.start": {
      const attempt = event.attempt > 1 ? ` · attempt ${event.attempt}` : "";
      const name = stageName(event.stage);
      const note = event.role === name ? attempt : ` ${event.role}${attempt}`;
      return rule(name, name.length + note.length + 4 <= width ? note : attempt, width);
    }
    case "landing.start":
      return rule("land", "", width);
    case "stage.end":
      return stageEndLines(event, width);
    case "story.transition": {
      const note = oneLine(event.note, event.to === "blocked" ? 600 : width * 2);
      const lines = markedAs(["·", "dim"], `${event.from} → ${event.to}${note && `: ${note}`}`, width);
      return event.to === "blocked" ? lines : firstLines(lines, 3);
    }
    case "errand.answered": {
      const files = event.files.length > 0 ? wrapText(`Changed: ${event.files.join(", ")}`, width, "yellow") : [];
      const request = markedAs(["»", "magenta"], oneLine(withoutAttachments(event.request), 200), width);
      return [...rule("answer", "", width), ...request, ...markdown(event.answer, width), ...files];
    }
    case "permission.ask":
      // The call itself stands just above.
      return markedAs(["?", "yellow"], `needs approval, as request ${event.id} (${event.rule})`, width);
    case "context.delegated":
      return markedAs(["≡", "dim"], `${event.role} ${delegatedInWords(event)}`, width);
    case "errand.closed":
      return wrapText(event.filedAs ? `Filed as ${event.filedAs}.` : "Its changes were dropped.", width, "dim");
    default: {
      const words = describe(
        event.type === "operator.steer" ? { ...event, text: withoutAttachments(event.text) } : event,
      );
      const level = event.type === "notice" ? event.level : "info";
      return words ? markedAs(EVENT_MARKS[event.type] ?? NOTICES[level], words, width) : [];
    }
  }
}

function stageEndLines(event: EventOf<"stage.end">, width: number): Line[] {
  const { verdict, result, stage } = event;
  const [mark, colour] = RESULT_MARKS[result] ?? ["✗", "red"];
  const figures = [span(`${formatDuration(event.ms)} · ${dollars(event.cost, event.costUnknown)}`, "dim")];
  // An ask's summary follows as its answer, and a story's questions follow as they are filed.
  const questions = verdict?.questions?.map((question) => `**Question:** ${question}`) ?? [];
  const said = stage === "errand" ? questions : [verdict && reportOf(verdict)];
  const words = said.flatMap((text) => (text ? markdown(text, width - 2) : []));
  const title = [span(`${mark} ${result}`, colour, "bold")];
  const fits = lineWidth(title) + lineWidth(figures) < width;
  const head = fits ? [spread(title, figures, width)] : markedAs([mark, colour], result, width);
  return [[], ...head, ...hang(INDENT, words)];
}

/** Words beside a mark, both in the mark's styles. */
function markedAs([mark, ...styles]: Mark, words: string, width: number): Line[] {
  return marked([span(`${mark} `, ...styles)], words, width, ...styles);
}

/** A heading set into a horizontal line. */
function rule(name: string, note: string, width: number): Line[] {
  const title = [span("── ", "dim"), span(name, "bold"), span(`${note} `, "dim")];
  return [[], fit(title, width, span("─", "dim"))];
}
