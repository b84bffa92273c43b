// Follows the agents' output until the loop ends. With no loop it prints what a story left, or waits for one.

import { existsSync } from "node:fs";
import { EXIT } from "../../../base/errors.ts";
import { batched, watchLive } from "../../../record/follow.ts";
import { recordPaths } from "../../../record/paths.ts";
import { readLive } from "../../../record/read.ts";
import { isValidId } from "../../../workflow/story.ts";
import type { Connection } from "../../control/client.ts";
import { Tail } from "../../tui/stream/tail.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";
import { connectToLoop } from "../running-loop.ts";

const BATCH_MS = 100;

export const run: CliCommand = async (place, [id]) => {
  const { project, file, paths } = openProjectFiles(place);
  const { root } = project;
  const hasOutput = id !== undefined && isValidId(id) && existsSync(paths.stream(id));
  // This throws if there is no such story.
  if (id !== undefined && !hasOutput) file.story(id);

  const loop = await connectToLoop(root);
  const tail = new Tail(paths, id);
  const follows = loop !== undefined || !hasOutput;
  if (follows && !loop) console.error("No loop is running; waiting for one. Ctrl+C stops.");
  const outlasted = follows && (await follow(root, tail, loop)) === "loop";
  tail.close();
  const { session, exit } = readLive(paths);
  if (outlasted && session && exit === undefined)
    console.error("The loop died. Its work is kept: start it again to go on.");
  return EXIT.ok;
};

/** Prints output as it comes, and resolves with which went away first: the loop, or the reader. */
async function follow(root: string, tail: Tail, found: Connection | undefined): Promise<"loop" | "reader"> {
  const paths = recordPaths(root);
  const earlier = readLive(paths).session?.socket;
  let loop = Promise.resolve(found);
  let finish = () => {};
  const finished = new Promise<"loop" | "reader">((resolve) => {
    finish = () => resolve("loop");
    process.stdout.once("error", () => resolve("reader"));
  });
  const look = batched(() => {
    tail.print();
    loop = loop.then(async (known) => {
      const connection = known ?? (await connectToLoop(root));
      // A short run may start and end between two looks.
      if (!connection && readLive(paths).session?.socket !== earlier && existsSync(paths.snapshot)) finish();
      if (!known) void connection?.closed.then(finish);
      return connection;
    });
  }, BATCH_MS);

  tail.onChange = look;
  const stopWatching = watchLive(paths, paths.snapshot, look);
  void found?.closed.then(finish);
  await finished;
  await stopWatching();
  tail.onChange = undefined;
  look.cancel();
  (await loop)?.close();
  return finished;
}
