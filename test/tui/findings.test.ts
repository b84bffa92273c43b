// What agents find, on the screen: questions, ideas, warnings, and the reports of the debugger and the auditor.
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { approves, completes, runs, scriptedModel } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { KEY, openTerminal } from "../support/terminal.ts";
import { stagedLoop } from "./staged-loop.ts";

const idea = (title, status = "needs_approval") =>
  `### ${title}\n* status: ${status}\n* priority: high\nWhy ${title}.\n\n`;
const question = (id, text, answer = "") => `### ${id}: ${text}\n* story: S-001\n* answer: ${answer}\n\n`;

test("questions and hundreds of ideas are followed live, and answered or promoted with one key", async () => {
  const project = newProject({ stories: [story("S-001"), story("S-002", { status: "uat" })], git: false });
  await stagedLoop(project);
  const screen = openTerminal(project);
  await screen.sees("paused");

  const many = Array.from({ length: 300 }, (_, index) => idea(`Notion ${index + 1}`));
  project.write({ "agent/ideas/devops.md": idea("Old news", "rejected") + many.join("") });
  await screen.sees("IDEAS 300", "▸○ S-001", "● S-002");
  const bells = screen.bells;
  const questions = [question("Q-001", "Settled?", "Yes"), question("Q-002", "Which tax?"), question("Q-003", "When?")];
  project.write({ "agent/QUESTIONS.md": questions.join("") });
  await screen.sees("2 questions", "QUESTIONS 2", "? Q-002 Which tax?");
  expect(screen.bells).toBe(bells + 1);

  screen.press("ii");
  await screen.sees("Question Q-002", "S-001 Title of S-001", "u answer");
  screen.press("u\r");
  await screen.sees("The answer to Q-002 is empty");
  screen.press(`VAT${KEY.altEnter}at 20%\r`);
  await screen.sees("Q-002 is answered", "1 question");
  screen.press(":/answer Q-003 In May\r");
  await screen.sees("Q-003 is answered");
  expect(project.read("agent/QUESTIONS.md")).toMatch(/answer: VAT\nat 20%\n.*answer: In May/s);

  screen.press("Ij");
  await screen.sees("▸+ Notion 2", "Why Notion 2.", "p make a story");
  project.write({ "agent/ideas/new_features.md": idea("Newcomer") });
  await screen.sees("IDEAS 301", "▸+ Notion 2");
  screen.press("pp");
  await screen.sees("IDEAS 300", "▸+ Notion 3", "dealt with already");
  expect([project.story("S-003").title, project.story("S-004")]).toEqual(["Notion 2", undefined]);

  rmSync(project.path("agent/ideas"), { recursive: true });
  await screen.lacks("IDEAS");
});

test("the auditor shows as a stage, both specialists can be called, and their reports join the evidence", async () => {
  const project = newProject({
    stories: [story("S-001", { security: true })],
    files: { "test/old.test.js": "test('old', () => {});\n" },
  });
  const findings = {
    questions: ["Which port?"],
    ideas: [{ title: "Cache it", description: "Slow.", category: "feature" }],
    bugs: [{ title: "Totals round down" }],
  };
  const model = await scriptedModel({
    "fullstack-developer": [runs("rm test/old.test.js")],
    debugger: [completes({ summary: "Nothing is slow." })],
    "security-auditor": [approves({ summary: "No way in." })],
    "qa-expert": [approves(findings)],
  });
  const screen = openTerminal(project, { model, size: [120, 50] });
  let stages = 0;
  async function step(...then) {
    screen.press("s");
    await expect.poll(() => project.journal("stage.end")).toHaveLength(++stages);
    await screen.sees("paused", ...then);
  }
  await step("next: review S-001");
  await step("next: audit S-001", "✓ review  ○ audit");
  await step("next: QA S-001", "✓ audit  ○ QA");
  await step("landed · 1 warning", "1 question", "+ Cache it", "filed B-001", "suggests: Cache it", "asks Q-001");

  screen.press(":/debug S-001 why so slow\r");
  await screen.sees("ASKS 1", "Nothing is slow.");
  expect(model.briefs("debugger")[0]).toContain("why so slow");
  const evidence = [/Warnings.*! .*old\.test\.js.*Acceptance/s, /auditor: approved.*No way in/s, /diagnosis.*is slow/s];
  screen.press("i");
  await screen.sees(...evidence);
  const { stdout } = await project.run("show S-001");
  for (const pattern of evidence) expect(stdout).toMatch(pattern);
  screen.press(":/audit\r");
  await expect.poll(() => model.briefs("security-auditor")).toHaveLength(2);
});
