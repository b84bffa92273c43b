// The marks by which a story's record and commits are told from those of another story under its id.

import { sha256 } from "../base/hash.ts";
import { REDACTED } from "../base/secrets.ts";
import type { Asked, Owner } from "../workflow/identity.ts";
import { isAnotherStory } from "../workflow/identity.ts";
import type { Progress } from "../workflow/progress.ts";
import { NO_PROGRESS } from "../workflow/progress.ts";
import type { Story } from "../workflow/story.ts";
import { readGoal } from "./audit/task-folder.ts";
import type { RecordPaths } from "./paths.ts";

/** Returns `progress` if it is about this story of the backlog at that path, and otherwise none. */
export function ownProgress(story: Story, progress: Progress, backlog?: string): Progress {
  return isAnotherStory(story, progress, backlog) ? NO_PROGRESS : progress;
}

/** Returns a story's marks. Its key comes from the title that it began with, so that a clone without the record finds it too. */
export function ownerOf(story: Story, progress: Progress, backlog: string): Owner {
  const { owner, asked } = ownProgress(story, progress, backlog);
  const title = asked?.title ?? story.title;
  return { backlog, key: owner?.key ?? sha256([backlog, story.id, title].join("\n"), 12) };
}

/** Completes a progress that does not say what was asked, as release 0.1.0 left it, from the story's last brief. */
export function withLastBriefed(paths: RecordPaths, id: string, progress: Progress): Progress {
  const goal = progress.asked ? undefined : readGoal(paths, id);
  if (!goal) return progress;
  const { notes: _notes, ...briefed } = goal;
  // A part that had a secret taken out cannot be compared with the backlog.
  const asked: Asked = Object.fromEntries(
    Object.entries(briefed).filter(([, text]) => !String(text).includes(REDACTED)),
  );
  const { planning } = progress;
  return {
    ...progress,
    asked,
    planning: planning?.plan ? { ...planning, plan: { asked, ...planning.plan } } : planning,
  };
}
