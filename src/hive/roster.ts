// Which workers a hive has, and whether the loop can use them.

import { setTimeout as delay } from "node:timers/promises";
import { REPORT_AT_LEAST_MS, type WorkerReport } from "./protocol.ts";
import { KEY_VARIABLE } from "./seal.ts";
import type { Temporal } from "./temporal.ts";

/** A worker that has not reported for this long is shown as silent, long before the server counts it lost. */
const SILENCE_MS = 3 * REPORT_AT_LEAST_MS;
const SILENT = "it has stopped reporting. Unless it returns within `hive.lost_after`, its stories go elsewhere";

/** A worker as its link shows it: with its report and the server's time of that, or with the reason why it gets no work. */
export type Sighting = { name: string; heardAt?: number } & (
  | { report: WorkerReport; refusal?: never }
  | { report?: never; refusal: string }
);

/** Returns the id of a new worker's link, which is also its own queue's name. */
export function newLinkId(temporal: Temporal, name: string): string {
  return temporal.newId(`worker/${name}`);
}

/** Reads one link. A worker that has only just started is `silent`. */
export async function sight(temporal: Temporal, link: string): Promise<Sighting | "ended" | "silent"> {
  const heartbeat = await temporal.heartbeatOf<WorkerReport>(link);
  if (heartbeat === "ended" || heartbeat === "silent") return heartbeat;
  const name = link.split("/").at(-2) ?? link;
  if (heartbeat === "foreign") return { name, refusal: `it has another ${KEY_VARIABLE}` };
  const { details: report, at: heardAt } = heartbeat;
  if (report.version === temporal.version) return { name, report, heardAt };
  return { name, refusal: `it runs ralph-tui ${report.version}, and this is ${temporal.version}` };
}

/** Reads every link, for a person. A report that is old is not passed off as what the worker does now. */
export async function sightAll(temporal: Temporal): Promise<Sighting[]> {
  const all = await Promise.all((await temporal.links()).map((link) => sightUnlessSilent(temporal, link)));
  return all.filter((each) => typeof each !== "string").sort((a, b) => a.name.localeCompare(b.name));
}

async function sightUnlessSilent(temporal: Temporal, link: string): ReturnType<typeof sight> {
  const first = await sight(temporal, link);
  if (typeof first === "string" || !first.heardAt || Date.now() - first.heardAt < SILENCE_MS) return first;
  // Our clock may merely be ahead of the server's.
  await delay(SILENCE_MS);
  const second = await sight(temporal, link);
  return typeof second !== "string" && second.heardAt === first.heardAt
    ? { name: first.name, refusal: SILENT }
    : second;
}
