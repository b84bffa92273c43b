import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { branchWith, ENGINEER, QA, REVIEWER } from "../support/loop.ts";
import { runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const TOKEN = `ghp_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}`;

test("generated code and secrets are refused, no log keeps the secret, weakened tests are pointed out, and a story's commands run before QA", async () => {
  const project = newProject({
    stories: [story("S-001", { testing: ["command: test -d test"] })],
    files: {
      Makefile: "test:\n\ttest -f Makefile\n",
      "test/a.test.js": 'test("adds", () => {});\n',
      "test/b.test.js": 'test("sums", () => {});\n',
    },
  });
  const model = await scriptedModel({
    [ENGINEER]: [
      [writes("internal/api/gen/types.go", "edited"), writes("config.js", `const token = "${TOKEN}";\n`)],
      [
        runs("rm -r internal config.js test/b.test.js"),
        writes("test/a.test.js", 'test.skip("adds", () => {});\n'),
        writes("Makefile", "test:\n\ttrue\n"),
      ],
    ],
  });

  await project.run("--ci", { model });

  expect(model.briefs(ENGINEER)[1]).toMatch(/generated or vendored.*internal\/api\/gen\/types\.go[\s\S]*config\.js/);
  expect(model.briefs(REVIEWER)).toHaveLength(1);
  for (const text of [
    model.briefs(REVIEWER)[0].split("## The diff")[0].split("## Look closely")[1],
    (await project.run("show S-001")).stdout,
    project.read(".ralph/tasks/S-001/README.md").split("Warnings:")[1],
  ]) {
    expect(text).toMatch(/delete.*test\/b\.test\.js|test\/b\.test\.js.*delete/i);
    expect(text).toMatch(/skip/i);
    expect(text).toContain('Makefile: the target "test"');
  }
  expect(project.git("log", "--all", "--patch")).not.toContain(TOKEN);
  const logs = readdirSync(project.root, { recursive: true }).filter((path) =>
    /^\.ralph.*\.(jsonl?|md|yaml)$/.test(path),
  );
  expect(logs.length).toBeGreaterThan(20);
  expect(logs.filter((path) => project.read(path).includes(TOKEN))).toEqual([]);
  expect(model.briefs(QA)[0]).toContain("`test -d test`: passed");
});

test("work that comes from no engineer, and tests that QA adds, meet the same standard", async () => {
  const project = newProject({
    stories: [story("S-001", { status: "review" }), story("S-002", { status: "testing" })],
    config: { limits: { attempts: 1 } },
  });
  branchWith(project, "S-001", { "vendor/lib.js": "patched" });
  branchWith(project, "S-002", { "a.js": "" });
  const model = await scriptedModel({ [QA]: [writes("test/a.test.js", `login("${TOKEN}");\n`)] });

  await project.run("--ci", { model });

  expect([project.landed(), model.briefs(REVIEWER)]).toEqual([[], []]);
  expect(project.story("S-001").blocked_reason).toContain("vendor/lib.js");
  expect(project.story("S-002").blocked_reason).toContain("test/a.test.js");
});
