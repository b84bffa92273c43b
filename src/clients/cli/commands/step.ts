import { drive } from "../drive.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand = (place) => drive(place, { type: "step" });
