import { EXIT } from "../../../base/errors.ts";
import { count, jsonLine, oneLine } from "../../../base/text.ts";
import { standingHolds } from "../../../record/holds.ts";
import { survey } from "../../../workflow/selection.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { liveNow } from "../running-loop.ts";

export const run: CliCommand<{ json?: boolean }> = async (place, _args, { json }) => {
  const { project, file } = openProjectFiles(place);
  const backlog = file.read();
  const { holds } = await liveNow(project.root);
  const { ready, waiting } = survey(backlog, standingHolds(project, backlog, holds));
  const [next] = ready;

  if (json) console.log(jsonLine({ id: next?.story.id ?? null, queue: next?.queue ?? "none" }));
  else if (next) console.log(`${next.story.id} ${oneLine(next.story.title)}\nQueue ${next.queue}: ${next.why}.`);
  else {
    const atUat = backlog.stories.filter(
      ({ id, status, isEpic }) => status === "uat" && !isEpic && !waiting.has(id),
    ).length;
    console.log("Nothing is ready to run.");
    for (const [id, reason] of waiting) console.log(`${id} waits: ${oneLine(reason, 200)}`);
    if (atUat > 0) console.log(`${count(atUat, "story", "stories")} at uat: use \`ralph-tui accept\` or \`feedback\`.`);
    else if (waiting.size === 0) console.log("Add a story with `ralph-tui add TITLE`.");
  }
  return EXIT.ok;
};
