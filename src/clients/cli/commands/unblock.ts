import { reopenEpics } from "../../../backlog/accept.ts";
import { EXIT, UserError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { standingHolds } from "../../../record/holds.ts";
import { StoryStore } from "../../../record/story-store.ts";
import { unblock } from "../../../workflow/edits.ts";
import { awaitsLanding } from "../../../workflow/hold.ts";
import { survey } from "../../../workflow/selection.ts";
import { isBlocked } from "../../../workflow/story.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { tellLoop } from "../running-loop.ts";

export const run: CliCommand = async (place, [id = "", answer = ""]) => {
  const { project, file, paths } = openProjectFiles(place);
  const story = file.story(id);
  // The holds of a loop that has ended count too: the next loop would hold the story again.
  const hold = standingHolds(project, file.read())[id];
  const isHeld = hold?.status === story.status;
  if (isHeld && (hold.kind === "plan" || awaitsLanding(hold.kind)))
    throw new UserError(`${id} is not blocked. ${hold.reason}`);

  if (isHeld && !isBlocked(story)) {
    new StoryStore(paths).record(id, { type: "rebuild_requested" });
    const reply = await tellLoop(project.root, { type: "release", story: id });
    if (reply && !reply.ok) throw new UserError(reply.message, EXIT.failed);
    const unused = answer.trim() === "" ? "" : " It had asked no question, so your answer was not passed on.";
    console.log(`${id} is no longer held.${unused}`);
  } else {
    await file.update(id, (fresh) => unblock(fresh, answer));
    if (story.status === "closed") await reopenEpics(file, id);
    const reason = survey(file.read()).waiting.get(id);
    console.log(`${id} is back in todo${reason ? `, where it waits: ${oneLine(reason)}` : ""}.`);
  }
  return EXIT.ok;
};
