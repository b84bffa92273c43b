import { drive } from "../drive.ts";
import type { Run } from "../invocation.ts";

export const run: Run<{ afterStage?: boolean }> = (place, _args, { afterStage }) =>
  drive(place, { type: "stop", when: afterStage ? "after_stage" : "now" });
