// The state machine. Every change of status that the loop makes is decided here, from plain data.

import { count, dollars } from "../base/text.ts";
import { closeIfNeedless } from "./edits.ts";
import type { Hold } from "./hold.ts";
import { isReworded, rewordedParts, wordingOf } from "./identity.ts";
import { canArise, type Outcome } from "./outcome.ts";
import { afterAnswer, afterPhase, approvalHold, isPlanned, NEW_PLANNING, planningForCycle } from "./planning.ts";
import { type Cause, NO_EVIDENCE, type Progress, type Setback, startingOver } from "./progress.ts";
import { hasPassedQa, isLight, isStage, STAGES, stepAfter } from "./stages.ts";
import { type Story, type StoryPatch, uatFeedbackOf } from "./story.ts";
import { onTopOf, reportOf } from "./verdict.ts";

export interface Transition {
  patch: StoryPatch;
  progress: Progress;
  /** A few words on why, for the record. */
  note: string;
  cause?: Cause;
  hold?: Hold;
}

const FEEDBACK_KEPT = 12;
const STEPS_PER_ATTEMPT = 10;
const MOST_CONFLICTS = 2;
/** The length above which a check's output is condensed. A shorter one costs the engineer less to read than that would. */
const WORTH_CONDENSING = 1500;
/** Outcomes that count as no step. Planning has its own limit, and each of the others follows a step that is counted. */
const UNCOUNTED: Outcome["type"][] = ["interrupted", "planned", "plan_answered", "condensed", "verified"];

/** Decides what an outcome does to a story: the change to the backlog, its new progress, and any hold. */
export function advance(story: Story, before: Progress, outcome: Outcome, maxAttempts: number): Transition {
  if (!canArise(outcome, story.status))
    throw new Error(`${story.id}: "${outcome.type}" cannot happen at ${story.status}`);
  const transition = decide(story, before, outcome, maxAttempts);
  if (transition.hold || UNCOUNTED.includes(outcome.type) || transition.progress.ended) return transition;

  // Some setbacks cost no attempt. Whatever their cause, they must not be able to spend without end.
  const progress = withSetback(transition.progress, "step");
  if ((progress.setbacks.step ?? 0) <= STEPS_PER_ATTEMPT * (maxAttempts + 1)) return { ...transition, progress };
  return block(
    progress,
    `It is going round in circles; \`ralph-tui show ${story.id}\` has the timeline. Last: ${transition.note || outcome.type}`,
  );
}

function decide(story: Story, before: Progress, outcome: Outcome, maxAttempts: number): Transition {
  const progress: Progress = {
    ...before,
    asked: wordingOf(story),
    ...(isReworded(story, before.asked) && { approved: {}, approvedChecks: undefined }),
    feedback: withLatest(before.feedback, story.reviewFeedback),
  };
  const fail = (feedback: string, from = progress) => failAttempt(from, feedback, maxAttempts);

  switch (outcome.type) {
    case "picked":
      return startCycle(story, progress, outcome);

    case "planned": {
      const planning = afterPhase(story, progress.planning ?? NEW_PLANNING, outcome);
      return stay({ ...progress, planning, setbacks: setbacksWithout(progress, "silence") });
    }

    case "plan_waits":
      return { ...stay(before), hold: approvalHold(story, before) };

    case "plan_answered":
      return stay({ ...progress, planning: progress.planning && afterAnswer(progress.planning, outcome.request) });

    case "implemented":
      return {
        patch: { status: "review", reviewFeedback: "" },
        progress: {
          ...progress,
          engineer: onTopOf(progress.engineer, outcome.verdict),
          diagnosis: undefined,
          failure: undefined,
          approved: {},
          setbacks: setbacksWithout(progress, "baseFails", "checks"),
        },
        note: outcome.verdict.summary,
      };

    case "nothing_changed":
      return block(
        progress,
        `The engineer reported the work complete but changed nothing: ${outcome.verdict.summary}\n\n${closeIfNeedless(story.id)}`,
      );

    case "blocked": {
      const added = (outcome.requires ?? []).filter((id) => id !== story.id && !story.requires.includes(id));
      return block(progress, outcome.reason, added.length > 0 ? { requires: [...story.requires, ...added] } : {});
    }

    case "checks_failed": {
      const { output = "" } = outcome;
      const isLong = isPlanned(story, progress) && output.length > WORTH_CONDENSING;
      const failed = { ...progress, failure: isLong ? { output } : undefined };
      if (!outcome.baseFailsToo) return fail(outcome.feedback, withSetback(failed, "checks"));
      if (!progress.setbacks.baseFails) return fail(outcome.feedback, withSetback(failed, "baseFails"));
      const reason = `The checks fail on ${progress.base} too, so every story would fail them. Mend them there, or change \`checks\` in ralph.yaml.`;
      return {
        ...sendBack({ ...failed, setbacks: setbacksWithout(progress, "baseFails") }, outcome.feedback),
        hold: { reason, kind: "project" },
      };
    }

    case "condensed":
      return stay({ ...progress, failure: progress.failure && { ...progress.failure, condensed: outcome.text ?? "" } });

    case "verified":
      return stay({ ...progress, approved: { ...progress.approved, verify: outcome.criteria } });

    case "refused":
      return fail(outcome.feedback);

    case "returned":
      return { ...fail(outcome.feedback, { ...progress, returnedWith: outcome.feedback }), cause: "pull_request" };

    case "diagnosed":
      return stay({
        ...progress,
        diagnosis: reportOf(outcome.verdict),
        setbacks: setbacksWithout(progress, "checks", "silence"),
      });

    case "judged": {
      const { stage, verdict, criteria } = outcome;
      const { evidence } = STAGES[stage];
      const judged = {
        ...progress,
        [evidence]: onTopOf(progress[evidence], verdict),
        setbacks: setbacksWithout(progress, "silence"),
      };
      if (verdict.verdict !== "approved") return fail(verdict.feedback ?? verdict.summary, judged);
      const approved = { ...judged, approved: { ...progress.approved, [stage]: criteria } };
      const next = stepAfter(stage, { hasAudit: outcome.needsAudit, isLight: isLight(story, approved) });
      // The last approval leaves a story at testing: it reaches uat only by landing.
      const status = isStage(next) ? STAGES[next].status : "testing";
      if (status === STAGES[stage].status || status === story.status) return stay(approved);
      return { patch: { status }, progress: approved, note: verdict.summary };
    }

    case "silent": {
      const words = outcome.text ? ` Its last words: ${outcome.text}` : "";
      const { who } = STAGES[outcome.stage];
      if (outcome.stage === "implement") return fail(`${who} ended without a verdict.${words}`);
      if (!progress.setbacks.silence) return stay(withSetback(progress, "silence"));
      return block(progress, `${who} twice ended without a verdict.${words}`);
    }

    case "cut_short": {
      const transition = fail(`The last run was stopped: ${outcome.reason}. Its work so far is in the worktree.`);
      const startsAfresh = outcome.stage !== "implement" && transition.patch.status !== "blocked";
      return startsAfresh ? stay({ ...progress, failedAttempts: transition.progress.failedAttempts }) : transition;
    }

    case "over_budget": {
      const last = progress.feedback.at(-1);
      const reason = `It has cost ${dollars(progress.cost)}, and limits.story_cost is ${dollars(outcome.limit)}.`;
      return block(progress, last ? `${reason} Last feedback: ${last}` : reason);
    }

    case "conflict": {
      const files = outcome.files.join(", ");
      const marked = withSetback(progress, "conflict");
      const feedback = `${progress.base} has moved on and conflicts with this story in ${files}. Edit those files so that they keep the intent of both sides and hold no conflict markers. Do not use git to merge.\n\n${outcome.detail}`;
      if ((progress.setbacks.conflict ?? 0) < MOST_CONFLICTS) return sendBack(marked, feedback);
      const reason = `It keeps conflicting with ${progress.base}, last in ${files}. Unblock it when those files are quiet.`;
      return block(marked, reason, { reviewFeedback: feedback });
    }

    case "hook_refused":
      if (!progress.setbacks.hook)
        return sendBack(withSetback(progress, "hook"), `The pre-commit hook refused this change:\n\n${outcome.output}`);
      return {
        ...stay(progress),
        hold: {
          reason: `The pre-commit hook still refuses the commit. Mend that, then resume: ${outcome.output}`,
          kind: "person",
        },
      };

    case "no_branch":
      return {
        patch: { status: "in_progress" },
        progress: { ...progress, ...NO_EVIDENCE, approved: {} },
        note: `there is no work on a branch ${story.id} to judge`,
      };

    case "criteria_changed":
      return sendBack(progress, rewordingFeedback(rewordedParts(story, before.asked)));

    case "feedback_given":
      return { ...sendBack(progress, story.reviewFeedback), cause: "operator" };

    case "landed":
      return {
        patch: LANDED,
        progress: {
          ...progress,
          ended: "landed",
          worktree: undefined,
          commits: withLatest(progress.commits, outcome.commit),
        },
        note: "",
      };

    case "reverted":
      return {
        patch: revertedPatch(story),
        progress: { ...startingOver(progress), ended: "blocked", revertedBy: outcome.commit },
        note: REVERTED,
      };

    case "held": {
      const { type: _type, ...hold } = outcome;
      return { ...stay(before), hold };
    }

    case "interrupted":
      return stay(before);
  }
}

/** Tells the engineer which `parts` of an approved story have changed. */
function rewordingFeedback(parts: string[]): string {
  const what = parts.length > 0 ? parts.join(" and ") : "story";
  return `The ${what} changed after this work was approved. Make it meet the story as it stands now, and take out what that no longer asks for.`;
}

/** How the note of a transition that starts a rework begins. The feedback follows. */
export const REWORK_NOTE = "UAT feedback: ";
export const LANDED = { status: "uat", reviewFeedback: "" } as const;
const REVERTED = "Reverted by the operator. Unblock it to have it built again.";

/** Returns the backlog's change for a revert. Feedback that was waiting goes to whoever builds the story again. */
export function revertedPatch(story: Story): StoryPatch {
  const reviewFeedback = uatFeedbackOf(story) || story.reviewFeedback;
  return { status: "blocked", blockedReason: REVERTED, reviewFeedback, uatFeedback: "" };
}

/** Starts a new cycle, with a fresh budget of attempts and money. It keeps a blocked story's evidence, but not a landed one's. */
function startCycle(story: Story, progress: Progress, { base, isNew }: { base: string; isNew?: boolean }): Transition {
  // `git stash` takes the backlog's uncommitted statuses with it. Work that is approved need not be paid for again.
  if (story.status === "todo" && hasPassedQa(progress) && !progress.ended && story.reviewFeedback === "") {
    return { patch: { status: "testing" }, progress, note: "QA has already approved its work" };
  }
  const rework = uatFeedbackOf(story) || (progress.ended === "landed" ? story.reviewFeedback : "");
  const cycle = isNew ? "first" : "again";
  const planning = planningForCycle(story, progress, rework ? "rework" : cycle);
  const fresh = { ...planning, ended: undefined, failedAttempts: 0, cost: 0, setbacks: {}, approved: {} };
  if (!rework) {
    const patch: StoryPatch = story.status === "todo" ? { status: "in_progress" } : {};
    // With no record to say otherwise, the status is the evidence of a review.
    const approved = story.status === "testing" && !progress.base ? { review: story.acceptance } : {};
    return { patch, progress: { ...progress, ...fresh, base, approved }, note: story.title };
  }
  return {
    patch: { status: "in_progress", reviewFeedback: rework, uatFeedback: "" },
    // Its learnings are in memory by now, and one that the operator has deleted there must not come back.
    progress: { ...progress, ...fresh, ...NO_EVIDENCE, base, rework, feedback: [rework], learnings: [] },
    note: REWORK_NOTE + rework,
  };
}

function failAttempt(before: Progress, feedback: string, maxAttempts: number): Transition {
  const transition = sendBack({ ...before, failedAttempts: before.failedAttempts + 1 }, feedback);
  if (transition.progress.failedAttempts < maxAttempts) return transition;
  const reason = `Gave up after ${count(maxAttempts, "attempt")}. Last feedback: ${feedback}`;
  return block(transition.progress, reason, { reviewFeedback: feedback });
}

/** Returns the story to the engineer. Whatever they do next must be judged again, so the approvals go. */
function sendBack(progress: Progress, feedback: string): Transition {
  return {
    patch: { status: "in_progress", reviewFeedback: feedback },
    progress: { ...progress, approved: {}, feedback: withLatest(progress.feedback, feedback) },
    note: feedback,
  };
}

function block(progress: Progress, reason: string, more: StoryPatch = {}): Transition {
  return {
    patch: { status: "blocked", blockedReason: reason, ...more },
    progress: { ...progress, ended: "blocked", approved: {} },
    note: reason,
  };
}

function stay(progress: Progress): Transition {
  return { patch: {}, progress, note: "" };
}

function withSetback(progress: Progress, setback: Setback): Progress {
  return { ...progress, setbacks: { ...progress.setbacks, [setback]: (progress.setbacks[setback] ?? 0) + 1 } };
}

function setbacksWithout(progress: Progress, ...setbacks: Setback[]): Progress["setbacks"] {
  return { ...progress.setbacks, ...Object.fromEntries(setbacks.map((setback) => [setback, 0])) };
}

/** Moves `entry` to the end of a short list. */
export function withLatest(list: string[], entry: string): string[] {
  return entry === "" ? list : [...list.filter((each) => each !== entry), entry].slice(-FEEDBACK_KEPT);
}
