import { expect, test } from "vitest";
import { answerQuestion } from "../../src/backlog/questions.ts";
import { isKnown } from "../../src/workflow/bugs.ts";
import { branchWith, ENGINEER, QA, REVIEWER } from "../support/loop.ts";
import { approves, blocks, completes, rejects, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";
import { parsedStory } from "../support/stories.ts";

const ARCHIVE = "stories:\n  - { id: B-007, title: Old, status: done }\n";
const crash = {
  title: "Crash on an empty cart",
  acceptance: ["No crash"],
  testing: ["command: npm test"],
  notes: "TypeError in the log",
};

test("QA's bugs become stories whether it approves or rejects, go in the story's commit, and do not multiply", async () => {
  const project = newProject({
    stories: [story("S-001", { status: "testing" })],
    files: {
      "agent/backlog_done.yaml": ARCHIVE,
      "agent/BUG_REPORTING.md": "Always quote the log.",
    },
  });
  branchWith(project, "S-001", { "a.js": "" });
  const flaky = { title: "Login test fails", source: "e2e", priority: 90 };
  const again = [{ title: "crash on the empty cart!" }, { title: "B-008 is still there" }];
  const model = await scriptedModel({
    [`${QA} S-001`]: [rejects("Not yet", { bugs: [crash] }), approves({ bugs: [...again, flaky] })],
    [`${QA} B-009`]: [approves({ bugs: [flaky, { title: "Logout is slow" }] })],
    [`${REVIEWER} B-009`]: [approves({ bugs: [{ title: "Dead code" }] })],
  });

  await project.run("--ci --max-stories 2", { model });

  expect(project.story("B-008")).toEqual({
    ...crash,
    id: "B-008",
    status: "todo",
    priority: 70,
    trusted: false,
    requires: [],
    notes: "TypeError in the log\n\nFound by qa-expert while working on S-001.",
  });
  expect(project.git("show", `main~1:${BACKLOG}`)).toContain("Login test fails");
  expect(project.story("B-009")).toMatchObject({ title: "Login test fails", priority: 90, status: "uat" });
  expect(project.story("B-010")).toMatchObject({ title: "Dead code", status: "blocked" });
  expect(project.story("B-011")).toMatchObject({
    title: "Logout is slow",
    status: "blocked",
    blocked_reason: expect.stringContaining("B-009"),
  });
  expect(project.read("agent/backlog_done.yaml")).toBe(ARCHIVE);
  expect(project.story("B-012")).toBeUndefined();
  expect(model.briefs(QA)[1]).toMatch(/Open bugs.*\n\n- B-008: Crash on an empty cart\n[\s\S]*Always quote the log\./);
  expect(project.git("status", "--porcelain")).toBe("");
});

test.each([
  ["blocked", false],
  ["uat", false],
  ["closed", false],
  ["done", true],
])("a bug at %s that is reported again is refiled: %s", (status, isRefiled) => {
  const stories = [parsedStory("B-001", { title: crash.title, status })];
  expect(isKnown(crash, { stories })).toBe(!isRefiled);
});

test("ideas go to their five files and questions to QUESTIONS.md, once each, and land with the story", async () => {
  const project = newProject({
    stories: [story("S-001")],
    files: { "agent/ideas/devops.md": "# Mine\r\n\r\nNo final line end" },
  });
  const idea = (category, priority?) => ({
    title: `A ${category} idea`,
    description: "Why not.\n### Forged",
    category,
    priority,
  });
  const model = await scriptedModel({
    [ENGINEER]: [
      [
        writes("a.js", ""),
        completes({ ideas: [idea("feature", "high"), idea("enhancement")], questions: ["Round up?"] }),
      ],
    ],
    [REVIEWER]: [
      approves({ ideas: [idea("devops", "very low"), idea("feature")], questions: ["Round up?", "Which locale?"] }),
    ],
    [QA]: [approves({ ideas: [idea("workflow", 25), idea("testing", "low")] })],
  });

  await project.run("--ci", { model });

  const entry = (category, priority, source) =>
    `### A ${category} idea\n* status: needs_approval\n* priority: ${priority}\n* source: ${source}\nWhy not.\n\\### Forged\n`;
  const ideas = (name) => project.read(`agent/ideas/${name}.md`);
  expect(ideas("new_features")).toBe(`# New features\n\n${entry("feature", "high", "developer")}`);
  expect(ideas("enhancements")).toContain(entry("enhancement", "medium", "developer"));
  expect(ideas("devops")).toBe(
    `# Mine\n\nNo final line end\n\n${entry("devops", "very-low", "reviewer")}`.replaceAll("\n", "\r\n"),
  );
  expect(ideas("agent_workflow")).toContain(entry("workflow", "low", "qa"));
  expect(ideas("testing")).toContain(entry("testing", "low", "qa"));
  expect(project.read("agent/QUESTIONS.md").match(/^### .*/gm)).toEqual([
    "### Q-001: Round up?",
    "### Q-002: Which locale?",
  ]);
  expect(project.git("status", "--porcelain")).toBe("");
});

test("a changed PRD and an answered question are news to each role that worked without them, and answers stay in every brief", async () => {
  const project = newProject({ stories: [story("S-001")], files: { "agent/PRD.md": "Prices are in dollars.\n" } });
  const operatorWorks = async () => {
    project.write({ "agent/PRD.md": "Prices are in euros.\n" });
    await answerQuestion(project.path("agent"), "Q-001", "Round down.");
  };
  const model = await scriptedModel({
    [ENGINEER]: [
      [writes("a.js", ""), completes({ questions: ["Round up?", "Still open?"], learnings: ["Cents are integers."] })],
    ],
    [REVIEWER]: [[operatorWorks, rejects("Again")], approves()],
  });

  await project.run("--ci", { model });

  const [first, second] = model.briefs(ENGINEER);
  expect(second).toMatch(
    /PRD\.md has changed:\n\n-Prices are in dollars\.\n\+Prices are in euros\.[\s\S]*Round up\?[\s\S]*Round down\./,
  );
  expect(second).not.toContain("Still open?");
  expect(second).toContain("Cents are integers.");
  const told = (briefs) => briefs.map((brief) => brief.includes("Changed since"));
  expect(told([first, ...model.briefs(REVIEWER), ...model.briefs(QA)])).toEqual([false, false, true, false]);
  expect(model.briefs(QA)[0]).toContain("Round down.");
});

test("a blocked story keeps its branch unmerged, says why, files its ideas, and may turn out to require another, short of a cycle", async () => {
  const project = newProject({ stories: [story("S-001"), story("S-002"), story("S-003", { requires: ["S-001"] })] });
  const reason = "The export cannot be built: no tax table exists. Choose one.";
  const ideas = [{ title: "Tax by country", description: "One table each.", category: "feature" }];
  const model = await scriptedModel({
    [ENGINEER]: [[writes("a.js", "half"), blocks(reason, { requires: ["S-002", "S-003"], ideas })]],
  });

  expect((await project.run("--ci --story S-001", { model })).exitCode).toBe(3);

  expect(project.story("S-001")).toMatchObject({ status: "blocked", blocked_reason: reason, requires: ["S-002"] });
  expect([project.landed(), project.git("show", "S-001:a.js")]).toEqual([[], "half"]);
  expect(project.read("agent/ideas/new_features.md")).toContain("### Tax by country");
});

test("with no eligible story, no file changes", async () => {
  const project = newProject({ stories: [story("S-001", { status: "uat" }), story("S-002", { status: "done" })] });
  expect((await project.run("--ci")).exitCode).toBe(0);
  expect([project.git("status", "--porcelain"), project.landed()]).toEqual(["", []]);
});
