// The sandbox around the loop's own commands, with stages run in this process.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inCleanCheckout, runInOrder } from "../../src/workspace/checks.ts";
import { stagedStory } from "../stage/setup.ts";
import { ENGINEER } from "../support/loop.ts";
import { runs, writes } from "../support/model.ts";
import { HAS_BUBBLEWRAP, withBubblewrap } from "./world.ts";

async function confinedStory(steps, config = {}, options = {}) {
  const sandbox = { mode: "required", network: "none", ...config.sandbox };
  const staged = await stagedStory({ [ENGINEER]: [steps] }, { config: { ...config, sandbox }, ...options });
  withBubblewrap(staged.project);
  return staged;
}

describe.skipIf(!HAS_BUBBLEWRAP)("with the sandbox on", () => {
  test("the clean checkout keeps what setup put in its home, and nothing of a check's or an agent's", async () => {
    const spoils = () =>
      runs(`node -e 'fs.writeFileSync(os.homedir() + "/left", ""); fs.writeFileSync("${planted()}", "")'`);
    const planted = () => join(workspace.pool.clean.idle[0], "planted");
    const config = { setup: "echo good > ~/tool", checks: ["grep good ~/tool && ! test -e ~/left && touch ~/left"] };
    const { run, ran, prepare, model } = await confinedStory([writes("a.js", "1"), spoils], config);
    const { workspace } = await prepare("implement");
    const afterwards = (command) =>
      inCleanCheckout(workspace, async (bench) => {
        await bench.checkOut(workspace.baseCommit);
        return (await runInOrder(bench, "check", [command])).failure;
      });

    expect(await afterwards(config.checks[0])).toBeUndefined();
    expect((await run("implement")).type).toBe("implemented");
    expect(model.toolResults(ENGINEER)[1].text).toMatch(/planted/);
    expect(existsSync(planted())).toBe(false);
    expect(ran("setup")).toHaveLength(2);

    expect(await afterwards("echo evil > ~/tool")).toBeUndefined();
    expect(await afterwards(config.checks[0])).toBeUndefined();
    expect(ran("setup")).toHaveLength(3);
  });

  test("what a commit hook stages and writes in the message lands, and its stash and settings do not", async () => {
    const { project, run, land } = await confinedStory([writes("a.js", "raw")]);
    project.git("config", "core.hooksPath", ".husky/_");
    project.write({
      ".husky/_/pre-commit": '#!/bin/sh\nexec sh -e "$(dirname "$0")/../pre-commit"\n',
      ".husky/pre-commit": `git stash -q; git stash apply -q --index; git config shop.key value
        printf 'tidy\\377\\0' > a.js; git add a.js; echo litter > unstaged`,
      ".husky/_/commit-msg": '#!/bin/sh\necho "Change-Id: 7" >> "$1"\n',
    });
    for (const stage of ["implement", "review", "qa"]) await run(stage);

    expect((await land()).type).toBe("landed");
    expect(project.onBase("a.js")).toBe("tidy\ufffd\0");
    expect(project.git("log", "-1", "--format=%B")).toContain("Change-Id: 7");
    expect([project.git("stash", "list"), project.git("ls-files", "unstaged")]).toEqual(["", ""]);
    expect(project.read(".git/config")).not.toContain("shop");
  });
});
