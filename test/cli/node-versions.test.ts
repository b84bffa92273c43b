// One build, on each version of Node that is supported.
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { prepare } from "../agent/api/harness.ts";
import { cleanEnvironment, EXECUTABLE, temporaryFolder } from "../support/environment.ts";
import { calls } from "../support/model.ts";
import { NODES, putOnPath } from "../support/programs.ts";

const passing = 'require("node:test")("passes", () => {});';
const failing = 'throw new Error("This file is not to be run");';

/** demo.test.ts asks the same of the version that runs the tests. */
const OTHERS = NODES.filter(({ version }) => !process.version.startsWith(`v${version}.`));

describe.each(OTHERS)("on Node $version", ({ version, node }) => {
  test.skipIf(!node)("`demo --ci` lands its stories with no warning", { timeout: 120_000 }, async () => {
    const env = cleanEnvironment();
    putOnPath(env, { node });
    const options = { cwd: temporaryFolder(), env, extendEnv: false, stdin: "ignore", reject: false };
    expect((await execa("node", ["--version"], options)).stdout).toMatch(`v${version}.`);

    const { exitCode, stdout, stderr } = await execa("node", [EXECUTABLE, "demo", "--ci"], options);

    expect([exitCode, stderr]).toEqual([0, ""]);
    expect(stdout).toContain("every story has landed");
    expect(stdout).not.toMatch(/warning/i);
  });
});

describe.each(NODES)("on Node $version", ({ node }) => {
  test.skipIf(!node)("run_tests runs the tests in a folder, and only those", async () => {
    const inFolders = (...paths) => calls("run_tests", { paths });
    const agent = await prepare([inFolders("test/unit"), inFolders("src/", "test/unit/cart.js"), inFolders("docs")], {
      checks: ["node --test"],
      files: {
        "test/unit/cart.js": passing,
        "test/unit/deep/tax.test.js": passing,
        "test/other.test.js": failing,
        "src/pages/home.test.js": passing,
        "src/price_test.cjs": passing,
        "src/price.js": failing,
        "src/node_modules/pad/pad.test.js": failing,
        "docs/guide.md": "",
      },
    });
    putOnPath(agent.shell.env, { node });
    await agent.start();

    expect(agent.texts().slice(0, 3)).toEqual([
      expect.stringMatching(/^Passed: 2 passed/),
      expect.stringMatching(/^Passed: 3 passed/),
      expect.stringContaining("docs holds no test files"),
    ]);
  });
});
