// Editing, moving, blocking and closing, as the command line, the screen and MCP all do them.
import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { addStory } from "../../src/backlog/add.ts";
import { editInEditor } from "../../src/backlog/edit-form.ts";
import { sendForRework } from "../../src/backlog/feedback.ts";
import { BacklogFile } from "../../src/backlog/file.ts";
import { blockStory, closeStory, editStory, moveStory, requireNoAcceptance } from "../../src/backlog/manage.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { readProgress } from "../../src/record/story-store.ts";
import { possibleNeeds } from "../../src/workflow/dependencies.ts";
import { epicsOf, progressInWords } from "../../src/workflow/epics.ts";
import { idleEnding } from "../../src/workflow/goal.ts";
import { isAnotherStory, wordingOf } from "../../src/workflow/identity.ts";
import { survey } from "../../src/workflow/selection.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { writeState } from "../support/stories.ts";

function backlogOf(stories, files = {}) {
  const project = newProject({ git: false, stories, files });
  const [file, paths] = [new BacklogFile(project.path(BACKLOG)), recordPaths(project.root)];
  /** Edits S-001 with an editor that makes one change each time it opens, and returns what it was shown. */
  async function editWith(...changes) {
    const shown = [];
    await editInEditor(file, paths, "S-001", async (path) => {
      shown.push(readFileSync(path, "utf8"));
      writeFileSync(path, await changes.shift()(shown.at(-1)));
    });
    return shown;
  }
  return { project, file, paths, editWith, order: () => survey(file.read()).ready.map(({ story }) => story.id) };
}

test("an edit replaces its keys and no other byte", async () => {
  const text = `stories:
  - id: S-001 # first
    title: 'Export'
    owner: kim
    milestone: One
    acceptance:
      - It works
    notes: >
      Folded, and
      left alone.
`;
  const { project, file, paths, editWith } = backlogOf([], { [BACKLOG]: text });
  await editWith((form) => form);
  expect(project.read(BACKLOG)).toBe(text);

  const edit = { title: "Export it", acceptance: ["It works", "Fast"], milestone: "", priority: 0 };
  expect(await editStory(file, paths, "S-001", edit)).toBe("Changed S-001: title, acceptance, milestone.");
  expect(project.read(BACKLOG)).toBe(
    text.replace("Export", "Export it").replace("    milestone: One\n", "").replace("works", "works\n      - Fast"),
  );
});

test.each([
  [{ title: " " }, "The title is empty"],
  [{ requires: ["S-02"] }, 'Did you mean "S-002"'],
  [{ requires: ["S-001"] }, "cannot name itself"],
  [{ requires: ["S-002"] }, "S-002 needs S-001"],
  [{ epic: "S-002" }, "not an epic"],
])("the edit %j is refused", async (edit, why) => {
  const { project, file, paths } = backlogOf([story("S-001"), story("S-002", { requires: ["S-001"] })]);
  const before = project.read(BACKLOG);
  await expect(editStory(file, paths, "S-001", edit)).rejects.toThrow(why);
  expect(project.read(BACKLOG)).toBe(before);
});

test("no link is made that would have a story wait for itself through an epic", async () => {
  const { project, file, paths } = backlogOf([
    { id: "E-001", title: "Exports", type: "epic" },
    { id: "E-002", title: "Imports", type: "epic" },
    story("S-001", { epic: "E-001" }),
    story("S-002", { requires: ["E-001", "E-002"] }),
    story("S-003", { requires: ["S-001"] }),
    story("S-004"),
  ]);
  const before = project.read(BACKLOG);
  const edits = (id, edit) => expect(editStory(file, paths, id, edit)).rejects;
  await edits("S-001", { requires: ["E-001"] }).toThrow("E-001 needs S-001");
  await edits("S-001", { requires: ["S-002"] }).toThrow("S-002 needs S-001");
  await edits("S-002", { epic: "E-001" }).toThrow("S-002 needs E-001");
  await edits("E-001", { requires: ["S-003"] }).toThrow("S-003 needs S-001");
  await edits("E-002", { requires: ["S-002"] }).toThrow("S-002 needs E-002");
  await expect(addStory(file, { title: "More", epic: "E-001", requires: ["E-001"] })).rejects.toThrow("wait for ever");
  expect(project.read(BACKLOG)).toBe(before);
  expect(possibleNeeds(file.read(), "S-001", ["E-001", "S-002", "S-003", "S-004", "S-009"])).toEqual(["S-004"]);

  await editStory(file, paths, "E-001", { requires: ["S-001", "S-004"] });
  expect(survey(file.read()).faults.size).toBe(0);
});

test("a story in a cycle can be given other links, and be taken out of it", async () => {
  const stories = [story("S-001", { requires: ["S-002"] }), story("S-002", { requires: ["S-001"] }), story("S-003")];
  const { file, paths, order } = backlogOf(stories);
  await editStory(file, paths, "S-001", { requires: ["S-002", "S-003"] });
  await editStory(file, paths, "S-001", { requires: [] });
  expect(order()).toEqual(["S-001", "S-003"]);
});

test("an invalid edit reopens with the error and the typing, and leaves what changed meanwhile", async () => {
  const { project, file, editWith } = backlogOf([story("S-001")]);
  const shown = await editWith(
    (form) => form.replace("description:", "description: Long thoughts").replace("medium", "hihg"),
    (form) => form.replace("complexity: hihg", "complexity: high").replace("requires:", "requires: S-9"),
    async (form) => {
      await file.update("S-001", () => ({ status: "review", priority: 7 }));
      return form.replace("requires: S-9", "");
    },
  );
  const line = shown[1].split("\n").indexOf("complexity: hihg") + 1;
  expect(shown[1]).toMatch(new RegExp(`Long thoughts.*# ✗ Line ${line}: .*Did you mean "high"`, "s"));
  expect(shown[2].match(/^# ✗.*/gm)).toEqual([expect.stringContaining('no story "S-9"')]);
  expect(project.story("S-001")).toMatchObject({ description: "Long thoughts", complexity: "high", priority: 7 });
});

test("an edit that is given up, or whose editor fails, comes back; an emptied one is dropped", async () => {
  const { project, editWith } = backlogOf([story("S-001")]);
  const typo = (form) => `${form}titel: Mine\n`;
  await expect(editWith(typo, (form) => form)).rejects.toThrow(/Did you mean "title".*brings back/s);
  await expect(editWith(() => Promise.reject(new Error("no editor")))).rejects.toThrow("no editor");
  expect((await editWith(() => ""))[0]).toContain("titel: Mine");
  expect((await editWith((form) => form))[0]).not.toContain("Mine");
  expect(project.story("S-001")).toEqual(story("S-001"));
});

test("a story that edit renames stays the same story, and an agent's commands are not trusted", async () => {
  const { file, paths } = backlogOf([story("S-001")]);
  writeState(paths, "S-001", { progress: { asked: wordingOf(file.story("S-001")) } });
  await editStory(file, paths, "S-001", { title: "Another name", trusted: false });
  expect([isAnotherStory(file.story("S-001"), readProgress(paths, "S-001")), file.story("S-001").trusted]).toEqual([
    false,
    true,
  ]);
  await editStory(file, paths, "S-001", { testing: ["command: make"], trusted: false });
  expect(file.story("S-001").trusted).toBe(false);
});

test("a story is raised, lowered and put first, and is told what still goes before it", async () => {
  const ranked = [30, 20, 10, 0].map((priority, index) => story(`S-00${index + 1}`, { priority }));
  const { file, order } = backlogOf([...ranked, story("B-001"), story("S-009", { status: "uat" })]);
  const after = async (id, move) => (await moveStory(file, id, move)) && order().join(" ");
  expect(await after("S-003", "raise")).toBe("B-001 S-001 S-003 S-002 S-004");
  expect(await after("S-001", "lower")).toBe("B-001 S-003 S-001 S-002 S-004");
  expect(await after("S-004", "lower")).toBe("B-001 S-003 S-001 S-002 S-004");
  expect(await moveStory(file, "S-004", "next")).toBe(
    "S-004 is 2 of 5 in todo, with priority 22. Begun work and new bugs go first: B-001.",
  );
  await expect(moveStory(file, "S-009", "raise")).rejects.toThrow("in no queue");
});

test("a closed story frees its dependants and is counted apart; a landed one is neither closed nor blocked", async () => {
  const { project, file, paths, order } = backlogOf([
    { id: "E-001", title: "Exports", type: "epic" },
    story("S-001", { epic: "E-001" }),
    story("S-002", { epic: "E-001", requires: ["S-001"] }),
    story("S-003", { epic: "E-001", status: "uat" }),
  ]);
  await expect(blockStory(file, "S-001", " ")).rejects.toThrow("is empty");
  await blockStory(file, "S-001", "Needs a key");
  expect([order(), project.story("S-001").blocked_reason]).toEqual([[], "Needs a key"]);
  expect(await closeStory(file, paths, "S-001")).toBe("S-001 is closed. These no longer wait for it: S-002.");
  expect([order(), progressInWords(epicsOf(file.read())[0])]).toEqual([["S-002"], "1/2 landed, 0 accepted, 1 closed"]);
  expect(idleEnding(file.read().stories, { story: "S-001" }).reason).toBe("S-001 is closed");

  await expect(closeStory(file, paths, "E-001")).rejects.toThrow("its stories first: S-002, S-003");
  await expect(closeStory(file, paths, "S-003")).rejects.toThrow("ralph-tui accept S-003");
  await expect(blockStory(file, "S-003", "No")).rejects.toThrow("has landed");
});

test("feedback that is refused leaves the record alone, and what is taken holds no control characters", async () => {
  const { file, paths } = backlogOf([story("S-001", { status: "uat" })]);
  writeState(paths, "S-001", { progress: { ended: "landed", rework: "Faster" } });
  await expect(sendForRework(file, paths, "S-001", "\u001b[0m ")).rejects.toThrow("is empty");
  expect(readProgress(paths, "S-001").rework).toBe("Faster");
  await sendForRework(file, paths, "S-001", "\u001b[1mFaster\r\nstill");
  expect([file.story("S-001").uatFeedback, readProgress(paths, "S-001").rework]).toEqual(["Faster\nstill", undefined]);
});

test("an agent cannot close its way around an acceptance", () => {
  const { file, paths } = backlogOf([story("S-001"), story("S-002", { requires_reviewed: ["S-001"] }), story("S-003")]);
  writeState(paths, "S-003", { progress: { commits: ["abc"] } });
  expect(() => requireNoAcceptance(file, paths, "S-001")).toThrow("S-002 waits for it to be accepted");
  expect(() => requireNoAcceptance(file, paths, "S-003")).toThrow("landed code");
  expect(() => requireNoAcceptance(file, paths, "S-002")).not.toThrow();
});
