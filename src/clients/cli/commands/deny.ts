import { drive } from "../drive.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand<{ reason?: string }> = (place, [ask], { reason }) =>
  drive(place, { type: "answer", ask, answer: "deny", reason });
