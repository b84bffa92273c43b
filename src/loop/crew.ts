// What running agents takes, on top of a workshop.
import type { Backend } from "../agent/backend.ts";
import { readConfig } from "../project/config.ts";
import type { Limits } from "../workflow/config.ts";
import type { Ending } from "../workflow/goal.ts";
import { withCostLimits } from "../workflow/limits.ts";
import type { PauseController } from "./pace.ts";
import type { Approvals } from "./run/approvals.ts";
import type { LockedWorkshop } from "./workshop.ts";
import { commandsIn } from "./worktree/project-commands.ts";

export interface Crew {
  shop: LockedWorkshop;
  backend: Backend;
  /** With the cost limits that apply to this back end's billing. */
  limits: Limits;
  /** How many stories may be worked on at once. */
  concurrency: number;
  /** `--yes`: asks are allowed, and reviewed plans approved. */
  yes: boolean;
  pace: PauseController;
  approvals: Approvals;
  /** How to reach each agent that is running, by its story. */
  steering: Map<string, (text: string) => void>;
  /** Aborted, with an Ending as its reason, to stop all work now. */
  stopping: AbortController;
}

export function stop(crew: Crew, ending: Ending): void {
  crew.stopping.abort(ending);
}

/**
 * The remedy for a pause is often an edit to ralph.yaml. What was settled at the start stays: the base, the back end,
 * the way of landing, and what `flags` set.
 */
export function rereadConfig(crew: Crew, flags: { maxCost?: number; concurrency?: number }): void {
  const { shop, backend } = crew;
  const before = JSON.stringify(commandsIn(shop));
  const { api: _api, landing: _landing, ...config } = readConfig(shop.project.root);
  Object.assign(shop.project.config, config);
  crew.limits = withCostLimits(config.limits, backend.billing, flags.maxCost);
  crew.concurrency = flags.concurrency ?? config.concurrency;
  const commands = commandsIn(shop);
  if (JSON.stringify(commands) !== before) shop.emit({ type: "loop.commands", ...commands });
}
