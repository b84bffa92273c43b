// The user's hooks find a worktree as they would an ordinary checkout.
import { expect, test } from "vitest";
import { stagedStory } from "../stage/setup.ts";

/** Takes a story to its landing under `hooks`, and returns that outcome with the rest. */
async function landUnder(hooks, files = {}) {
  const staged = await stagedStory({}, { files });
  const { project, run, land } = staged;
  for (const stage of ["implement", "review", "qa"]) await run(stage);
  project.write(Object.fromEntries(Object.entries(hooks).map(([name, text]) => [`.git/hooks/${name}`, text])));
  project.sh("chmod +x .git/hooks/*");
  const config = project.read(".git/config");
  return { ...staged, config, outcome: await land() };
}

const IN_OWN_REPOSITORY = `cd "$(mktemp -d)"; git init -q; git config user.name Tester; echo x > x; git add x; git commit -qm Test`;

test.each([
  ["pre-commit", "make test"],
  ["commit-msg", IN_OWN_REPOSITORY],
  ["post-commit", IN_OWN_REPOSITORY],
])("a %s hook whose tests make a repository of their own leaves the operator's alone", async (name, script) => {
  const Makefile = `test:\n\t${IN_OWN_REPOSITORY.replace("$", () => "$$")}\n`;
  const { project, outcome, config, events } = await landUnder({ [name]: `#!/bin/sh -e\n${script}` }, { Makefile });

  expect(outcome).toMatchObject({ type: "landed" });
  expect(events).toContainEqual(expect.objectContaining({ type: "check.end", kind: "hook", command: name, ok: true }));
  expect(project.read(".git/config")).toBe(config);
  expect([project.landed().length, project.has("x"), project.git("status", "--porcelain")]).toEqual([1, false, ""]);
});

test.each([
  ["refuses a detached HEAD", "git symbolic-ref --quiet HEAD"],
  ["refuses commits to the base", 'case $(git branch --show-current) in ""|main) exit 1; esac'],
  ["looks at the staged change", "git diff --cached --name-only | grep S-001.txt"],
  ["stashes what is not staged", "git stash -q --keep-index; git stash pop -q --index"],
  ["checks the author", 'test "$GIT_AUTHOR_EMAIL" = test@example.com'],
  ["loads git's own shell library", ". git-sh-setup"],
])("a story lands under a hook that %s, and leaves no branch", async (_name, script) => {
  const { project, outcome } = await landUnder({ "pre-commit": `set -e\n${script}` });
  expect(outcome).toMatchObject({ type: "landed" });
  expect([project.read("S-001.txt"), project.git("branch")]).toEqual(["S-001\n", "* main"]);
});

test("the hooks run in git's order, and what they add to the message lands", async () => {
  const { project, ran } = await landUnder({
    "post-commit": "exit 1",
    "commit-msg": 'echo "Change-Id: I1" >> "$1"',
    "prepare-commit-msg": 'echo "Source: $2" >> "$1"',
    "pre-commit": "true",
  });
  expect(ran("hook")).toEqual(["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"]);
  expect(project.git("log", "-1", "--format=%b")).toMatch(/Ralph-Story: .*\n(.+\n)*Source: message\nChange-Id: I1$/);
});

test("a refusal leaves no branch but the story's", async () => {
  const { project, outcome } = await landUnder({ "pre-commit": "echo no tabs; exit 1" });
  expect(outcome).toEqual({ type: "hook_refused", output: "no tabs" });
  expect(project.git("branch", "--format=%(refname:short)")).toBe("S-001\nmain");
});
