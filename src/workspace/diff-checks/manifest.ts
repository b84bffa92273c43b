import * as z from "zod";
import { parseJson } from "../../base/text.ts";

const manifestSchema = z.looseObject({ scripts: z.record(z.string(), z.string()).catch({}) });

/** A package.json. One that is absent or broken reads as empty. */
export function manifestOf(text = ""): z.infer<typeof manifestSchema> {
  return manifestSchema.safeParse(parseJson(text.trim())).data ?? { scripts: {} };
}
