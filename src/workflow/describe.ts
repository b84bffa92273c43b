// Events in words, for logs, timelines and the screen.

import { count, dollars, headAndTail, oneLine, thousands } from "../base/text.ts";
import { formatDuration } from "../base/time.ts";
import { OWN_DEFAULT, traitsOf } from "./backends.ts";
import type { ProjectCommands } from "./config.ts";
import type { ContextSize, Event, QueuedStory, Session } from "./event.ts";
import type { Outcome } from "./outcome.ts";
import type { PhaseResult } from "./planning.ts";
import { subjectOf } from "./tool-call.ts";
import type { Verdict } from "./verdict.ts";

const LONGEST_LINE = 600;
const LONGEST_WHY = 400;

/** One plain line about an event for a log or a timeline, or undefined if it is too small a step to mention. */
export function describe(event: Event): string | undefined {
  const line = wordsFor(event);
  return line && oneLine(line, LONGEST_LINE);
}

function wordsFor(event: Event): string | undefined {
  switch (event.type) {
    case "loop.start":
      if (event.hive)
        return `${event.project} on ${event.base}, with the hive ${event.hive}; ${commandsInWords(event)}`;
      return `${event.project} on ${event.base}, back end ${backendsInWords(event)}; ${commandsInWords(event)}; sandbox ${event.sandbox?.on ? "on" : "off"}`;
    case "loop.commands":
      return `Detected ${commandsInWords(event)}`;
    case "loop.state":
      return event.state === "paused" ? `Paused${event.reason ? `: ${event.reason}` : ""}` : undefined;
    case "notice":
      return event.level === "info" ? event.text : `${event.level}: ${event.text}`;
    case "story.transition":
      return `${event.from} → ${event.to}${event.note ? `: ${event.note}` : ""}`;
    case "story.held":
      // The diff and the output that follow a hold for the checks are no use on one line.
      return `held: ${event.kind === "checks" ? event.reason.split("\n\n")[0] : event.reason}`;
    case "story.landed":
      return `landed as ${event.commit.slice(0, 7)}`;
    case "story.reverted":
      return `reverted by ${event.commit.slice(0, 7)}`;
    case "story.replaced": {
      const kept = [event.branch && `on the branch ${event.branch}`, event.record && `in ${event.record}`];
      const owner = event.title ? `"${event.title}"` : "another story";
      return `starts fresh: its id belonged to ${owner}, which is kept ${kept.filter(Boolean).join(" and ")}`;
    }
    case "plan.ready":
      return `the plan is ready: ${event.file}`;
    case "plan.approved":
      return `the plan is approved ${event.by === "auto" ? "automatically" : "by the operator"}`;
    case "plan.returned":
      return `the operator asks for a change to the plan: ${event.feedback}`;
    case "checks.approved":
      return `the operator approves the change to the checks in ${event.files.join(", ")}`;
    case "landing.approved":
      return "the operator approves the landing";
    case "pr.opened":
      return event.story ? `opened ${event.url}` : `opened ${event.url}: ${event.title}`;
    case "pr.returned":
      return `#${event.number} needs more work: ${event.cause}`;
    case "issue.opened":
      return `opened the issue ${event.url}`;
    case "pr.comment":
      return `${event.author} commented on #${event.number}, which no agent is shown: ${event.text}`;
    case "pr.ended":
      return `#${event.number} was ${event.merged ? "merged" : "closed"}`;
    case "milestone.finished":
      return `${event.milestone} is finished; its retrospective is ${event.file}`;
    case "stage.start":
      return `${event.role} starts on ${modelInWords(event)}${event.worker ? ` at ${event.worker}` : ""}${event.attempt > 1 ? `, attempt ${event.attempt}` : ""}`;
    case "stage.end":
      return `${event.role}: ${event.result} (${formatDuration(event.ms)}, ${dollars(event.cost, event.costUnknown)})`;
    case "check.end":
      return `${event.ok ? "✓" : "✗"} ${event.kind}: ${event.command} (${formatDuration(event.ms)})`;
    case "context.compacted":
      return `context compacted: ${sizeInWords(event.before)} → ${sizeInWords(event.after)}`;
    case "provider.wait":
      return `${event.reason.replace(/\.$/, "")}; trying again in ${formatDuration(Date.parse(event.until) - Date.parse(event.ts))}`;
    case "permission.decision":
      return event.action === "deny"
        ? `denied ${event.tool} ${oneLine(event.subject, 200)}: ${event.reason}`
        : undefined;
    case "permission.ask":
      return `permission request ${event.id}: ${event.tool} ${subjectOf(event)}`;
    case "permission.answer": {
      const answer = { once: "allowed", always: "always allowed", deny: "denied" }[event.answer];
      const by = { operator: "by the operator", "--yes": "by --yes", nobody: "with nobody to answer" }[event.by];
      return `permission request ${event.id} ${answer} ${by}${event.reason ? `: ${event.reason}` : ""}`;
    }
    case "operator.steer":
      return `the operator says: ${event.text}`;
    case "operator.edited":
      return `the operator changed ${event.files.join(", ")}`;
    case "proposal.ready":
      return `proposes: ${event.title}`;
    case "proposal.closed":
      return event.filed.length > 0 ? `accepted as ${event.filed.join(", ")}` : "the proposal is closed";
    case "bugs.filed":
      return `filed ${event.bugs.map(({ id, title }) => `${id} (${title})`).join(", ")}`;
    case "ideas.filed":
      return `${event.role} suggests: ${event.ideas.map(({ title }) => title).join("; ")}`;
    case "questions.filed":
      return `${event.role} asks ${event.questions.map(({ id, text }) => `${id}: ${text}`).join(" ")}`;
    default:
      return undefined;
  }
}

function commandsInWords({ setup, format, checks }: ProjectCommands): string {
  const verified = checks.length > 0 ? `checks: ${checks.join(", ")}` : "no checks, so work is unverified";
  return [setup && `setup: ${setup}`, format && `format: ${format}`, verified].filter(Boolean).join("; ");
}

function sizeInWords({ messages, tokens }: ContextSize): string {
  return `${thousands(tokens)} tokens${messages === undefined ? "" : ` in ${count(messages, "message")}`}`;
}

/** The merge queue on one line. */
export function queueInWords(queue: QueuedStory[]): string {
  return queue.map(({ id, state }) => `${id} ${state}`).join(" › ");
}

/** What came of a stage, for its `stage.end` event. */
export function outcomeInWords(outcome: Outcome): string {
  if (outcome.type === "judged") return outcome.verdict.verdict;
  if (outcome.type === "planned") return phaseInWords(outcome);
  if (outcome.type === "cut_short") return `stopped, as ${outcome.reason}`;
  if (outcome.type === "silent") return `no verdict${outcome.text && `; it said: ${outcome.text}`}`;
  const words = ["implemented", "verified", "condensed"].includes(outcome.type)
    ? "complete"
    : outcome.type.replace("_", " ");
  // These leave the status as it is, so no transition will say why.
  return "feedback" in outcome ? `${words}: ${headAndTail(outcome.feedback, LONGEST_WHY, "shortened")}` : words;
}

function phaseInWords(result: PhaseResult): string {
  if (result.phase === "review_plan") return result.objection ? "rejected" : "approved";
  return result.phase === "research" && !result.report ? "skipped" : "complete";
}

/** What the agent says of each file, by the path as git gives it. */
export function describedChanges(verdict?: Verdict): Map<string, string> {
  return new Map(verdict?.changes?.map(({ path, description }) => [path.replace(/^\.\//, ""), description]));
}

/** The back ends in use and who pays for each, as "claude (subscription), codex (API key)". */
export function backendsInWords({ backend, billing, backends = [{ name: backend, billing }] }: Session): string {
  return backends
    .map((each) => `${each.name} (${each.billing === "unknown" ? "payer unknown" : each.billing})`)
    .join(", ");
}

/** A stage's model. It comes with its back end's name, unless it is a Claude model on one that is made for those. */
export function modelInWords({ backend, model }: { backend?: string; model: string }): string {
  if (!backend || traitsOf(backend).usesClaudeModels) return model;
  return model === OWN_DEFAULT ? backend : `${backend} (${model})`;
}
