import { union } from "../base/collections.ts";
import type { Progress } from "./progress.ts";
import type { Story } from "./story.ts";

/** A word with a folder and a file's ending, such as src/cart.ts. */
const PATH = /(?<![\w./:@-])(?:\.\/)?((?:[\w.@-]+\/)+[\w.-]*\.\w+)/g;

/** Lists the files that a story has changed. Before it has any: those in its plan, and the paths that its text names. */
export function knownFiles(story: Story, { files, planning, ended }: Progress): string[] {
  if (files.length > 0 && !ended) return files;
  const text = [story.title, story.description, ...story.acceptance, story.notes].join("\n");
  const named = [...text.matchAll(PATH)].flatMap(([, path]) => path ?? []);
  return union(files, [...(planning?.plan?.files ?? []), ...named]);
}
