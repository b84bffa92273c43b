import { EXIT, UserError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { readProgress } from "../../../record/story-store.ts";
import { chooseWorkflow } from "../../../workflow/edits.ts";
import { awaitsApproval, planStep, skipsPlan } from "../../../workflow/planning.ts";
import type { Progress } from "../../../workflow/progress.ts";
import { hasLanded, type Story, WORKFLOWS } from "../../../workflow/story.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { tellLoop } from "../running-loop.ts";

export const run: CliCommand = async (place, [id = "", kind = ""]) => {
  const workflow = WORKFLOWS.find((each) => each === kind);
  if (!workflow)
    throw new UserError(`There is no workflow "${oneLine(kind, 40)}". Give \`full\`, \`direct\` or \`light\`.`);
  const { project, file, paths } = openProjectFiles(place);
  const progress = readProgress(paths, file.story(id).id);
  const { before, after } = await file.update(id, (story) => chooseWorkflow(story, workflow));
  // A paused loop would go on showing the hold.
  if (awaitsApproval(before, progress) && skipsPlan(after))
    await tellLoop(project.root, { type: "release", story: id });
  console.log(`${id} ${whatFollows(after, progress)}`);
  return EXIT.ok;
};

function whatFollows(story: Story, progress: Progress): string {
  if (story.workflow === "light") return "is built without a plan, and one judge both reviews and tries it.";
  if (story.workflow === "direct") return "goes to the engineer without further planning.";
  if (awaitsApproval(story, progress)) return "has a plan, which waits for your approval.";
  if (hasLanded(story.status) && !progress.planning) return "has landed; a rework will be planned first.";
  if (!progress.base || planStep(story, progress)) return "will be planned before an engineer next works on it.";
  return progress.planning
    ? "is past its planning, and stays in the full workflow."
    : "was begun with no record of planning, and goes on without a plan.";
}
