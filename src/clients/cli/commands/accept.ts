import { acceptAll } from "../../../backlog/accept.ts";
import { EXIT } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { wrappingUp } from "../../../coordinator/milestones.ts";
import { appendLine } from "../../../record/append.ts";
import { epicsOf, isComplete, progressInWords } from "../../../workflow/epics.ts";
import type { Emit } from "../../../workflow/event.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { liveNow } from "../running-loop.ts";

export const run: CliCommand = async (place, [id = ""]) => {
  const { project, file: backlog, paths } = openProjectFiles(place);
  for (const story of await acceptAll(backlog, id))
    console.log(`${story.id} is ${story.status}: ${oneLine(story.title)}`);
  const epic = epicsOf(backlog.read()).find((each) => each.id === id);
  if (epic && !isComplete(epic)) console.log(`${id} is not finished: ${progressInWords(epic)}.`);

  const emit: Emit = (event) => {
    if (event.type === "notice") console.error(oneLine(event.text));
    if (event.type !== "milestone.finished") return;
    appendLine(paths, paths.journal, JSON.stringify({ v: 1, ts: new Date().toISOString(), ...event }));
    console.log(oneLine(`The milestone ${event.milestone} is finished. Its retrospective is ${event.file}.`));
  };
  // A running loop does this itself, and notifies too.
  if ((await liveNow(project.root)).state === "stopped") await wrappingUp({ project, backlog, paths, emit })();
  return EXIT.ok;
};
