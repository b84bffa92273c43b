// Why stories wait, for those who ask whether or not a loop is running.

import { standingLandingHold } from "../workflow/approval.ts";
import type { Config } from "../workflow/config.ts";
import { awaitsLanding, type Holds } from "../workflow/hold.ts";
import { isAnotherStory } from "../workflow/identity.ts";
import { approvalHold, planNeedsPerson } from "../workflow/planning.ts";
import { hasPassedQa } from "../workflow/stages.ts";
import type { Backlog } from "../workflow/story.ts";
import { recordPaths } from "./paths.ts";
import { readLive } from "./read.ts";
import { inspectState } from "./story-store.ts";

/** Returns a loop's `holds`, corrected by the stories' own state: a plan or a pull request waits without a loop too. */
export function standingHolds(
  { root, config }: { root: string; config: Config },
  { stories }: Backlog,
  holds = readLive(recordPaths(root)).holds,
): Holds {
  const paths = recordPaths(root);
  // A plan or a landing may have been answered since that loop ended.
  const standing = Object.fromEntries(
    Object.entries(holds).filter(([, { kind }]) => kind !== "plan" && !awaitsLanding(kind)),
  );
  for (const story of stories.filter(({ status }) => status === "in_progress" || status === "testing")) {
    const { id, status } = story;
    const { progress, fault = "", isRefused } = inspectState(paths, id);
    const toLand = standingLandingHold(story, progress, config);
    if (isAnotherStory(story, progress)) delete standing[id];
    else if (isRefused) standing[id] = { status, kind: "person", reason: fault };
    else if (planNeedsPerson(story, progress, config.planApproval === "auto"))
      standing[id] = { status, ...approvalHold(story, progress) };
    else if (toLand) standing[id] = { status, ...toLand };
    else if (status === "testing" && progress.request && hasPassedQa(progress))
      standing[id] ??= { status, kind: "person", reason: `Its pull request is open: ${progress.request.url}` };
  }
  return standing;
}
