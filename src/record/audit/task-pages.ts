// The pages of a story's folder that are made from its history. TIMELINE.md and TASK-CONTEXT.md only grow instead.

import { sum, union } from "../../base/collections.ts";
import { count, dollars, paragraphs } from "../../base/text.ts";
import { formatDuration } from "../../base/time.ts";
import type { Delegated, EventOf } from "../../workflow/event.ts";
import type { Todo } from "../../workflow/tool-call.ts";
import { bullets, code, inline, labelled, list, page, quote, section } from "./markdown.ts";
import type { RunFacts } from "./run-facts.ts";
import { changesOf, endToEndOf, failuresOf, outcomeOf } from "./run-pages.ts";

export type StoryGoal = NonNullable<EventOf<"stage.briefed">["goal"]>;
export type Landmark = EventOf<"story.transition" | "story.held" | "story.landed" | "story.reverted">;
export type Entry = Landmark | ({ type: "run" } & RunFacts);

export interface Task {
  id: string;
  goal?: StoryGoal;
  /** The story's runs and landmarks, oldest first. */
  history: Entry[];
  /** The sum over all its sub-agents and planning phases. */
  delegated?: Delegated;
}

const BOXES: Record<Todo["status"], string> = { pending: "[ ]", in_progress: "[ ] (under way)", completed: "[x]" };
const NO_PLAN = "No agent has written a todo list.";

export function taskPages(task: Task, goal: StoryGoal): Record<string, string> {
  const runs = task.history.filter((entry) => entry.type === "run");
  return {
    "README.md": readme(task, goal, runs),
    "ACTIVE-CONTEXT.md": page(`Active context: ${task.id}`, activeContext(runs)),
    // Once a planner has run, the file is its plan, which the operator may edit.
    ...(!runs.some(({ stage }) => stage === "plan") && { "PLAN.md": page(`Plan: ${task.id}`, plans(runs) || NO_PLAN) }),
    "CHANGELOG.md": page(
      `Changes: ${task.id}`,
      paragraphs(...task.history.map(changeOf)) || "No change has been saved.",
    ),
  };
}

export function runHeading({ startedAt, role, attempt = 1 }: RunFacts): string {
  return `${startedAt} ${role}${attempt > 1 ? `, attempt ${attempt}` : ""}`;
}

function readme({ id, history }: Task, goal: StoryGoal, runs: RunFacts[]): string {
  const status = history.findLast((entry) => entry.type === "story.transition")?.to;
  const times = history
    .flatMap((entry) => (entry.type === "run" ? [entry.startedAt, entry.lastSeen] : entry.ts))
    .sort();
  const total = (figure: "ms" | "cost") => sum(runs.map((run) => run[figure]));
  const planned = runs.findLast(({ stage, todos }) => stage === "implement" && todos.length > 0);
  const agents = count(runs.filter(({ hasAgent }) => hasAgent).length, "agent run");
  return page(
    `${id}: ${inline(goal.title)}`,
    list([
      `Started: ${times[0]}`,
      `Last activity: ${times.at(-1)}`,
      status && `The loop last moved it to: ${status}`,
      `Spent: ${formatDuration(total("ms"))} and ${dollars(
        total("cost"),
        runs.some((run) => run.costUnknown),
      )} in ${agents}`,
    ]),
    section("Goal", bullets(goal.acceptance) || "The story has no acceptance criteria beyond its title."),
    section(
      "Reasoning",
      paragraphs(quote(goal.description), quote(goal.notes)) || "The story has no description or notes.",
    ),
    section("Plan", planned ? checklist(planned.todos) : "The engineer has written no todo list."),
    section("What happened", ...history.map((entry, index) => accountOf(entry, history[index - 1]))),
  );
}

function accountOf(entry: Entry, previous?: Entry): string {
  switch (entry.type) {
    case "run":
      return paragraphs(
        `### ${runHeading(entry)}`,
        entry.hasAgent ? `On ${code(entry.model ?? "")}; see ${linkTo(entry)}.` : "No agent ran.",
        quote(entry.verdict?.summary),
        labelled("Report", quote(entry.verdict?.report)),
        labelled("End-to-end tests", endToEndOf(entry)),
        labelled("Bugs reported", bullets(entry.verdict?.bugs?.map(({ title }) => title))),
        outcomeOf(entry),
        labelled("Feedback", quote(entry.verdict?.feedback)),
        labelled("Blocked", quote(entry.verdict?.blocked_reason)),
        failuresOf(entry),
        labelled("Warnings", bullets(entry.warnings)),
      );
    case "story.transition": {
      const verdict = previous?.type === "run" ? previous.verdict : undefined;
      const isTold = [verdict?.summary, verdict?.feedback, verdict?.blocked_reason].includes(entry.note);
      return paragraphs(`**${entry.from} → ${entry.to}** at ${entry.ts}`, !isTold && quote(entry.note));
    }
    case "story.held":
      return paragraphs(`**Held** at ${entry.ts}`, quote(entry.reason));
    case "story.landed":
      return `**Landed** as ${code(entry.commit)} at ${entry.ts}`;
    case "story.reverted":
      return `**Reverted** by ${code(entry.commit)} at ${entry.ts}`;
  }
}

function activeContext(runs: RunFacts[]): string {
  const gathered = (field: "learnings" | "decisions" | "assumptions" | "not_checked" | "questions") => {
    const said = runs.flatMap(({ role, verdict }) => verdict?.[field]?.map((text) => `${text} (${role})`) ?? []);
    return bullets(union([], said));
  };
  const body = paragraphs(
    section("Learned", gathered("learnings")),
    section("Decided", gathered("decisions")),
    section("Assumed", gathered("assumptions")),
    section("Not checked", gathered("not_checked")),
    section("Asked", gathered("questions")),
  );
  return body || "No agent has reported anything that it learned, decided or assumed.";
}

function plans(runs: RunFacts[]): string {
  return paragraphs(...runs.map((run) => section(runHeading(run), checklist(run.todos))));
}

function changeOf(entry: Entry): string {
  if (entry.type === "story.landed" || entry.type === "story.reverted") return accountOf(entry);
  if (entry.type !== "run" || entry.files.length === 0) return "";
  return section(
    runHeading(entry),
    quote(entry.verdict?.summary) || outcomeOf(entry),
    changesOf(entry),
    `Checkpoint: ${entry.commits.map((commit) => code(commit)).join(", ")}`,
  );
}

function checklist(todos: Todo[]): string {
  return list(todos.map(({ status, content }) => `${BOXES[status]} ${inline(content)}`));
}

function linkTo({ run }: RunFacts): string {
  return `[its folder](../../runs/${encodeURIComponent(run)}/)`;
}
