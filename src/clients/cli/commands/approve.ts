import { UserError } from "../../../base/errors.ts";
import type { Place } from "../../../project/locate.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { liveNow, sendAndPrint } from "../running-loop.ts";

export const run: CliCommand<{ always?: boolean }> = async (place, [id], { always }) => {
  if (id === undefined || (await isPermissionRequest(place, id)))
    return sendAndPrint(place, { type: "answer", ask: id, answer: always ? "always" : "once" });
  if (always)
    throw new UserError(
      "--always is for a tool call. To have every plan approved, set `plan_approval: auto` in ralph.yaml.",
    );
  const { answerStory } = await import("../through-loop.ts");
  return answerStory(place, id);
};

/** Whether `id` is the number of a permission request. If a story has the same id, an open request goes first. */
async function isPermissionRequest(place: Place, id: string): Promise<boolean> {
  if (!/^\d+$/.test(id)) return false;
  const { project, file } = openProjectFiles(place);
  if ((await liveNow(project.root)).asks.some((ask) => ask.id === id)) return true;
  return !file.find(id);
}
