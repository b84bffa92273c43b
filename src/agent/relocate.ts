import type { RunRequest } from "./backend.ts";

/**
 * Returns a file tool's input with the path under `key` leading to the `/tmp` that the agent's commands see. Undefined if
 * it needs no change. File tools run outside the sandbox, and a script that one writes there must be found by a command.
 */
export function relocated(input: unknown, key: string, { shell }: RunRequest): Record<string, unknown> | undefined {
  const path = Object(input)[key];
  const outside = typeof path === "string" ? shell?.confinement?.locate(path) : undefined;
  return outside === undefined || outside === path ? undefined : { ...Object(input), [key]: outside };
}
