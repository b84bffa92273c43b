import { revert } from "../../../loop/landing/revert.ts";
import type { CliCommand } from "../invocation.ts";
import { throughLoopOrAlone } from "../workshop-command.ts";

export const run: CliCommand = (place, [story = ""]) =>
  throughLoopOrAlone(place, { type: "revert", story }, (shop, signal) => revert(shop, story, signal));
