import { EXIT, type ExitCode } from "../../base/errors.ts";
import { plain } from "../../base/text.ts";
import { lockWorkshop, type Workshop } from "../../loop/workshop.ts";
import type { Place } from "../../project/locate.ts";
import { openProject } from "../../project/locate.ts";
import type { Command } from "../../workflow/command.ts";
import { interruptSignal } from "./interrupt.ts";
import { tellLoop, wordsOf } from "./running-loop.ts";

/** For work on branches that needs no agent: the running loop does it if there is one, or else this process does. */
export async function throughLoopOrAlone(
  place: Place,
  command: Command,
  alone: (shop: Workshop, signal: AbortSignal) => Promise<string>,
): Promise<ExitCode> {
  const project = openProject(place);
  const reply = await tellLoop(project.root, command);
  if (reply) {
    console.log(wordsOf(reply));
    return EXIT.ok;
  }

  const shop = await lockWorkshop(project, process.env);
  try {
    console.log(plain(await alone(shop, interruptSignal())));
    return EXIT.ok;
  } finally {
    shop.unlock();
  }
}
