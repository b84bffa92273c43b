// Everything that can change a story's state, as plain data, and what each fact does to it.

import { union } from "../base/collections.ts";
import type { Transition } from "./advance.ts";
import type { Owner, Wording } from "./identity.ts";
import { afterAnswer } from "./planning.ts";
import {
  type Away,
  type CheckResult,
  type Findings,
  NO_PROGRESS,
  type Progress,
  type Requirements,
  type StoryCommandResult,
  type StoryState,
  startingOver,
  type Tryout,
} from "./progress.ts";
import { type ChangedChecks, type Proof, proofWarnings } from "./proof.ts";
import { type Specialist, STAGES, type Stage } from "./stages.ts";
import type { Status } from "./story.ts";
import { onTopOf, reportOf, type Verdict } from "./verdict.ts";

/** What happens in a story's worktree. These are all that a stage can report. */
export type WorkFact =
  /** `start` is the commit that the agent starts from, and `asked` the criteria and feedback that it answers. */
  | { type: "agent_started"; stage: Stage; run: string; start: string; asked: string[]; wording?: Wording }
  | { type: "spent"; cost: number }
  /** An agent worked, and said nothing of what that cost. */
  | { type: "spent_unknown" }
  /** The operator spoke to the running agent. */
  | { type: "steered"; text: string }
  | { type: "verdict_given"; verdict: Verdict; seen: Requirements }
  /** The code that a saved verdict is about was lost or changed. */
  | { type: "verdict_voided" }
  /** The agent's work is on the branch. `unreviewed` are the tests that a judge added. */
  | { type: "work_saved"; unreviewed: string[] }
  /** With `start`, the edits were committed under a running agent, whose own work now starts there. */
  | { type: "operator_edited"; start?: string }
  /** The commits on the branch that the loop did not make. */
  | { type: "branch_read"; othersCommits: string[] }
  | { type: "built"; files: string[]; verdict: Verdict }
  | { type: "diff_checked"; files: string[]; warnings: string[] }
  | { type: "warned"; warning: string }
  | { type: "checks_ran"; checks: CheckResult[] }
  /** The checks passed on the git tree `tree`, and this is what the trials beside them found. */
  | { type: "proven"; tree: string; proof: Proof; changedChecks?: ChangedChecks }
  | { type: "story_commands_ran"; commands: StoryCommandResult[] }
  | { type: "tried"; tryout: Tryout }
  /** The work is ready to land. With an `id`, it waits for a person. */
  | { type: "landing_offered"; id?: string }
  /** The worktree is the operator's until the next stage. */
  | { type: "worktree_left"; tip?: string };

export type Fact =
  | WorkFact
  /** The record is this story's. `wording` counts only if the record does not say what was asked. */
  | { type: "claimed"; owner: Owner; wording: Wording }
  | { type: "worktree_opened"; path: string }
  /** The operator is giving the story this title. */
  | { type: "retitled"; title: string }
  /** The story is closed or gone, and so is its worktree. */
  | { type: "shelved"; branch?: string; fork?: string }
  /** A stage goes to a worker; more of it has been heard; and it has come back, or is lost. */
  | { type: "stage_sent"; away: Away }
  | ({ type: "stage_heard" } & Pick<Away, "read" | "opened">)
  | { type: "stage_returned" }
  /** A step's outcome is decided. One that `isUnfinished` keeps the verdict that has been paid for. */
  | { type: "advanced"; from: Status; transition: Transition; isUnfinished: boolean }
  /** The backlog has the pending change. */
  | { type: "applied" }
  | { type: "plan_answered"; request?: string }
  /** A person accepts the story's version of the checks. `id` is that of the change that they saw. */
  | { type: "checks_approved"; id: string }
  /** A person lets the story land. `id` is that of the wording and the change that were offered. */
  | { type: "landing_approved"; id: string }
  /** A person sends it back instead. As after UAT feedback, it has a fresh budget. */
  | { type: "landing_refused"; feedback: string }
  /** The operator called in a specialist. */
  | { type: "consulted"; stage: Specialist; verdict: Verdict }
  | { type: "landing_started"; files: string[] }
  | { type: "pull_request_opened"; number: number; url: string }
  /** The operator wants a landed story built anew, which would otherwise be taken for an editor's stale buffer. */
  | { type: "rebuild_requested" }
  /** The operator gives UAT feedback, which counts even if it is in the very words of the last. */
  | { type: "rework_requested" }
  /** The story was made from an ad-hoc run's changes. */
  | { type: "adopted"; base: string; files: string[]; summary: string }
  /** An ad-hoc run starts again under its id, in a new worktree and with nothing spent. */
  | { type: "restarted" }
  /** Completes a state that was rebuilt from the journal. */
  | { type: "found_in_git"; commits: string[]; files: string[] };

/** One story's state, and the way to add to it. */
export interface StoryLog<Kind extends Fact = WorkFact> {
  readonly state: StoryState;
  record(fact: Kind): Promise<void>;
}

const LEARNINGS_KEPT = 20;

/** What is void once the code may have changed. */
const UNJUDGED: Partial<Progress> = {
  approved: {},
  checkedTree: undefined,
  proof: undefined,
  offeredLanding: undefined,
  approvedLanding: undefined,
};

/** Returns the state after `fact`, or the same object if that changes nothing. */
export function applyFact(state: StoryState, fact: Fact): StoryState {
  const { progress, underway, away } = state;
  const withProgress = (change: Partial<Progress>) => ({ ...state, progress: { ...progress, ...change } });

  switch (fact.type) {
    case "agent_started": {
      const { type: _type, ...started } = fact;
      // From here on the code may differ from what passed, wherever the story is moved to.
      const changesCode = STAGES[fact.stage].yields === "code";
      return { ...withProgress(changesCode ? UNJUDGED : {}), underway: started };
    }
    case "spent": {
      // The correction of an estimate may be negative.
      const after = (before: number) => Math.max(0, before + fact.cost);
      return {
        ...withProgress({ cost: after(progress.cost), totalCost: after(progress.totalCost) }),
        ...(away && { away: { ...away, spent: after(away.spent) } }),
      };
    }
    case "spent_unknown":
      return withProgress({ costUnknown: true });
    case "steered":
      return withProgress({
        steering: [...(progress.steering ?? []), { text: fact.text, stage: (away ?? underway)?.stage }],
      });
    case "verdict_given": {
      if (!underway) return state;
      const seen = { ...progress.seen, [underway.stage]: fact.seen, last: fact.seen };
      const learnings = union(progress.learnings, fact.verdict.learnings ?? []).slice(-LEARNINGS_KEPT);
      return { ...withProgress({ seen, learnings }), underway: { ...underway, verdict: fact.verdict } };
    }
    case "verdict_voided":
      if (!underway) return state;
      return { ...state, underway: underway.start ? { ...underway, verdict: undefined } : undefined };
    case "work_saved":
      return {
        ...withProgress({ unreviewed: union(progress.unreviewed, fact.unreviewed) }),
        underway: underway?.verdict && { ...underway, start: undefined },
      };
    case "operator_edited":
      return {
        ...withProgress(UNJUDGED),
        underway: underway && { ...underway, start: fact.start ?? underway.start },
      };
    case "built":
      return withProgress({ files: fact.files, engineer: onTopOf(progress.engineer, fact.verdict) });
    case "diff_checked":
      return withProgress({ files: fact.files, warnings: fact.warnings, checkedTree: undefined });
    case "warned":
      return withProgress({ warnings: union(progress.warnings, [fact.warning]) });
    case "checks_ran":
      return withProgress({
        checks: fact.checks.map((check) => (wasFlaky(progress, check) ? { ...check, flaky: true } : check)),
      });
    case "proven": {
      const { tree: checkedTree, proof, changedChecks } = fact;
      const flaky = progress.checks
        .filter((check) => check.flaky)
        .map(({ command }) => `\`${command}\` is flaky: it both failed and passed on the same code.`);
      const warnings = union(progress.warnings, [...proofWarnings(proof, changedChecks), ...flaky]);
      return withProgress({ checkedTree, proof, changedChecks, warnings });
    }
    case "checks_approved":
      return withProgress({ approvedChecks: fact.id });
    case "landing_offered":
      return progress.offeredLanding === fact.id ? state : withProgress({ offeredLanding: fact.id });
    case "landing_approved":
      return withProgress({ approvedLanding: fact.id });
    case "landing_refused": {
      // Feedback that the record knows would be taken for one that has been met.
      const feedback = progress.feedback.filter((text) => text !== fact.feedback);
      return withProgress({ feedback, failedAttempts: 0, cost: 0, setbacks: {} });
    }
    case "story_commands_ran":
      return withProgress({ commands: fact.commands });
    case "tried":
      return withProgress({ tryout: fact.tryout });
    case "worktree_left":
      return progress.leftAt === fact.tip ? state : withProgress({ leftAt: fact.tip });
    case "worktree_opened":
      return progress.worktree === fact.path ? state : withProgress({ worktree: fact.path, shelved: undefined });
    case "retitled":
      return withProgress({ retitled: fact.title });
    case "shelved": {
      const shelved = { branch: fact.branch, fork: fact.fork };
      const ended = progress.ended ?? "blocked";
      return { ...withProgress({ shelved, ended, worktree: undefined, approved: {} }), underway: undefined };
    }
    case "branch_read":
      if (progress.othersCommits?.join() === fact.othersCommits.join()) return state;
      return withProgress({ othersCommits: fact.othersCommits });
    case "claimed":
      if (progress.owner?.backlog === fact.owner.backlog) return state;
      return withProgress({ owner: fact.owner, asked: { ...fact.wording, ...progress.asked } });

    case "stage_sent":
      return { ...state, away: fact.away };
    case "stage_heard":
      return away ? { ...state, away: { ...away, read: fact.read, opened: fact.opened } } : state;
    case "stage_returned":
      return { ...state, away: undefined };

    case "advanced": {
      const { patch, note, cause } = fact.transition;
      const findings = fact.isUnfinished ? undefined : findingsOf(underway);
      const isPending = Object.keys(patch).length > 0 || findings !== undefined;
      return {
        ...state,
        progress: fact.transition.progress,
        underway: fact.isUnfinished ? underway : undefined,
        away: fact.isUnfinished ? away : undefined,
        pending: isPending ? { from: fact.from, patch, note, cause, findings } : undefined,
      };
    }
    case "applied":
      return { ...state, pending: undefined };
    case "plan_answered":
      return withProgress({ planning: progress.planning && afterAnswer(progress.planning, fact.request) });
    case "consulted":
      return withProgress(afterConsulting(progress, fact.stage, fact.verdict));
    case "landing_started":
      return withProgress({ files: fact.files });
    case "pull_request_opened":
      return progress.request?.url === fact.url
        ? state
        : withProgress({ request: { number: fact.number, url: fact.url } });
    case "rebuild_requested":
      if (progress.ended !== "landed") return state;
      return { progress: { ...startingOver(progress), commits: progress.commits }, rebuilt: state.rebuilt };
    case "rework_requested":
      return progress.ended === "landed" && progress.rework !== undefined ? withProgress({ rework: undefined }) : state;
    case "adopted": {
      const engineer = { verdict: "complete" as const, summary: fact.summary };
      return { progress: { ...NO_PROGRESS, base: fact.base, files: fact.files, engineer } };
    }
    case "restarted":
      return withProgress({ worktree: undefined, cost: 0 });
    case "found_in_git": {
      const files = fact.files.length > 0 ? fact.files : progress.files;
      return { ...withProgress({ commits: union(progress.commits, fact.commits), files }), rebuilt: undefined };
    }
  }
}

/** Whether the same check has been flaky in this story before. One steady run later does not clear it. */
function wasFlaky({ checks }: Progress, { command }: CheckResult): boolean {
  return checks.some((check) => check.flaky && check.command === command);
}

function findingsOf(underway: StoryState["underway"]): Findings | undefined {
  const { bugs = [], ideas = [], questions = [] } = underway?.verdict ?? {};
  if (!underway || bugs.length + ideas.length + questions.length === 0) return undefined;
  return { run: underway.run, role: STAGES[underway.stage].role, bugs, ideas, questions };
}

/** Keeps a report that the operator asked for. It changes no status, but after a rejection only an audit lands the story. */
function afterConsulting(progress: Progress, stage: Specialist, verdict: Verdict): Partial<Progress> {
  if (stage === "diagnose") return { diagnosis: reportOf(verdict) };
  if (verdict.verdict === "rejected") return { auditor: verdict, approved: { ...progress.approved, audit: undefined } };
  return progress.auditor ? {} : { auditor: verdict };
}
