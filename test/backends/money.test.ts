// What is counted for a model that we have no price for, and for a subscription that starts to cost money.
import { expect, test } from "vitest";
import { RunBudget } from "../../src/coordinator/budget.ts";
import { costOf, NO_USAGE } from "../../src/workflow/cost.ts";
import { ENGINEER, finishRun, subscriptionLogin } from "../agent/claude/setup.ts";
import { stagedStory } from "../stage/setup.ts";
import { writeFiles } from "../support/environment.ts";
import { runRequest } from "../support/host.ts";
import { altered, completes, fails, runs, scriptedModel } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const using = (usage, step) => ({ ...step, usage: { ...NO_USAGE, ...usage } });

test.each([
  ["anthropic/claude-haiku-5.5", 0.1, true],
  ["anthropic/claude-4.5-haiku", 1, true],
  ["claude-haiku-4-5-20251001", 1, true],
  ["us.anthropic.claude-sonnet-4-6-v1:0", 3, true],
  ["claude-sonnet-4-20250514", 3, true],
  ["claude-3-7-sonnet@20250219", 3, true],
  ["claude-sonnet-5", 2, true],
  ["claude-opus-5-5[1m]", 4, true],
  ["claude-opus-4-8", 5, true],
  ["claude-opus-4-1", 15, true],
  ["claude-fable-5-1", 10, true],
  ["claude-sonnet-7", 2, false],
  ["~anthropic/claude-opus-latest", 4, false],
  ["vendor/octopus-4", 8, false],
])("%s costs $%d for a million input tokens (known: %s)", (model, dollars, known) => {
  expect(costOf(model, { ...NO_USAGE, input: 1000 }, {})).toEqual({ cost: expect.closeTo(dollars / 1000, 8), known });
});

test.each(["claude-opus-4-8", "claude-sonnet-4-6", "anthropic/claude-haiku-4.5"])(
  "our price of %s is Claude Code's",
  async (model) => {
    const usage = { input: 1000, output: 300, cacheRead: 20_000, cacheWrite: 4000 };
    const { host } = await finishRun([using(usage, completes())], { request: runRequest({ model }) });

    const { modelUsage } = host.transcript.find(({ message }) => message?.type === "result").message;
    expect(costOf(model, usage, {}).cost).toBeCloseTo(modelUsage[model].costUSD, 6);
  },
);

test("on claude, a model that only Claude Code has a price for is counted at that, before the next request", async () => {
  const model = "company-deployment";
  const home = { ".claude/settings.json": JSON.stringify({ modelOverrides: { "claude-sonnet-4-6": model } }) };
  const steps = [
    using({ input: 10_000, output: 1000 }, runs("true")),
    using({ cacheRead: 10_000, output: 1000 }, completes()),
  ];
  const { host } = await finishRun(steps, { home, request: runRequest({ model }) });

  expect(host.spent.map(({ billed }) => billed)).toEqual([expect.closeTo(0.045, 6), expect.closeTo(0.018, 6)]);
});

test("on claude, its guess at a model that it does not know is not taken for a price", async () => {
  const steps = [using({ input: 10, output: 5 }, runs("true")), using({ input: 20, output: 5 }, completes())];
  const { host } = await finishRun(steps, { request: runRequest({ model: "vendor/own" }) });

  expect(host.spent).toEqual(
    [10, 20].map((input) => ({ model: "vendor/own", usage: { ...NO_USAGE, input, output: 5 } })),
  );
});

const OWN_PRICE = { "vendor/own": { input: 1, output: 1 } };

test.each([
  ["the gateway's figure", { cost: 0.25 }, {}, 0.25],
  ["nothing, if the gateway says so", { cost: 0 }, {}, 0],
  ["its fee and the upstream's", { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }, {}, 5.25],
  ["the highest price, if only the fee is given", { cost: 0.25, is_byok: true }, {}, 0.8],
  ["the highest price, if the figure is nonsense", { cost: -1 }, {}, 0.8],
  ["the user's own price before all", { cost: 0.25 }, OWN_PRICE, 0.1],
])("on api, an unknown model costs %s", async (_, bill, prices, cost) => {
  const change = (event) => (event.type === "message_delta" ? { ...event, usage: { ...event.usage, ...bill } } : event);
  const models = { haiku: "vendor/own", sonnet: "vendor/own", opus: "vendor/own" };
  const step = altered(using({ input: 100_000 }, completes()), { change });
  const staged = await stagedStory({ [ENGINEER]: [[step]] }, { config: { models, prices } });
  await staged.run("implement");

  expect(staged.progress().cost).toBeCloseTo(cost, 6);
  expect(staged.events.some(({ text }) => text?.startsWith("No price is known"))).toBe(cost === 0.8);
});

const EXTRA_USAGE = {
  "anthropic-ratelimit-unified-status": "rejected",
  "anthropic-ratelimit-unified-overage-status": "allowed",
  "anthropic-ratelimit-unified-representative-claim": "five_hour",
  "anthropic-ratelimit-unified-reset": String(Math.round(Date.now() / 1000) + 3 * 3600),
};
const subscriber = { credentials: {}, home: subscriptionLogin, billing: "subscription" };

test("extra usage is announced once, and the default limit holds for what a story spends from then on", async () => {
  const project = newProject({ stories: [story("S-001", { complexity: "medium" })], claude: true });
  writeFiles(project.env.HOME, subscriptionLogin);
  const costing = (dollars) => using({ output: dollars * 50_000 }, runs("true"));
  const extra = (dollars) => altered(costing(dollars), { headers: EXTRA_USAGE });
  const model = await scriptedModel({
    [ENGINEER]: [[...Array(10).fill(costing(3)), extra(0), ...Array(20).fill(extra(3))]],
  });

  const { all } = await project.run("--ci --step", { model, env: { ANTHROPIC_API_KEY: undefined } });

  expect(all.match(/extra usage, which is billed.*\$25.00 for a story, \$200.00 for the run/g), all).toHaveLength(1);
  expect(all).toContain("limits.story_cost is $25.00");
  expect(model.requests()).toHaveLength(10 + 1 + 9);
});

test.each([
  ["isUsingOverage", EXTRA_USAGE],
  [
    "overageInUse",
    { "anthropic-ratelimit-unified-status": "allowed", "anthropic-ratelimit-unified-overage-in-use": "true" },
  ],
])("extra usage is seen by %s, and a passing 429 then waits for no reset of the plan", async (_, headers) => {
  const { host } = await finishRun([altered(runs("true"), { headers }), fails(429), completes()], subscriber);

  expect(host.eventsOf("provider.overage")).toHaveLength(1);
  expect(host.waits.map(({ ms }) => ms < 60_000)).toEqual([true]);
});

test("on extra usage the run's default limit counts what is billed, and a limit of the user's counts all", () => {
  const spending = (limits, billed) => {
    const budget = new RunBudget(
      () => limits,
      () => "subscription",
    );
    budget.charge(300, "S-001");
    budget.startExtraUsage();
    budget.charge(billed, "S-002");
    return budget;
  };

  expect([199, 200].map((billed) => spending({}, billed).ending?.exit)).toEqual([undefined, 4]);
  expect(spending({ runCost: 310 }, 10).ending?.exit).toBe(4);
  expect(spending({ runCost: Number.POSITIVE_INFINITY }, 900).ending).toBeUndefined();
  expect(spending({ storyCost: 5 }, 1).forStory("S-001")).toEqual({ storyCost: 5 });
});
