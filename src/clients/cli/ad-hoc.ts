// Has an agent do one thing for the operator, in the running loop or else in this process.
import { setTimeout as delay } from "node:timers/promises";
import { EXIT, type ExitCode, UserError } from "../../base/errors.ts";
import { plain } from "../../base/text.ts";
import { type AdHocRecord, readAdHocRun } from "../../coordinator/ad-hoc/records.ts";
import type { AdHocCommand } from "../../coordinator/ad-hoc/runs.ts";
import { openProject, type Place } from "../../project/locate.ts";
import type { Project } from "../../project/project.ts";
import { recordPaths } from "../../record/paths.ts";
import { readLive } from "../../record/read.ts";
import type { Reply } from "../../workflow/command.ts";
import type { Event } from "../../workflow/event.ts";
import type { Connection } from "../control/client.ts";
import { interruptSignal } from "./interrupt.ts";
import type { LoopFlags } from "./invocation.ts";
import { linesFor } from "./printer.ts";
import { runLoopHere } from "./run-loop.ts";
import { connectToLoop } from "./running-loop.ts";

const POLL_MS = 100;
/** Events that are not shown as progress, since the command says them in its own way. */
const UNSAID: Event["type"][] = ["loop.end", "proposal.ready"];

export type AdHocOptions = LoopFlags & {
  interrupt: AbortSignal;
  /** In a running loop, an interrupt then ends only the waiting. */
  outlivesCaller?: boolean;
};

interface Outcome {
  record?: AdHocRecord;
  /** The agent's answer, or why there is none. */
  lastWords: string;
  /** 0 only if it was answered. */
  exit: ExitCode;
}

interface Started<Result> {
  id: string;
  done: Promise<Result>;
}

/** Carries out an ad-hoc run. Its answer goes to standard output, and everything else to standard error. */
export async function runAdHocCommand(place: Place, command: AdHocCommand, flags: LoopFlags): Promise<ExitCode> {
  const { done } = await startAdHocRun(openProject(place), command, { ...flags, interrupt: interruptSignal() });
  const { record, lastWords, exit } = await done;
  if (record) show(record, lastWords);
  return exit;
}

/** Starts an ad-hoc run, and resolves as soon as it has its id. Progress goes to standard error. */
export async function startAdHocRun(
  project: Project,
  command: AdHocCommand,
  options: AdHocOptions,
): Promise<Started<Outcome>> {
  const loop = await connectToLoop(project.root);
  const { id, done } = await (loop
    ? askRunningLoop(project, loop, command, options)
    : askAlone(project, command, options));
  const outcome = done.then((exit) => {
    const record = readAdHocRun(recordPaths(project.root), id);
    const lastWords = record?.answer || "The loop ended before it answered.";
    return { record, lastWords, exit: record?.answered ? EXIT.ok : exit || EXIT.failed };
  });
  return { id, done: outcome };
}

function askAlone(project: Project, command: AdHocCommand, options: AdHocOptions): Promise<Started<ExitCode>> {
  return new Promise((resolve, reject) => {
    const done: Promise<ExitCode> = runLoopHere(project, {
      ...options,
      mode: "ci",
      onEvent: showProgress,
      async task(commands) {
        resolve({ id: (await commands.command(command, {})).id ?? "", done });
        await commands.settled();
      },
    }).then(({ exit }) => exit);
    done.catch(reject);
  });
}

async function askRunningLoop(
  project: Project,
  loop: Connection,
  command: AdHocCommand,
  { yes, backend, interrupt, outlivesCaller }: AdHocOptions,
): Promise<Started<ExitCode>> {
  const flag = yes ? "--yes" : backend && "--backend";
  const refusal = `A loop is running, and its back end and approvals apply. Leave out ${flag}.`;
  const reply: Reply = flag ? { ok: false, message: refusal, exit: EXIT.usage } : await loop.send(command);
  const { ok, message, id = "", exit = EXIT.failed } = reply;
  if (!ok) {
    loop.close();
    throw new UserError(message, exit);
  }
  console.error(`${message} \`ralph-tui tail ${id}\` follows it.`);
  const giveUp = () => (outlivesCaller ? loop.close() : void loop.send({ type: "abort", story: id }));
  if (interrupt.aborted) giveUp();
  interrupt.addEventListener("abort", giveUp);
  const waiting = waitFor(project, loop, id).finally(loop.close);
  return { id, done: waiting.then(() => interrupt.reason?.exit ?? EXIT.ok) };
}

/** Waits until a run has ended or its loop has gone, and mentions each permission request that holds it up. */
async function waitFor(project: Project, loop: Connection, id: string): Promise<void> {
  const paths = recordPaths(project.root);
  const mentioned = new Set<string>();
  const gone = loop.closed.then(() => true);
  while (readAdHocRun(paths, id)?.state === "running" && !(await Promise.race([gone, delay(POLL_MS, false)]))) {
    for (const ask of readLive(paths).asks.filter((each) => each.story === id && !mentioned.has(each.id))) {
      mentioned.add(ask.id);
      console.error(`It waits for \`ralph-tui approve ${ask.id}\` or \`deny ${ask.id}\`; \`status\` shows what for.`);
    }
  }
}

function showProgress(event: Event): void {
  const lines = UNSAID.includes(event.type) ? undefined : linesFor(event);
  if (lines) console.error(lines);
}

function show({ id, answer, answered, files, keepsChanges }: AdHocRecord, lastWords: string): void {
  if (answered) console.log(plain(answer));
  else console.error(plain(lastWords));
  if (answered && keepsChanges) console.error(`\nFollow it up with \`ralph-tui ask --continue ${id} TEXT\`.`);
  if (files.length === 0) return;
  console.error(plain(`\nIt changed ${files.join(", ")} on the branch ${id}.`));
  console.error(
    `File that as a story to review with \`ralph-tui ask --file ${id} [TITLE]\`, or \`ralph-tui ask --drop ${id}\`.`,
  );
}
