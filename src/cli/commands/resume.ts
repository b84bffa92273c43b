import { drive } from "../drive.ts";
import type { Run } from "../invocation.ts";

export const run: Run = (place) => drive(place, { type: "resume" });
