import type { Delegated } from "../../../workflow/event.ts";

/** Says how many bytes sub-agents kept out of the story's context, and how many they returned to it. */
export function delegatedInWords({ keptBytes, returnedBytes }: Delegated): string {
  return `kept ${inUnits(keptBytes)}, returned ${inUnits(returnedBytes)}`;
}

function inUnits(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  const [amount, unit] = bytes < 999_500 ? [bytes / 1000, "KB"] : [bytes / 1e6, "MB"];
  return `${Number(amount.toPrecision(amount < 10 ? 2 : 3))} ${unit}`;
}
