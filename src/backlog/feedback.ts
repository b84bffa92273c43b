// UAT feedback, however the operator gives it.

import type { RecordPaths } from "../record/paths.ts";
import { expectFeedback } from "../record/progress.ts";
import { giveFeedback } from "../workflow/edits.ts";
import type { BacklogFile } from "./file.ts";

export async function sendForRework(file: BacklogFile, paths: RecordPaths, id: string, text: string): Promise<void> {
  expectFeedback(paths, file.story(id).id);
  await file.update(id, (story) => giveFeedback(story, text));
}
