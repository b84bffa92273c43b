// What each role is told, so that it spends no turn on finding that out.
import { describe, expect, test } from "vitest";
import { boardOf } from "../../src/clients/tui/board.ts";
import { textOf } from "../../src/clients/tui/text/line.ts";
import { reportBlocks } from "../../src/clients/tui/views/report.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { STAGE_ORDER, STAGES } from "../../src/workflow/stages.ts";
import { ENGINEER, QA, REVIEWER, sendBack } from "../support/loop.ts";
import { approves, completes, rejects, runs, writes } from "../support/model.ts";
import { stagedStory } from "./setup.ts";

const stagesWithout = (section) => STAGE_ORDER.filter((stage) => !STAGES[stage].brief.includes(section));

/** `onSteer` is for a stage's host, and `tell` then speaks to its agent. */
function operator() {
  let listener;
  const onSteer = (given) => {
    listener = given;
    return () => {};
  };
  return { onSteer, tell: (text) => listener(text) };
}

describe("a brief", () => {
  test("gives the worktree, the layout, the scripts, the latest commits, a planned story's PRD and a free port", async () => {
    const files = {
      "package.json": JSON.stringify({ scripts: { start: "node src/app.js" } }),
      Makefile: "CC := cc\nseed: data\n\t./seed\n",
      "src/app.js": "",
      "src/cart/total.js": "",
      "agent/prds/export.md": "# Export\n\nNever export addresses.\n",
    };
    const { model, run, project, progress } = await stagedStory(
      { [QA]: [[runs("echo localhost:$RALPH_PORT")]] },
      { files, fields: { source: "agent/prds/export.md#csv" } },
    );
    for (const stage of ["implement", "review", "qa"]) await run(stage);

    const told = [
      `\nWorktree: ${progress().worktree}\n`,
      "- src/ cart/, app.js\n",
      "Scripts in package.json: start (node src/app.js)",
      "Scripts in Makefile: seed\n",
      project.git("log", "-1", "--format=- %h %s", "--abbrev=7"),
      "Never export addresses.",
      "on $RALPH_PORT",
    ];
    for (const role of [ENGINEER, REVIEWER, QA]) for (const part of told) expect(model.briefs(role)[0]).toContain(part);
    expect(model.toolResults(QA)[0].text).toMatch(/^localhost:\d{4,5}$/);
  });

  test("of every stage has the steering, and that of every judge the PRD", () => {
    expect(stagesWithout("steering")).toEqual([]);
    expect(stagesWithout("prd")).toEqual(["explore", "research", "load", "validate"]);
  });

  test("has what the operator told an earlier role, and so has the evidence", async () => {
    const { tell, onSteer } = operator();
    const steps = [() => tell("Use tabs, whatever the story says"), writes("a.js", "\tone\n")];
    const staged = await stagedStory({ [ENGINEER]: [steps] });
    await staged.run("implement", { onSteer });
    await staged.run("review");

    expect(staged.model.briefs(REVIEWER)[0]).toContain(`To ${ENGINEER}: Use tabs, whatever the story says`);
    expect(evidenceOf(staged)).toContain("Use tabs, whatever the story says");
  });

  test("has the work so far on a retry, and what landed on a rework; the evidence has both rounds", async () => {
    const first = { summary: "Added the export.", changes: [{ path: "export.js", description: "The whole export" }] };
    const staged = await stagedStory({
      [ENGINEER]: [
        [writes("export.js", "the first round\n"), completes({ ...first, not_checked: ["Excel"] })],
        [writes("typo.js", "mended\n"), completes({ summary: "Mended a typo." })],
        [writes("export.js", "reworked\n")],
      ],
      [REVIEWER]: [rejects("A typo"), approves()],
    });
    const { model, run, land, project, parts } = staged;
    for (const stage of ["implement", "review", "implement", "review", "qa"]) await run(stage);

    expect(model.briefs(ENGINEER)[0]).not.toContain("## The diff");
    expect(model.briefs(ENGINEER)[1]).toMatch(/Added the export\..*\+the first round/s);
    expect(model.briefs(QA)[0]).toMatch(/Mended a typo\..*Added the export\./s);
    for (const part of ["Added the export.", "Mended a typo.", "The whole export", "Excel"])
      expect(evidenceOf(staged)).toContain(part);

    const now = () => parts.checkout.backlog.story("S-001");
    await parts.updates.apply(now(), await land());
    await sendBack(project, "S-001", "Quote the commas");
    await parts.updates.apply(now(), { type: "picked", base: "main" });
    await run("implement");
    expect(model.briefs(ENGINEER)[2]).toMatch(/## What has landed of this story.*export\.js.*\+the first round/s);
  });

  test("is followed by a second verdict if the operator spoke, and the first is not lost", async () => {
    const { tell, onSteer } = operator();
    const steps = [
      writes("a.js", "one\n"),
      () => tell("Rename it too"),
      completes({ summary: "Added the export." }),
      completes({ summary: "Renamed it." }),
    ];
    const staged = await stagedStory({ [ENGINEER]: [steps] });
    await staged.run("implement", { onSteer });

    expect(evidenceOf(staged)).toMatch(/Renamed it\..*Added the export\./s);
  });
});

function evidenceOf({ parts, project }) {
  const { backlog } = parts.checkout;
  const blocks = reportBlocks(backlog.story("S-001"), boardOf(backlog.read(), {}), recordPaths(project.root), "");
  return blocks.flatMap((block) => block(500).map(textOf)).join("\n");
}
