import type { Report } from "../workflow/event.ts";
import { queueOf, survey } from "../workflow/selection.ts";
import type { Backlog } from "../workflow/story.ts";
import { isBlocked } from "../workflow/story.ts";
import type { Crew } from "./crew.ts";

/** `landed` maps the stories that landed in this run to their commits. */
export function reportOn({ shop, approvals }: Crew, backlog: Backlog, landed: Map<string, string>): Report {
  const { holds, cost } = shop.recorder.live;
  const { waiting } = survey(backlog, holds);
  const titles = new Map(backlog.stories.map(({ id, title }) => [id, title]));
  const stuck = backlog.stories.filter(({ id }) => waiting.has(id));
  const withReason = ({ id }: { id: string }) => ({ id, reason: waiting.get(id) ?? "" });
  return {
    landed: [...landed].map(([id, commit]) => ({ id, title: titles.get(id) ?? "", commit })),
    blocked: stuck.filter(isBlocked).map(withReason),
    waiting: stuck.filter((story) => !isBlocked(story)).map(withReason),
    toAccept: backlog.stories.filter((story) => story.status === "uat" && !queueOf(story)).map(({ id }) => id),
    wantedRules: [...approvals.wantedRules],
    cost,
  };
}
