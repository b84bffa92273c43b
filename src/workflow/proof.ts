// What the loop found by running a story's code against the base's checks and tests, and its tests against the base's code.

import { listing, paragraphs } from "../base/text.ts";
import type { Hold } from "./hold.ts";
import type { Evidence } from "./progress.ts";

export type Proof = NonNullable<Evidence["proof"]>;
export type Trial = NonNullable<Proof["baseTests"]>;
export type ChangedChecks = NonNullable<Evidence["changedChecks"]>;

/** Returns the change to the checks if only the story's own version of them passes, and nobody has approved that. */
export function unapprovedChecks({ changedChecks, approvedChecks }: Evidence): ChangedChecks | undefined {
  return changedChecks?.failure !== undefined && changedChecks.id !== approvedChecks ? changedChecks : undefined;
}

/** Returns the hold on a story that may not land until a person has approved its checks. */
export function checksHold(id: string, progress: Evidence): Hold | undefined {
  const changed = unapprovedChecks(progress);
  if (!changed) return undefined;
  const cause = `It changes what the checks run (${listing(changed.files)}). Its own version of them passes, and the base's fails.`;
  const remedy = `\`ralph-tui approve ${id}\` lands it, \`ralph-tui revise ${id} TEXT\` sends it back, and \`ralph-tui show ${id}\` has the diff and the output.`;
  return { kind: "checks", reason: paragraphs(`${cause} ${remedy}`, changed.diff, changed.failure) };
}

/** Says in a sentence whether the story's new tests fail without its change. */
export function newTestsInWords({ newTests, files }: Proof): string {
  const named = files.length > 0 ? ` (${listing(files)})` : "";
  return {
    fail_on_base: `The new tests fail on the base, and pass with the story${named}.`,
    pass_on_base: `The new tests pass on the base too, so they do not show that the change works${named}.`,
    none: "The story has no new tests.",
    not_run: `No new tests were tried on the base${named}.`,
  }[newTests];
}

/** Words the results that a person should not miss, one line each. */
export function proofWarnings(proof: Proof, changed?: ChangedChecks): string[] {
  return [
    changed?.failure !== undefined &&
      `The checks pass only as the story has changed them (${listing(changed.files)}); the base's version fails.`,
    proof.baseTests?.failure !== undefined &&
      `The base's version of the tests that the story changes fails on its code (${listing(proof.baseTests.files)}).`,
    proof.newTests === "pass_on_base" && newTestsInWords(proof),
  ].flatMap((warning) => warning || []);
}
