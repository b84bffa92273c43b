// The loop's present state, folded from its events. It is what .ralph-temp/loop.json holds.

import type { ExitCode } from "../base/errors.ts";
import { traitsOf } from "./backends.ts";
import { addUsage, NO_USAGE, type Usage } from "./cost.ts";
import { describe } from "./describe.ts";
import type {
  AdHocRun,
  Ask,
  CommandKind,
  ContextSize,
  Delegated,
  Event,
  EventOf,
  LoopState,
  QueuedStory,
  Session,
} from "./event.ts";
import { addDelegated } from "./event.ts";
import type { Holds } from "./hold.ts";
import type { RoleName } from "./role.ts";
import type { Activity } from "./stages.ts";
import type { Todo } from "./tool-call.ts";

/** The figures of a story's latest stage. */
export interface StageFigures {
  story: string;
  stage: Activity;
  role: RoleName;
  backend?: string;
  model: string;
  attempt: number;
  /** In a hive: who runs it. */
  worker?: string;
  startedAt: string;
  /** The loop's own command that is running now, such as a check. */
  command?: { kind: CommandKind; command: string };
  todos: Todo[];
  context: ContextSize;
  compactions: { before: ContextSize; after: ContextSize }[];
  truncations: number;
  /**
   * What sub-agents read and returned, summed over the stages that this loop has run for the story. Absent until there
   * is any.
   */
  delegated?: Delegated;
  usage: Usage;
  cost: number;
  storyCost: number;
  /** Whether its back end has yet to say anything of its tokens and its cost, and may never. */
  costUnknown?: boolean;
}

export interface Live {
  v: 1;
  session?: Session;
  state: LoopState;
  /** Why the loop paused, waits or stopped, where the operator did not simply ask for it. */
  reason?: string;
  exit?: ExitCode;
  /** The longest wait for the provider, and whose it is. */
  wait?: { until: string; reason: string; story?: string };
  /** How many screens are attached. */
  screens?: number;
  active: StageFigures[];
  /** The stage that ended last, so that its figures stay on the screen. */
  last?: StageFigures;
  /** `delegated` by story, until the story lands. */
  carried?: Record<string, Delegated>;
  asks: (Ask & { story: string; askedAt: string })[];
  holds: Holds;
  /** The merge queue. */
  queue?: QueuedStory[];
  /** The ad-hoc runs whose changes wait to be filed or dropped. */
  errands: AdHocRun[];
  proposals: { id: string; title: string }[];
  /** The latest warning or error that belongs to no story, or other news that must not be missed. */
  notice?: { ts: string; text: string };
  cost: number;
  /** Whether a stage has ended whose cost is unknown. */
  costUnknown?: true;
}

export const NOT_STARTED: Live = {
  v: 1,
  state: "stopped",
  active: [],
  asks: [],
  holds: {},
  errands: [],
  proposals: [],
  cost: 0,
};

/** The state after an event. It is the same object if the event changes nothing. */
export function foldLive(live: Live, event: Event): Live {
  const story = event.story ?? "";
  switch (event.type) {
    case "loop.start": {
      const { v: _v, ts: _ts, type: _type, ...session } = event;
      return { ...NOT_STARTED, session, state: "paused" };
    }
    case "loop.commands": {
      const { setup, format, checks } = event;
      return { ...live, session: live.session && { ...live.session, setup, format, checks } };
    }
    case "loop.screens":
      return { ...live, screens: event.count };
    case "loop.state":
      return { ...live, state: event.state, reason: event.reason };
    case "loop.end":
      return {
        ...live,
        state: "stopped",
        reason: event.reason,
        exit: event.exit,
        active: [],
        asks: [],
        wait: undefined,
        queue: undefined,
      };
    case "queue.changed":
      return { ...live, queue: event.stories };
    case "provider.wait":
      if (live.wait && live.wait.until > event.until) return live;
      return { ...live, wait: { until: event.until, reason: event.reason, story: event.story } };
    case "provider.resume":
      return live.wait?.story === event.story ? { ...live, wait: undefined } : live;
    case "notice":
      return event.level === "info" || story ? live : { ...live, notice: { ts: event.ts, text: event.text } };
    case "pr.comment":
    case "milestone.finished":
      return { ...live, notice: { ts: event.ts, text: [story, describe(event)].filter(Boolean).join(": ") } };
    case "story.held": {
      const { status, kind, reason } = event;
      return { ...live, holds: { ...live.holds, [story]: { status, kind, reason } } };
    }
    case "story.released":
      return { ...live, holds: without(live.holds, story) };
    case "permission.ask": {
      const { id, role, tool, input, rule, reason, suggestions, ts } = event;
      return {
        ...live,
        asks: [...live.asks, { id, story, role, tool, input, rule, reason, suggestions, askedAt: ts }],
      };
    }
    case "permission.answer":
      return { ...live, asks: live.asks.filter((ask) => ask.id !== event.id) };
    case "errand.answered": {
      const { id, request, answer, files } = event;
      // A follow-up replaces what it continues.
      const others = live.errands.filter((run) => run.id !== id);
      if (files.length > 0) return { ...live, errands: [...others, { id, request, answer, files }] };
      return others.length === live.errands.length ? live : { ...live, errands: others };
    }
    case "errand.closed":
      return { ...live, errands: live.errands.filter((run) => run.id !== event.id) };
    case "context.delegated": {
      const delegated = addDelegated(live.carried?.[story], event);
      const updated = (stage: StageFigures) => (stage.story === story ? { ...stage, delegated } : stage);
      const carried = { ...live.carried, [story]: delegated };
      return { ...live, carried, active: live.active.map(updated), last: live.last && updated(live.last) };
    }
    case "story.landed":
      return live.carried?.[story] ? { ...live, carried: without(live.carried, story) } : live;
    case "proposal.ready":
    case "proposal.closed": {
      const others = live.proposals.filter(({ id }) => id !== event.id);
      return { ...live, proposals: "title" in event ? [...others, { id: event.id, title: event.title }] : others };
    }
    case "stage.start":
      return { ...live, active: [...live.active, startedStage(live, event)] };
    case "landing.start":
      return { ...live, active: [...live.active, startedLanding(live, event)] };
    case "stage.end":
    case "landing.end":
      return {
        ...live,
        active: live.active.filter((stage) => stage.story !== story),
        last: live.active.find((stage) => stage.story === story) ?? live.last,
        ...("costUnknown" in event && event.costUnknown && { costUnknown: true }),
      };
    default:
      return foldFigures(live, event);
  }
}

/** Whether the run has cost more than `live.cost` says, by an amount that nobody has told. */
export function isCostPartial({ costUnknown, active }: Live): boolean {
  return costUnknown ?? active.some((stage) => stage.costUnknown);
}

function without<T>(byStory: Readonly<Record<string, T>>, story: string): Record<string, T> {
  return Object.fromEntries(Object.entries(byStory).filter(([id]) => id !== story));
}

const FRESH = { todos: [], context: { tokens: 0 }, compactions: [], truncations: 0, usage: NO_USAGE, cost: 0 };

function startedStage({ carried }: Live, event: EventOf<"stage.start">): StageFigures {
  const { story = "", stage, role, backend, model, attempt, storyCost, worker, ts: startedAt } = event;
  const costUnknown = backend ? traitsOf(backend).mayNotReport : undefined;
  const delegated = carried?.[story];
  return {
    ...FRESH,
    story,
    stage,
    role,
    backend,
    costUnknown,
    model,
    attempt,
    storyCost,
    worker,
    startedAt,
    delegated,
  };
}

/** The figures of a landing. No agent runs, so those of the story's last stage stay on the screen. */
function startedLanding({ last }: Live, { story = "", storyCost, ts }: EventOf<"landing.start">): StageFigures {
  const before = last?.story === story ? last : { ...FRESH, role: "qa-expert" as const, model: "", attempt: 1 };
  return { ...before, story, stage: "land", worker: undefined, storyCost, startedAt: ts };
}

function foldFigures(live: Live, event: Event): Live {
  const stage = live.active.find(({ story }) => story === event.story);
  const change = stage && figuresChangedBy(event, stage);
  if (!change) return live;
  const active = live.active.map((each) => (each === stage ? { ...stage, ...change } : each));
  return { ...live, active, cost: live.cost + (event.type === "model.usage" ? event.cost : 0) };
}

function figuresChangedBy(event: Event, stage: StageFigures): Partial<StageFigures> | undefined {
  // A sub-agent has a context and todos of its own.
  if ("parent" in event && event.parent) return undefined;
  switch (event.type) {
    case "todos.changed":
      return { todos: event.todos };
    case "context.size":
      return {
        context: { tokens: event.tokens, messages: event.messages, window: event.window, compactsAt: event.compactsAt },
      };
    case "context.compacted":
      return {
        context: event.after,
        compactions: [...stage.compactions, { before: event.before, after: event.after }],
      };
    case "tool.end":
      return event.truncated ? { truncations: stage.truncations + 1 } : undefined;
    case "model.usage":
      return {
        usage: addUsage(stage.usage, event.usage),
        cost: stage.cost + event.cost,
        costUnknown: undefined,
        storyCost: stage.storyCost + event.cost,
      };
    case "check.start":
      return { command: { kind: event.kind, command: event.command } };
    case "check.end":
      return { command: undefined };
    default:
      return undefined;
  }
}
