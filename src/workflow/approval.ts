// What a story that has passed its judges may still need of a person: an approval of its landing, of its checks, or of both.

import type { Config } from "./config.ts";
import type { Hold } from "./hold.ts";
import { approvalIsOutdated } from "./next-step.ts";
import type { Progress } from "./progress.ts";
import { type ChangedChecks, checksHold, unapprovedChecks } from "./proof.ts";
import { hasPassedQa } from "./stages.ts";
import type { Story } from "./story.ts";

export interface AwaitedApproval {
  /** Stands for all that is to be approved, so that an answer can say what it is an answer to. */
  id: string;
  checks?: ChangedChecks;
  /** The id of the wording and the change, under `land_approval: ask`. */
  landing?: string;
}

/** Returns what the story waits to have approved, if nothing else keeps it from landing. */
export function awaitedApproval(story: Story, progress: Progress): AwaitedApproval | undefined {
  const hasNewFeedback = story.reviewFeedback !== "" && !progress.feedback.includes(story.reviewFeedback);
  if (story.status !== "testing" || !hasPassedQa(progress) || hasNewFeedback || approvalIsOutdated(story, progress))
    return undefined;
  const [checks, landing] = [unapprovedChecks(progress), unapprovedLanding(progress)];
  return checks || landing ? { id: [checks?.id, landing].join(":"), checks, landing } : undefined;
}

/** Returns the hold on a story whose work a person has yet to approve. One approval answers for its checks and its landing. */
export function landingHold(
  id: string,
  progress: Progress,
  { landApproval }: Pick<Config, "landApproval">,
): Hold | undefined {
  const remedy = `\`ralph-tui approve ${id}\` lands it, \`ralph-tui feedback ${id} TEXT\` sends it back, and \`ralph-tui show ${id}\` has the evidence.`;
  const waits = landApproval === "ask" && unapprovedLanding(progress);
  return (
    checksHold(id, progress) ??
    (waits ? { kind: "landing", reason: `It waits for your approval. ${remedy}` } : undefined)
  );
}

/** Returns that hold only if the record shows that nothing else keeps the story from landing. */
export function standingLandingHold(
  story: Story,
  progress: Progress,
  config: Pick<Config, "landApproval">,
): Hold | undefined {
  return awaitedApproval(story, progress) && landingHold(story.id, progress, config);
}

function unapprovedLanding({ offeredLanding, approvedLanding }: Progress): string | undefined {
  return offeredLanding === approvedLanding ? undefined : offeredLanding;
}
