import { addStory } from "../../../backlog/add.ts";
import type { StoryEdit } from "../../../backlog/manage.ts";
import { openBacklog } from "../../../backlog/open.ts";
import { EXIT } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { openProject } from "../../../project/locate.ts";
import type { CliCommand } from "../invocation.ts";

type Flags = StoryEdit & { bug?: boolean };

export const run: CliCommand<Flags> = async (place, [title = ""], { bug, ...fields }) => {
  const file = openBacklog(openProject(place), process.env);
  const story = await addStory(file, { ...fields, title, prefix: bug ? "B" : "S" });
  console.log(`Added ${story.id}: ${oneLine(story.title)}`);
  return EXIT.ok;
};
