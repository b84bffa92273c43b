import { editInEditor } from "../../../backlog/edit-form.ts";
import { EDITABLE, editStory, moveStory, type StoryEdit } from "../../../backlog/manage.ts";
import { EXIT, UserError } from "../../../base/errors.ts";
import { plain } from "../../../base/text.ts";
import { MOVES, type Move } from "../../../workflow/priority.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { editFile } from "../terminal.ts";

type Flags = StoryEdit & Partial<Record<Move | "bug", boolean>>;

export const run: CliCommand<Flags> = async (place, [id = ""], flags) => {
  const { file, paths } = openProjectFiles(place);
  if (flags.bug && !file.story(id).id.startsWith("B-"))
    throw new UserError(`Only its id marks a bug, and ${id} keeps its id. To have it built first, give --next.`);
  const move = MOVES.find((each) => flags[each]);
  const hasKeys = flags.bug || EDITABLE.some((key) => flags[key] !== undefined);

  if (hasKeys) console.log(await editStory(file, paths, id, flags));
  if (move) console.log(plain(await moveStory(file, id, move)));
  if (hasKeys || move) return EXIT.ok;
  if (!process.stdin.isTTY && !process.env.EDITOR && !process.env.VISUAL)
    throw new UserError("There is no terminal for an editor. Give the changes as flags: see ralph-tui edit --help.");
  console.log(await editInEditor(file, paths, id, (path) => editFile(path, process.env)));
  return EXIT.ok;
};
