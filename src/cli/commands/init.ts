import { existsSync } from "node:fs";
import { join } from "node:path";
import { EXIT } from "../../domain/problem.ts";
import { oneLine, plain } from "../../domain/text.ts";
import { readConfig } from "../../project/config.ts";
import { commandsFor } from "../../project/detect.ts";
import { backlogPath, findRoot } from "../../project/locate.ts";
import { writeStarterFiles } from "../../project/starter.ts";
import { shownPath } from "../../yaml/source.ts";
import type { Run } from "../invocation.ts";

export const run: Run = async (place) => {
  const root = findRoot(place);
  const config = readConfig(root);
  const commands = commandsFor(config, root);
  const files = writeStarterFiles({ root, config, backlogFile: backlogPath(place, root, config) }, commands);

  const lines = [
    ...files.map(({ path, isNew }) => (isNew ? `Wrote ${shownPath(path)}` : `Kept ${shownPath(path)} as it is`)),
    "",
    `setup   ${oneLine(commands.setup ?? "none")}`,
    `format  ${oneLine(commands.format ?? "none")}`,
    `checks  ${oneLine(commands.checks.join(", ") || "none, so work is unverified until `checks` is set in ralph.yaml")}`,
    "",
    "Next:",
    ...(existsSync(join(root, ".git")) ? [] : ["  git init, and a first commit: stories land as commits"]),
    '  ralph-tui add "What to build" --acceptance "How to tell that it works"',
    "  ralph-tui doctor",
    "  ralph-tui",
  ];
  console.log(plain(lines.join("\n")));
  return EXIT.ok;
};
