// Which workers a hive has, and whether the loop can use them.

import type { WorkerReport } from "./protocol.ts";
import { KEY_VARIABLE } from "./seal.ts";
import type { Temporal } from "./temporal.ts";

/** A worker as its link shows it: with its report, or with the reason why it gets no work. */
export type Sighting = { name: string } & (
  | { report: WorkerReport; refusal?: never }
  | { report?: never; refusal: string }
);

/** Returns the id of a new worker's link, which is also its own queue's name. */
export function newLinkId(temporal: Temporal, name: string): string {
  return temporal.newId(`worker/${name}`);
}

/** Reads one link. A worker that has only just started is `silent`. */
export async function sight(temporal: Temporal, link: string): Promise<Sighting | "ended" | "silent"> {
  const report = await temporal.heartbeatOf<WorkerReport>(link);
  if (report === "ended" || report === "silent") return report;
  const name = link.split("/").at(-2) ?? link;
  if (report === "foreign") return { name, refusal: `it has another ${KEY_VARIABLE}` };
  if (report.version === temporal.version) return { name, report };
  return { name, refusal: `it runs ralph-tui ${report.version}, and this is ${temporal.version}` };
}

/** Reads every link once. */
export async function sightAll(temporal: Temporal): Promise<Sighting[]> {
  const all = await Promise.all((await temporal.links()).map((link) => sight(temporal, link)));
  return all.filter((each) => typeof each !== "string").sort((a, b) => a.name.localeCompare(b.name));
}
