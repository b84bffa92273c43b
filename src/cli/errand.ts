// Has an agent do one thing for the operator, in the running loop or else in this process.
import { setTimeout as delay } from "node:timers/promises";
import type { Connection } from "../control/client.ts";
import type { Event } from "../domain/event.ts";
import { EXIT, type ExitCode, Problem } from "../domain/problem.ts";
import { plain } from "../domain/text.ts";
import { type ErrandRecord, type Order, readErrand } from "../loop/errands.ts";
import { runLoop } from "../loop/loop.ts";
import { openProject } from "../project/locate.ts";
import type { Project } from "../project/project.ts";
import { recordPaths } from "../record/paths.ts";
import { readLive } from "../record/read.ts";
import { interruptSignal } from "./interrupt.ts";
import type { LoopFlags, Place } from "./invocation.ts";
import { linesFor } from "./printer.ts";
import { connectToLoop } from "./running-loop.ts";

const POLL_MS = 100;

/** The answer goes to standard output, and everything else to standard error. */
export async function sendOnErrand(place: Place, order: Order, flags: LoopFlags): Promise<ExitCode> {
  const project = openProject(place);
  const loop = await connectToLoop(project.root);
  const { id, exit } = loop
    ? await askRunningLoop(project, loop, order, flags).finally(loop.close)
    : await askAlone(project, order, flags);
  const errand = readErrand(recordPaths(project.root), id);
  if (errand) show(errand);
  return errand?.answered ? EXIT.ok : exit || EXIT.failed;
}

async function askAlone(project: Project, order: Order, flags: LoopFlags): Promise<{ id: string; exit: ExitCode }> {
  let id = "";
  const { exit } = await runLoop(project, {
    ...flags,
    mode: "ci",
    env: process.env,
    interrupt: interruptSignal(),
    onEvent: showProgress,
    async task(desk) {
      id = (await desk.command(order, {})).id ?? "";
      await desk.settled();
    },
  });
  return { id, exit };
}

async function askRunningLoop(
  project: Project,
  loop: Connection,
  order: Order,
  flags: LoopFlags,
): Promise<{ id: string; exit: ExitCode }> {
  if (flags.yes || flags.backend)
    throw new Problem("A loop is running, and its back end and approvals apply. Leave out --yes and --backend.");
  const interrupt = interruptSignal();
  const { ok, message, id = "", exit = EXIT.failed } = await loop.send(order);
  if (!ok) throw new Problem(message, exit);
  console.error(`${message} \`ralph-tui tail ${id}\` follows it.`);
  interrupt.addEventListener("abort", () => void loop.send({ type: "abort", story: id }));

  const paths = recordPaths(project.root);
  const mentioned = new Set<string>();
  const gone = loop.closed.then(() => true);
  while (readErrand(paths, id)?.state === "running" && !(await Promise.race([gone, delay(POLL_MS, false)]))) {
    for (const ask of readLive(paths).asks.filter((each) => each.story === id && !mentioned.has(each.id))) {
      mentioned.add(ask.id);
      console.error(`It waits for \`ralph-tui approve ${ask.id}\` or \`deny ${ask.id}\`; \`status\` shows what for.`);
    }
  }
  return { id, exit: interrupt.reason?.exit ?? EXIT.ok };
}

function showProgress(event: Event): void {
  const lines = event.type === "loop.end" ? undefined : linesFor(event);
  if (lines) console.error(lines);
}

function show({ id, answer, answered, files }: ErrandRecord): void {
  if (answered) console.log(plain(answer));
  else console.error(plain(answer) || "The loop ended before it answered.");
  if (files.length === 0) return;
  console.error(plain(`\nIt changed ${files.join(", ")} on the branch ${id}.`));
  console.error(
    `File that as a story to review with \`ralph-tui ask --file ${id} [TITLE]\`, or \`ralph-tui ask --drop ${id}\`.`,
  );
}
