import { runAdHocCommand } from "../ad-hoc.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";

export const run: CliCommand<LoopFlags> = (place, [story = "", text], flags) =>
  runAdHocCommand(place, { type: "consult", stage: "diagnose", story, text }, flags);
