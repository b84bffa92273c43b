import { availableParallelism } from "node:os";
import { defaultExclude, defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { vitestPatches } from "./bin/patches.js";
import { slowFiles } from "./test/support/slow-files.ts";

/** The files that run only under a `--mode` of their own. */
const RUN_BY_HAND = { measure: "test/bench/*.measure.ts", freeze: "test/upgrade/*.freeze.ts" };
const LONGEST = /\/(github\/\w+|hive|ci|node-versions|chaos|recovery|scenarios|proof|landings\.property)\.test\.ts$/;

/**
 * Long files go first and quick ones last, so that no core idles at the end. Each project's files stay together: a
 * worker that changes project starts again, and so do its warm processes.
 */
class LongestFirst extends BaseSequencer {
  override async sort(files) {
    const slow = slowFiles();
    const rank = ({ moduleId, project }) =>
      [project.name !== "all", LONGEST.test(moduleId), slow.some((path) => moduleId.endsWith(path)), true].indexOf(
        true,
      );
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

/** The tests of orphans, locks and recovery. They run a second time without /proc, through `ps` and `lsof`. */
const WITHOUT_PROC = {
  name: "without /proc",
  include: ["test/process/{shell,launcher,system}.test.ts", "test/**/{orphans,recovery}.test.ts"],
  setupFiles: "test/support/no-proc.cjs",
  env: { RALPH_TEST_WITHOUT_PROC: "1" },
};

export default defineConfig(({ mode }) => {
  const shared = {
    exclude: [...defaultExclude, ...(mode === "quick" ? slowFiles() : [])],
    // No test mocks a module, so a worker need not load everything again for each file.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    testTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  };
  const all = { name: "all", include: [RUN_BY_HAND[mode] ?? "test/**/*.test.{ts,tsx}"] };
  const runs = mode === "quick" || mode in RUN_BY_HAND ? [all] : [all, WITHOUT_PROC];
  return {
    test: {
      // Tests often wait, so there is room for more workers than cores. In a project this would defeat --maxWorkers.
      maxWorkers: availableParallelism() * 2,
      sequence: { sequencer: LongestFirst },
      globalSetup: "test/support/scratch.ts",
      projects: runs.map((run) => ({ mode, plugins: [vitestPatches], test: { ...shared, ...run } })),
    },
  };
});
