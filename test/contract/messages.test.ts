import { describe, expect, test } from "vitest";
import { gist } from "../../src/clients/notify/chat-text.ts";
import { moved, notifying } from "../notify/notifying.ts";
import { discordWebhook } from "../support/discord.ts";

/** What Discord is told, without the project's name, which every message must start with. */
async function told(events, options) {
  const discord = await discordWebhook({ limit: 100 });
  const { emit, close, warnings } = notifying({ webhook: discord.url, ...options });
  emit(...events);
  await close();
  expect([...warnings, ...discord.violations]).toEqual([]);
  return discord.messages.map((message) => /^\[shop\] (.*)$/.exec(message)[1]);
}

const story = "S-001";
const bug = { id: "B-001", title: "Total is wrong", description: "It ignores tax. Seen twice. Third." };
const sweep = { type: "bugs.filed", story, source: "sweep", bugs: [bug, { ...bug, id: "B-002", description: "" }] };
const e2e = { type: "bugs.filed", story, source: "e2e", bugs: [bug] };
const ideas = { type: "ideas.filed", story, role: "qa-expert", ideas: [{ title: "Cache", description: "Faster." }] };
const questions = { type: "questions.filed", story, role: "qa-expert", questions: [{ id: "Q-001", text: "Tax?" }] };
const landed = { type: "story.landed", story, commit: "abc" };
const qaStarts = { type: "stage.start", story, role: "qa-expert" };

describe("every message starts with the project, and has the contract's words", () => {
  test.each([
    ["todo", "in_progress", "Add a cart", "Starting: Add a cart."],
    ["in_progress", "review", "Added it. Tested it. Went home.", "Implementation complete: Added it. Tested it."],
    ["in_progress", "blocked", "Tax is undefined. Which rate applies?", "Tax is undefined. Which rate applies?"],
    ["review", "testing", "Fine.", "Code review approved."],
    ["review", "in_progress", "Handle the empty list.", "Changes requested: Handle the empty list."],
    ["review", "in_progress", "```\ncode\n```", "Changes requested."],
    ["testing", "uat", "", "QA approved. Add a cart merged to main, awaiting user acceptance."],
    ["testing", "in_progress", "It crashes", "QA found issues: It crashes."],
    ["uat", "in_progress", "UAT feedback: Make it blue", "UAT feedback received: Make it blue."],
    ["uat_feedback", "in_progress", "UAT feedback: Make it blue", "UAT feedback received: Make it blue."],
    ["review", "uat", "", "Add a cart merged to main, awaiting user acceptance."],
    ["done", "blocked", "Reverted by the operator.", "Reverted by the operator."],
    ["uat", "done", "Accepted", "Accepted."],
  ])("%s → %s, noting %j", async (from, to, note, words) => {
    expect(await told([moved(from, to, note)])).toEqual([`S-001: ${from} → ${to}. ${words}`]);
  });

  test.each([
    [
      sweep,
      "QA sweep: filed 2 new ticket(s): B-001 (Total is wrong — It ignores tax. Seen twice), B-002 (Total is wrong). See backlog.yaml.",
    ],
    [e2e, "QA E2E failures: filed 1 new ticket(s): B-001 (Total is wrong). See backlog.yaml."],
    [{ ...ideas, role: "code-reviewer" }, "New ideas from code-reviewer: Cache — Faster."],
    [ideas, "New ideas from qa-expert sweep: Cache — Faster."],
    [questions, "New questions from qa-expert: Q-001 (Tax?). See QUESTIONS.md."],
    [landed, "S-001: Committed and merged to main."],
    [{ type: "permission.ask", waits: true }, "Input needed — waiting for approval."],
    [{ type: "loop.idle", reason: "the backlog is empty" }, "No eligible stories — backlog is empty or fully blocked."],
    [{ type: "loop.state", state: "paused", reason: "The disk is full." }, "Loop paused: The disk is full."],
    [
      { type: "loop.end", exit: 4, reason: "the limit of $1.50 was reached" },
      "Loop stopped: the limit of $1.50 was reached.",
    ],
  ])("$0.type is told as $1", async (event, message) => {
    expect(await told([event])).toEqual([message]);
  });

  test("what needs nobody is not told", async () => {
    const events = [
      landed,
      { ...sweep, bugs: [] },
      { type: "permission.ask", waits: false },
      { type: "loop.state", state: "paused" },
      { type: "loop.state", state: "waiting", reason: "waiting for the provider" },
      { type: "loop.end", exit: 0, reason: "stopped by the operator" },
      { type: "loop.end", exit: 130, reason: "interrupted" },
    ];
    expect(await told(events, { mode: "screen" })).toEqual([]);
  });

  test("an end for want of stories is told once", async () => {
    const reason = "1 story waits for a person";
    expect(
      await told([
        { type: "loop.idle", reason },
        { type: "loop.end", exit: 3, reason },
      ]),
    ).toHaveLength(1);
  });

  test("the base keeps its name, and an unreadable backlog costs only the title", async () => {
    const titleOf = () => JSON.parse("broken");
    expect(await told([moved("testing", "uat")], { base: "release/1.x", titleOf })).toEqual([
      "S-001: testing → uat. QA approved. S-001 merged to release/1.x, awaiting user acceptance.",
    ]);
  });

  test("a long list is cut at a whole item", async () => {
    const [message] = await told([{ ...sweep, bugs: Array(40).fill({ ...bug, description: "🐞 ".repeat(500) }) }]);
    expect(message).toMatch(/^QA sweep: filed 40 new .*…\) and \d+ more\. See backlog\.yaml\.$/);
  });
});

describe("order", () => {
  const starts = async (events) => (await told(events)).map((message) => message.split(" ").slice(0, 2).join(" "));

  test("a landing tells the status, then the findings, then the merge", async () => {
    const events = [
      moved("review", "testing"),
      qaStarts,
      questions,
      ideas,
      e2e,
      sweep,
      landed,
      moved("testing", "uat"),
    ];
    expect(await starts(events)).toEqual([
      "S-001: review",
      "S-001: testing",
      "QA sweep:",
      "QA E2E",
      "New ideas",
      "New questions",
      "S-001: Committed",
    ]);
  });

  test("a story that moves during another's landing does not bring that one's news forward", async () => {
    const other = moved("todo", "in_progress", "", "S-002");
    const events = [qaStarts, e2e, { type: "landing.start", story }, landed, other, moved("testing", "uat")];
    expect(await starts(events)).toEqual(["S-002: todo", "S-001: testing", "QA E2E", "S-001: Committed"]);
  });

  test.each([
    ["a rejection", [moved("testing", "in_progress"), e2e], ["S-001: testing", "QA E2E"]],
    [
      "a held landing",
      [e2e, { type: "story.held", story, status: "testing", kind: "checkout", reason: "Dirty." }],
      ["S-001: Held", "QA E2E"],
    ],
    ["a pause", [e2e, { type: "loop.state", state: "paused" }], ["QA E2E"]],
    ["the next story", [e2e, moved("todo", "in_progress", "", "S-002")], ["QA E2E", "S-002: todo"]],
  ])("findings do not wait beyond %s", async (_, events, expected) => {
    const ask = { type: "permission.ask", waits: true };
    expect(await starts([qaStarts, ...events, ask])).toEqual([...expected, "Input needed"]);
  });
});

test.each([
  ["`npm test` failed with exit code 1:\n\nFAIL the cart\nExpected 2", "A command failed with exit code 1"],
  [
    "Gave up. Last feedback: `make e2e` was stopped after 10m (limits.command):\n\nlog",
    "Gave up. Last feedback: A command was stopped after 10m (limits.command)",
  ],
  ["The pre-commit hook refused this change:\n\nlint output", "The pre-commit hook refused this change"],
  ["Two faults:\n\n1. **No** guard\n2. No test\n3. No docs", "Two faults: No guard. No test"],
  [
    "See src/a.ts:12, (/home/me/b), C:\\c\\d, `e.py`, main.c and .env.",
    "See [path], ([path]), [path], [path], [path] and [path]",
  ],
  ["Use `a ?? b`, not sum(items.map(f)) or x === y.", "Use [code], not [code] or [code]"],
  ["It throws:\nif (a) {\n    b();\n}\n  at f (a.js:1)\nGuard it.", "It throws: Guard it"],
  ["Light/Dark on load/refresh, shift+up/down (X/Y/Slider)", "Light/Dark on load/refresh, shift+up/down (X/Y/Slider)"],
  ["Mend dist/assets, shop/src/cart, cart/, /cart and my_app/cart", "Mend [path], [path], [path], [path] and [path]"],
  ["It is wJalrXUtnFEMI/KMDENG/bPxRfiCY", "It is [path]"],
  ["Accept {id}", "Accept [code]"],
  ["@everyone ask <@123> or <@&45>, @here", "everyone ask someone or someone, here"],
  [
    `Log in at https://a:b@c.io/d with PASS=hunter2 or ${"a1B2".repeat(8)}.`,
    "Log in at [link] with [code] or [redacted]",
  ],
  [`It leaks sk-ant-${"a".repeat(20)}`, "It leaks [redacted]"],
  [
    "Node.js 20.19 and/or CI/CD pass 3/4, e.g. the item(s). Next. Last.",
    "Node.js 20.19 and/or CI/CD pass 3/4, e.g. the item(s). Next",
  ],
])("a message is two sentences at most, without secrets, paths, code or mentions: %j", (text, expected) => {
  expect(gist(text)).toBe(expected);
});
