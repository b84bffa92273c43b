// The text of every notification. The words of agents and commands in it are made fit for a chat: short, and with no
// secret, path, code or mention.

import { EXIT, type ExitCode } from "../../base/errors.ts";
import { redactor } from "../../base/secrets.ts";
import { oneLine, plain } from "../../base/text.ts";
import type { Event, EventOf, Session } from "../../workflow/event.ts";
import type { Status } from "../../workflow/story.ts";

export interface Setting extends Pick<Session, "project" | "base" | "mode"> {
  titleOf(id: string): string;
}

type Transition = EventOf<"story.transition">;
type Move = `${Status | "any"} → ${Status | "any"}`;

const MOVES: Partial<Record<Move, (event: Transition, setting: Setting) => string>> = {
  "todo → in_progress": ({ note }) => said("Starting", title(note)),
  "in_progress → review": ({ note }) => said("Implementation complete", gist(note)),
  "review → testing": () => "Code review approved.",
  "review → in_progress": ({ note }) => said("Changes requested", gist(note)),
  "testing → uat": (event, setting) => `QA approved. ${merged(event, setting)}`,
  "testing → in_progress": ({ note, cause }) =>
    cause === "pull_request"
      ? stopped(gist(note.split("\n", 1).join()))
      : cause === "operator"
        ? "Changes requested by the operator."
        : said("QA found issues", gist(note)),
  "uat → in_progress": rework,
  "uat_feedback → in_progress": rework,
  "any → uat": merged,
  // A reason says what is blocked, why, and what is needed.
  "any → blocked": ({ note }) => stopped(gist(numbered(note), 3)),
};

const ENDINGS_FOR_A_PERSON: ExitCode[] = [EXIT.failed, EXIT.usage, EXIT.needsPerson, EXIT.limit];

/** The most characters of a list. It leaves room for the rest of the message in Discord's 2,000. */
const LONGEST_LIST = 1700;

const TEXTS: { [Type in Event["type"]]?: (event: EventOf<Type>, setting: Setting) => string | false } = {
  "story.transition": (event, setting) => {
    const { story = "", from, to, note } = event;
    const words = (MOVES[`${from} → ${to}`] ?? MOVES[`any → ${to}`])?.(event, setting) ?? stopped(gist(note));
    return `${name(story)}: ${from} → ${to}. ${words}`;
  },
  "story.landed": ({ story = "" }, { mode, base }) =>
    mode === "ci" && `${name(story)}: Committed and merged to ${name(base)}.`,
  "story.held": ({ story = "", status, kind, reason }) =>
    kind === "landing"
      ? `${name(story)}: QA approved. It waits for your approval to land.`
      : kind !== "remote" && `${name(story)}: ${said(`Held at ${status}`, gist(numbered(reason)))}`,
  "pr.opened": ({ story, url }) => story !== undefined && `${name(story)}: QA approved. Pull request opened: ${url}`,
  "issue.opened": ({ story = "", url }) => `${name(story)}: Its pull request keeps failing. Issue opened: ${url}`,
  "bugs.filed": ({ source, bugs }) => {
    const tickets = bugs.map((bug) => `${bug.id} (${source === "sweep" ? described(bug, 2) : title(bug.title)})`);
    const origin = source === "sweep" ? "QA sweep" : "QA E2E failures";
    return bugs.length > 0 && `${origin}: filed ${bugs.length} new ticket(s): ${list(tickets)}. See backlog.yaml.`;
  },
  "ideas.filed": ({ role, ideas }) => {
    const origin = role === "qa-expert" ? "qa-expert sweep" : role;
    return ideas.length > 0 && said(`New ideas from ${origin}`, list(ideas.map((idea) => described(idea, 1))));
  },
  "questions.filed": ({ role, questions }) =>
    questions.length > 0 &&
    `New questions from ${role}: ${list(questions.map(({ id, text }) => `${id} (${gist(text)})`))}. See QUESTIONS.md.`,
  "permission.ask": ({ waits }) => waits && "Input needed — waiting for approval.",
  "provider.overage": () => "The subscription is now drawing on extra usage, which is billed.",
  "loop.idle": () => "No eligible stories — backlog is empty or fully blocked.",
  "loop.state": ({ state, reason }) => state === "paused" && reason !== undefined && said("Loop paused", gist(reason)),
  "loop.end": ({ exit, reason }) => ENDINGS_FOR_A_PERSON.includes(exit) && said("Loop stopped", gist(reason)),
};

/** The notification for an event, or undefined if the event calls for none. */
export function messageFor<Type extends Event["type"]>(
  event: EventOf<Type> & { type: Type },
  setting: Setting,
): string | undefined {
  const text = TEXTS[event.type as Type]?.(event, setting);
  return text ? `[${name(setting.project)}] ${text.trim()}` : undefined;
}

function merged({ story = "" }: Transition, { base, titleOf }: Setting): string {
  return `${title(titleOf(story)) || name(story)} merged to ${name(base)}, awaiting user acceptance.`;
}

/** Replaces the link to a pull request at the end of a reason with its number, since links are hidden. */
function numbered(reason: string): string {
  return reason.replace(/:? https:\S+\/pull\/(\d+)$/, " (#$1)");
}

function rework({ note }: Transition): string {
  return said("UAT feedback received", gist(note.replace(/^UAT feedback: /, "")));
}

function described(item: { title: string; description: string }, sentences: number): string {
  return [title(item.title), gist(item.description, sentences)].filter(Boolean).join(" — ");
}

function said(lead: string, words: string): string {
  return stopped(words ? `${lead}: ${words}` : lead);
}

function stopped(words: string): string {
  return /[^!?…]$/.test(words) ? `${words}.` : words;
}

function list(items: string[]): string {
  let length = 0;
  const shown = items.filter((item) => {
    length += item.length + 2;
    return length <= LONGEST_LIST;
  });
  return shown.join(", ") + (shown.length < items.length ? ` and ${items.length - shown.length} more` : "");
}

type Rewrite = [pattern: RegExp, replacement: string];

const OUTPUT_AND_CODE: Rewrite[] = [
  [/`.*`(?= failed with exit code | was stopped after )/g, "A command"],
  [/( failed with exit code \w+| was stopped after [^:]*| hook refused this change|, then resume):[\s\S]*/, "$1."],
  [/(```|~~~)[\s\S]*?(?:\1|$)/g, ""],
  [/^[ \t]*(?:[-*•]|\d+[.)]) +/gm, ""],
  [/^(?:#+ |\$ | {4}|\t|\s*at .*:\d).*|^.*(?:\{|\);)[ \t]*$|^[ \t]*\}.*|^.* = .*;[ \t]*$/gm, ""],
  [/`([A-Za-z][a-z]*)`|\*\*/g, "$1"],
  [/`[^`\s]*(?:\/|\.\w{1,4}\b)[^`\s()]*`/g, "[path]"],
  [/`+[^`]*`*/g, "[code]"],
  [/\b[a-z][\w+]*:\/\/\S*[^\s.,;)]/gi, "[link]"],
  [
    /(?<![\w.$])[\w.$]+\((?!s\))(?:[^()\n]|\([^()\n]*\))*\)|\{[^\n]*\}|\S+ (?:[=!]==?|=>|&&|\|\||:?=) \S*[^\s.,]/g,
    "[code]",
  ],
  // A list's items become sentences.
  [/(?<=[^\s.!?:;,])[ \t]*\n\s*(?=[A-Z[])/g, ". "],
];

const PLAIN_WORD = "(?:[A-Z]+|[A-Z]?[a-z][a-z+-]*)";
const USUAL_FOLDERS =
  "src|lib|apps?|api|bin|cmd|pkg|internal|packages|components|pages|utils|tests?|spec|docs|scripts|config|dist|assets|public|vendor|frontend|backend|home|usr|var|etc|tmp";
/** Matches words such as "light/dark", which real titles have about as often as a path. */
const ALTERNATIVES = new RegExp(`^(?!(?:.*/)?(?:${USUAL_FOLDERS})(?:/|$))${PLAIN_WORD}(?:/${PLAIN_WORD})+$`);

/** The replacements for single words. The first row that matches is used. */
const WORDS: Rewrite[] = [
  [ALTERNATIVES, "$&"],
  [/^(?:[\d./]+|(?:ralph|backlog)\.yaml|limits\.\w+|(?:Node|Next|Vue)\.js)$/, "$&"],
  [/^.*[/\\].*$|^\.[a-z].*$|^.*\w\.[A-Za-z]\w{1,5}(?:[:#].*)?$|^[\w-]{2,}\.[a-z](?::.*)?$/, "[path]"],
  [/^.*\w(?:=|::|->).+$/, "[code]"],
  [/^(?=.*\d)(?=.*[A-Za-z]).*[A-Za-z0-9+]{20}.*$/, "[redacted]"],
];

const redact = redactor([]);
/** How much of a text is cleaned. Only the start is ever shown, and this bounds the patterns' work. */
const MOST_READ = 4000;
const LONGEST_GIST = 240;
const LONGEST_TITLE = 120;

/** The first sentences of a text, without the last full stop. */
export function gist(text: string, sentences = 2): string {
  const first = cleaned(text).split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.) /, sentences);
  return unstopped(oneLine(first.join(" "), LONGEST_GIST));
}

export function title(text: string): string {
  return unstopped(oneLine(cleaned(text), LONGEST_TITLE));
}

/**
 * Shortens a name that the operator chose, and removes mentions. Unlike other text it may well have a slash or a dot in
 * it.
 */
export function name(text: string): string {
  return oneLine(unmentioned(text), LONGEST_TITLE);
}

function cleaned(text: string): string {
  const start = plain(redact(text)).trim().slice(0, MOST_READ);
  const prose = OUTPUT_AND_CODE.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), start);
  return oneLine(unmentioned(prose)).replace(/[^\s("'“](?:\S*[^\s.,;:!?)"'”])?/g, (word) => {
    const row = WORDS.find(([pattern]) => pattern.test(word));
    return row ? word.replace(...row) : word;
  });
}

function unmentioned(text: string): string {
  return text.replace(/<[@#][!&]?\d+>/g, "someone").replace(/(?<!\w)@+|@+(?=everyone|here)/g, "");
}

function unstopped(text: string): string {
  return text.replace(/[\s.:;,]+$/, "");
}
