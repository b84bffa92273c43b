import { drive } from "../drive.ts";
import type { Run } from "../invocation.ts";

export const run: Run<{ reason?: string }> = (place, [ask], { reason }) =>
  drive(place, { type: "answer", ask, answer: "deny", reason });
