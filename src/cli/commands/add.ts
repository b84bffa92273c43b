import { BacklogFile, storyIn } from "../../backlog/file.ts";
import { idsIn } from "../../backlog/parse.ts";
import { EXIT } from "../../domain/problem.ts";
import type { Complexity } from "../../domain/story.ts";
import { oneLine } from "../../domain/text.ts";
import { openProject } from "../../project/locate.ts";
import type { Run } from "../invocation.ts";

interface Flags {
  acceptance?: string[];
  requires?: string[];
  priority?: number;
  complexity?: Complexity;
  bug?: boolean;
}

export const run: Run<Flags> = async (place, [title = ""], { acceptance, priority, complexity, bug, ...flags }) => {
  const file = new BacklogFile(openProject(place).backlogFile);
  const backlog = file.read();
  const given = new Set(flags.requires?.flatMap(idsIn));
  const requires = [...given].map((id) => (backlog.archived.has(id) ? id : storyIn(backlog, id).id));

  const story = await file.add({
    title,
    prefix: bug ? "B" : "S",
    acceptance,
    priority,
    complexity,
    ...(given.size > 0 && { requires }),
  });
  console.log(`Added ${story.id}: ${oneLine(story.title)}`);
  return EXIT.ok;
};
