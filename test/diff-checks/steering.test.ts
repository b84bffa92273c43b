import { expect, it } from "vitest";
import { examine } from "./examine.ts";

const pointedOut = async (before, edits, isConfined = true) =>
  (await examine(before, edits, { isConfined })).warnings.flatMap((line) => /^(\S+) steers /.exec(line)?.[1] ?? []);

it.each([".husky/post-merge", ".github/workflows/ci.yml", "web/CLAUDE.md", ".claude/settings.json", "infra/main.tf"])(
  "with the sandbox on, a new or changed %s is pointed out",
  async (path) => {
    expect(await pointedOut({}, { [path]: "new\n" })).toEqual([path]);
    expect(await pointedOut({ [path]: "old\n" }, { [path]: "new\n" })).toEqual([path]);
    expect(await pointedOut({}, { [path]: "new\n" }, false)).toEqual([]);
  },
);

it("a file that only has a similar name is not", async () => {
  expect(await pointedOut({}, { "src/deploy/run.js": "a\n", "deploy.js": "a\n", ".github/README.md": "a\n" })).toEqual(
    [],
  );
});
