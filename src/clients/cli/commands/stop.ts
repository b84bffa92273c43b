import { drive } from "../drive.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand<{ afterStage?: boolean }> = (place, _args, { afterStage }) =>
  drive(place, { type: "stop", when: afterStage ? "after_stage" : "now" });
