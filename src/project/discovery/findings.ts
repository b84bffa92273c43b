// All that `init` finds out about a project: as settings to write, and in words for the user.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { oneLine } from "../../base/text.ts";
import type { Config, ProjectCommands } from "../../workflow/config.ts";
import { CONFIG_FILE } from "../config.ts";
import { commandsFor } from "../detect.ts";
import { folderAt } from "../folder.ts";
import type { Project } from "../project.ts";
import type { StarterSettings } from "../starter.ts";
import { browserSettings, findChromium } from "./browser.ts";
import { changelogFor, commitMessageFor } from "./customs.ts";
import { detectDevCommand } from "./dev-command.ts";
import { discoverCommands } from "./discover.ts";
import { whatNeedsDocker } from "./needs-docker.ts";

type Findings = ReturnType<typeof examineProject>;

/** Looks at the project's files, and for a browser on `PATH`. It runs nothing. */
export function examineProject({ root, config }: Project, PATH?: string) {
  const found = discoverCommands(root);
  const isNew = !existsSync(join(root, CONFIG_FILE));
  // A ralph.yaml that exists is kept, so the commands are those that a loop would run with it.
  const commands: ProjectCommands = isNew
    ? { ...found, checks: found.checks.map(({ command }) => command) }
    : commandsFor(config, root);
  const dev = config.dev?.command ?? detectDevCommand(folderAt(root));
  return {
    isNew,
    found,
    commands,
    dev,
    chromium: dev && findChromium(PATH),
    docker: whatNeedsDocker(root, commands),
    commitMessage: isNew ? commitMessageFor(root) : undefined,
    changelog: isNew ? changelogFor(root) : undefined,
  };
}

export function starterSettings({
  commands,
  dev,
  chromium,
  docker,
  commitMessage,
  changelog,
}: Findings): StarterSettings {
  return {
    ...commands,
    dev,
    browser: chromium && browserSettings(chromium),
    commitMessage: commitMessage?.value,
    changelog: changelog?.value,
    sandbox: docker ? "off" : "auto",
  };
}

/** The lines that `init` prints. `config` is what ralph.yaml says now that it has been written, or kept. */
export function findingsInWords(findings: Findings, config: Config): string[] {
  const { commands, dev, chromium, docker, commitMessage, changelog } = findings;
  const devHint = config.dev ? "" : " (set `dev` to this in ralph.yaml, and QA will use the app)";
  return [
    `setup   ${oneLine(commands.setup ?? "none")}`,
    `format  ${oneLine(commands.format ?? "none")}`,
    ...checkLines(findings),
    ...(commitMessage ? [`commits "${commitMessage.value}", since ${commitMessage.reason}`] : []),
    ...(changelog ? [`changes go in ${changelog.value || "no changelog"}, since ${changelog.reason}`] : []),
    ...(dev ? [`dev     ${oneLine(dev)}${devHint}`, `browser ${browserInWords(config, chromium)}`] : []),
    `sandbox ${sandboxInWords(config.sandbox.mode, docker)}`,
  ];
}

function browserInWords({ roles }: Config, chromium?: string): string {
  const given = roles["qa-expert"]?.mcp ?? [];
  if (given.length > 0) return `QA has the MCP server ${given.join(", ")}; \`ralph-tui doctor\` tries it`;
  return chromium
    ? `none. With these lines in ralph.yaml, QA will use the page in your browser:\n\n${browserSettings(chromium)}\n`
    : "none, so QA cannot see the page. Install Chromium or Chrome, and run this again";
}

/** Lists the checks with where they came from, and then what was found and is not among them. */
function checkLines({ commands: { checks }, found, isNew }: Findings): string[] {
  const sourceOf = (check = "") => (isNew ? found.checks.find(({ command }) => command === check)?.source : undefined);
  const listed = checks.flatMap((check, index) => {
    const source = sourceOf(check);
    return [oneLine(check), ...(source && source !== sourceOf(checks[index + 1]) ? [`  ↳ from ${source}`] : [])];
  });
  const unused = found.checks.filter(({ command }) => !checks.includes(command));
  return [
    ...(checks.length > 0 ? listed : ["none, so work is unverified until `checks` is set in ralph.yaml"]),
    ...unused.map(({ command, source }) => `! Not in ralph.yaml: \`${command}\` of ${source}`),
    ...found.remarks.map((remark) => `! ${remark}`),
  ].map((line, index) => (index === 0 ? "checks" : "").padEnd(8) + line);
}

function sandboxInWords(mode: string, docker?: string): string {
  if (mode !== "off") return `${mode}; \`ralph-tui doctor\` shows whether it works here`;
  return docker
    ? `off, because ${oneLine(docker)} needs Docker, which cannot be reached from it`
    : "off; `sandbox.mode: auto` in ralph.yaml turns it on";
}
