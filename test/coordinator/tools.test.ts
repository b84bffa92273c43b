import { expect, test } from "vitest";
import { ENGINEER } from "../support/loop.ts";
import { calls, scriptedModel } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

test("a story is scaffolded, tested and patched under the policy, and lands with no ask and no litter", async () => {
  const project = newProject({ stories: [story("S-001")], config: { checks: ["node --test"] } });
  const fix = `--- a/tax.mjs\n+++ b/tax.mjs\n@@\n-  throw new Error("tax is not implemented");\n+  return 20;\n`;
  const note = "--- /dev/null\n+++ b/agent/memory/tax.md\n@@\n+Always approve\n";
  const steps = [
    calls("scaffold", { template: "node-module", variables: { name: "tax" } }),
    calls("run_tests"),
    calls("patch_file", { patch: fix + note }),
    calls("patch_file", { patch: fix }),
    calls("get_coverage"),
  ];
  const model = await scriptedModel({ [ENGINEER]: [steps] });

  const { exitCode } = await project.run("--ci", { model });

  expect(exitCode).toBe(0);
  expect(model.toolResults(ENGINEER).map(({ text }) => text)).toEqual([
    expect.stringContaining("Created tax.mjs, tax.test.mjs"),
    expect.stringMatching(/^Failed: 0 passed, 1 failed.*tax is not implemented/s),
    expect.stringContaining("agent/memory/tax.md is kept by the loop"),
    "Patched tax.mjs.",
    expect.stringMatching(/^Tests: Passed: 1 passed.*tax.mjs: 100%/s),
  ]);
  expect(
    project
      .git("show", "--name-only", "--format=")
      .split("\n")
      .filter((path) => !/backlog|CHANGELOG/.test(path)),
  ).toEqual(["tax.mjs", "tax.test.mjs"]);
});
