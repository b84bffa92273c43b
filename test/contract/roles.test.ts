// What each role is told, and what none of them may do.
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfig } from "../../src/project/config.ts";
import { loadRole } from "../../src/project/roles.ts";
import { briefFor } from "../../src/stage/brief.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { STAGES } from "../../src/workflow/stages.ts";
import { parseVerdict } from "../../src/workflow/verdict.ts";
import { loopFiles } from "../../src/workspace/loop-files.ts";
import { newWorld } from "../permissions/world.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { parsedStory } from "../support/stories.ts";

const brief = (stage, progress = {}) =>
  briefFor(stage, {
    story: parsedStory("S-001"),
    progress: { ...NO_PROGRESS, ...progress },
    base: "main",
    scratch: "scratch",
    commands: { checks: [] },
    requirements: { changes: "" },
    openBugs: [],
    memory: [],
    bugReporting: "",
  });

test("a project's .claude/agents/ defines the role of each stage", () => {
  const root = temporaryFolder();
  for (const { role } of Object.values(STAGES)) {
    writeFiles(root, { [`.claude/agents/${role}.md`]: `Our own ${role}.` });
    expect(loadRole(root, role).prompt).toBe(`Our own ${role}.`);
  }
});

test.each(Object.keys(STAGES))("the brief to %s has the story's id, title, branch and acceptance criteria", (stage) => {
  expect(brief(stage)).toMatch(/Story: S-001\nBranch: S-001, from main\n.*# Title of S-001\n.*- It works/s);
});

test.each(["review", "qa"])("the change summary reaches %s; without one, the bare list of files does", (stage) => {
  const files = ["a.js", "b.js"];
  const changes = [{ path: "a.js", description: "parses" }];
  const heading = "Change summary (from fullstack engineer):";
  expect(brief(stage, { files, engineer: { changes } })).toContain(`${heading}\n- a.js: parses\n- b.js\n`);
  expect(brief(stage, { files, engineer: {} })).toContain(`${heading}\n- a.js\n- b.js\n`);
});

test("a verdict that blocks needs a reason, one that rejects needs feedback, and none can say done", () => {
  const errorOf = (kind, verdict) => parseVerdict(kind, { verdict, summary: "So.", blocked_reason: " " }).error;
  expect(errorOf("work", "blocked")).toContain("blocked_reason");
  expect(errorOf("judgement", "rejected")).toContain("feedback");
  for (const kind of ["work", "judgement"]) expect(errorOf(kind, "done")).toContain("verdict");
});

test("no agent may edit the backlog, its archive, the changelog or the operator's documents, nor commit or merge", async () => {
  const root = temporaryFolder();
  const world = newWorld({
    protectedPaths: loopFiles({ root, backlogFile: join(root, "agent/backlog.yaml"), config: readConfig(root) })
      .protected,
  });
  const inAgentFolder = "backlog.yaml backlog_done.yaml PRD.md TEST_PRACTICES.md DEVELOPMENT_PRACTICES.md".split(" ");
  for (const path of ["CHANGELOG.md", ...inAgentFolder.map((name) => `agent/${name}`)])
    expect((await world.file("write_file", path)).action, path).toBe("deny");
  for (const line of ["git commit -m done", "git merge main"])
    expect((await world.command(line)).action, line).toBe("deny");
});

test("an edit to a CI, deploy or secrets file waits for a person, and one to the code does not", async () => {
  const world = newWorld();
  for (const path of [".github/workflows/ci.yml", "fly.toml", ".env"])
    expect((await world.file("write_file", path)).action, path).toBe("ask");
  expect((await world.file("write_file", "src/a.ts")).action).toBe("allow");
});
