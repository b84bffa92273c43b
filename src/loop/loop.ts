// A loop's life: check everything before spending, announce, run, and leave nothing behind.

import { existsSync } from "node:fs";
import { watchBacklog } from "../backlog/watch.ts";
import { causeOf, EXIT } from "../base/errors.ts";
import { Clock, formatDuration } from "../base/time.ts";
import { listen } from "../clients/control/server.ts";
import { type Notifier, startNotifier } from "../clients/notify/notifier.ts";
import type { Environment } from "../process/shell.ts";
import type { Project } from "../project/project.ts";
import { loadRole } from "../project/roles.ts";
import type { Config } from "../workflow/config.ts";
import { refuseEpic } from "../workflow/edits.ts";
import type { Event, Session } from "../workflow/event.ts";
import type { Ending, Goal } from "../workflow/goal.ts";
import { withCostLimits } from "../workflow/limits.ts";
import { ROLE_NAMES } from "../workflow/role.ts";
import { chooseBackend } from "./choose-backend.ts";
import { type Crew, stop } from "./crew.ts";
import { CommandHandler } from "./desk.ts";
import { recallErrands } from "./errands/errands.ts";
import { PauseController } from "./pace.ts";
import { approvalNotice } from "./planning/approval.ts";
import { checkRemote } from "./pulls/remote.ts";
import { reportOn } from "./report.ts";
import { Approvals } from "./run/approvals.ts";
import { rulesOf } from "./run/guard.ts";
import { Scheduler } from "./scheduler.ts";
import { type LockedWorkshop, lockWorkshop } from "./workshop.ts";
import { commandsIn } from "./worktree/project-commands.ts";

export interface LoopOptions extends Goal {
  /** `screen` starts paused and waits when idle. `ci` starts at once, asks nobody, and exits when idle. */
  mode: Session["mode"];
  env: Environment;
  backend?: Config["backend"];
  concurrency?: number;
  yes?: boolean;
  maxCost?: number;
  maxTime?: number;
  /** Aborted with an Ending when the process is told to end. */
  interrupt: AbortSignal;
  onEvent?(event: Event): void;
  /** A warning that comes too late to be an event, since `loop.end` is the last. */
  onAfterword?(text: string): void;
  /** Done instead of taking stories, by a loop that stays paused and then exits. */
  task?(desk: CommandHandler): Promise<void>;
}

/** A screen that dies before it has attached must not leave a loop behind. */
const FIRST_CONTACT_MS = 60_000;
const WIND_DOWN_MS = 5000;
const HALF_LANDED =
  "A landing is unfinished in your checkout. Commit nothing there until the next start has finished it.";

/** Throws a Problem if it cannot start. Once started it always ends with a `loop.end` event. */
export async function runLoop(project: Project, options: LoopOptions): Promise<Ending> {
  const shop = await lockWorkshop(project, options.env);
  try {
    if (options.story) refuseEpic(shop.backlog.story(options.story));
    for (const role of ROLE_NAMES) loadRole(project.root, role);
    rulesOf(shop);
    await checkRemote(shop);
    const { backend, notice } = await chooseBackend(shop, options.env, options.backend);
    const answerer = options.yes ? "--yes" : options.mode === "ci" ? "nobody" : "operator";
    const crew: Crew = {
      shop,
      backend,
      limits: withCostLimits(project.config.limits, backend.billing, options.maxCost),
      concurrency: options.concurrency ?? project.config.concurrency,
      yes: options.yes ?? false,
      pace: new PauseController(shop.emit),
      approvals: new Approvals(shop, answerer),
      steering: new Map(),
      stopping: new AbortController(),
    };
    const notifier = notifierFor(shop, options);
    shop.recorder.subscribe(notifier.onEvent);
    return await serve(crew, options, notice).finally(notifier.close);
  } finally {
    shop.unlock();
  }
}

async function serve(crew: Crew, options: LoopOptions, notice?: string): Promise<Ending> {
  const { shop } = crew;
  const { mode, interrupt, maxTime = Number.POSITIVE_INFINITY } = options;
  const landed = new Map<string, string>();
  shop.recorder.onFailure = (error) =>
    stop(crew, { reason: `The record cannot be written. ${causeOf(error)}`, exit: EXIT.failed });
  shop.recorder.subscribe((event) => {
    if (event.type === "story.landed" && event.story) landed.set(event.story, event.commit);
    options.onEvent?.(event);
  });
  if (interrupt.aborted) stop(crew, interrupt.reason);
  interrupt.addEventListener("abort", () => stop(crew, interrupt.reason));

  const scheduler = new Scheduler(crew, mode === "ci" ? options : undefined);
  const desk = new CommandHandler(crew, scheduler, options);
  const server = await listen(desk);
  const watcher = watchBacklog(shop.backlog.path, () => scheduler.poke());
  const clocks = [
    new Clock(maxTime, () =>
      stop(crew, { reason: `the time limit of ${formatDuration(maxTime)} was reached`, exit: EXIT.limit }),
    ),
    new Clock(
      FIRST_CONTACT_MS,
      () => mode === "screen" && !desk.contacted && stop(crew, { reason: "no screen attached", exit: EXIT.ok }),
    ),
  ];
  for (const clock of clocks) clock.start();
  // Checkpoints run after a stop, so git does not heed it. But a hook or a filter that hangs must not hold the exit.
  let hurry = crew.stopping.signal;
  const impatience = setInterval(() => hurry.aborted && shop.shell.endOlderThan(WIND_DOWN_MS), 1000);

  try {
    shop.emit({ type: "loop.start", ...sessionOf(crew, mode, server.socket) });
    if (notice) shop.emit({ type: "notice", level: "warning", text: notice });
    const waits = options.task ? undefined : approvalNotice(crew, options.story);
    if (waits) shop.emit({ type: "notice", level: "warning", text: waits });
    await recallErrands(shop).catch((error) => shop.emit({ type: "notice", level: "warning", text: causeOf(error) }));
    if (mode === "ci" && !options.task) crew.pace.set("running");

    const task = options.task?.(desk).finally(() => stop(crew, { reason: "done", exit: EXIT.ok }));
    const [ending] = await Promise.all([scheduler.run(), task]);
    await desk.settled();
    // Sending the records may take as long as `setup` and the hooks do.
    hurry = interrupt;
    await scheduler.upkeep?.close(interrupt);
    const backlog = shop.backlog.readIfValid();
    const reason =
      existsSync(shop.paths.landing) && ending.exit === EXIT.failed
        ? `${ending.reason}\n${HALF_LANDED}`
        : ending.reason;
    shop.emit({ type: "loop.end", ...ending, reason, report: backlog && reportOn(crew, backlog, landed) });
    return ending;
  } finally {
    for (const clock of clocks) clock.stop();
    clearInterval(impatience);
    await watcher.close();
    // Whoever waits for the socket to close can then start a loop at once.
    shop.unlock();
    server.close();
  }
}

function notifierFor(
  { project, backlog, shell, recorder, emit }: LockedWorkshop,
  { env, onAfterword }: LoopOptions,
): Notifier {
  return startNotifier({
    project: backlog.read().project,
    root: project.root,
    webhook: env.RALPH_DISCORD_WEBHOOK,
    command: project.config.notify.command,
    shell,
    titleOf: (id) => backlog.story(id).title,
    warn: (text) =>
      recorder.live.exit === undefined ? emit({ type: "notice", level: "warning", text }) : onAfterword?.(text),
  });
}

function sessionOf({ shop, backend, limits, concurrency }: Crew, mode: Session["mode"], socket: string): Session {
  const { attempts, storyCost, runCost } = limits;
  const finite = (limit?: number) => (Number.isFinite(limit) ? limit : undefined);
  return {
    pid: process.pid,
    project: shop.backlog.read().project,
    base: shop.base,
    mode,
    backend: backend.name,
    billing: backend.billing,
    socket,
    concurrency,
    limits: {
      attempts,
      maxMessages: shop.project.config.context.maxMessages,
      storyCost: finite(storyCost),
      runCost: finite(runCost),
    },
    ...commandsIn(shop),
  };
}
