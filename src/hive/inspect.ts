// Looks at a hive from outside, for `workers` and `doctor`. It needs no loop, and changes nothing.

import { UserError } from "../base/errors.ts";
import { count } from "../base/text.ts";
import type { Parts } from "../coordinator/wiring.ts";
import type { Environment } from "../process/child.ts";
import type { Config, HiveConfig } from "../workflow/config.ts";
import { workerCommand } from "./loop/domains.ts";
import { Parcels } from "./parcels.ts";
import { DEFAULT_DOMAIN } from "./protocol.ts";
import { type Sighting, sightAll } from "./roster.ts";
import { Temporal } from "./temporal.ts";

/** Returns the hive that a config names, or throws a UserError that says how to name one. */
export function hiveOf({ hive }: Config): HiveConfig {
  if (hive) return hive;
  throw new UserError("ralph.yaml names no hive. Add `hive: { name: my-project }`, the same on every machine.");
}

export async function listWorkers({ name }: HiveConfig, env: Environment): Promise<Sighting[]> {
  const temporal = await Temporal.connect(name, env, "loop");
  return sightAll(temporal).finally(() => temporal.close());
}

/** Tries the server and the remote, and warns of domains without workers. */
export async function examineHive({ checkout, tokens }: Parts, hive: HiveConfig, env: Environment) {
  const temporal = await Temporal.connect(hive.name, env, "loop");
  try {
    await new Parcels({ ...hive, repository: checkout.repository, tokens, seal: temporal.seal }).check();
    const workers = await sightAll(temporal);
    const fit = workers.flatMap(({ report }) => report ?? []);
    const unserved = [DEFAULT_DOMAIN, ...Object.keys(hive.domains)].filter(
      (domain) => !fit.some(({ domains }) => domains.includes(domain)),
    );
    const warnings = workers.flatMap(({ name, refusal }) => (refusal ? `${name} gets no work: ${refusal}.` : []));
    if (unserved.length > 0)
      warnings.push(`No worker serves ${unserved.join(", ")}. Start one with ${workerCommand(unserved)}.`);
    const text = `${temporal.description}; code travels by ${hive.remote}; ${count(fit.length, "worker")}`;
    return { text, warning: warnings.join("\n") };
  } finally {
    await temporal.close();
  }
}
