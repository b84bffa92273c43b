// What the operator commits is never lost to a story, and what they take out of the base never returns with one.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stagedStory } from "../stage/setup.ts";
import { ENGINEER } from "../support/loop.ts";
import { completes, runs, writes } from "../support/model.ts";
import { COMMIT, newProject } from "../support/project.ts";

const LINES = "one\ntwo\nthree\nfour\nfive\n";
const RESOLVES = runs("rm -r ralph-conflicts");

/** The story runs the script `ours` in its worktree, and then the operator commits what `theirs` does. */
async function diverged({ files = {}, before = "", ours, theirs }, ...later) {
  const staged = await stagedStory({ [ENGINEER]: later }, { files });
  const { project } = staged;
  if (before) project.sh(before);
  const { path } = (await staged.prepare("implement")).workspace.worktree;
  project.sh(`cd "$1"; ${ours}; echo story > other.txt`, path);
  await staged.prepare("implement");
  project.sh(`${theirs}; git add --all -- . :!agent; ${COMMIT} Theirs`);
  return { ...staged, inWorktree: (name) => join(path, name) };
}

async function judgeAndLand({ run, land }) {
  for (const stage of ["review", "qa"]) expect(await run(stage)).toMatchObject({ type: "judged" });
  expect(await land()).toMatchObject({ type: "landed" });
}

test.each([
  {
    kind: "a lock file marked -merge",
    files: { ".gitattributes": "Cargo.lock -merge\n", "Cargo.lock": LINES },
    ours: "sed -i s/one/story/ Cargo.lock",
    theirs: "echo operator >> Cargo.lock",
    kept: ["Cargo.lock"],
  },
  {
    kind: "a file whose merge driver keeps one side",
    files: { ".gitattributes": "version.py merge=ours\n", "version.py": LINES },
    before: "git config merge.ours.driver true",
    ours: "sed -i s/one/story/ version.py",
    theirs: "echo operator >> version.py",
    kept: ["version.py"],
  },
  {
    kind: "a binary file",
    files: { "logo.png": "\0start" },
    ours: "printf '\\0story' > logo.png",
    theirs: "printf '\\0operator' > logo.png",
    kept: ["logo.png"],
  },
  {
    kind: "a file that the story deleted",
    files: { "a.py": LINES },
    ours: "rm a.py",
    theirs: "echo operator >> a.py",
    kept: ["a.py.note"],
  },
  {
    kind: "a file that the operator deleted",
    files: { Makefile: LINES },
    ours: "echo story >> Makefile",
    theirs: "rm Makefile",
    kept: ["Makefile"],
  },
  {
    kind: "a file that both renamed",
    files: { "a.rs": LINES },
    ours: "mv a.rs b.rs",
    theirs: "mv a.rs c.rs; echo operator >> c.rs",
    kept: ["a.rs.note", "b.rs", "c.rs.note"],
  },
  {
    kind: "a link",
    before: `ln -s start current; git add current; ${COMMIT} Link`,
    ours: "ln -sfn story current",
    theirs: "ln -sfn operator current",
    kept: ["current"],
  },
  {
    kind: "a file that one side made a link",
    files: { "a.py": LINES },
    ours: "ln -sf other.txt a.py",
    theirs: "echo operator >> a.py",
    kept: ["a.py"],
  },
  { kind: "a mode", ours: "echo x > run.sh", theirs: "echo x > run.sh; chmod +x run.sh", kept: ["run.sh"] },
  {
    kind: "the story's folder where the operator has a file",
    ours: "mkdir cart; echo story > cart/mod.rs",
    theirs: "echo operator > cart",
    kept: ["cart/mod.rs"],
  },
  {
    kind: "the story's file where the operator has a folder",
    ours: "echo story > cart",
    theirs: "mkdir cart; echo operator > cart/mod.rs",
    kept: ["cart"],
  },
])("a conflict in $kind has no markers, yet must be resolved, and loses nothing of the operator's", async (row) => {
  const staged = await diverged(row, completes(), RESOLVES);
  const { project, run, model } = staged;

  expect(await run("implement")).toMatchObject({ type: "conflict" });
  expect(project.git("diff", "--name-only", "--no-renames", "main", "S-001").split("\n")).toEqual([
    "other.txt",
    ...row.kept.map((path) => `ralph-conflicts/${path}`),
  ]);
  expect(project.git("-C", staged.inWorktree("."), "status", "--porcelain")).toBe("");
  expect(await run("implement")).toMatchObject({ type: "refused", feedback: expect.stringContaining(row.kept[0]) });
  expect(model.briefs(ENGINEER)[0]).toContain("this story's version is in ralph-conflicts/");

  expect(await run("implement")).toMatchObject({ type: "implemented" });
  await judgeAndLand(staged);
  expect(project.git("diff", "--name-only", "main^", "main")).toBe("CHANGELOG.md\nagent/backlog.yaml\nother.txt");
});

test("the engineer has both versions, and lands what it makes of them", async () => {
  const files = { ".gitattributes": "*.lock -merge\n", "uv.lock": "start\n" };
  const sides = { files, ours: "echo story >> uv.lock", theirs: "echo operator >> uv.lock" };
  const staged = await diverged(sides, [runs("tail -1 ralph-conflicts/uv.lock >> uv.lock"), RESOLVES]);
  await staged.run("implement");
  await staged.run("implement");
  await judgeAndLand(staged);
  expect([staged.project.read("uv.lock"), staged.progress().warnings]).toEqual(["start\noperator\nstory\n", []]);
});

test("a resolution that throws the operator's side away is pointed out", async () => {
  const files = { "a.py": "start\n", "logo.png": "\0start" };
  const edits = (side) => `echo ${side} | tee -a a.py >> logo.png`;
  const takesOwn = [writes("a.py", "start\nstory\n"), runs("cp ralph-conflicts/logo.png logo.png"), RESOLVES];
  const { run, progress } = await diverged({ files, ours: edits("story"), theirs: edits("operator") }, takesOwn);
  await run("implement");
  await run("implement");
  expect(progress().warnings).toEqual([
    "a.py conflicted, and the resolution drops or changes lines that main had gained: `operator`.",
    "logo.png conflicted, and the story's version overrules what main did to it.",
  ]);
});

test.each([
  ["a later commit", ""],
  ["an amended one", "--amend"],
])("a resolution that brings back a line which %s removed is pointed out", async (_kind, flag) => {
  const sides = { files: { "a.py": "start\n" }, ours: "echo story >> a.py", theirs: "echo draft >> a.py" };
  const keepsBoth = [runs("sed -i '/^[<=>]/d' a.py"), completes()];
  const { project, run, progress } = await diverged(sides, keepsBoth, keepsBoth);
  await run("implement");
  await run("implement");
  expect(progress().warnings).toEqual([]);

  project.sh(`sed -i s/draft/final/ a.py; ${COMMIT} Theirs ${flag} --only a.py`);
  expect(await run("implement")).toMatchObject({ type: "conflict" });
  await run("implement");

  expect(progress().warnings).toEqual([
    "a.py conflicted, and the resolution brings back lines that main had removed: `draft`.",
  ]);
});

test("a submodule that both moved stays where the operator put it", async () => {
  const library = newProject({ name: "library" });
  library.sh(
    `for side in ours theirs; do git switch -qc $side main; ${COMMIT} $side --allow-empty; done; git switch main`,
  );
  const add = `git config --global protocol.file.allow always; git submodule -q add '${library.root}' lib; ${COMMIT} Add`;
  const moves = (side) => `git -C lib checkout -q origin/${side}`;
  const { project, run, inWorktree } = await diverged({ before: add, ours: moves("ours"), theirs: moves("theirs") });

  expect(await run("implement")).toMatchObject({ type: "conflict", files: ["lib"] });

  expect(project.git("rev-parse", "S-001:lib")).toBe(library.git("rev-parse", "theirs"));
  expect(readFileSync(inWorktree("ralph-conflicts/lib.note"), "utf8")).toContain(library.git("rev-parse", "ours"));
});

test("the operator's new file in a folder that the story renamed is kept", async () => {
  const sides = { files: { "old/a.py": LINES }, ours: "mv old new", theirs: "echo operator > old/b.py" };
  const { project, run } = await diverged(sides);
  expect(await run("implement")).toMatchObject({ type: "conflict", files: ["new/b.py"] });
  expect(project.git("show", "S-001:new/b.py")).toBe("operator");
});

test("long markers are markers too, also after the base is amended", async () => {
  const files = { ".gitattributes": "*.rst conflict-marker-size=32\n", "a.rst": "start\n" };
  const sides = { files, ours: "echo story > a.rst", theirs: "echo operator > a.rst" };
  const { project, run, inWorktree } = await diverged(sides, completes());
  await run("implement");
  project.sh(`${COMMIT} Reworded --amend`);

  expect(await run("implement")).toEqual({ type: "refused", feedback: "Conflict markers remain in a.rst." });
  expect(existsSync(inWorktree("ralph-conflicts"))).toBe(false);
});

const AMEND = `git rm -q dump.sql; ${COMMIT} Better --amend`;
const REMOVE = 'git worktree remove --force "$1"';

test.each([
  ["is deleted", `${AMEND}; rm -rf "$1"`],
  ["is removed with git", `${AMEND}; ${REMOVE}`],
  [
    "is removed, and the reflog cleared",
    `${AMEND}; ${REMOVE}; git reflog expire --expire=now --all; git gc -q --prune=now`,
  ],
  ["is removed after a reset", `git reset -q --keep HEAD^; ${REMOVE}`],
  ["is removed, and the file stays untracked", `git rm -q --cached dump.sql; ${COMMIT} Better --amend; ${REMOVE}`],
  ["is deleted, as release 0.1.0 left it", `${AMEND}; rm -rf "$1" .git/ralph-tui/forks`],
])("a file that is taken out of the base stays out when the approved story's worktree %s", async (_name, script) => {
  const { project, run, land, progress } = await stagedStory({ [ENGINEER]: [writes("a.py", "story")] });
  project.commit("Oops", { "dump.sql": "customers", "kept.txt": "" });
  for (const stage of ["implement", "review", "qa"]) await run(stage);
  project.sh(script, progress().worktree);

  expect(await land()).toMatchObject({ type: "landed" });
  expect(project.git("diff", "--name-only", "main^", "main")).toBe("CHANGELOG.md\na.py\nagent/backlog.yaml");
});

test("it stays out of a story that had no work yet, and of one that changed it", async () => {
  const script = { [ENGINEER]: [[writes("a.py", "story"), writes("notes.txt", "edited")], RESOLVES] };
  const staged = await stagedStory(script);
  const { project, run, progress } = staged;
  project.commit("Oops", { "dump.sql": "customers", "notes.txt": "private", "kept.txt": "" });
  await staged.prepare("implement");
  project.sh(`${AMEND}; ${REMOVE}`, progress().worktree);
  await run("implement");
  project.sh(`git rm -q notes.txt; ${COMMIT} Best --amend`);
  rmSync(progress().worktree, { recursive: true });

  expect(await run("review")).toMatchObject({ type: "conflict", files: ["notes.txt"] });
  await run("implement");
  await judgeAndLand(staged);
  expect(["dump.sql", "notes.txt", "a.py"].map(project.has)).toEqual([false, false, true]);
});
