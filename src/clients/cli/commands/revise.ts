import { EXIT, type ExitCode, UserError } from "../../../base/errors.ts";
import type { Place } from "../../../project/locate.ts";
import { readProgress } from "../../../record/story-store.ts";
import { requireWaitingPlan } from "../../../workflow/edits.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { editFile } from "../terminal.ts";
import { answerStory } from "../through-loop.ts";

export const run: CliCommand<{ edit?: boolean }> = async (place, [id = "", text = ""], { edit = false }) => {
  if (edit === (text.trim() !== ""))
    throw new UserError(
      `Either say what should change, as in \`ralph-tui revise ${id} "Use webhooks"\`, or give --edit.`,
    );
  return edit ? editPlan(place, id) : answerStory(place, id, text.trim());
};

async function editPlan(place: Place, id: string): Promise<ExitCode> {
  const { file, paths } = openProjectFiles(place);
  requireWaitingPlan(file.story(id), readProgress(paths, id));
  await editFile(paths.plan(id), process.env);
  console.log(`The engineer will get the plan as you left it. Run \`ralph-tui approve ${id}\` when it is right.`);
  return EXIT.ok;
}
