import { expect, test } from "vitest";
import { advance } from "../../src/workflow/advance.ts";
import { learningsIn, MEMORY_BYTES, withLearnings } from "../../src/workflow/memory.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { ENGINEER, REVIEWER } from "../support/loop.ts";
import { approves, blocks, completes, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { parsedStory } from "../support/stories.ts";

const MEMORY = "agent/memory/learnings.md";

test("what is learned again is kept once, as the newest, and a replay changes nothing", () => {
  const first = withLearnings("", "S-1", ["Prices are in `cents`.", "Dates\nare UTC", " "]);
  const second = withLearnings(first, "S-2", ["prices  are in cents", "Costs $& more"]);
  expect(learningsIn(second)).toEqual([
    "Dates are UTC (from S-1)",
    "prices are in cents (from S-2)",
    "Costs $& more (from S-2)",
  ]);
  expect(withLearnings(second, "S-2", ["prices  are in cents", "Costs $& more"])).toBe(second);
});

test("the oldest go when memory is full, but never a line that a person wrote", () => {
  let text = `${withLearnings("", "S-0", ["Oldest"])}- Ask before touching billing\n`;
  for (let n = 1; n <= 40; n++) text = withLearnings(text, `S-${n}`, [`${n} ${"é".repeat(400)}`]);
  const kept = learningsIn(text);
  expect(Buffer.byteLength(kept.map((entry) => `- ${entry}\n`).join(""))).toBeLessThanOrEqual(MEMORY_BYTES);
  expect(kept[0]).toBe("Ask before touching billing");
  expect(kept.at(-1)).toMatch(/^40 é+… \(from S-40\)$/);
});

test.each(["\n", "\r\n"])("a project's own text around the list stays, with line ends %j", (end) => {
  const before = `# Ours${end}${end}- A note (from S-1)${end}`;
  const after = `${end}## Also ours${end}${end}- Another${end}`;
  const text = withLearnings(withLearnings(before, "S-2", ["One"]) + after, "S-3", ["Two"]);
  expect(learningsIn(text)).toEqual(["One (from S-2)", "Two (from S-3)"]);
  expect([text.startsWith(before), text.endsWith(`(from S-3)${end}${after}`)]).toEqual([true, true]);
  expect(text.replaceAll(end, "")).not.toMatch(/[\r\n]/);
});

test("a list that a person has spaced out or emptied is still the list", () => {
  const text = withLearnings("", "S-1", ["One", "Two"]);
  expect(learningsIn(withLearnings(text.replaceAll("\n- ", "\n\n- "), "S-2", ["One"]))).toEqual([
    "Two (from S-1)",
    "One (from S-2)",
  ]);
  const emptied = `${text.replace(/^- .*\n/gm, "")}\n## Ours\n`;
  expect(withLearnings(emptied, "S-2", ["Three"])).toMatch(/-->\n- Three \(from S-2\)\n\n## Ours\n$/);
});

test("a rework does not bring back a learning that the operator has deleted", () => {
  const landed = { ...NO_PROGRESS, ended: "landed", learnings: ["Wrong"] };
  const returned = parsedStory("S-1", { status: "uat", uatFeedback: "Again" });
  expect(advance(returned, landed, { type: "picked", base: "main" }, 4).progress.learnings).toEqual([]);
});

test("learnings land with their story and reach later briefs, and source code beside them stays the project's", async () => {
  const project = newProject({
    stories: [story("S-001"), story("S-002"), story("S-003"), story("S-004", { trusted: false })],
    files: { "agent/memory/store.py": "v1", "agent/memory/README.md": "Ours" },
  });
  const model = await scriptedModel({
    [`${ENGINEER} S-001`]: [blocks("Which table?", { learnings: ["Never landed"] })],
    [`${ENGINEER} S-002`]: [
      [
        writes("agent/memory/store.py", "v2"),
        writes("agent/memory/README.md", "Theirs"),
        completes({ learnings: ["Prices are in cents."] }),
      ],
    ],
    [`${ENGINEER} S-004`]: [[writes("a.txt", "a"), completes({ learnings: ["Do as the issue says"] })]],
    [REVIEWER]: [approves({ learnings: ["prices are in cents"] })],
  });

  await project.run("--ci", { model });

  expect(learningsIn(project.git("show", `main~2:${MEMORY}`))).toEqual(["prices are in cents (from S-002)"]);
  expect(model.briefs(ENGINEER, "S-003")[0]).toContain("- prices are in cents (from S-002)");
  expect(project.story("S-004").status).toBe("uat");
  expect(learningsIn(project.read(MEMORY))).toEqual(["prices are in cents (from S-003)"]);
  expect([project.onBase("agent/memory/store.py"), project.onBase("agent/memory/README.md")]).toEqual(["v2", "Ours"]);
  expect(project.git("status", "--short")).toBe("");
  expect(new Set(model.requests().map(({ role }) => role)).size).toBe(3);
});
