import type { CliCommand } from "../invocation.ts";
import { throughLoopOrAlone } from "../through-loop.ts";

export const run: CliCommand = (place, [story = ""]) =>
  throughLoopOrAlone(place, { type: "revert", story }, ({ lander }, signal) => lander.revert(story, signal));
