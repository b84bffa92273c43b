import type { ExitCode } from "../../base/errors.ts";
import type { Place } from "../../project/locate.ts";

/** What each file in commands/ exports as `run`. An optional argument that was not given is undefined. */
export type CliCommand<Flags = object> = (
  place: Place,
  args: (string | undefined)[],
  flags: Flags,
) => Promise<ExitCode>;

/** The flags of a loop. The screen passes `backend` and `concurrency` on to the loop that it starts. */
export interface LoopFlags {
  backend?: string;
  concurrency?: number;
  json?: boolean;
  yes?: boolean;
  step?: boolean;
  story?: string;
  maxStories?: number;
  maxCost?: number;
  maxTime?: number;
}
