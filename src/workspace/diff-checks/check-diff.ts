// The part of the definition of done that can be read from a story's diff.

import { covers } from "../../base/globs.ts";
import { listing, oneLine } from "../../base/text.ts";
import type { ProjectCommands, StageConfig } from "../../workflow/config.ts";
import { type Change, type Redefinition, remembering, type Swap } from "./change.ts";
import { changedChecks } from "./changed-checks.ts";
import { newDependencies } from "./dependencies.ts";
import { litterIn } from "./litter.ts";
import { addedSecrets } from "./secrets.ts";
import { changedSteeringFiles } from "./steering.ts";
import { type TestChanges, testChanges } from "./test-changes.ts";
import { changedToolConfiguration, listsOfTests, swapOfDefinition } from "./tool-configuration.ts";
import { weakenedTests } from "./weakened-tests.ts";

export interface DiffFindings {
  /** Feedback for the engineer. With any, the story does not go to review. */
  refusals: string[];
  /** One line each, for the reviewer and for whoever accepts the story. */
  warnings: string[];
  /** The files in which the story changes what the checks run. */
  definitions: Swap[];
  /** The other files without which its new tests would not be run. */
  testLists: Swap[];
  tests: TestChanges;
}

const MOST_LINES = 20;
const LONGEST_WARNING = 400;

/**
 * Refuses a change that touches generated files or adds secrets or huge files, and warns of one that alters the checks,
 * weakens tests or adds litter.
 */
export async function checkDiff(
  change: Change,
  config: StageConfig,
  commands: ProjectCommands,
  { isConfined = false } = {},
): Promise<DiffFindings> {
  const isGenerated = (path: string) => covers(config.generatedPaths, path);
  const generated = change.files.filter(isGenerated);
  // The rest is of no interest in files that must be put back anyway, and they may be a whole node_modules.
  const written = remembering({ ...change, files: change.files.filter((path) => !isGenerated(path)) });

  const secrets = bounded(await addedSecrets(written), "secrets");
  const checks = [
    ...(await changedChecks(written, commands.checks, config.folder)),
    ...(await changedToolConfiguration(written)),
  ];
  const pathsOf = (kind: Redefinition["harmless"]) =>
    new Set(checks.filter(({ harmless }) => harmless === kind).map(({ path }) => path));
  const [redefined, runAsTests] = [pathsOf(undefined), pathsOf("test")];
  const isTest = (path: string) => covers(config.testPaths, path) || runAsTests.has(path);
  const weakened = await weakenedTests(written, isTest);
  const tests = await testChanges(written, isTest);
  const lists = await listsOfTests(written, [...pathsOf("longer list")], tests.added);
  const swaps = (paths: Iterable<string>) => Promise.all([...paths].map((path) => swapOfDefinition(written, path)));
  const ofChecks = new Set(checks.map(({ warning }) => warning));
  const litter = await litterIn(written);
  return {
    definitions: await swaps(redefined),
    testLists: await swaps(lists.filter((path) => !redefined.has(path))),
    tests,
    refusals: [...(generated.length > 0 ? [refuseGenerated(generated)] : []), ...secrets, ...litter.refusals],
    warnings: [
      ...bounded([...ofChecks], "changes to the checks"),
      ...bounded(weakened, "changes to tests"),
      ...bounded(isConfined ? changedSteeringFiles(written, config.folder) : [], "files"),
      ...bounded(litter.warnings, "files"),
      ...bounded(isConfined ? await newDependencies(written) : [], "manifests"),
    ].map((warning) => oneLine(warning, LONGEST_WARNING)),
  };
}

function refuseGenerated(paths: string[]): string {
  return [
    `This story changes generated or vendored files (\`generated_paths\` in ralph.yaml): ${oneLine(listing(paths, MOST_LINES))}.`,
    "Put them back as they were, delete those that are new, and make the change in the project's own source.",
    "If the story cannot be done without them, report it blocked, so that a person can change `generated_paths`.",
  ].join(" ");
}

function bounded(lines: string[], what: string): string[] {
  if (lines.length <= MOST_LINES + 1) return lines;
  return [...lines.slice(0, MOST_LINES), `There are ${lines.length - MOST_LINES} more such ${what}.`];
}
