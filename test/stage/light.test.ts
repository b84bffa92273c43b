import { expect, test } from "vitest";
import { ENGINEER, QA, REVIEWER, transitions } from "../support/loop.ts";
import { approves, rejects, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

test("one judge reviews and tries a light story, which has the same checks, proof and commands as any", async () => {
  const project = newProject({
    stories: [story("S-001", { complexity: "low", testing: ["command: cat a.txt"] })],
    config: { checks: ["sh check.sh"] },
    files: { "check.sh": 'for each in test/*.sh; do sh "$each" || exit 1; done\n', "test/old.test.sh": "true\n" },
  });
  const model = await scriptedModel({
    [ENGINEER]: [
      [writes("a.txt", "wrong\n"), writes("test/a.test.sh", "grep right a.txt\n")],
      writes("a.txt", "right\n"),
      writes("a.txt", "right, and polite\n"),
    ],
    [QA]: [rejects("Be polite"), approves({ summary: "Read it and ran it." })],
  });
  expect((await project.run("workflow S-001 light")).stdout).toContain("one judge");
  expect((await project.run("--ci", { model })).exitCode).toBe(0);

  const stages = project.journal("stage.start").map(({ stage }) => stage);
  expect(stages).toEqual(["implement", "implement", "light", "implement", "light"]);
  expect(model.requests(REVIEWER)).toEqual([]);
  expect(model.briefs(QA)[0]).toMatch(/only judge.*cat a\.txt.*\+grep right a\.txt/s);
  expect(model.briefs(ENGINEER)[2]).toContain("Be polite");
  expect(transitions(project, "S-001").slice(-2)).toEqual(["review → testing", "testing → uat"]);
  expect(project.onBase("a.txt")).toBe("right, and polite");
  expect(JSON.parse((await project.run("show S-001 --json")).stdout)).toMatchObject({
    checks: [{ command: "sh check.sh", ok: true }],
    commands: [{ result: "passed" }],
    proof: { new_tests: "fail_on_base" },
  });
  expect((await project.run("show S-001")).stdout).toMatch(/Review and QA: approved\s+Read it and ran it\./);
});
