import { EXIT } from "../../../base/errors.ts";
import { plain } from "../../../base/text.ts";
import { ClosedStories } from "../../../coordinator/closed-stories.ts";
import { openParts } from "../../../coordinator/wiring.ts";
import { openProject } from "../../../project/locate.ts";
import type { CliCommand } from "../invocation.ts";
import { throughLoopOrAlone } from "../through-loop.ts";

export const run: CliCommand<{ yes?: boolean }> = async (place, _args, { yes }) => {
  if (yes) return throughLoopOrAlone(place, { type: "clean" }, (parts) => new ClosedStories(parts).clean());
  const parts = await openParts(openProject(place), process.env, () => {});
  console.log(plain(await new ClosedStories(parts).list()));
  return EXIT.ok;
};
