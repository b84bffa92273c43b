// The keys of ralph.yaml and their defaults. Every one is optional, and an unknown key is an error.

import { isAbsolute, normalize } from "node:path";
import * as z from "zod";
import { formatDuration, parseDuration } from "../base/time.ts";
import { isMapping } from "../base/yaml/document.ts";
import { jsonSchemaOf, shaped } from "../base/yaml/json-schema.ts";
import { fields, flag, keyword, listOf, number, orBlank, prose, refuse, scalar } from "../base/yaml/schema.ts";
import { AUTO, backendNames } from "../workflow/backends.ts";
import { PLACEHOLDERS } from "../workflow/commit-message.ts";
import type { Config } from "../workflow/config.ts";
import { DEFAULT_CONTEXT, DEFAULT_COST } from "../workflow/limits.ts";
import { DEFAULT_MODELS, EFFORTS } from "../workflow/models.ts";
import { ROLE_NAMES } from "../workflow/role.ts";
import { ID_PATTERN, isValidId } from "../workflow/story.ts";
import { backendAmong, backends, baseUrl, keyEnv, model } from "./backend-config.ts";
import { mcpName, mcpServers } from "./mcp-config.ts";

export const COMMIT_MESSAGE = "story({id}): {title}";
const CHANGELOG = "CHANGELOG.md";

const TEST_PATHS = [
  "**/{test,tests,Tests,spec,specs,__tests__,__snapshots__,e2e,testdata,cypress}/**",
  "**/*.{test,spec,cy}.*",
  "**/*_{test,spec}.*",
  "**/test_*.{py,c,cc,cpp}",
  "**/tests.{py,rs}",
  "{test,tests,test-*}.{js,cjs,mjs,ts,py,rb,c}",
  "**/conftest.py",
  "**/*{Test,Tests}.{java,kt,cs,php,swift,scala}",
];

const GENERATED_PATHS = ["**/{node_modules,vendor,third_party,mocks,__generated__}/**", "**/internal/api/gen/**"];

const SENSITIVE_PATHS = [
  "**/{auth,authn,authz,authentication,authorization,oauth,security,crypto,payments,billing}/**",
  "**/{auth,authentication,authorization,oauth,security,crypto,password,passwords,permissions}.*",
  "{.github/workflows,.circleci,deploy,infra,terraform}/**",
  "**/{Dockerfile,.gitlab-ci.yml}",
];

/**
 * Turns no-break spaces into plain ones. Text copied from a web page has them, and neither a shell nor a rule would
 * match it.
 */
const withPlainSpaces = (text: string) => text.replaceAll("\u00a0", " ");

const section = <Shape extends z.ZodRawShape>(shape: Shape) => fields(shape, "refuse");
const matching = (pattern: RegExp, remedy: string) => scalar(remedy, (text) => (pattern.test(text) ? text : undefined));

const path = matching(/./, "Give a path.");
const branch = matching(/^(?!-)(?!.*\.(\.|$))[^\s~^:?*[\\]+$/, "Give a branch's name, such as main.");
const remote = matching(/^[^\s-]\S*$/, "Give a git remote's name, such as origin.").default("origin");
const commands = listOf(prose.transform((text) => withPlainSpaces(text).trim()));
const command = shaped(
  commands.transform((list) => list.join(" && ")),
  () => jsonSchemaOf(prose),
);
const whole = (least: number) =>
  number(`Give a whole number, ${least} or more.`, (value) => Number.isInteger(value) && value >= least, {
    type: ["integer"],
    minimum: least,
  });
const TIME_RULE = "Give a time with its unit, such as 90s, 15m or 2h, or never.";
const time = (fallback: string) =>
  scalar(TIME_RULE, parseDuration, {
    type: ["string"],
    pattern: "^(never|(\\d+(\\.\\d+)? *(ms|s|m|h|d) *)+)$",
    patternErrorMessage: TIME_RULE,
  }).prefault(fallback);
const cost = scalar(
  "Give dollars above 0, such as 25, or never.",
  (text) => {
    if (/^never$/i.test(text)) return Number.POSITIVE_INFINITY;
    return (/^\$?\d*\.?\d+$/.test(text) && Number(text.replace("$", ""))) || undefined;
  },
  { type: ["number", "string"], exclusiveMinimum: 0, pattern: "^(never|\\$?\\d*\\.?\\d+)$" },
);
const rate = number("Give dollars per million tokens, such as 2.5.", (value) => value >= 0, { minimum: 0 });
const megabytes = number("Give megabytes, 0 or more.", (value) => value >= 0, { minimum: 0 });

const rules = listOf(
  matching(
    /^[A-Za-z][\w*-]*(\(.+\))?$/s,
    'Write a rule as Tool or Tool(pattern), such as "Bash(npm run *)".',
  ).transform(withPlainSpaces),
);

const host = matching(
  /^(\*\.)?[\w-]+(\.[\w-]+)*(:\d+)?$/,
  'Give a name with no https:// and no path, such as cdn.example.com or "*.example.com".',
);
const hostPort = number(
  "Give a port from 1024 to 65535, such as 5432.",
  (value) => Number.isInteger(value) && value >= 1024 && value <= 65535,
  { type: ["integer"], minimum: 1024, maximum: 65535 },
);

const copied = scalar("Give a path inside the repository, relative to its root, such as .env.test.", (text) => {
  const inside = normalize(text).replace(/\/$/, "");
  return isAbsolute(text) || /^(~|\.|\.\.|\.git)(\/|$)/.test(inside) ? undefined : inside;
});

const commitMessage = scalar(
  'Its placeholders are {id} and {title}. {type} and {title.lower} suit Conventional Commits. Put it in quotes, such as "story({id}): {title}".',
  (text) => {
    const names = text.match(/(?<=\{)[^{}]*(?=\})/g) ?? [];
    return text !== "" && names.every((name) => Object.hasOwn(PLACEHOLDERS, name)) ? text : undefined;
  },
);

const changelog = scalar(
  "Give false, or the path of a Markdown file inside the project, such as docs/CHANGES.md.",
  (text) => {
    const isKept = flag.safeParse(text).data;
    if (isKept !== undefined) return isKept ? CHANGELOG : "";
    return /^(?!\/|~|\.\.\/|\.git\/).*\.(md|mdx|markdown)$/i.test(normalize(text)) ? normalize(text) : undefined;
  },
  { type: ["string", "boolean"] },
);

/**
 * The schema of one model's price. Without rates of their own, cached tokens are priced in the proportions of most
 * providers.
 */
const price = section({
  input: rate.describe("Dollars per million input tokens."),
  output: rate.describe("Dollars per million output tokens."),
  cache_read: rate.optional().describe("By default a tenth of input."),
  cache_write: rate.optional().describe("By default 1.25 times input."),
}).transform(({ input, output, cache_read = input / 10, cache_write = input * 1.25 }) => ({
  input,
  output,
  cacheRead: cache_read,
  cacheWrite: cache_write,
}));

const prices = z.preprocess(
  (value = {}, context) =>
    isMapping(value) ? value : refuse(context, value, "Write MODEL_ID: { input: 2, output: 10 } for each model."),
  z.record(z.string(), price),
);

/** The schema of `roles`, where these back ends exist. */
function rolesOn(backends: string[]) {
  const role = section({
    backend: orBlank(backendAmong(backends).optional()).describe("What runs this role, if not the main back end."),
    model: orBlank(model.optional()).describe(
      "haiku, sonnet, opus, fable or a model's id, for every run of this role.",
    ),
    effort: orBlank(keyword(EFFORTS).optional()).describe("How hard the model works. Less is cheaper and faster."),
    mcp: listOf(mcpName).optional().describe("The servers under `mcp` whose tools this role may use."),
  });
  return shaped(section(Object.fromEntries(ROLE_NAMES.map((name) => [name, role.optional()]))), () => ({
    type: ["object", "null"],
    propertyNames: { enum: ROLE_NAMES },
    additionalProperties: jsonSchemaOf(role),
  }));
}

const devSection = section({
  command: command.optional().describe("Starts the app, which must listen on $PORT."),
  ready: matching(/^\/\S*$/, "Give a path, such as / or /health.")
    .default("/")
    .describe("A path that answers once it runs."),
  timeout: time("2m").describe("How long it may take to answer."),
});
/** A command alone will do. */
const dev = shaped(
  z.preprocess((value) => (typeof value === "string" ? { command: value } : value), devSection),
  () => ({ ...jsonSchemaOf(devSection), type: ["object", "string", "null"] }),
);

const NAME_RULE = "Give a name of letters, digits, dots and dashes, such as web.";
const domains = z.preprocess(
  (value = {}, context) => {
    if (!isMapping(value)) return refuse(context, value, 'Write NAME: ["apps/web/**"] for each domain.');
    const bad = Object.keys(value).find((name) => !isValidId(name));
    return bad === undefined ? value : refuse(context, bad, NAME_RULE, bad);
  },
  z.record(z.string(), listOf(path)),
);

const LOST_AFTER_MS = { least: 3000, most: 24 * 3_600_000 };
const hiveSection = section({
  name: orBlank(matching(ID_PATTERN, NAME_RULE).optional()).describe("Turns the hive on. The same on every machine."),
  remote: remote.describe("The git remote that carries the code."),
  lost_after: time("60s").describe("How long a worker may be silent before its stories go elsewhere."),
  domains: domains.describe("Each domain's globs, by its name."),
});
const hive = shaped(
  hiveSection.transform(({ name, lost_after: lostAfter, ...rest }, context): Config["hive"] => {
    if (name === undefined)
      return Object.keys(rest.domains).length > 0
        ? refuse(context, "", "Give the hive a name too.", "name")
        : undefined;
    if (!isValidId(name)) return refuse(context, name, NAME_RULE, "name");
    if (lostAfter < LOST_AFTER_MS.least || lostAfter > LOST_AFTER_MS.most)
      return refuse(context, formatDuration(lostAfter), "Give a time from 3s to 24h.", "lost_after");
    return { name, lostAfter, ...rest };
  }),
  () => jsonSchemaOf(hiveSection),
);

/** An id stays text, quoted or not: it has more digits than a number can hold. */
const discordId = (what: string) =>
  matching(
    /^\d{17,20}$/,
    `Give the ${what}'s id, of 17 to 20 digits. In Discord's Developer Mode, right-click to copy it.`,
  );
const discordSection = section({
  channel: orBlank(discordId("channel").optional()).describe("The id of the bot's channel. Turns the bot on."),
  operators: listOf(discordId("user")).describe("The ids of the users whom it obeys."),
  poll: time("3s").describe("The time between two looks at the channel."),
});
const discord = shaped(
  discordSection.transform(({ channel, ...rest }, context): Config["discord"] => {
    if (channel !== undefined) return { channel, ...rest };
    return rest.operators.length > 0 ? refuse(context, "", "Give `channel` too.", "operators") : undefined;
  }),
  () => jsonSchemaOf(discordSection),
);

/** The descriptions are what an editor shows; after a change here, run `npm run schemas`. */
const KEYS = {
  backlog: orBlank(path.optional()).describe("The backlog's path, from this file's folder."),
  base: orBlank(branch.optional()).describe("The branch that stories land on. By default, the one checked out."),
  backends: backends.describe("Further agents that speak ACP, and each back end's own models, by its name."),
  worktrees: orBlank(path.optional()).describe("The folder where stories are built, from the root or from ~."),
  setup: command.optional().describe('Runs in each new worktree. Detected unless set; "" means none.'),
  copy: listOf(copied).describe("Files that git ignores, to copy into each worktree."),
  format: command.optional().describe('Runs after the engineer. Detected unless set; "" means none.'),
  checks: commands.optional().describe("Must pass before anything lands. Detected unless set; [] means none."),
  checks_at_once: orBlank(whole(1).optional()).describe("How many stories' checks may run at once. By default, all."),
  proof: flag.default(true).describe("Whether a story's new tests are tried on the base's code."),
  teardown: command.optional().describe("Runs in a worktree that is given up, to undo what setup made elsewhere."),
  dev: dev.describe("The project's app, which is started for QA and by `try`."),
  mcp: mcpServers.describe("MCP servers by name, as in .mcp.json. `roles` gives them out."),
  test_paths: listOf(path).default(TEST_PATHS).describe("Globs of the files that reviewers and QA may change."),
  generated_paths: listOf(path).default(GENERATED_PATHS).describe("Globs of the files that a story may not change."),
  sensitive_paths: listOf(path).default(SENSITIVE_PATHS).describe("Globs that call for the security auditor."),
  concurrency: whole(1).default(1).describe("How many stories run at once."),
  hive: hive.describe("Runs the stages on workers, through Temporal."),
  landing: keyword(["merge", "pr"])
    .default("merge")
    .describe("merge fast-forwards the base in your checkout; pr opens pull requests through gh."),
  pr: section({
    reviewers: listOf(matching(/^\S+$/, "Give an account's name.")).describe("Bots whose threads count as feedback."),
    ignore_checks: listOf(matching(/\S/, "Give a check's name.")).describe("Optional checks that count for nothing."),
    poll: time("15s").describe("The shortest time between two looks at a pull request."),
  }).describe("For landing: pr."),
  tracker: section({
    github: section({
      label: orBlank(matching(/\S/, "Give a label's name.").optional()).describe("Issues with it become stories."),
      remote: remote.describe("The git remote whose repository has the issues."),
      poll: time("1m").describe("The time between two rounds, while the loop runs."),
    }).describe("GitHub Issues, through gh."),
  }).describe("Where stories also come from."),
  // Left absent when read, since its default depends on commit_records.
  commit_message: commitMessage
    .optional()
    .meta({ description: "A story's subject, with {id}, {title}, {title.lower} and {type}.", default: COMMIT_MESSAGE }),
  changelog: changelog.default(CHANGELOG).describe("The file that gets an entry for each story, or false for none."),
  commit_records: flag
    .default(true)
    .describe("false keeps the backlog, the loop's notes and its trailers out of commits."),
  bugs: keyword(["todo", "triage"]).default("todo").describe("triage has the bugs that QA finds wait for you."),
  plan_approval: keyword(["ask", "auto"]).default("ask").describe("auto approves a reviewed plan without you."),
  land_approval: keyword(["ask", "auto"]).default("auto").describe("ask has a story wait for you before it lands."),
  models: section({
    haiku: model.default(DEFAULT_MODELS.haiku).describe("The model of the lowest tier."),
    sonnet: model.default(DEFAULT_MODELS.sonnet).describe("The model of the middle tier."),
    opus: model.default(DEFAULT_MODELS.opus).describe("The model of the highest tier."),
    fable: model.default(DEFAULT_MODELS.fable).describe("The model of a role whose file asks for fable."),
    fallback: listOf(model).describe("Models to try, in order, when the provider keeps failing."),
  }).describe("Model ids."),
  prices: prices.describe("What each model costs, by its id, where that is not its list price."),
  api: section({
    base_url: orBlank(baseUrl.optional()).describe("A server that speaks the Messages API."),
    key_env: keyEnv.default("ANTHROPIC_API_KEY").describe("The name of the variable that holds the key."),
    max_tokens: whole(1).default(64_000).describe("The most tokens in one response."),
  }).describe("For the api back end."),
  permissions: section({
    allow: rules.describe("Calls that run without asking."),
    ask: rules.describe("Calls that wait for your answer."),
    deny: rules.describe("Calls that never run."),
  }).describe("Rules in Claude Code's syntax: Tool or Tool(pattern)."),
  sandbox: section({
    mode: keyword(["auto", "required", "off"])
      .default("off")
      .describe("auto confines commands if that works here, and else warns. required refuses to start without it."),
    network: keyword(["none", "registries", "all"])
      .default("registries")
      .describe("The hosts that commands reach without asking."),
    hosts: listOf(host).describe("Further allowed hosts."),
    host_ports: listOf(hostPort).describe("The ports of this machine's loopback to let in, such as 5432."),
    read: listOf(path).describe("Hidden paths to show, absolute or from ~."),
    write: listOf(path).describe("Paths outside the worktree that commands may write."),
    caches: listOf(path).describe("Further caches: a story sees what they hold, and its changes stay its own."),
    env: listOf(keyEnv).describe("Variables to pass on although they are named like secrets."),
  }).describe("Confines everything that runs a story's code."),
  limits: section({
    attempts: whole(1).default(4).describe("Failed attempts before a story blocks."),
    turns: whole(1).default(200).describe("Model calls in one stage."),
    // Left absent when read, since the defaults do not apply to a subscription.
    story_cost: cost.optional().meta({ description: "One story's cost.", default: DEFAULT_COST.story }),
    run_cost: cost.optional().meta({ description: "One run's cost.", default: DEFAULT_COST.run }),
    request: time("2m").describe("Silence within one model response."),
    idle: time("15m").describe("Silence from an agent."),
    command: time("10m").describe("One command's run."),
    stage: time("2h").describe("One stage."),
    ask: time("15m").describe("The wait for your answer, after which the call is denied."),
  }).describe("Costs are in dollars, and times have a unit. Either may be never."),
  context: section({
    // Left absent when read, since a limit that the user sets is stricter than its default.
    max_messages: whole(4)
      .optional()
      .meta({ description: "A longer history is compacted.", default: DEFAULT_CONTEXT.maxMessages }),
    min_tokens: whole(0).optional().meta({
      description: "A smaller history is kept. 0 if max_messages is set.",
      default: DEFAULT_CONTEXT.minTokens,
    }),
    max_tool_output: whole(100).optional().meta({
      description: "Characters of a tool's output that the agent gets.",
      default: DEFAULT_CONTEXT.maxToolOutput,
    }),
  }).describe("For the api back end."),
  record: section({
    transcripts_mb: megabytes.default(500).describe("Beyond this, the oldest transcripts are pruned."),
  }).describe("The audit trail in .ralph/."),
  notify: section({
    command: command.optional().describe("Gets each notification as JSON on standard input."),
  }).describe("Notifications."),
  discord: discord.describe("A bot that notifies and takes replies. Its token is RALPH_DISCORD_TOKEN."),
};

/** The schema of a ralph.yaml that adds these back ends. */
export function schemaWith(added: string[]) {
  const names = backendNames(added);
  const choices = [AUTO.name, ...names];
  const keys = section({
    backend: backendAmong(choices)
      .default(AUTO.name)
      .describe("What runs the agents. auto takes Claude Code if it is on PATH."),
    roles: rolesOn(names).describe("Settings for each role, by its name."),
    ...KEYS,
  });
  return shaped(keys.pipe(z.custom<z.output<typeof keys>>()), () => ({
    ...jsonSchemaOf(keys),
    if: { required: ["backends"] },
    else: { properties: { backend: { enum: [...choices, null] } } },
  }));
}

export const configSchema = schemaWith([]);
