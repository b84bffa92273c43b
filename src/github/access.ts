// Finds out what gh's token may not do. GitHub lists no permissions for a fine-grained token or an app's, so each is tried.

import * as z from "zod";
import { type Gh, Refusal } from "./gh.ts";
import { readChecks } from "./read.ts";

/** For each permission, by GitHub's name for it, a request that takes it and changes nothing. */
const TRIALS: Record<string, (gh: Gh, commit: string) => Promise<unknown>> = {
  "Checks (read)": (gh, commit) => gh.rest(`commits/${commit}/check-runs?per_page=1`, z.unknown()),
  "Commit statuses (read)": (gh, commit) => gh.rest(`commits/${commit}/status?per_page=1`, z.unknown()),
  "Actions (read)": (gh) => gh.rest("actions/runs?per_page=1", z.unknown()),
  // It names no branch, so with the permission it is refused as invalid.
  "Pull requests (write)": (gh) => gh.rest("pulls", z.unknown(), {}),
};

/** Lists the permissions that landing takes and the token lacks. `commit` is any that GitHub has. */
export async function missingPermissions(gh: Gh, commit: string): Promise<string[]> {
  const lacking = await Promise.all(
    Object.entries(TRIALS).map(async ([name, trial]) => ((await isForbidden(trial(gh, commit))) ? name : [])),
  );
  const missing = lacking.flat();
  // The loop reads checks through GraphQL, which may refuse what REST shows to everyone.
  return missing.length === 0 && (await isForbidden(readChecks(gh, commit))) ? ["Checks (read)"] : missing;
}

/** Whether GitHub refuses a request for lack of a permission. */
export async function isForbidden(request: Promise<unknown>): Promise<boolean> {
  try {
    await request;
    return false;
  } catch (error) {
    if (error instanceof Refusal) return error.isForbidden;
    throw error;
  }
}
