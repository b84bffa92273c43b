// The operator's feedback on a story's work, however they give it.

import { plain } from "../base/text.ts";
import type { RecordPaths } from "../record/paths.ts";
import { StoryStore } from "../record/story-store.ts";
import { awaitedApproval } from "../workflow/approval.ts";
import { giveFeedback, requireFeedback } from "../workflow/edits.ts";
import type { BacklogFile } from "./file.ts";

/** Adds feedback to a story that has landed, or that waits for an approval to land, so that the loop reworks it. */
export async function sendForRework(file: BacklogFile, paths: RecordPaths, id: string, text: string): Promise<void> {
  const store = new StoryStore(paths);
  const feedback = plain(text).trim();
  if (awaitedApproval(file.story(id), store.read(id).progress)) {
    requireFeedback(file.story(id), feedback);
    store.record(id, { type: "landing_refused", feedback });
    await file.update(id, () => ({ reviewFeedback: feedback }));
  } else {
    await file.update(id, (story) => {
      const patch = giveFeedback(story, feedback);
      store.record(id, { type: "rework_requested" });
      return patch;
    });
  }
}
