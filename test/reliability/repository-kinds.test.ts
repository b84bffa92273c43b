// Repositories whose git folder is not the usual one: elsewhere, with other formats, or holding a key.
import { mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitsAfter } from "../../src/clients/claude-hooks/logs.ts";
import { temporaryFolder } from "../support/environment.ts";
import { ENGINEER, worktreeOf } from "../support/loop.ts";
import { runs, scriptedModel, writes } from "../support/model.ts";
import { GIT_CRYPT, NEW_GIT, putOnPath } from "../support/programs.ts";
import { COMMIT, newProject, story } from "../support/project.ts";

const stories = [story("S-001")];
const branchesOf = (project) => project.git("branch", "--format=%(refname:short)");

function reftableProject(...flags) {
  const project = newProject({ stories, git: false });
  putOnPath(project.env, { git: NEW_GIT });
  project.sh(`git init --ref-format=reftable "$@"; git add --all; ${COMMIT} Start`, ...flags);
  return project;
}

test.each([
  ["a worktree of a bare repository", 'git clone --bare "$1" "$2"; git -C "$2" worktree add "$3" main'],
  ["a clone with a separate git folder", 'git clone --separate-git-dir "$2" "$1" "$3"'],
])("in %s, Claude Code keeps the project's settings", async (_name, clone) => {
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: 'touch "$HOME/hooked"' }] }] };
  const project = newProject({ stories, claude: true, files: { ".claude/settings.json": JSON.stringify({ hooks }) } });
  const [origin, gitFolder] = ["origin", "shop.git"].map((name) => join(temporaryFolder(), name));
  renameSync(project.root, origin);
  mkdirSync(project.root);
  project.sh(clone, origin, gitFolder, project.root);

  const { exitCode, all } = await project.run("--ci --backend claude", { model: await scriptedModel() });

  expect([exitCode, project.has("S-001.txt")], all).toEqual([0, true]);
  expect(all).not.toContain("settings differ");
  expect(readFileSync(join(project.env.HOME, "hooked"), "utf8")).toBe("");
});

test.skipIf(!GIT_CRYPT)("with git-crypt, a story sees the plain text and lands it encrypted", async () => {
  const project = newProject({ stories, config: { checks: ["grep -q ^plain vault/prices.txt"] } });
  putOnPath(project.env, { "git-crypt": GIT_CRYPT });
  project.git("crypt", "init");
  project.commit("Encrypt", {
    "ralph.yaml": "checks: [grep plain vault/prices.txt]",
    ".gitattributes": "vault/** filter=git-crypt diff=git-crypt\n",
    "vault/prices.txt": "plain old prices\n",
  });
  const model = await scriptedModel({
    [ENGINEER]: [
      [writes("vault/prices.txt", "plain new prices\n"), runs("git cat-file --filters HEAD:vault/prices.txt")],
    ],
  });

  expect(await project.run("doctor")).toMatchObject({ exitCode: 0 });
  expect(await project.run("--ci", { model })).toMatchObject({ exitCode: 0 });

  expect([project.read("vault/prices.txt"), branchesOf(project)]).toEqual(["plain new prices\n", "main"]);
  expect(model.toolResults(ENGINEER)[1].text).toContain("plain old prices");
  expect(project.onBase("vault/prices.txt")).toMatch(/^\0GITCRYPT/);
  expect(project.has(".git/git-crypt/keys/default")).toBe(true);
});

test.each(["doctor", "--ci"])("when a filter fails a checkout, `%s` says so and leaves nothing", async (command) => {
  const project = newProject({ stories, files: { "a.bin": "a" } });
  project.write({ ".git/info/attributes": "*.bin filter=vault" });
  project.sh("git config filter.vault.smudge 'echo The vault is shut >&2; false'");
  project.sh("git config filter.vault.clean cat; git config filter.vault.required true");

  const { all } = await project.run(command, { model: await scriptedModel() });

  expect(all).toMatch(/Cannot make a worktree.*The vault is shut/s);
  expect([branchesOf(project), project.git("worktree", "list").split("\n").length]).toEqual(["main", 1]);
});

test.skipIf(!NEW_GIT)("with reftable and SHA-256, a story lands although a kill left the tables locked", async () => {
  const project = reftableProject("--object-format=sha256");
  const model = await scriptedModel({ [ENGINEER]: [[writes("a.js", "v1"), dies], runs("git log --format=%s main")] });
  const loop = project.run("--ci", { model });
  function dies() {
    loop.kill("SIGKILL");
  }
  await loop;
  expect(readFileSync(join(worktreeOf(project, "S-001"), "a.js"), "utf8")).toBe("v1");
  project.write({ ".git/reftable/tables.list.lock": "", ".git/worktrees/S-001/reftable/tables.list.lock": "" });

  const { exitCode, all } = await project.run("--ci", { model });

  expect([exitCode, project.landed(), branchesOf(project)], all).toEqual([0, ["story(S-001): Title of S-001"], "main"]);
  expect(project.read("a.js")).toBe("v1");
  expect(model.toolResults(ENGINEER).at(-1)).toEqual({ isError: false, text: "Start" });
});

test.skipIf(!NEW_GIT)("with reftable, Claude Code's hooks still find a turn's commits", () => {
  const project = reftableProject();
  const { offset } = commitsAfter(project.root, undefined, project.env);
  project.commit("One", { "a.js": "" });
  project.git("switch", "--quiet", "--create", "other");

  const found = commitsAfter(project.root, offset, project.env);

  expect(found.commits).toEqual([project.git("rev-parse", "HEAD")]);
  expect(commitsAfter(project.root, found.offset, project.env).commits).toEqual([]);
});
