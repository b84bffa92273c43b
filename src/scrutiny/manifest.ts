import * as z from "zod";

const manifestSchema = z.looseObject({ scripts: z.record(z.string(), z.string()).catch({}) });

/** A package.json. One that is absent or broken reads as empty. */
export function manifestOf(text = ""): z.infer<typeof manifestSchema> {
  try {
    return manifestSchema.parse(JSON.parse(text.trim()));
  } catch {
    return { scripts: {} };
  }
}
