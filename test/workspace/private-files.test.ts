// The files that `copy` lists are never committed or shown in a diff, whatever .gitignore says and under any name.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { storyDiff } from "../../src/clients/cli/story-diff.ts";
import { stagedStory } from "../stage/setup.ts";
import { ENGINEER, QA } from "../support/loop.ts";
import { approves, completes, writes } from "../support/model.ts";
import { COMMIT } from "../support/project.ts";

const SECRET = "Tr0ub4dor-horse";
const LOCAL = {
  ".env": `PORT=3000\nDB_PASSWORD=${SECRET}\nAPI_KEY=shared-test-key1\n`,
  "shop/local_settings.py": `DATABASE = "postgres://shop:${SECRET}@db/shop"\n`,
  ".cargo/credentials.toml": `[registry]\ntoken = "${SECRET}"\n`,
  "certs/store.p12": `\0${SECRET}`,
};
const IGNORED = [".env", "shop/local_settings.py", ".cargo/credentials.toml", "certs"];
const FILES = {
  ".gitignore": `${IGNORED.join("\n")}\n`,
  ".cargo/config.toml": "[build]\n",
  "README.md": "Try it with shared-test-key1\n",
  Makefile: "all:\n",
};

/** A story whose agents each run a script in the worktree. */
async function withLocalFiles({ engineer = "true", qa = "true" }) {
  const inWorktree = (script) => () => staged.project.sh(`cd "$1"; ${script}`, staged.progress().worktree);
  const staged = await stagedStory(
    {
      [ENGINEER]: [[inWorktree(engineer), writes("a.py", "story"), completes()]],
      [QA]: [[inWorktree(qa), approves()]],
    },
    { config: { copy: [".env", "shop/local_settings.py", ".cargo", "certs"] }, files: FILES },
  );
  staged.project.write(LOCAL);
  return { ...staged, inWorktree };
}

/** Takes the story on to the base, and returns the files that it landed, having looked for the secret everywhere. */
async function landedFiles({ project, model, run, land }, stages = ["implement", "review", "qa"]) {
  for (const stage of stages) await run(stage);
  expect(await land()).toMatchObject({ type: "landed" });
  expect(project.git("log", "--all", "--patch", "--text")).not.toContain(SECRET);
  expect(JSON.stringify(model.requests())).not.toContain(SECRET);
  project.sh(`! find .ralph -name '*.patch' | xargs grep -q ${SECRET} /dev/null`);
  for (const [path, content] of Object.entries(LOCAL)) expect(project.read(path)).toBe(content);
  return project
    .git("diff", "--name-only", "main^", "main")
    .split("\n")
    .filter((path) => !/CHANGELOG|backlog|^a\.py/.test(path));
}

test.each([
  ["overwrites .gitignore", "echo dist > .gitignore", [".gitignore"]],
  ["makes an exception in a folder", "echo '!*' > shop/.gitignore", ["shop/.gitignore"]],
  ["commits them by force", `git add --force .; ${COMMIT} All`, []],
  ["moves one", "mv .env env.txt", []],
  ["moves a folder", "mv certs keys", []],
  ["makes an example of one", "sed s/3000/80/ .env > .env.example", []],
  ["pastes a password into the code", `echo 'PASSWORD := ${SECRET}' >> Makefile`, []],
  ["moves and edits the settings", "mv shop/local_settings.py shop/dev.py; echo 'DEBUG = 1' >> shop/dev.py", []],
  ["writes an example with no secret in it", "grep -v PASSWORD .env > .env.example", [".env.example"]],
  [
    "works on the tracked files of a copied folder",
    "echo jobs = 1 | tee -a .cargo/config.toml > .cargo/audit.toml",
    [".cargo/audit.toml", ".cargo/config.toml"],
  ],
])("no local file travels when the engineer %s", async (_name, engineer, landed) => {
  expect(await landedFiles(await withLocalFiles({ engineer }))).toEqual(landed);
});

test("what was left out is kept, and named in the evidence", async () => {
  const { run, progress } = await withLocalFiles({ engineer: "cp .env env.txt" });
  await run("implement");
  const [warning] = progress().warnings.filter((each) => each.includes("env.txt (from .env)"));
  expect(readFileSync(`${/kept in (\S+)\./.exec(warning)[1]}/env.txt`, "utf8")).toBe(LOCAL[".env"]);
});

test("a .gitignore that no longer covers one is pointed out", async () => {
  const { run, progress } = await withLocalFiles({ engineer: "sed -i /env/d .gitignore" });
  await run("implement");
  expect(progress().warnings).toEqual(["With the story's .gitignore, git does not ignore .env, which `copy` lists."]);
});

test("a judge's copy is neither kept as a test nor saved in a patch", async () => {
  const qa = "mkdir tests; cp .env tests/env; cp .env env.txt; echo > .gitignore";
  expect(await landedFiles(await withLocalFiles({ qa }))).toEqual([]);
});

test("a hook that stages everything does not commit them", async () => {
  const staged = await withLocalFiles({ engineer: "rm .gitignore" });
  staged.project.write({ ".git/hooks/pre-commit": "#!/bin/sh\ngit add --all" });
  expect(await landedFiles(staged)).toEqual([".gitignore"]);
});

test("one that is committed on the story's branch by hand is not shown, and does not land", async () => {
  const staged = await withLocalFiles({});
  const { project, parts } = staged;
  await staged.run("implement");
  staged.inWorktree(`git add --force .env; ${COMMIT} Mine`)();

  const { whole: diff } = await storyDiff(parts.settings.project, "S-001", project.env);
  expect([diff.includes("+story"), diff.includes(SECRET)]).toEqual([true, false]);
  for (const stage of ["review", "qa"]) await staged.run(stage);
  await staged.land();
  expect([project.has("a.py"), project.git("ls-files", ".env")]).toEqual([true, ""]);
  expect(JSON.stringify(staged.model.requests())).not.toContain(SECRET);
});
