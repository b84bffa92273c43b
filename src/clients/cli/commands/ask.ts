import { UserError } from "../../../base/errors.ts";
import { dropChanges, fileChanges } from "../../../coordinator/ad-hoc/settling.ts";
import { openProject } from "../../../project/locate.ts";
import { expanded, misspeltCommandWarning } from "../../../project/slash-commands.ts";
import { runAdHocCommand } from "../ad-hoc.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";
import { throughLoopOrAlone } from "../through-loop.ts";

type Flags = LoopFlags & { file?: string; drop?: string; continue?: string };

export const run: CliCommand<Flags> = (place, [text = ""], flags) => {
  const { file, drop } = flags;
  if (file) {
    const command = { type: "file_errand", id: file, title: text } as const;
    return throughLoopOrAlone(place, command, async (parts) => (await fileChanges(parts, file, text)).message);
  }
  if (drop) return throughLoopOrAlone(place, { type: "drop_errand", id: drop }, (parts) => dropChanges(parts, drop));
  if (text.trim() === "") throw new UserError('Give the request in quotes: ralph-tui ask "Where are totals rounded?"');
  const { root } = openProject(place);
  const warning = misspeltCommandWarning(root, text);
  if (warning) console.error(warning);
  return runAdHocCommand(place, { type: "errand", text: expanded(root, text), continues: flags.continue }, flags);
};
