// Tries everything that a loop needs, short of calling a model. It takes no lock and writes no record.

import { BacklogFile } from "../backlog/file.ts";
import type { ExitCode } from "../base/errors.ts";
import { EXIT, messageOf, UserError } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { wrongBranchReason } from "../git/repository.ts";
import type { Environment } from "../process/child.ts";
import type { Place } from "../project/locate.ts";
import { openProject } from "../project/locate.ts";
import type { Project } from "../project/project.ts";
import { loadRole } from "../project/roles.ts";
import type { Config, HiveConfig } from "../workflow/config.ts";
import type { Emit } from "../workflow/event.ts";
import { ROLE_NAMES } from "../workflow/role.ts";
import { survey } from "../workflow/selection.ts";
import { runInOrder } from "../workspace/checks.ts";
import { type AppStart, withApp } from "../workspace/dev-server.ts";
import { setUp } from "../workspace/project-commands.ts";
import { chooseBackend } from "./choose-backend.ts";
import { type ServerTrial, tryServers } from "./doctor-mcp.ts";
import type { Parts } from "./wiring.ts";
import { openParts } from "./wiring.ts";
export interface Finding {
  subject: string;
  result: "ok" | "warning" | "failed";
  text: string;
  exit?: ExitCode;
}

type Report = Pick<Finding, "text"> & { warning?: string };

/** Yields a finding for each thing that it tries. It ends early only where nothing further could be tried. */
export async function* examine(
  place: Place,
  env: Environment,
  flag: Config["backend"] | undefined,
  signal: AbortSignal,
  examineHive: (parts: Parts, hive: HiveConfig, env: Environment) => Promise<Report>,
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
  const { hive } = project.config;
  if (hive) yield await finding("hive", () => examineHive(parts, hive, env));
  const agents = await finding("back end", async () => {
    const { backend, version, notice } = await chooseBackend(parts, env, flag);
    const untried =
      backend.billing === "API key" ? "; the key is set, and the first call will show whether it is valid" : "";
    const program = version ? `; Claude Code is ${version}` : "";
    return { text: `${backend.name}, paid by ${backend.billing}${untried}${program}`, warning: notice };
  });
  const isOptional = hive && agents.result === "failed";
  const optional = `none here, so only workers can run agents, and \`ask\` and \`plan\` will not work\n${agents.text}`;
  yield isOptional ? { subject: agents.subject, result: "warning", text: optional } : agents;
  if (sandbox.result === "failed") return;
  const servers: ServerTrial[] = [];
  yield await finding("setup and checks", () => tryCommands(parts, signal, servers));
  for (const { name, hasFailed, ...report } of parts.redact(servers)) {
    yield await finding(`MCP server ${name}`, () => {
      if (hasFailed) throw new UserError(report.text, EXIT.failed);
      return report;
    });
  }
}

/** Tries the project's commands. If they work, the MCP servers are tried in the same worktree, and added to `servers`. */
async function tryCommands(
  { settings, workspaces, redact }: Parts,
  signal: AbortSignal,
  servers: ServerTrial[],
): Promise<Report> {
  const warnings: string[] = [];
  const emit: Emit = (event) => event.type === "notice" && warnings.push(event.text);
  const {
    base,
    commands: { setup, checks },
    config: { dev },
  } = settings.read();
  const { failure } = await workspaces.temporary(`ralph-doctor-${process.pid}`, { signal, emit }, async (context) => {
    const failure = await setUp(context);
    const checked = failure ? { failure } : await runInOrder(context, "check", checks);
    if (checked.failure) return checked;
    const goOn = async (start?: AppStart) => {
      if (start && "failure" in start) return start;
      servers.push(...(await tryServers(context, start?.app)));
      return checked;
    };
    return dev ? withApp(context, { dev, onOutput() {} }, goOn) : goOn();
  });
  const remedy =
    "Only what is committed is there. Mend and commit it, or change `setup`, `copy`, `checks` or `dev` in ralph.yaml.";
  if (failure)
    throw new UserError(redact(`In a fresh worktree of ${base}, ${failure.account}\n\n${remedy}`), EXIT.failed);
  if (checks.length === 0)
    warnings.push("No checks were found, so work would land unverified. List them under `checks` in ralph.yaml.");
  const ran = [setup, ...checks, dev?.command].filter(Boolean).map((command) => `\`${command}\``);
  return {
    text: ran.length > 0 ? `${ran.join(", ")} passed in a fresh worktree of ${base}` : "none",
    warning: warnings.join("\n"),
  };
}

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
