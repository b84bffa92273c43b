// Reviewing a diff by keyboard, and the diff of what is new since the last look.
import { expect, test } from "vitest";
import { storyDiff } from "../../src/clients/cli/story-diff.ts";
import { feedbackOf } from "../../src/clients/tui/review/comments.ts";
import { filesIn } from "../../src/clients/tui/review/patch.ts";
import { openProject } from "../../src/project/locate.ts";
import { wordingOf } from "../../src/workflow/identity.ts";
import { branchWith } from "../support/loop.ts";
import { newProject, story } from "../support/project.ts";
import { parsedStory, writeState } from "../support/stories.ts";
import { cockpit } from "./driven-screen.ts";
import { about } from "./events.ts";

const FILE = (path, ...lines) =>
  [`diff --git a/${path} b/${path}`, `--- a/${path}`, `+++ b/${path}`, ...lines, ""].join("\n");
const WHOLE =
  FILE(
    "a b.js",
    "@@ -1,2 +1,2 @@",
    " one",
    "--- two",
    "+++ 2",
    "@@ -40,1 +40,31 @@",
    " forty",
    ...Array(30).fill("+more"),
  ) + FILE("c.js", "@@ -7 +7,2 @@", " seven", "+let x;");

async function reviewing(diff) {
  const screen = await cockpit([story("S-001", { status: "testing" })]);
  const { app, emit, press, frame } = screen;
  const asked = wordingOf(parsedStory("S-001", { acceptance: ["S-001 works"] }));
  writeState(app.paths, "S-001", { progress: { asked, approved: { qa: asked.acceptance }, offeredLanding: "v1" } });
  emit(about("S-001", { type: "story.held", status: "testing", kind: "landing", reason: "It waits." }));
  app.host.diff = async () => diff;
  const open = () => press("d") && expect.poll(frame).toContain("c comment");
  expect(frame()).toMatch(/1 to approve.*TO APPROVE 1/s);
  await open();
  const cursor = () => /▸(.*?) *┃/.exec(frame())?.[1].trim();
  return { ...screen, open, after: (...keys) => press(...keys) && cursor() };
}

test("the cursor goes by file, hunk, list and search, and stays in view", async () => {
  const { after, type, frame, status } = await reviewing({ whole: WHOLE });
  expect(frame()).toMatch(/2 files.*a b\.js \+31 -1.*c\.js \+1 -0/s);
  expect([".", ".", "]", "l", "k", "enter", "G", "[", "g"].map((key) => after(key))).toEqual([
    "2 --- two",
    "41 +more",
    "8 +let x;",
    "c.js +1 -0",
    "a b.js +31 -1",
    "2 --- two",
    "8 +let x;",
    "2 --- two",
    "2 files",
  ]);
  type("/seven\r");
  expect([after("?", "esc"), after("L") && status()]).toEqual([
    "7  seven",
    expect.stringContaining("no earlier version"),
  ]);
});

test("comments outlast the page, can be changed, and go as one feedback that quotes file, line and code", async () => {
  const { project, press, type, open, frame } = await reviewing({
    whole: WHOLE,
    fresh: FILE("c.js", "@@ -8 +8 @@", " let x;"),
  });
  type("]]cUse const\r", "[cKeep\r", "jcOops\r", "c\x15\r");
  press("esc");
  await open();
  type(".c this\r", "L");
  expect(frame()).toMatch(
    /since you last looked.*not in this view.*» Keep this.*let x;.*» Use const.*2 comments to send/s,
  );
  press("A");
  expect(frame()).toContain("You have 2 comments on it");
  press("esc", "f", "enter");
  await expect
    .poll(() => project.story("S-001").review_feedback)
    .toBe("a b.js:2, a removed line\n> -- two\n\nKeep this\n\nc.js:8\n> let x;\n\nUse const");
  await expect.poll(() => project.has(".ralph/tasks/S-001/comments.json")).toBe(false);
});

test("a long line is quoted without half a character, which no provider would take", () => {
  const comment = { path: "a.js", sign: "+", number: 1, code: `x${"🎉".repeat(300)}`, text: "Why?" };
  expect(feedbackOf("", [comment])).toBe(`a.js:1\n> x${"🎉".repeat(199)}…\n\nWhy?`);
});

test("an approval names the version that the page showed", async () => {
  const { app, loop, press } = await reviewing({ whole: WHOLE });
  writeState(app.paths, "S-001", { progress: { approved: { qa: ["S-001 works"] }, offeredLanding: "v2" } });
  press("A", "y");
  await expect
    .poll(() => loop.received("approve_landing"))
    .toEqual([{ type: "approve_landing", story: "S-001", seen: ":v1" }]);
});

test("what is new leaves out what was seen and what others landed, and stays until the story changes again", async () => {
  const lines = (changes) => Array.from({ length: 20 }, (_, at) => `${changes[at + 1] ?? at + 1}\n`).join("");
  const project = newProject({
    stories: [story("S-001", { status: "testing" })],
    files: { "a.txt": lines({}), "b.txt": "b\n" },
  });
  const news = async () => {
    const { fresh } = await storyDiff(openProject({ cwd: project.root }), "S-001", project.env);
    return fresh
      ?.split("\n")
      .filter((line) => /^[-+]\w/.test(line))
      .join(" ");
  };
  branchWith(project, "S-001", { "a.txt": lines({ 10: "ten" }), "b.txt": "mine\n", "c.bin": "\0" });
  expect([await news(), await news()]).toEqual([undefined, undefined]);

  project.commit("Other work", { "a.txt": lines({ 1: "one" }), "b.txt": "theirs\n" });
  project.sh("git switch S-001; git merge --no-edit -X theirs main");
  project.commit("Rework", { "a.txt": lines({ 1: "one", 10: "ten", 20: "twenty" }), "b.txt": "both\n" });
  project.git("switch", "main");
  expect([await news(), await news()]).toEqual(Array(2).fill("-20 +twenty -theirs +both"));
});

test("renamed, binary and executable files are named with what became of them", () => {
  const patch = `diff --git a/old b/a new name\nrename from old\nrename to a new name
diff --git a/logo.png b/logo.png\ndeleted file mode 100644\nBinary files a/logo.png and /dev/null differ
diff --git a/run b/run\nold mode 100644\nnew mode 100755\n`;
  expect(filesIn(patch).map(({ path, notes }) => [path, ...notes])).toEqual([
    ["a new name", "was old"],
    ["logo.png", "deleted", "binary"],
    ["run", "mode 100755"],
  ]);
});
