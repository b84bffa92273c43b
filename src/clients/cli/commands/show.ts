import { BacklogFile, storyIn } from "../../../backlog/file.ts";
import { EXIT } from "../../../base/errors.ts";
import { openProject } from "../../../project/locate.ts";
import { standingHolds } from "../../../record/holds.ts";
import { recordPaths } from "../../../record/paths.ts";
import { boardOf } from "../../tui/board.ts";
import { printLines } from "../../tui/text/line.ts";
import { reportBlocks } from "../../tui/views/report.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand = async (place, [id = ""]) => {
  const project = openProject(place);
  const { root, backlogFile } = project;
  const paths = recordPaths(root);
  const backlog = new BacklogFile(backlogFile).read();
  const story = storyIn(backlog, id);
  const board = boardOf(backlog, standingHolds(project, backlog));
  // A pipe gets each paragraph on one line, for grep.
  const width = process.stdout.columns || Number.POSITIVE_INFINITY;
  const blocks = reportBlocks(story, board, paths, `${id} ${story.title}`);
  printLines(blocks.flatMap((block) => block(width)));
  return EXIT.ok;
};
