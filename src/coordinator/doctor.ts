// Tries everything that a loop needs, short of calling a model. It takes no lock and writes no record.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { OpenedBackend } from "../agent/backend.ts";
import { openBackends } from "../agent/backends.ts";
import { BacklogFile } from "../backlog/file.ts";
import type { ExitCode } from "../base/errors.ts";
import { EXIT, messageOf, UserError } from "../base/errors.ts";
import { bullets, count, headAndTail, listing, paragraphs, plain } from "../base/text.ts";
import { landingTrailers } from "../git/history.ts";
import { commitHooks, runHooksBeforeCommit } from "../git/hooks.ts";
import { wrongBranchReason } from "../git/repository.ts";
import { IF_HOOK_IS_BROKEN, withTrailers } from "../landing/commit.ts";
import type { Environment } from "../process/child.ts";
import { commitMessageFor } from "../project/discovery/customs.ts";
import { discoverCommands } from "../project/discovery/discover.ts";
import type { Place } from "../project/locate.ts";
import { openProject } from "../project/locate.ts";
import type { Project } from "../project/project.ts";
import { loadRole } from "../project/roles.ts";
import { traitsOf } from "../workflow/backends.ts";
import { landingMessage } from "../workflow/commit-message.ts";
import type { Config, DiscordConfig, HiveConfig } from "../workflow/config.ts";
import type { Emit } from "../workflow/event.ts";
import { NO_PROGRESS } from "../workflow/progress.ts";
import { ROLE_NAMES } from "../workflow/role.ts";
import { survey } from "../workflow/selection.ts";
import { runInOrder } from "../workspace/checks.ts";
import { runHook } from "../workspace/commit-hook.ts";
import { type AppStart, withApp } from "../workspace/dev-server.ts";
import type { Failure } from "../workspace/project-commands.ts";
import { setUp } from "../workspace/setup.ts";
import type { CommandContext } from "../workspace/workspace.ts";
import { type ServerTrial, tryServers } from "./doctor-mcp.ts";
import { openTracker } from "./tracker-rounds.ts";
import type { Parts } from "./wiring.ts";
import { openParts } from "./wiring.ts";

export interface Finding {
  subject: string;
  result: "ok" | "warning" | "failed";
  text: string;
  exit?: ExitCode;
}

type Report = Pick<Finding, "text"> & { warning?: string };

/** The trials that the caller must supply, since the coordinator may not import the hive or a client. */
interface Examiners {
  examineHive(parts: Parts, hive: HiveConfig, env: Environment): Promise<Report>;
  examineDiscord(discord: DiscordConfig, env: Environment, signal: AbortSignal): Promise<Report>;
}

const LONGEST_OUTPUT = 3000;

/**
 * Yields a finding for each thing that it tries. It ends early only where nothing further could be tried. `watch` is told
 * of each command as it starts and ends.
 */
export async function* examine(
  place: Place,
  env: Environment,
  flag: Config["backend"] | undefined,
  signal: AbortSignal,
  { examineHive, examineDiscord }: Examiners,
  watch: Emit = () => {},
): AsyncGenerator<Finding> {
  const found: { project?: Project; parts?: Parts } = {};

  yield await finding("config", () => {
    found.project = openProject(place);
    for (const role of ROLE_NAMES) loadRole(found.project.root, role);
    return { text: "ralph.yaml and the role files are valid, where they exist" };
  });
  const { project } = found;
  if (!project) return;

  const backlog = await finding("backlog", () => {
    const read = new BacklogFile(project.backlogFile).read();
    return { text: `${count(read.stories.length, "story", "stories")}, ${survey(read).ready.length} ready to run` };
  });
  yield backlog;
  if (backlog.result === "failed") return;

  yield await finding("git", async () => {
    found.parts = await openParts(project, env, () => {});
    const { checkout, pool } = found.parts;
    const away = await wrongBranchReason(checkout);
    if (away) throw new UserError(away, EXIT.failed);
    return {
      text: `stories land on ${checkout.base}; worktrees go in ${pool.folder}`,
      warning: found.parts.diversions.join("\n"),
    };
  });
  const { parts } = found;
  if (!parts) return;

  const requests = await finding("pull requests", async () => ({ text: (await parts.lander.check()) ?? "" }));
  if (requests.text) yield requests;
  // Without the remote's base there is nothing to try the commands on.
  if (requests.result === "failed") return;
  if (project.config.tracker)
    yield await finding("issues", async () => ({ text: await (await openTracker(parts)).check() }));
  yield await finding("permissions", () => {
    parts.settings.rules();
    return { text: "the rules are valid" };
  });
  const sandbox = await finding("sandbox", async () => {
    const { on, text, isFault } = await parts.pool.sandbox.status();
    if (on) return { text: `on, and a forbidden write failed under ${text}` };
    const off = "off, so stories' code runs with all your rights";
    return isFault ? { text: off, warning: text } : { text: `${off}; ${text}` };
  });
  yield sandbox;
  const { hive, discord } = project.config;
  if (hive) yield await finding("hive", () => examineHive(parts, hive, env));
  if (discord) yield await finding("Discord", () => examineDiscord(discord, env, signal));
  const agents = await finding("back end", async () => {
    const { opened, notice } = await openBackends({ ...parts, env }, flag);
    return { text: opened.map(backendInWords).join("\n"), warning: notice };
  });
  const isOptional = hive && agents.result === "failed";
  const optional = `none here, so only workers can run agents, and \`ask\` and \`plan\` will not work\n${agents.text}`;
  yield isOptional ? { subject: agents.subject, result: "warning", text: optional } : agents;
  if (sandbox.result === "failed") return;
  const servers: ServerTrial[] = [];
  yield* await tryInWorktree(parts, { signal, watch }, servers);
  for (const { name, hasFailed, ...report } of parts.redact(servers)) {
    yield await finding(`MCP server ${name}`, () => {
      if (hasFailed) throw new UserError(report.text, EXIT.failed);
      return report;
    });
  }
}

function backendInWords({ name, billing, payer, version }: OpenedBackend): string {
  const untried = billing === "API key" ? "; the key is set, and the first call will show whether it is valid" : "";
  const program = version ? `; ${traitsOf(name).title} is ${version}` : "";
  return `${name}, paid by ${billing === "unknown" ? payer : billing}${untried}${program}`;
}

/** Tries the project's commands and then its commit hooks, in a fresh worktree of the base. */
async function tryInWorktree(
  parts: Parts,
  { signal, watch }: { signal: AbortSignal; watch: Emit },
  servers: ServerTrial[],
): Promise<Finding[]> {
  const warnings: string[] = [];
  const emit: Emit = (event) => (event.type === "notice" ? warnings.push(event.text) : watch(event));
  let hooks: Finding | undefined;
  const commands = await finding("setup and checks", () =>
    parts.workspaces.temporary(`ralph-doctor-${process.pid}`, { signal, emit, fresh: true }, async (context) => {
      requirePassing(parts, await setUp(context));
      const [tried] = await Promise.allSettled([tryCommands(parts, context, servers)]);
      // What is noticed after this is about the hooks, whose own finding tells it.
      const noticed = [...warnings];
      if (!signal.aborted) hooks = await finding("commit hooks", () => tryHooks(parts, context));
      if (tried.status === "rejected") throw tried.reason;
      return { text: tried.value.text, warning: [...noticed, tried.value.warning].filter(Boolean).join("\n") };
    }),
  );
  return hooks?.text ? [commands, hooks] : [commands];
}

/** Tries the checks and the app. If they work, the MCP servers are tried too, and added to `servers`. */
async function tryCommands(parts: Parts, context: CommandContext, servers: ServerTrial[]): Promise<Report> {
  const { base, commands, config } = context.settings();
  const { setup, checks } = commands;
  const { dev } = config;
  const { git } = context.worktree;
  const before = await git.changedFiles("HEAD");
  requirePassing(parts, (await runInOrder(context, "check", checks)).failure);
  const rewritten = (await git.changedFiles("HEAD")).filter((path) => !before.includes(path));
  const tryWithApp = async (start?: AppStart) => {
    if (start && "failure" in start) requirePassing(parts, start.failure);
    else servers.push(...(await tryServers(context, start?.app)));
  };
  await (dev ? withApp(context, { dev, onOutput() {} }, tryWithApp) : tryWithApp());

  const found = config.checks?.length ? [] : discoverCommands(parts.settings.project.root).checks;
  const others = found.flatMap(({ command, source }) => (checks.includes(command) ? [] : `${command}  (${source})`));
  const offer = others.length > 0 ? ` These were found, and are not run:\n${bullets(others)}` : "";
  if (checks.length === 0 && !config.checks) {
    const remedy = "List some under `checks` in ralph.yaml, or set `checks: []` if that is meant.";
    throw new UserError(`There are no checks, so work would land unverified. ${remedy}${offer}`, EXIT.failed);
  }
  const ran = [setup, ...checks, dev?.command].filter(Boolean).map((command) => `\`${command}\``);
  const warnings = [
    checks.length === 0 && `\`checks\` is empty, so work lands unverified.${offer}`,
    checks.length > 0 && offer && `ralph.yaml lists no \`checks\`, so only the usual ones are detected.${offer}`,
    rewritten.length > 0 &&
      `The checks rewrote ${listing(rewritten)}. One that mends a fault passes, so have it only report.`,
  ];
  return {
    text: ran.length > 0 ? `${ran.join(", ")} passed in a fresh worktree of ${base}` : "none",
    warning: warnings.filter(Boolean).join("\n"),
  };
}

function requirePassing({ checkout, redact }: Parts, failure?: Failure): void {
  const remedy =
    "Only what is committed is there. Mend and commit it, or change `setup`, `copy`, `checks` or `dev` in ralph.yaml.";
  if (failure)
    throw new UserError(
      redact(`In a fresh worktree of ${checkout.base}, ${failure.account}\n\n${remedy}`),
      EXIT.failed,
    );
}

/** Has the hooks that may refuse a commit judge a story's message. No commit is made. The text is "" without such hooks. */
async function tryHooks({ checkout, settings, redact }: Parts, context: CommandContext): Promise<Report> {
  const { worktree } = context;
  const { root, config } = settings.project;
  const head = await worktree.head();
  const story = { id: "S-001", title: "Export orders as CSV" };
  const { message } = withTrailers(checkout.files, landingTrailers({ ...story, key: head.slice(0, 12) }, head), (end) =>
    landingMessage(config.commitMessage, story, NO_PROGRESS, end),
  );
  const file = join(worktree.gitDir, "COMMIT_EDITMSG");
  writeFileSync(file, message);
  const hooks = (await commitHooks(worktree, file)).filter(({ name }) => name !== "post-commit");
  const refusal = await runHooksBeforeCommit(worktree, head, hooks, (hook) => runHook(context, hook));
  const subject = `"${message.split("\n", 1)}"`;
  if (!refusal)
    return {
      text: hooks.length > 0 ? `${listing(hooks.map(({ name }) => name))} accepted a commit named ${subject}` : "",
    };

  const suited = commitMessageFor(root)?.value;
  const example = suited && suited !== config.commitMessage ? `, such as "${suited}"` : "";
  const cause =
    refusal.by === "pre-commit"
      ? `pre-commit refuses ${checkout.base} as it is, with nothing staged. Mend that, or have \`setup\` install what it needs.`
      : `${refusal.by} refuses ${subject}, so no story could land. Set \`commit_message\` in ralph.yaml to a form that it takes${example}. ${IF_HOOK_IS_BROKEN}`;
  throw new UserError(
    redact(paragraphs(cause, headAndTail(plain(refusal.result.output).trim(), LONGEST_OUTPUT))),
    EXIT.failed,
  );
}

/** Runs one trial, and turns its report or its error into a finding. */
async function finding(subject: string, check: () => Report | Promise<Report>): Promise<Finding> {
  try {
    const { text, warning } = await check();
    return warning ? { subject, result: "warning", text: `${text}\n${warning}` } : { subject, result: "ok", text };
  } catch (error) {
    return {
      subject,
      result: "failed",
      text: messageOf(error),
      exit: error instanceof UserError ? error.exit : EXIT.failed,
    };
  }
}
