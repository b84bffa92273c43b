// Chooses who plays a role: the back end, the model and its effort, and the MCP servers.
import type { Agent } from "../agent/backend.ts";
import { modelNameOf, modelOn, traitsOf } from "../workflow/backends.ts";
import type { StageConfig } from "../workflow/config.ts";
import type { Tier } from "../workflow/models.ts";
import type { Role } from "../workflow/role.ts";

interface Casting {
  /** The back end of the roles that name none. */
  main: string;
  /** The loop's choice of model. */
  tier?: Tier;
  /** The back end of the agent that calls this one. */
  caller?: string;
}

/** ralph.yaml comes first, then the loop's `tier`, then the role's file. */
export function agentFor(
  config: StageConfig,
  role: Role,
  { main, tier, caller }: Casting,
): Agent & { backend: string } {
  const { backend: wanted = main, model: set, effort, mcp } = config.roles[role.name] ?? {};
  const backend = caller && traitsOf(caller).runsSubAgents ? caller : wanted;
  const { usesClaudeModels } = traitsOf(backend);
  // A tier suits every back end, but an id only those that it was written for.
  const suited = (model?: string, idSuits?: boolean) => (model && (idSuits || modelNameOf(model)) ? model : undefined);
  const model =
    suited(set, backend === wanted || traitsOf(wanted).usesClaudeModels) ??
    tier ??
    suited(role.model, usesClaudeModels) ??
    "sonnet";
  return { role, backend, model: modelOn(backend, model, config), ...(effort && { effort }), ...(mcp && { mcp }) };
}
