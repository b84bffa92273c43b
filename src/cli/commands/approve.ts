import { drive } from "../drive.ts";
import type { Run } from "../invocation.ts";

export const run: Run<{ always?: boolean }> = (place, [ask], { always }) =>
  drive(place, { type: "answer", ask, answer: always ? "always" : "once" });
