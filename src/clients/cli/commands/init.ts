import { existsSync, readFileSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { EXIT, UserError } from "../../../base/errors.ts";
import { replaceFile } from "../../../base/locked-file.ts";
import { oneLine, plain } from "../../../base/text.ts";
import { shownPath } from "../../../base/yaml/source.ts";
import { browserSettings, findChromium } from "../../../project/browser.ts";
import { CONFIG_FILE, readConfig } from "../../../project/config.ts";
import { commandsFor, folderAt } from "../../../project/detect.ts";
import { detectDevCommand } from "../../../project/dev-command.ts";
import { changelogFor, commitMessageFor } from "../../../project/discovery/customs.ts";
import { type Discovery, discoverCommands } from "../../../project/discovery/discover.ts";
import { backlogPath, findRoot, real } from "../../../project/locate.ts";
import { whatNeedsDocker } from "../../../project/needs-docker.ts";
import { checkoutAbove, type Project } from "../../../project/project.ts";
import { copySchema, withModeline, writeStarterFiles } from "../../../project/starter.ts";
import type { Config } from "../../../workflow/config.ts";
import { SETTINGS_FILE, settingsWithHooks, writeSettings } from "../../claude-hooks/settings.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";

type Flags = LoopFlags & { here?: boolean; schemas?: boolean; hooks?: boolean; research?: boolean };

export const run: CliCommand<Flags> = async (place, _args, flags) => {
  const { schemas, hooks, research } = flags;
  if (!research && (flags.yes || flags.backend))
    throw new UserError("--yes and --backend go with --research. Add it, or leave them out.");
  const root = flags.here ? real(place.cwd) : findRoot(place);
  const config = readConfig(root);
  const found = discoverCommands(root);
  // A ralph.yaml that exists is kept, so the commands are those that a loop would run with it.
  const isNew = !existsSync(join(root, CONFIG_FILE));
  const commands = isNew ? { ...found, checks: found.checks.map(({ command }) => command) } : commandsFor(config, root);
  const [message, changelog] = isNew ? [commitMessageFor(root), changelogFor(root)] : [];
  const backlogFile = backlogPath(place, root, config);
  const project = { root, config, backlogFile };
  // Only research needs the loop's code, which is slow to load.
  const finishResearch = research ? await (await import("../proposal.ts")).research(project, flags) : undefined;
  const settings = hooks ? settingsWithHooks(root) : undefined;
  const dev = config.dev?.command ?? detectDevCommand(folderAt(root));
  const docker = whatNeedsDocker(root, commands);
  const chromium = dev && findChromium(process.env.PATH);
  const browser = chromium && browserSettings(chromium);
  const files = writeStarterFiles(
    project,
    { ...commands, dev, browser, commitMessage: message?.value, changelog: changelog?.value },
    docker ? "off" : "auto",
  );
  if (settings) writeSettings(root, settings);
  const isFoundUnnamed = !place.backlog || backlogPath({ cwd: root }, root, readConfig(root)) === backlogFile;

  const lines = [
    ...files.map(({ path, isNew }) => (isNew ? `Wrote ${shownPath(path)}` : `Kept ${shownPath(path)} as it is`)),
    ...(schemas ? await attachSchemas(project) : []),
    ...(hooks ? hookLines(root, settings !== undefined) : []),
    ...(finishResearch ? [await finishResearch()] : []),
    "",
    `setup   ${oneLine(commands.setup ?? "none")}`,
    `format  ${oneLine(commands.format ?? "none")}`,
    ...checkLines(commands.checks, found, isNew),
    ...(message ? [`commits "${message.value}", since ${message.reason}`] : []),
    ...(changelog
      ? [`changes ${changelog.value ? `go in ${changelog.value}` : "go in no changelog"}, since ${changelog.reason}`]
      : []),
    ...(dev
      ? [
          `dev     ${oneLine(dev)}${readConfig(root).dev ? "" : " (set `dev` to this in ralph.yaml, and QA will use the app)"}`,
          `browser ${browserInWords(readConfig(root), chromium)}`,
        ]
      : []),
    `sandbox ${sandboxInWords(readConfig(root).sandbox.mode, docker)}`,
    "",
    "Next:",
    ...(checkoutAbove(root) ? [] : ["  git init, and a first commit: stories land as commits"]),
    ...(isFoundUnnamed
      ? []
      : [`  set \`backlog: ${relative(root, backlogFile)}\` in ralph.yaml, or give --backlog each time`]),
    '  ralph-tui plan "An idea, to be split into stories"',
    '  ralph-tui add "What to build" --acceptance "How to tell that it works"',
    "  ralph-tui doctor",
    "  ralph-tui",
  ];
  console.log(plain(lines.join("\n")));
  return EXIT.ok;
};

function browserInWords({ roles }: Config, chromium?: string): string {
  const given = roles["qa-expert"]?.mcp ?? [];
  if (given.length > 0) return `QA has the MCP server ${given.join(", ")}; \`ralph-tui doctor\` tries it`;
  return chromium
    ? `none. With these lines in ralph.yaml, QA will use the page in your browser:\n\n${browserSettings(chromium)}\n`
    : "none, so QA cannot see the page. Install Chromium or Chrome, and run this again";
}

/** Lists the checks with where they came from, and then what was found and is not among them. */
function checkLines(checks: string[], found: Discovery, isNew: boolean): string[] {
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
  ].map((line, index) => `${index === 0 ? "checks" : ""}`.padEnd(8) + line);
}

function sandboxInWords(mode: string, docker?: string): string {
  if (mode !== "off") return `${mode}; \`ralph-tui doctor\` shows whether it works here`;
  return docker
    ? `off, because ${oneLine(docker)} needs Docker, which cannot be reached from it`
    : "off; `sandbox.mode: auto` in ralph.yaml turns it on";
}

async function attachSchemas(project: Project): Promise<string[]> {
  const files = [
    [join(project.root, CONFIG_FILE), copySchema(project, "ralph")],
    [project.backlogFile, copySchema(project, "backlog")],
  ] as const;
  const attached = files.map(([file, schema]) =>
    replaceFile(file, () => {
      const from = readFileSync(file);
      const to = withModeline(file, from, schema);
      const where = to === from ? "" : `, and named it on the first line of ${shownPath(file)}`;
      return { from, to, result: `Wrote ${shownPath(schema)}${where}` };
    }),
  );
  return Promise.all(attached);
}

function hookLines(root: string, wereAdded: boolean): string[] {
  const file = shownPath(join(root, SETTINGS_FILE));
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(root, "node_modules", ".bin")];
  // What npx puts on PATH is gone again when Claude Code starts.
  const isInstalled = folders.some((folder) => !folder.includes("_npx") && existsSync(join(folder, "ralph-tui")));
  return [
    wereAdded ? `Added the hooks to ${file}` : `Kept ${file} as it is: it has the hooks`,
    ...(isInstalled ? [] : ["The hooks do nothing until ralph-tui is on PATH or in this project's node_modules."]),
  ];
}
