import { sendOnErrand } from "../errand.ts";
import type { LoopFlags, Run } from "../invocation.ts";

export const run: Run<LoopFlags> = (place, [story = "", text], flags) =>
  sendOnErrand(place, { type: "consult", stage: "diagnose", story, text }, flags);
