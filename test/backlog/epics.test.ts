import { existsSync, readdirSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { acceptAll } from "../../src/backlog/accept.ts";
import { addStory } from "../../src/backlog/add.ts";
import { BacklogFile } from "../../src/backlog/file.ts";
import { wrappingUp } from "../../src/coordinator/milestones.ts";
import { openProject } from "../../src/project/locate.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { epicsOf, milestonesOf, progressInWords } from "../../src/workflow/epics.ts";
import { survey } from "../../src/workflow/selection.ts";
import { ENGINEER, REVIEWER, startLoop, statusOf } from "../support/loop.ts";
import { approves, completes, rejects, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { backlogWith } from "./sample.ts";

const epic = (id, fields = {}) => ({ id, title: `Title of ${id}`, type: "epic", ...fields });
const inEpic = (id, status = "todo", fields = {}) => story(id, { status, epic: "E-001", ...fields });
const fileOf = (stories, archive?) =>
  backlogWith(stringify({ stories }), archive && stringify({ stories: archive })).file;
const look = (stories) => {
  const { ready, waiting } = survey(fileOf(stories).read());
  return { ready: ready.map(({ story }) => story.id), waiting: Object.fromEntries(waiting) };
};
const changes = (stories) => stories.map(({ id, status }) => `${id} ${status}`);

describe("adding many", () => {
  test("ids are allocated over both files, and keys resolved in any order", async () => {
    const file = fileOf([story("S-001", { epic: "E-004" })], [story("S-007")]);
    const added = await file.addAll([
      { title: "Second", key: "b", requires: ["a", "S-001"], epic: "export", source: "prd#b" },
      { title: "First", key: "a", prefix: "B", description: "Two\nlines", source: "prd#a" },
      { title: "Export", key: "export", isEpic: true, milestone: "v1" },
    ]);
    expect(added).toMatchObject([
      { id: "S-008", requires: ["B-001", "S-001"], epic: "E-005" },
      { id: "B-001", description: "Two\nlines", source: "prd#a" },
      { id: "E-005", isEpic: true, milestone: "v1" },
    ]);
    const again = await file.addAll([
      { title: "First", key: "a", source: "prd#a" },
      { title: "Third", requires: ["a"] },
    ]);
    expect(again).toMatchObject([{ id: "S-009", requires: ["B-001"] }]);
  });

  test("one bad draft adds none", async () => {
    const file = fileOf([story("S-001")]);
    await expect(file.addAll([{ title: "Fine" }, { title: " " }])).rejects.toThrow("The title is empty");
    expect(file.read().stories).toHaveLength(1);
  });

  test("they run in the order given, also where their numbers gain a digit", async () => {
    const file = fileOf([story("S-998", { status: "done" })]);
    await file.addAll([{ title: "a" }, { title: "b" }]);
    expect(survey(file.read()).ready.map(({ story }) => story.title)).toEqual(["a", "b"]);
  });

  test("a typed story joins only an open epic", async () => {
    const file = fileOf([epic("E-001"), epic("E-002", { status: "closed" }), story("S-001")]);
    await expect(addStory(file, { title: "a", epic: "S-001" })).rejects.toThrow("not an epic");
    await expect(addStory(file, { title: "a", epic: "E-002" })).rejects.toThrow("is closed");
    expect(await addStory(file, { title: "a", epic: "E-001" })).toMatchObject({ epic: "E-001" });
  });
});

describe("selection", () => {
  test.each(["todo", "in_progress", "review", "blocked"])("an epic at %s neither runs nor waits", (status) => {
    expect(look([epic("E-001", { status })])).toEqual({ ready: [], waiting: {} });
  });

  test.each([
    ["requires", [], false],
    ["requires", ["uat", "review"], false],
    ["requires", ["uat", "done"], true],
    ["requires_reviewed", ["uat", "done"], false],
    ["requires_reviewed", ["closed", "done"], true],
  ])("%s on an epic whose stories are %j is met: %s", (key, statuses, isMet) => {
    const members = statuses.map((status, index) => inEpic(`M-${index}`, status));
    expect(look([epic("E-001"), ...members, story("S-1", { [key]: ["E-001"] })]).ready.includes("S-1")).toBe(isMet);
  });

  test("what holds an epic holds its stories", () => {
    expect(look([epic("E-001", { requires: ["S-2"] }), inEpic("S-1"), story("S-2")]).waiting).toEqual({
      "S-1": "needs S-2",
    });
    expect(look([epic("E-001", { blocked_reason: "Next year" }), inEpic("S-1")]).waiting).toEqual({
      "S-1": "its epic E-001 is held: Next year",
    });
  });

  test("an epic may list its own stories as what it requires", () => {
    const heading = epic("E-001", { requires: ["S-1", "E-002"], requires_reviewed: ["S-2"] });
    const inner = epic("E-002", { epic: "E-001" });
    expect(look([heading, inner, inEpic("S-1"), story("S-2", { epic: "E-002" })]).ready).toEqual(["S-1", "S-2"]);
  });

  test("a story that requires its own epic is a cycle", () => {
    const { waiting } = look([epic("E-001"), inEpic("S-1", "todo", { requires: ["E-001"] })]);
    expect(waiting).toEqual({ "S-1": "dependency cycle: E-001 → S-1 → E-001" });
  });
});

test("progress counts archived stories and inner epics, and a story has its epic's milestone", () => {
  const backlog = fileOf(
    [
      epic("E-001", { milestone: "v1", epic: "E-002" }),
      epic("E-002", { epic: "E-001" }),
      epic("E-003"),
      inEpic("S-1", "uat"),
      inEpic("S-2", "todo", { milestone: "v2" }),
    ],
    [inEpic("S-0", "done"), story("S-9", { milestone: "v0" })],
  ).read();
  expect(epicsOf(backlog).map(progressInWords)).toEqual([
    "2/3 landed, 1 accepted",
    "2/3 landed, 1 accepted",
    "no stories yet",
  ]);
  expect(milestonesOf(backlog).map((each) => `${each.id}: ${progressInWords(each)}`)).toEqual([
    "v1: 2/2 landed, 1 accepted",
    "v2: 0/1 landed, 0 accepted",
  ]);
});

test("accepting an epic accepts its stories at uat, and the last story closes it; an empty epic stays open", async () => {
  const file = fileOf([
    epic("E-001"),
    epic("E-002"),
    inEpic("S-1", "uat"),
    inEpic("S-2", "uat", { uat_feedback: "Hm" }),
  ]);
  expect(changes(await acceptAll(file, "E-001"))).toEqual(["S-1 done"]);
  await expect(acceptAll(file, "E-001")).rejects.toThrow("no story ready to accept (2/2 landed, 1 accepted)");
  expect(changes(await acceptAll(file, "S-2"))).toEqual(["S-2 done", "E-001 closed"]);
});

test("a backlog that calls its large stories epics, and has its own use for the other keys, runs as it did", async () => {
  const own = { type: "Epic", epic: { name: "Shop" }, milestone: 3, workflow: ["kanban"], source: { url: "x" } };
  const stories = [
    story("S-1", { ...own, status: "uat" }),
    story("ENG-2", { ...own, requires: ["S-1"] }),
    epic("S-3", { status: "review" }),
    story("E-001", { type: "epic" }),
    epic("checkout"),
    story("SHOP-4", { type: "epic" }),
    story("S-5", { epic: "SHOP-4" }),
  ];
  expect(look(stories).ready).toEqual(["S-3", "ENG-2", "S-5"]);
  expect(changes(await acceptAll(fileOf(stories), "S-1"))).toEqual(["S-1 done"]);
});

test("an unknown epic is a warning only where it is shaped like the backlog's epics", () => {
  const labels = [
    story("S-1", { epic: "checkout" }),
    story("S-2", { epic: "JIRA-7" }),
    story("S-3", { epic: "E-009" }),
  ];
  expect(fileOf(labels).warnings()).toEqual([]);
  expect(fileOf([epic("E-001"), ...labels]).warnings()).toEqual([expect.stringContaining("S-3 is in the epic E-009")]);
});

test("milestones with like names get a file each; one that never ran here, or whose file was deleted, gets none", async () => {
  const names = ["C!", "C?", "../up", "elsewhere", "deleted"];
  const ts = new Date().toISOString();
  const events = [
    ...[0, 1, 2, 4].map((index) => ({
      ts,
      type: "story.transition",
      story: `S-${index}`,
      from: "todo",
      to: "in_progress",
    })),
    { ts, type: "milestone.finished", milestone: "deleted" },
  ];
  const { root, path } = newProject({
    git: false,
    stories: names.map((milestone, index) => story(`S-${index}`, { status: "done", milestone })),
    files: { ".ralph/journal.jsonl": events.map((event) => JSON.stringify(event)).join("\n") },
  });
  const told = [];
  const shop = {
    project: openProject({ cwd: root }),
    backlog: new BacklogFile(path(BACKLOG)),
    paths: recordPaths(root),
  };
  for (const _restart of [1, 2]) await wrappingUp({ ...shop, emit: (event) => told.push(event.milestone) })();

  expect(told).toEqual(["C!", "C?", "../up"]);
  expect(readdirSync(path("agent/retrospectives")).sort()).toEqual(["c-2.md", "c.md", "up.md"]);
});

test("a milestone goes from its first story to one retrospective, with or without a loop", async () => {
  const project = newProject({
    stories: [
      epic("E-001", { milestone: "First release" }),
      inEpic("S-001", "todo", { complexity: "low" }),
      epic("E-002", { milestone: "Second" }),
      story("S-002", { epic: "E-002" }),
    ],
  });
  const model = await scriptedModel({
    [`${ENGINEER} S-001`]: [
      writes("a.js", "1"),
      [writes("a.js", "2"), completes({ learnings: ["Totals are in cents"] })],
    ],
    [`${REVIEWER} S-001`]: [rejects("Handle the empty list"), approves()],
  });
  expect((await project.run("--ci", { model })).exitCode).toBe(0);
  expect(model.briefs(ENGINEER, "E-001")).toEqual([]);
  expect((await project.run("status")).stdout).toContain("Milestone First release: 1/1 landed, 0 accepted");

  const stats = JSON.parse((await project.run("stats --json")).stdout);
  expect(stats).toMatchObject({
    landed: 2,
    firstPass: { rate: 0.5 },
    escalation: { rate: 0.5 },
    mergeSuccess: { rate: 1 },
  });
  expect(stats.cost).toBeCloseTo(project.journal("loop.end")[0].report.cost, 5);

  expect((await project.run("accept E-001")).stdout).toContain("agent/retrospectives/first-release.md");
  expect(project.story("E-001").status).toBe("closed");
  const text = project.read("agent/retrospectives/first-release.md");
  expect(text).toMatch(/\| S-001 Title of S-001 \| [\d.]+m?s \| \$[\d.]+ \| 2 \| 1 \| 0 \|/);
  expect(text).toContain("- S-001, code-reviewer: Handle the empty list");
  expect(text).toContain("- S-001: Totals are in cents");
  expect(text).not.toContain("S-002");

  rmSync(project.path("agent/retrospectives/first-release.md"));
  const loop = await startLoop(project, { model });
  project.write({ [BACKLOG]: project.read(BACKLOG).replace("status: uat", "status: done") });
  await statusOf(project, "E-002").toBe("closed");
  await expect
    .poll(() => project.journal("milestone.finished").map(({ milestone }) => milestone))
    .toEqual(["First release", "Second"]);
  expect(existsSync(project.path("agent/retrospectives/second.md"))).toBe(true);

  await loop.send("revert", { story: "S-002" });
  expect(changes(["S-002", "E-002", "E-001"].map(project.story))).toEqual([
    "S-002 blocked",
    "E-002 todo",
    "E-001 closed",
  ]);
});
