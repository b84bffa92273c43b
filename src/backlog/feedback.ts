// UAT feedback, however the operator gives it.

import type { RecordPaths } from "../record/paths.ts";
import { StoryStore } from "../record/story-store.ts";
import { giveFeedback } from "../workflow/edits.ts";
import type { BacklogFile } from "./file.ts";

/** Adds feedback to a landed story, so that the loop reworks it. */
export async function sendForRework(file: BacklogFile, paths: RecordPaths, id: string, text: string): Promise<void> {
  new StoryStore(paths).record(file.story(id).id, { type: "rework_requested" });
  await file.update(id, (story) => giveFeedback(story, text));
}
