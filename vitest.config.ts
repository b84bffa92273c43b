import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defaultExclude, defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { vitestPatches } from "./bin/patches.js";
import { slowFiles } from "./test/support/slow-files.ts";

/** The files that run only under a `--mode` of their own. */
const RUN_BY_HAND = { measure: "test/bench/*.measure.ts", freeze: "test/upgrade/*.freeze.ts" };
const LONGEST = /\/(landing|chaos|recovery|scenarios|checkout|workflow|faults|limits)\.test\.ts$/;

/** Long files go first and those that start nothing last, so that no core idles at the end. */
class LongestFirst extends BaseSequencer {
  override async sort(files) {
    const rank = ({ moduleId }) =>
      LONGEST.test(moduleId) ? 0 : /\.run\(|startLoop\(|openTerminal\(/.test(readFileSync(moduleId, "utf8")) ? 1 : 2;
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  plugins: [vitestPatches],
  test: {
    include: [RUN_BY_HAND[mode] ?? "test/**/*.test.{ts,tsx}"],
    exclude: [...defaultExclude, ...(mode === "quick" ? slowFiles() : [])],
    // Tests mostly wait for child processes, so there is room for more workers than cores.
    maxWorkers: availableParallelism() * 2,
    sequence: { sequencer: LongestFirst },
    // No test mocks a module, so a worker need not load everything again for each file.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    globalSetup: "test/support/scratch.ts",
    testTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
}));
