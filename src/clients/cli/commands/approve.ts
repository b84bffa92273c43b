import { BacklogFile } from "../../../backlog/file.ts";
import { UserError } from "../../../base/errors.ts";
import type { Place } from "../../../project/locate.ts";
import { openProject } from "../../../project/locate.ts";
import type { CliCommand } from "../invocation.ts";
import { liveNow, sendAndPrint } from "../running-loop.ts";

export const run: CliCommand<{ always?: boolean }> = async (place, [id], { always }) => {
  if (id === undefined || (await isAsk(place, id)))
    return sendAndPrint(place, { type: "answer", ask: id, answer: always ? "always" : "once" });
  if (always)
    throw new UserError(
      "--always is for a tool call. To have every plan approved, set `plan_approval: auto` in ralph.yaml.",
    );
  const { answerStory } = await import("../through-loop.ts");
  return answerStory(place, id);
};

/** Whether `id` names an ask, not a story. Asks are numbered; if a story has the same id, an open ask goes first. */
async function isAsk(place: Place, id: string): Promise<boolean> {
  if (!/^\d+$/.test(id)) return false;
  const { root, backlogFile } = openProject(place);
  if ((await liveNow(root)).asks.some((ask) => ask.id === id)) return true;
  return !new BacklogFile(backlogFile).find(id);
}
