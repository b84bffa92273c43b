// Following an ask up, and answering a planner's questions.
import { expect, test } from "vitest";
import { saveProposal } from "../../src/backlog/proposals/proposals.ts";
import { fileQuestion, readQuestions } from "../../src/backlog/questions.ts";
import { refreshNotes } from "../../src/clients/tui/actions/notes.ts";
import { PRD, proposed } from "../intake/samples.ts";
import { BACKLOG, story } from "../support/project.ts";
import { cockpit } from "./driven-screen.ts";
import { about } from "./events.ts";

test("f follows up the selected ask, whose changes are then listed once", async () => {
  const { app, loop, emit, type, footer } = await cockpit([]);
  const answered = (files) =>
    emit(about("ask-1", { type: "errand.answered", id: "ask-1", request: "How?", answer: "So.", files }));
  answered(["a.js"]);
  expect(footer()).toContain("f follow up");
  type("fDo option 2\r");
  await expect
    .poll(() => loop.received("errand"))
    .toEqual([{ type: "errand", text: "Do option 2", continues: "ask-1" }]);
  answered(["a.js", "b.js"]);
  expect(app.get().live.errands).toMatchObject([{ files: ["a.js", "b.js"] }]);
  answered([]);
  expect(app.get().live.errands).toEqual([]);
});

test("a proposal's questions come before its acceptance, and an answer has it revised", async () => {
  const { app, loop, emit, type, press, frame } = await cockpit([]);
  const empty = { documents: [], assumptions: [], revisions: [], faults: [] };
  const source = { kind: "sentence", text: "Export" };
  saveProposal(app.paths, {
    ...empty,
    id: "plan-1",
    source,
    title: "Export",
    report: PRD,
    stories: [proposed("csv")],
    questions: ["PDF too?", "Who may?"],
  });
  emit(about("plan-1", { type: "proposal.ready", id: "plan-1", title: "Export" }));

  type("ANo PDF\r");
  expect(frame()).toMatch(/Question 2 of 2.*Who may\?/s);
  press("esc", "A", "enter", "enter");
  await expect
    .poll(() => loop.received("revise_proposal"))
    .toMatchObject([{ text: expect.stringMatching(/again\.\nQ: PDF too\?\nA: No PDF$/) }]);
  await expect.poll(() => app.get().page).toBeUndefined();
  expect(loop.received("accept_proposal")).toEqual([]);

  press("A", "enter", "enter", "y");
  await expect.poll(() => loop.received("accept_proposal")).toHaveLength(1);
});

test("a story's open questions come before the approval of its plan", async () => {
  const { app, project, emit, type, frame } = await cockpit([story("S-001", { status: "in_progress" })]);
  await fileQuestion(project.path("agent"), { text: "Which table?", story: "S-001", source: "planner" });
  app.host.project.backlogFile = project.path(BACKLOG);
  refreshNotes(app);
  emit(about("S-001", { type: "story.held", status: "in_progress", kind: "plan", reason: "It waits." }));
  type("AThe new one\r");
  await expect.poll(frame).toContain("Approve the plan of S-001?");
  expect(readQuestions(project.path("agent"))).toMatchObject([{ answer: "The new one" }]);
});
