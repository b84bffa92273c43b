// The text of every notification.

import { EXIT, type ExitCode } from "../../base/errors.ts";
import type { Event, EventOf, Session } from "../../workflow/event.ts";
import type { Status } from "../../workflow/story.ts";
import { gist, name, title } from "./chat-text.ts";

/** What messages say of the loop, besides what their event holds. */
export interface LoopFacts extends Pick<Session, "project" | "base" | "mode"> {
  titleOf(id: string): string;
}

type Transition = EventOf<"story.transition">;
type Move = `${Status | "any"} → ${Status | "any"}`;

/** What follows each change of status. Any other is followed by its reason. */
const MOVES: Partial<Record<Move, (event: Transition, loop: LoopFacts) => string>> = {
  "todo → in_progress": ({ note }) => sentence("Starting", title(note)),
  "in_progress → review": ({ note }) => sentence("Implementation complete", gist(note)),
  "review → testing": () => "Code review approved.",
  "review → in_progress": ({ note }) => sentence("Changes requested", gist(note)),
  "testing → uat": (event, loop) => `QA approved. ${merged(event, loop)}`,
  "testing → in_progress": sentBackFromTesting,
  "uat → in_progress": rework,
  "uat_feedback → in_progress": rework,
  "any → uat": merged,
  // A reason says what is blocked, why, and what is needed.
  "any → blocked": ({ note }) => withFullStop(gist(withRequestNumber(note), 3)),
};

const ENDINGS_FOR_A_PERSON: ExitCode[] = [EXIT.failed, EXIT.usage, EXIT.needsPerson, EXIT.limit];

/** The most characters of a list. It leaves room for the rest of the message in Discord's 2,000. */
const LONGEST_LIST = 1700;

/** The text for each type of event. False means that this one calls for none. */
const TEXTS: { [Type in Event["type"]]?: (event: EventOf<Type>, loop: LoopFacts) => string | false } = {
  "story.transition": (event, loop) => {
    const { story = "", from, to, note } = event;
    const words = (MOVES[`${from} → ${to}`] ?? MOVES[`any → ${to}`])?.(event, loop) ?? withFullStop(gist(note));
    return `${name(story)}: ${from} → ${to}. ${words}`;
  },
  "story.landed": ({ story = "" }, { mode, base }) =>
    mode === "ci" && `${name(story)}: Committed and merged to ${name(base)}.`,
  "story.held": ({ story = "", status, kind, reason }) =>
    kind === "landing"
      ? `${name(story)}: QA approved. It waits for your approval to land.`
      : kind !== "remote" && `${name(story)}: ${sentence(`Held at ${status}`, gist(withRequestNumber(reason)))}`,
  "pr.opened": ({ story, url }) => story !== undefined && `${name(story)}: QA approved. Pull request opened: ${url}`,
  "issue.opened": ({ story = "", url }) => `${name(story)}: Its pull request keeps failing. Issue opened: ${url}`,
  "bugs.filed": ({ source, bugs }) => {
    const tickets = bugs.map((bug) => `${bug.id} (${source === "sweep" ? described(bug, 2) : title(bug.title)})`);
    const origin = source === "sweep" ? "QA sweep" : "QA E2E failures";
    return bugs.length > 0 && `${origin}: filed ${bugs.length} new ticket(s): ${list(tickets)}. See backlog.yaml.`;
  },
  "ideas.filed": ({ role, ideas }) => {
    const origin = role === "qa-expert" ? "qa-expert sweep" : role;
    return ideas.length > 0 && sentence(`New ideas from ${origin}`, list(ideas.map((idea) => described(idea, 1))));
  },
  "questions.filed": ({ role, questions }) =>
    questions.length > 0 &&
    `New questions from ${role}: ${list(questions.map(({ id, text }) => `${id} (${gist(text)})`))}. See QUESTIONS.md.`,
  "permission.ask": ({ waits }) => waits && "Input needed — waiting for approval.",
  "provider.overage": () => "The subscription is now drawing on extra usage, which is billed.",
  "loop.idle": () => "No eligible stories — backlog is empty or fully blocked.",
  "loop.state": ({ state, reason }) =>
    state === "paused" && reason !== undefined && sentence("Loop paused", gist(reason)),
  "loop.end": ({ exit, reason }) => ENDINGS_FOR_A_PERSON.includes(exit) && sentence("Loop stopped", gist(reason)),
};

/** The notification for an event, or undefined if the event calls for none. */
export function messageFor<Type extends Event["type"]>(
  event: EventOf<Type> & { type: Type },
  loop: LoopFacts,
): string | undefined {
  const text = TEXTS[event.type as Type]?.(event, loop);
  return text ? `[${name(loop.project)}] ${text.trim()}` : undefined;
}

function merged({ story = "" }: Transition, { base, titleOf }: LoopFacts): string {
  return `${title(titleOf(story)) || name(story)} merged to ${name(base)}, awaiting user acceptance.`;
}

/** Replaces the link to a pull request at the end of a reason with its number, since links are hidden. */
function withRequestNumber(reason: string): string {
  return reason.replace(/:? https:\S+\/pull\/(\d+)$/, " (#$1)");
}

function sentBackFromTesting({ note, cause }: Transition): string {
  if (cause === "pull_request") return withFullStop(gist(note.split("\n", 1).join()));
  return cause === "operator" ? "Changes requested by the operator." : sentence("QA found issues", gist(note));
}

function rework({ note }: Transition): string {
  return sentence("UAT feedback received", gist(note.replace(/^UAT feedback: /, "")));
}

function described(item: { title: string; description: string }, sentences: number): string {
  return [title(item.title), gist(item.description, sentences)].filter(Boolean).join(" — ");
}

/** "Lead: words.", or the lead alone if there are no words. */
function sentence(lead: string, words: string): string {
  return withFullStop(words ? `${lead}: ${words}` : lead);
}

function withFullStop(words: string): string {
  return /[^!?…]$/.test(words) ? `${words}.` : words;
}

/** Joins as many items as fit in a message, and counts the rest. */
function list(items: string[]): string {
  let length = 0;
  const shown = items.filter((item) => {
    length += item.length + 2;
    return length <= LONGEST_LIST;
  });
  return shown.join(", ") + (shown.length < items.length ? ` and ${items.length - shown.length} more` : "");
}
