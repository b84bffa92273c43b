// Tries everything that a loop needs, short of calling a model. It takes no lock and writes no record.
import { BacklogFile } from "../backlog/file.ts";
import { EXIT, type ExitCode, messageOf, UserError } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { removeWorktree } from "../git/worktree.ts";
import type { Environment } from "../process/shell.ts";
import type { Place } from "../project/locate.ts";
import { openProject } from "../project/locate.ts";
import type { Project } from "../project/project.ts";
import { loadRole } from "../project/roles.ts";
import type { Config } from "../workflow/config.ts";
import { ROLE_NAMES } from "../workflow/role.ts";
import { survey } from "../workflow/selection.ts";
import { chooseBackend } from "./choose-backend.ts";
import { checkRemote } from "./pulls/remote.ts";
import { rulesOf } from "./run/guard.ts";
import { openWorkshop, type Workshop, wrongBranchReason } from "./workshop.ts";
import { newWorktree } from "./worktree/lifecycle.ts";
import { commandsIn, runChecks } from "./worktree/project-commands.ts";

export interface Finding {
  subject: string;
  result: "ok" | "warning" | "failed";
  text: string;
  exit?: ExitCode;
}

type Report = Pick<Finding, "text"> & { warning?: string };

/** Ends early only where nothing further could be tried. */
export async function* examine(
  place: Place,
  env: Environment,
  flag: Config["backend"] | undefined,
  signal: AbortSignal,
): AsyncGenerator<Finding> {
  const found: { project?: Project; shop?: Workshop } = {};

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
    found.shop = await openWorkshop(project, env, () => {});
    const away = await wrongBranchReason(found.shop);
    if (away) throw new UserError(away, EXIT.failed);
    return { text: `stories land on ${found.shop.base}; worktrees go in ${found.shop.worktrees}` };
  });
  const { shop } = found;
  if (!shop) return;

  if (shop.remote) {
    const requests = await finding("pull requests", async () => ({ text: (await checkRemote(shop)) ?? "" }));
    yield requests;
    // Without the remote's base there is nothing to try the commands on.
    if (requests.result === "failed") return;
  }
  yield await finding("permissions", () => {
    rulesOf(shop);
    return { text: "the rules are valid" };
  });
  yield await finding("back end", async () => {
    const { backend, notice } = await chooseBackend(shop, env, flag);
    const untried =
      backend.billing === "API key" ? "; the key is set, and the first call will show whether it is valid" : "";
    return { text: `${backend.name}, paid by ${backend.billing}${untried}`, warning: notice };
  });
  yield await finding("setup and checks", () => tryCommands(shop, signal));
}

async function tryCommands(workshop: Workshop, signal: AbortSignal): Promise<Report> {
  const warnings: string[] = [];
  const shop: Workshop = { ...workshop, emit: (event) => event.type === "notice" && warnings.push(event.text) };
  const { setup, checks } = commandsIn(shop);
  const worktree = await newWorktree(shop, `ralph-doctor-${process.pid}`);
  try {
    const { failure } = await runChecks({ shop, worktree, signal });
    const remedy =
      "Only what is committed is there. Mend and commit it, or change `setup`, `copy` or `checks` in ralph.yaml.";
    if (failure)
      throw new UserError(
        shop.redact(`In a fresh worktree of ${shop.base}, ${failure.account}\n\n${remedy}`),
        EXIT.failed,
      );
  } finally {
    await removeWorktree(shop.repository, worktree.path, worktree.branch);
  }
  if (checks.length === 0)
    warnings.push("No checks were found, so work would land unverified. List them under `checks` in ralph.yaml.");
  const ran = [setup, ...checks].filter(Boolean).map((command) => `\`${command}\``);
  return {
    text: ran.length > 0 ? `${ran.join(", ")} passed in a fresh worktree of ${shop.base}` : "none",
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
