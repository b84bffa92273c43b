import { describe, expect, test } from "vitest";
import { redactor } from "../../src/base/secrets.ts";
import { aroundFirstError, headAndTail, oneLine, plain, slug, titleKey } from "../../src/base/text.ts";
import { formatDuration, parseDuration } from "../../src/base/time.ts";
import { RunBudget } from "../../src/coordinator/budget.ts";
import { landingMessage } from "../../src/workflow/commit-message.ts";
import { costOf, NO_USAGE } from "../../src/workflow/cost.ts";
import { goalReached } from "../../src/workflow/goal.ts";
import { breachOf, withCostLimits } from "../../src/workflow/limits.ts";
import { engineerTier, reviewerTier } from "../../src/workflow/models.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { isValidId } from "../../src/workflow/story.ts";
import { parseVerdict } from "../../src/workflow/verdict.ts";
import { parsedStory } from "../support/stories.ts";

describe("models", () => {
  test("the engineer's follows complexity, and rises after each failed attempt", () => {
    expect(["trivial", "low", "medium", "high"].map((planned) => engineerTier(planned, 0))).toEqual([
      "haiku",
      "sonnet",
      "opus",
      "opus",
    ]);
    expect([1, 2, 3].map((failed) => engineerTier("trivial", failed))).toEqual(["sonnet", "opus", "opus"]);
  });

  test.each([
    ["low", "low", "sonnet"],
    ["trivial", "low", "sonnet"],
    ["low", "high", "opus"],
    ["high", "low", "opus"],
    ["low", undefined, "opus"],
  ])("the reviewer of a story planned %s and reported %s is %s", (planned, reported, tier) => {
    expect(reviewerTier(planned, reported)).toBe(tier);
  });
});

describe("cost", () => {
  const usage = { input: 1e6, output: 1e6, cacheRead: 1e6, cacheWrite: 1e6 };

  test("each kind of token has its price", () => {
    expect(costOf("claude-sonnet-5-6", usage, {})).toEqual({ cost: 14.6, known: true });
  });

  test("haiku costs five times as much above 100,000 prompt tokens", () => {
    expect(costOf("claude-haiku-5-5", { ...NO_USAGE, input: 100_000 }, {}).cost).toBeCloseTo(0.01);
    expect(costOf("claude-haiku-5-5", { ...NO_USAGE, input: 200_000 }, {}).cost).toBeCloseTo(0.1);
  });

  test("an unknown model is never free, and the user's price wins", () => {
    expect(costOf("other", usage, {})).toEqual({ cost: 58.2, known: false });
    expect(costOf("other", usage, { other: { input: 1, output: 2, cacheRead: 0, cacheWrite: 0 } })).toEqual({
      cost: 3,
      known: true,
    });
  });

  test("the default limits do not apply to a subscription, but the user's do", () => {
    const tally = { turns: 0, repeats: 0, storyCost: 30 };
    expect(breachOf(tally, withCostLimits({ turns: 9 }, "API key"))).toEqual({ limit: "story_cost", at: 25 });
    expect(breachOf(tally, withCostLimits({ turns: 9 }, "subscription"))).toBeUndefined();
    const budget = new RunBudget(
      () => ({}),
      () => "subscription",
      10,
    );
    budget.charge(9.99, "S-001");
    expect(budget.ending).toBeUndefined();
    budget.charge(0.01, "S-001");
    expect(budget.ending).toEqual({ reason: "the run's cost limit of $10.00 was reached", exit: 4 });
  });
});

describe("verdicts", () => {
  test.each([
    ["judgement", { verdict: "complete", summary: "x" }, "approved"],
    ["work", { verdict: "approved", summary: "x" }, "complete"],
    ["work", { verdict: "complete" }, "summary"],
    ["judgement", { verdict: "rejected", summary: "x", feedback: " " }, "feedback"],
    ["work", { verdict: "blocked", summary: "x" }, "blocked_reason"],
  ])("a %s verdict of %j is refused, naming %s", (kind, input, named) => {
    expect(parseVerdict(kind, input).error).toContain(named);
  });
});

describe("text", () => {
  test("nothing that a terminal acts on survives", () => {
    expect(plain("a\x1bcb\x1b[2Jc\x1b]52;c;Zm9v\x07d\x9b2Je\x07\x00\u202ef\tg\r\nh\ri")).toBe("abcdef\tg\nh\ni");
  });

  test("a cut keeps both ends and whole characters, within its size", () => {
    const cut = headAndTail(`start${"😀".repeat(500)}end`, 101);
    expect(cut.length).toBeLessThanOrEqual(101);
    expect(cut).toMatch(/^start.*\n\[… output cut …\]\n.*end$/u);
    expect(cut.isWellFormed()).toBe(true);
    expect(oneLine("a\n  b c d", 5)).toBe("a b …");
  });

  test("our secrets and well-known forms are hidden at any depth", () => {
    const redact = redactor(["hunter2hunter2", "x", undefined]);
    const token = `ghp_${"a".repeat(36)}`;
    expect(redact({ list: ["x hunter2hunter2", { token }], n: 1 })).toEqual({
      list: ["x [redacted]", { token: "[redacted]" }],
      n: 1,
    });
  });

  test("so is the whole of a private key in JSON, and of a secret that holds another", () => {
    const pem = ["-----BEGIN PRIVATE KEY-----", "QUJD".repeat(16), "-----END PRIVATE KEY-----"].join("\n");
    expect(redactor([])(JSON.stringify({ private_key: pem }))).toBe('{"private_key":"[redacted]"}');
    expect(redactor(["hunter2hunter2", "hunter2hunter2-and-more"])("hunter2hunter2-and-more")).toBe("[redacted]");
  });

  test("so is the password in an address, but not a port or a variable", () => {
    const redact = redactor([]);
    expect(redact(`postgres://app:s3cr3t-pass@db/x sk_live_${"a".repeat(24)}`)).toBe(
      "postgres://app:[redacted]@db/x [redacted]",
    );
    for (const text of ["http://localhost:12345678/a@b", "postgres://app:$DB_PASSWORD@db"])
      expect(redact(text)).toBe(text);
  });

  test.each(["../x", "-rf", "a b", "a/b", "a..b", "x.lock", "HEAD", "", "$(id)"])("%j cannot be an id", (id) => {
    expect(isValidId(id)).toBe(false);
  });
});

test("times are read with their units, and written short", () => {
  expect(["90m", "1h30m", "0.5s", "never"].map(parseDuration)).toEqual([
    5_400_000,
    5_400_000,
    500,
    Number.POSITIVE_INFINITY,
  ]);
  expect(["90", "0s", "-1m", "", "soon"].map(parseDuration)).toEqual(Array(5).fill(undefined));
  expect([40, 2100, 45_000, 125_000, 7_200_000].map(formatDuration)).toEqual(["40ms", "2.1s", "45s", "2m5s", "2h"]);
});

test("a commit message has a one-line subject, the E2E counts, and no attribution or forged trailer", () => {
  const story = parsedStory("S-1", { title: "Pay $& {id}\nlater" });
  const engineer = {
    summary:
      "Added it.\n\nCo-Authored-By: An Agent <a@example.com>\n🤖 Generated with [Claude Code](x)\nRalph-Revert: S-2",
  };
  const progress = { ...NO_PROGRESS, engineer, qa: { e2e: { passed: 4, failed: 1 } }, rework: "again" };
  expect(landingMessage("story({id}): {title}", story, progress, "Trailer: x")).toBe(
    "story(S-1): Pay $& {id} later (UAT rework)\n\nAdded it.\n\nE2E: 4 passed, 1 failed\n\nTrailer: x\n",
  );
});

test("--max-stories counts each story once, by how it ended last", () => {
  const stories = new Map([["S-1", "stuck"]]).set("S-1", "landed");
  expect(goalReached({ maxStories: 2 }, { steps: 4, stories })).toBeUndefined();
  expect(goalReached({ maxStories: 1 }, { steps: 4, stories })).toMatchObject({ exit: 0 });
  expect(goalReached({ maxStories: 2 }, { steps: 5, stories: stories.set("S-2", "stuck") })).toMatchObject({ exit: 3 });
});

test("titles that differ only in their vowel marks are different titles, with different files", () => {
  expect(titleKey("दिन गलत है")).not.toBe(titleKey("दान गलत है"));
  expect(slug("दिन गलत है", 60)).toBe("दिन-गलत-है");
  expect(titleKey("⚠️ The total is wrong!")).toBe(titleKey("total is WRONG"));
  expect(slug("Export orders, as CSV", 14)).toBe("export-orders");
});

test("research on C, C# and C++ goes to three files", () => {
  const topics = ["C async", "C# async", "C++ async", "issue#12"];
  expect(topics.map((topic) => slug(topic, 60))).toEqual(["c-async", "csharp-async", "cpp-async", "issue-12"]);
});

test.each([
  "not ok 48 doubles",
  "error[E0428]: the name `a` is defined multiple times",
  "a.ts(1,2): error TS2304: Cannot find name",
  "TypeError: double is not a function",
  "--- FAIL: TestSum",
])("a long output is cut around its first error: %s", (error) => {
  const noise = "ok 1 reports an error\n".repeat(200);
  const cut = aroundFirstError(`start\n${noise}${error}\n${noise}end`, 1000);
  expect([cut.startsWith("start"), cut.includes(error), cut.endsWith("end")]).toEqual([true, true, true]);
  expect(cut.length).toBeLessThanOrEqual(1000);
});
