import { TrackerRounds } from "../../../coordinator/tracker-rounds.ts";
import type { CliCommand } from "../invocation.ts";
import { throughLoopOrAlone } from "../through-loop.ts";

export const run: CliCommand = (place) =>
  throughLoopOrAlone(place, { type: "sync" }, (parts, signal) => new TrackerRounds(parts).onRequest(signal));
