// What `status --json` prints, and what an MCP client is told. It may only grow.
import { epicsOf, type Group, isComplete, milestonesOf } from "./epics.ts";
import type { Live } from "./live.ts";
import type { Survey } from "./selection.ts";
import type { Backlog } from "./story.ts";

export function overviewOf(backlog: Backlog, { waiting }: Survey, live: Live) {
  const epics = epicsOf(backlog).map((each) => ({
    id: each.id,
    title: each.title,
    status: each.status,
    ...tallyOf(each),
  }));
  const milestones = milestonesOf(backlog).map((each) => ({
    name: each.id,
    finished: isComplete(each),
    ...tallyOf(each),
  }));
  return {
    loop: live.state,
    stories: backlog.stories.map(({ id, title, status, priority, isEpic, epic, milestone }) => ({
      id,
      title,
      status,
      priority,
      waiting: waiting.get(id) ?? null,
      ...(isEpic && { type: "epic" }),
      ...(epic && { epic }),
      ...(milestone && { milestone }),
    })),
    asks: live.asks.map(({ id, story, tool, input }) => ({ id, story, tool, input })),
    ...(epics.length > 0 && { epics }),
    ...(milestones.length > 0 && { milestones }),
  };
}

function tallyOf({ stories, landed, accepted, closed }: Group) {
  return { stories: stories.length, landed, accepted, ...(closed > 0 && { closed }) };
}
