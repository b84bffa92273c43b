// What planning costs the implementer's context, and what the provider can cache: `npm run bench:context`.
// The results are scripted at fixed sizes, so this measures the plumbing and says nothing of a model's judgement.
import { expect, test } from "vitest";
import { learningsIn, MEMORY_BYTES, withLearnings } from "../../src/workflow/memory.ts";
import { ENGINEER } from "../support/loop.ts";
import { calls, completes, scriptedModel, searches, together, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const KB = 1000;
const TARGET = 34 * KB;
const CHECK = `#!/bin/sh\ngrep -q broken src/*.js || exit 0\ncat test/failure.log\nexit 1\n`;
const EDITED = ["src/checkout.js", "src/orders.js", "src/webhooks.js"];
const READ = Array.from({ length: 25 }, (_, index) => `lib/module-${index}.js`);

/** Exactly `bytes` of text in lines of an ordinary length, every one of which names its source. */
function filler(name, bytes, end = "") {
  const lines = Array.from({ length: bytes / 20 }, (_, index) => `${name}, line ${index}: ${"lorem ipsum ".repeat(3)}`);
  return `${lines.join("\n").slice(0, bytes - end.length - 1)}.${end}`;
}

function excerptsOf(files) {
  const size = (10 * KB) / files.length;
  const excerpt = (path, index) => {
    const head = `### ${path}:1-40\n\`\`\`\n`;
    return head + filler(path, size - head.length, index < files.length - 1 ? "\n```\n" : "\n```");
  };
  return files.map(excerpt).join("");
}

const reads = (files) => together(...files.map((path) => calls("read_file", { path })));
const edits = (path, from, to) => calls("edit_file", { path, old_string: from, new_string: to });
const reports = (report, fields = {}) => completes({ report, ...fields });
const plans = (name) => reports(filler(name, 5 * KB), { changes: EDITED.map((path) => ({ path, description: "" })) });

/** As the loop leaves it once it is full. */
function fullMemory() {
  const learnings = filler("learning", 2 * MEMORY_BYTES).split("\n");
  return learnings.reduce((text, learning) => withLearnings(text, "S-000", [learning]), "");
}

/** One story through a revised plan and a failed check. Returns the implementer's largest request. */
async function workedExample(excerpted, memory = "") {
  const project = newProject({
    stories: [
      story("S-001", { complexity: "high", title: "Add Stripe payments", description: filler("Request", 100) }),
    ],
    config: { checks: ["./check.sh"] },
    files: {
      "check.sh": CHECK,
      "test/failure.log": filler("failure", 50 * KB),
      ...(memory && { "agent/memory/learnings.md": memory }),
      ...Object.fromEntries(READ.map((path) => [path, filler(path, 3 * KB)])),
      ...Object.fromEntries(EDITED.map((path) => [path, filler(path, 5 * KB, "\nunpaid\n")])),
    },
  });
  const context = excerptsOf(excerpted);
  const log = { path: project.path(".ralph/tasks/S-001/checks.log"), limit: 1000 };
  const pages = Array.from({ length: 10 }, (_, index) => searches(`Stripe ${index}`, filler("page", 12 * KB)));
  const model = await scriptedModel({
    "problem-analyst": [[reads(READ.slice(0, 17)), reports(filler("problem", 2 * KB), { research: ["Stripe API"] })]],
    explore: [[reads(READ.slice(17)), reports(filler("files", KB))]],
    "web-researcher": [{ served: pages.flatMap(({ served }) => served), ...reports(filler("research", 5 * KB)) }],
    "context-loader": [[reads(READ.slice(0, 17)), reports(context)]],
    planner: [plans("first plan"), plans("revised plan")],
    validator: [[calls("read_file", log), reports(filler("validation", 500))]],
    [ENGINEER]: [
      [reads(EDITED), edits(EDITED[0], "unpaid", "broken")],
      [reads(EDITED), edits(EDITED[0], "broken", "paid")],
    ],
  });

  expect((await project.run("--ci", { model })).exitCode).toBe(3);
  await project.run(["revise", "S-001", filler("Change to webhooks", 50)]);
  expect((await project.run("--ci", { model })).exitCode).toBe(3);
  await project.run("approve S-001");
  expect((await project.run("--ci", { model })).exitCode).toBe(0);

  // A small figure means nothing unless the engineer really had all of these.
  const brief = model.briefs(ENGINEER).at(-1);
  expect(Buffer.byteLength(context)).toBe(10 * KB);
  expect(brief).toContain(filler("revised plan", 5 * KB));
  expect(brief).toContain(filler("validation", 500));
  if (memory) {
    for (const entry of learningsIn(memory)) expect(brief).toContain(entry);
    expect(brief).toMatch(/### lib\/module-0[\s\S]*the whole is in \S+context\.md/);
  } else for (const path of excerpted) expect(brief.includes(`### ${path}:`)).toBe(!EDITED.includes(path));
  const histories = model.requests(ENGINEER).map(({ body }) => JSON.stringify(body.messages));
  for (const path of EDITED) expect(histories.at(-1)).toContain(`${path}, line 70`);

  const delegated = project.journal("context.delegated");
  return {
    bytes: Math.max(...histories.map((history) => Buffer.byteLength(history))),
    kept: delegated.reduce((sum, { keptBytes }) => sum + keptBytes, 0),
  };
}

test("the implementer's history stays under 34 KB, and is less where bytes would come twice", async () => {
  const apart = await workedExample(READ.slice(0, 4));
  const overlapping = await workedExample([...READ.slice(0, 2), ...EDITED.slice(0, 2)]);
  const remembering = await workedExample(READ.slice(0, 4), fullMemory());

  console.log(
    [
      `The implementer's largest history, as JSON, with the plan and without the cached prefix (target: under ${TARGET}):`,
      `  no excerpt is of a file that it edits        ${apart.bytes} bytes`,
      `  half the excerpts are of files that it edits ${overlapping.bytes} bytes`,
      `  the first case, with a full memory           ${remembering.bytes} bytes`,
      `Stayed in the other roles' contexts: ${apart.kept} bytes`,
    ].join("\n"),
  );
  for (const { bytes } of [apart, remembering]) expect(bytes).toBeLessThan(TARGET);
  expect(overlapping.bytes).toBeLessThanOrEqual(apart.bytes - 5 * KB);
}, 300_000);

test("across ten stories each role's cacheable prefix is byte-identical", async () => {
  const ids = Array.from({ length: 10 }, (_, index) => `S-${index + 10}`);
  const project = newProject({
    stories: ids.map((id) => story(id, { complexity: "high" })),
    config: { checks: ["./check.sh"] },
    files: { "check.sh": CHECK, "test/failure.log": filler("failure", 50 * KB), "CLAUDE.md": filler("rules", 2 * KB) },
  });
  // Memory and saved research grow from story to story, which must not reach the prefix.
  const scripts = ids.flatMap((id) => [
    [`problem-analyst ${id}`, [completes({ research: [`Subject of ${id}`] })]],
    [
      `${ENGINEER} ${id}`,
      [writes(`src/${id}.js`, "broken"), [writes(`src/${id}.js`, id), completes({ learnings: [id] })]],
    ],
  ]);
  const model = await scriptedModel(Object.fromEntries(scripts));
  expect((await project.run("--ci --yes", { model })).exitCode).toBe(0);

  const roles = [...new Set(model.requests().map(({ role }) => role))].map((role) => {
    const requests = model.requests(role);
    const prefixes = [...new Set(requests.map(({ body }) => JSON.stringify([body.tools, body.system])))];
    const stories = new Set(requests.map((request) => request.story)).size;
    return {
      role,
      stories,
      requests: requests.length,
      prefixes: prefixes.length,
      bytes: Buffer.byteLength(prefixes[0]),
    };
  });

  console.table(roles);
  expect(model.briefs(ENGINEER).at(-1)).toContain("(from S-10)");
  expect(roles).toHaveLength(11);
  for (const role of roles) expect(role).toMatchObject({ stories: 10, prefixes: 1 });
}, 300_000);
