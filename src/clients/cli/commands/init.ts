import { existsSync, readFileSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { EXIT, UserError } from "../../../base/errors.ts";
import { replaceFile } from "../../../base/locked-file.ts";
import { plain } from "../../../base/text.ts";
import { shownPath } from "../../../base/yaml/source.ts";
import { CONFIG_FILE, readConfig } from "../../../project/config.ts";
import { examineProject, findingsInWords, starterSettings } from "../../../project/discovery/findings.ts";
import { backlogPath, findRoot, type Place, realPath } from "../../../project/locate.ts";
import { checkoutAbove, type Project } from "../../../project/project.ts";
import { copySchema, withModeline, writeStarterFiles } from "../../../project/starter.ts";
import { SETTINGS_FILE, settingsWithHooks, writeSettings } from "../../claude-hooks/settings.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";

type Flags = LoopFlags & { here?: boolean; schemas?: boolean; hooks?: boolean; research?: boolean };

export const run: CliCommand<Flags> = async (place, _args, flags) => {
  const { schemas, hooks, research } = flags;
  if (!research && (flags.yes || flags.backend))
    throw new UserError("--yes and --backend go with --research. Add it, or leave them out.");
  const root = flags.here ? realPath(place.cwd) : findRoot(place);
  const config = readConfig(root);
  const project = { root, config, backlogFile: backlogPath(place, root, config) };
  const findings = examineProject(project, process.env.PATH);
  // Only research needs the loop's code, which is slow to load.
  const finishResearch = research ? await (await import("../proposal.ts")).research(project, flags) : undefined;
  // Worked out first, so that nothing is written if the settings file is refused.
  const settings = hooks ? settingsWithHooks(root) : undefined;
  const files = writeStarterFiles(project, starterSettings(findings));
  if (settings) writeSettings(root, settings);

  const lines = [
    ...files.map(({ path, isNew }) => (isNew ? `Wrote ${shownPath(path)}` : `Kept ${shownPath(path)} as it is`)),
    ...(schemas ? await attachSchemas(project) : []),
    ...(hooks ? hookLines(root, settings !== undefined) : []),
    ...(finishResearch ? [await finishResearch()] : []),
    "",
    ...findingsInWords(findings, readConfig(root)),
    "",
    ...nextSteps(project, place),
  ];
  console.log(plain(lines.join("\n")));
  return EXIT.ok;
};

function nextSteps({ root, backlogFile }: Project, place: Place): string[] {
  const needsFlag = place.backlog && backlogPath({ cwd: root }, root, readConfig(root)) !== backlogFile;
  return [
    "Next:",
    ...(checkoutAbove(root) ? [] : ["  git init, and a first commit: stories land as commits"]),
    ...(needsFlag
      ? [`  set \`backlog: ${relative(root, backlogFile)}\` in ralph.yaml, or give --backlog each time`]
      : []),
    '  ralph-tui plan "An idea, to be split into stories"',
    '  ralph-tui add "What to build" --acceptance "How to tell that it works"',
    "  ralph-tui doctor",
    "  ralph-tui",
  ];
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
