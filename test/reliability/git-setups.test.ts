// Repositories as people have them: hooks, signing, submodules, and some that are not ready at all.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/environment.ts";
import { ENGINEER, nearlyLanded, QA, REVIEWER, worktreeOf } from "../support/loop.ts";
import { approves, completes, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, COMMIT, newProject, story } from "../support/project.ts";

test.each([
  ["no repository", (project) => rmSync(project.path(".git"), { recursive: true }), 1, "git init"],
  ["no commits yet", (project) => project.git("update-ref", "-d", "HEAD"), 1, "no commits yet"],
  ["a detached HEAD", (project) => project.git("switch", "--quiet", "--detach"), 1, "git switch BRANCH"],
  [
    "no identity",
    ({ env }) => writeFileSync(join(env.HOME, ".gitconfig"), "[user]\nuseConfigOnly = true\n"),
    1,
    "git config user.name",
  ],
  ["no git", ({ env }) => rmSync(join(env.PATH, "git")), 1, "git was not found"],
  ["a base that does not exist", (project) => project.write({ "ralph.yaml": "base: trunk" }), 2, "no such branch"],
  [
    "a base that is checked out elsewhere",
    (project) => {
      project.git("worktree", "add", "--quiet", "-b", "trunk", join(temporaryFolder(), "other"));
      project.write({ "ralph.yaml": "base: trunk" });
    },
    3,
    "Stories land on trunk, but your checkout is on main",
  ],
  [
    "a story's branch that is checked out elsewhere",
    (project) => project.git("worktree", "add", "--quiet", join(temporaryFolder(), "S-001")),
    3,
    "already",
  ],
])("%s is reported with its remedy before any spend", async (_name, spoil, exitCode, said) => {
  const project = newProject({ stories: [story("S-001")] });
  const model = await scriptedModel();
  spoil(project);
  expect(await project.run("--ci", { model })).toMatchObject({ exitCode, all: expect.stringContaining(said) });
  expect(model.requests()).toEqual([]);
});

test("a refusing hook in an ignored folder runs, goes to the engineer once, and then holds the story", async () => {
  const project = nearlyLanded({ files: { ".gitignore": ".husky/_\n" } });
  project.write({ ".husky/_/pre-commit": "#!/bin/sh\ngit status >/dev/null; echo no tabs please; exit 1" });
  project.git("config", "core.hooksPath", ".husky/_");
  const model = await scriptedModel({ [ENGINEER]: [completes()] });

  const { exitCode, stdout } = await project.run("--ci", { model });

  expect([exitCode, project.landed(), project.story("S-001").status]).toEqual([3, [], "testing"]);
  expect(model.briefs(ENGINEER)).toEqual([expect.stringContaining("no tabs please")]);
  expect(stdout).toContain("The pre-commit hook still refuses");

  const requests = model.requests().length;
  project.write({ ".husky/_/pre-commit": "#!/bin/sh\n", ".husky/_/post-merge": "#!/bin/sh\ntouch .git/merged" });
  await project.run("--ci", { model });
  expect([project.landed().length, model.requests().length, project.has(".git/merged")]).toEqual([1, requests, true]);
});

test("a commit made by hand while a landing is held is reviewed before it lands", async () => {
  const project = nearlyLanded();
  project.write({ ".git/hooks/commit-msg": "#!/bin/sh\nexit 1" });
  const model = await scriptedModel();
  await project.run("--ci", { model });
  rmSync(project.path(".git/hooks/commit-msg"));
  writeFileSync(join(worktreeOf(project, "S-001"), "a.js"), "by hand\n");
  project.git("-C", worktreeOf(project, "S-001"), "commit", "--quiet", "--all", "--message=By hand");

  expect((await project.run("--ci", { model })).exitCode).toBe(0);
  expect(model.briefs(REVIEWER)).toEqual([expect.stringContaining("+by hand")]);
});

test.each([
  ["is checked again and lands", "good, formatted", 0],
  ["so that the checks fail never lands", "bad", 3],
])("code that a hook rewrites %s", async (_name, rewritten, exitCode) => {
  const project = nearlyLanded({ config: { checks: ["! grep -sq bad a.js"], limits: { attempts: 1 } } });
  project.write({
    ".git/hooks/pre-commit": `#!/bin/sh\necho '${rewritten}' > a.js; echo '# tidied' >> ${BACKLOG}; git add -u`,
  });

  expect((await project.run("--ci", { model: await scriptedModel() })).exitCode).toBe(exitCode);

  expect(project.journal("check.end").filter(({ kind }) => kind === "check")).toMatchObject(
    exitCode === 0 ? [{ ok: true }, { ok: true }] : [{ ok: true }, { ok: false }, { ok: false }],
  );
  expect(project.git("ls-files", "a.js") && project.onBase("a.js")).toBe(exitCode === 0 ? rewritten : "");
  expect(project.onBase(BACKLOG)).not.toContain("tidied");
});

test("a refused message or signature stops the loop with the remedy; once mended, the commit lands signed", async () => {
  const project = nearlyLanded();
  const model = await scriptedModel();
  project.write({
    ".git/hooks/commit-msg": '#!/bin/sh\ngrep -q ^feat "$1" || { echo use conventional commits; exit 1; }',
  });
  project.git("config", "commit.gpgsign", "true");
  project.git("config", "gpg.program", project.path(".git/signer"));

  const message = await project.run("--ci", { model });
  expect(message).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(/commit-msg hook refuses.*`commit_message`.*conventional/s),
  });

  project.write({ "ralph.yaml": 'commit_message: "feat: {title}"' });
  expect(await project.run("--ci", { model })).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining("make signing work"),
  });

  const signature = "-----BEGIN PGP SIGNATURE-----\\nsigned\\n-----END PGP SIGNATURE-----\\n";
  project.write({
    ".git/signer": `#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '${signature}'`,
  });
  expect((await project.run("--ci", { model })).exitCode).toBe(0);
  expect(project.git("cat-file", "commit", "main")).toContain("gpgsig");
  expect(model.requests()).toHaveLength(1);
});

test("submodules are there in a worktree, and an edit inside one blocks the story instead of vanishing", async () => {
  const library = newProject({ files: { "lib.js": "v1" }, name: "library" });
  const project = newProject({
    stories: [story("S-001"), story("S-002")],
    config: { checks: ["test -f vendor/lib.js"] },
  });
  project.git("config", "--global", "protocol.file.allow", "always");
  project.git("submodule", "--quiet", "add", library.root, "vendor");
  project.commit("Add the library");
  const model = await scriptedModel({ [`${ENGINEER} S-002`]: [[writes("vendor/lib.js", "v2"), writes("b.js", "")]] });

  await project.run("--ci", { model });

  expect(project.landed()).toEqual(["Add the library", "story(S-001): Title of S-001"]);
  expect(project.story("S-002").blocked_reason).toContain("the submodule vendor");
});

test("files that the base brings with line ends against their attributes are nobody's edits", async () => {
  const project = nearlyLanded({ config: { checks: ["true"] }, files: { ".gitattributes": "* text\n" } });
  const files = { "ralph.yaml": "checks: ['true']\r\n", "run.bat": "echo\r\n" };
  const commitsAsTheyAre = () => {
    project.write(files);
    const add = 'git update-index --add --cacheinfo "100644,$(git hash-object -w --no-filters $file),$file"';
    project.sh(`for file; do ${add}; done; ${COMMIT} Later`, ...Object.keys(files));
  };
  const model = await scriptedModel({ [QA]: [commitsAsTheyAre, approves()] });

  const { exitCode, all } = await project.run("--ci --max-time 10s", { model });

  expect([exitCode, project.landed().length, project.journal("landing.start").length], all).toEqual([0, 2, 1]);
  expect(all).not.toMatch(/run\.bat|ralph\.yaml/);
});

test("a file that git can neither commit nor undo does not keep a story from landing", async () => {
  const project = nearlyLanded({ config: { checks: ["true"] } });
  const model = await scriptedModel({ [QA]: [[writes("git~1/a.txt", ""), writes("a.test.js", ""), approves()]] });

  const { exitCode, all } = await project.run("--ci --max-time 10s", { model });

  expect([exitCode, project.landed().length, project.journal("landing.start").length], all).toEqual([0, 1, 1]);
});

test("a fast-forward that fails halfway is taken back, and its files are never called the operator's", async () => {
  const project = nearlyLanded({ files: { "z.bin": "old" } }, { "a.js": "good\n", "z.bin": "new" });
  project.write({ ".git/info/attributes": "*.bin filter=remote", ".git/offline": "" });
  project.git("config", "filter.remote.smudge", "test ! -f .git/offline && cat");
  project.git("config", "filter.remote.clean", "cat");
  project.git("config", "filter.remote.required", "true");
  const model = await scriptedModel();

  expect(await project.run("--ci", { model })).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining("Commit nothing there"),
  });

  rmSync(project.path(".git/offline"));
  expect((await project.run("--ci", { model })).exitCode).toBe(0);
  expect([project.read("z.bin"), project.git("status", "--porcelain"), model.requests().length]).toEqual([
    "new",
    "",
    1,
  ]);
});

test("a file that only a hook changes holds the landing when it is in the way, without trying again and again", async () => {
  const project = nearlyLanded({ files: { VERSION: "1" } });
  project.write({ VERSION: "mine", ".git/hooks/pre-commit": "#!/bin/sh\necho 2 > VERSION; git add VERSION" });
  const { exitCode, stdout } = await project.run("--ci", { model: await scriptedModel() });
  expect([exitCode, stdout.includes("Your uncommitted VERSION"), project.journal("landing.start").length]).toEqual([
    3,
    true,
    1,
  ]);
});

test("a hook that hangs does not outlast a signal", async () => {
  const project = nearlyLanded();
  project.write({ ".git/hooks/post-merge": "#!/bin/sh\ntouch .git/hanging; sleep 100" });
  const running = project.run("--ci", { model: await scriptedModel() });
  await expect.poll(() => project.has(".git/hanging")).toBe(true);
  running.kill("SIGINT");
  expect([(await running).exitCode, project.story("S-001").status]).toEqual([130, "uat"]);
});
