import { addStory } from "../../../backlog/add.ts";
import type { StoryEdit } from "../../../backlog/manage.ts";
import { EXIT } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";

type Flags = StoryEdit & { bug?: boolean };

export const run: CliCommand<Flags> = async (place, [title = ""], { bug, ...fields }) => {
  const { file } = openProjectFiles(place);
  const story = await addStory(file, { ...fields, title, prefix: bug ? "B" : "S" });
  console.log(`Added ${story.id}: ${oneLine(story.title)}`);
  return EXIT.ok;
};
