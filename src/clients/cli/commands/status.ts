import { EXIT } from "../../../base/errors.ts";
import { count, jsonLine, oneLine } from "../../../base/text.ts";
import { standingHolds } from "../../../record/holds.ts";
import { inspectState } from "../../../record/story-store.ts";
import { queueInWords } from "../../../workflow/describe.ts";
import { epicsOf, milestonesOf, progressInWords } from "../../../workflow/epics.ts";
import type { Live } from "../../../workflow/live.ts";
import { overviewOf } from "../../../workflow/overview.ts";
import { type Survey, survey } from "../../../workflow/selection.ts";
import { type Backlog, IN_FLIGHT, type Status } from "../../../workflow/story.ts";
import { subjectOf } from "../../../workflow/tool-call.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { liveNow } from "../running-loop.ts";

/** The order in which the stories that cannot run now are listed. */
const ORDER: Status[] = [
  "review",
  "testing",
  "uat_feedback",
  "in_progress",
  "todo",
  "blocked",
  "uat",
  "done",
  "closed",
];

export const run: CliCommand<{ json?: boolean }> = async (place, _args, { json }) => {
  const { project, file, paths } = openProjectFiles(place);
  const backlog = file.read();
  const live = await liveNow(project.root);
  // Why the last loop held a story is worth knowing after it has exited, too.
  const surveyed = survey(backlog, standingHolds(project, backlog));
  for (const { id } of backlog.stories.filter(({ status }) => IN_FLIGHT.includes(status))) {
    const { fault, isRefused } = inspectState(paths, id);
    // A refused file is the reason why its story waits, and is shown with that.
    if (fault && !isRefused) console.error(`warning: ${fault}`);
  }

  if (json) {
    console.log(jsonLine(overviewOf(backlog, surveyed, live)));
  } else {
    const sections = [
      [headline(backlog, live), ...queueLines(live)],
      storyLines(backlog, surveyed),
      groupLines(backlog),
      askLines(live),
    ];
    console.log(sections.flatMap((lines) => lines.join("\n") || []).join("\n\n"));
  }
  return EXIT.ok;
};

function headline({ project, stories }: Backlog, { state, reason, wait }: Live): string {
  const why = wait?.reason ?? reason;
  return oneLine(
    `${project}: ${count(stories.filter(({ isEpic }) => !isEpic).length, "story", "stories")}. The loop is ${state}${why ? `: ${why}` : "."}`,
  );
}

/** A line for each story. Those that can run come first, in the order that they will. */
function storyLines(backlog: Backlog, { ready, waiting }: Survey): string[] {
  const stories = backlog.stories.filter(({ isEpic }) => !isEpic);
  const others = stories.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  const idWidth = stories.reduce((widest, { id }) => Math.max(widest, id.length), 0);
  const statusWidth = stories.reduce((widest, { status }) => Math.max(widest, status.length), 0);
  return [...new Set([...ready.map(({ story }) => story), ...others])].map(({ id, status, title }) => {
    const reason = waiting.get(id);
    const note = reason ? `  (${oneLine(reason, 300)})` : "";
    return `${id.padEnd(idWidth)}  ${status.padEnd(statusWidth)}  ${oneLine(title, 100)}${note}`;
  });
}

function groupLines(backlog: Backlog): string[] {
  const milestones = milestonesOf(backlog).map(
    (each) => `Milestone ${oneLine(each.title, 100)}: ${progressInWords(each)}`,
  );
  const epics = epicsOf(backlog).map((each) => {
    const status = each.status === "todo" ? "" : ` (${each.status})`;
    return `Epic ${each.id} ${oneLine(each.title, 100)}: ${progressInWords(each)}${status}`;
  });
  return [...milestones, ...epics];
}

function queueLines({ queue = [] }: Live): string[] {
  return queue.length > 0 ? [`Merge queue: ${queueInWords(queue)}`] : [];
}

function askLines({ asks }: Live): string[] {
  const lines = asks.map((ask) =>
    oneLine(`Permission request ${ask.id} from ${ask.story}: ${ask.tool} ${subjectOf(ask)}`),
  );
  return lines.length > 0 ? [...lines, "Answer with `ralph-tui approve [ID]` or `ralph-tui deny [ID]`."] : [];
}
