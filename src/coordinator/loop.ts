// A loop's life: check everything before spending, announce, run, and leave nothing behind.

import { type Backends, backendsBesideHive, openBackends } from "../agent/backends.ts";
import { watchBacklog } from "../backlog/watch.ts";
import type { ExitCode } from "../base/errors.ts";
import { causeOf, EXIT } from "../base/errors.ts";
import { Clock, formatDuration } from "../base/time.ts";
import type { Environment } from "../process/child.ts";
import type { Project } from "../project/project.ts";
import { loadRole } from "../project/roles.ts";
import { readProgress } from "../record/story-store.ts";
import type { Command, Reply } from "../workflow/command.ts";
import type { Config, HiveConfig } from "../workflow/config.ts";
import { refuseEpic } from "../workflow/edits.ts";
import type { Event, Report, Session } from "../workflow/event.ts";
import type { Ending, Goal } from "../workflow/goal.ts";
import { ROLE_NAMES } from "../workflow/role.ts";
import { queueOf, survey } from "../workflow/selection.ts";
import type { Backlog } from "../workflow/story.ts";
import { isBlocked } from "../workflow/story.ts";
import { AdHocRuns } from "./ad-hoc/runs.ts";
import { Agents } from "./agents.ts";
import { Approvals } from "./approvals.ts";
import { RunBudget } from "./budget.ts";
import { CommandWatch } from "./command-watch.ts";
import { CommandHandler } from "./commands.ts";
import type { Hive, HiveParts } from "./hive.ts";
import { PauseController } from "./pauses.ts";
import { PlanApproval } from "./plan-approval.ts";
import { Scheduler } from "./scheduler.ts";
import { TrackerRounds } from "./tracker-rounds.ts";
import type { LockedParts } from "./wiring.ts";
import { lockParts } from "./wiring.ts";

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
  /** Done instead of taking stories, by a loop that stays paused and then exits. */
  task?(commands: CommandHandler): Promise<void>;
}

/** How the outside reaches a loop, and hears from it. */
export interface LoopClients {
  /** Opens the control socket. */
  listen(commands: CommandHandler, shell: LockedParts["shell"]): Promise<{ socket: string; close(): void }>;
  /** Starts whatever tells people of the loop's events. */
  notify(parts: LockedParts): { onEvent(event: Event): void; close(): Promise<void>; chat?: Chat; notice?: string };
  joinHive(parts: HiveParts, config: HiveConfig): Promise<Hive>;
}

/** A place where people who are told of the events can answer. */
interface Chat {
  /** Takes their orders until `signal` aborts. Resolves once those that were waiting are carried out, or soon. */
  listen(obey: (command: Command) => Promise<Reply>, signal: AbortSignal): Promise<void>;
  settled(): Promise<void>;
}

/** How long a loop waits for the screen that started it, which may have died before it attached. */
const FIRST_CONTACT_MS = 60_000;
/** How long a process may still run once the loop is stopping. */
const WIND_DOWN_MS = 5000;
/** The events that show that a story was worked on. */
const WORK: Event["type"][] = ["stage.start", "landing.start", "story.landed"];
const HALF_LANDED =
  "A landing is unfinished in your checkout. Commit nothing there until the next start has finished it.";

/** Runs a loop until it ends. Throws a UserError if it cannot start; once started, it always ends with a `loop.end` event. */
export async function runLoop(project: Project, options: LoopOptions, clients: LoopClients): Promise<Ending> {
  const parts = await lockParts(project, options.env);
  // A loop that serves one request runs no stage.
  const hiveConfig = options.task ? undefined : project.config.hive;
  let hive: Hive | undefined;
  try {
    if (options.story) refuseEpic(parts.checkout.backlog.story(options.story));
    for (const role of ROLE_NAMES) loadRole(project.root, role);
    parts.settings.rules();
    await parts.pool.sandbox.status();
    await parts.lander.check();
    const open = hiveConfig ? backendsBesideHive : openBackends;
    const backend = await open({ ...parts, env: options.env }, options.backend);
    const controlled = withControls(parts, backend, options);
    hive = hiveConfig && (await clients.joinHive({ ...controlled, env: options.env }, hiveConfig));
    parts.workspaces.checkElsewhere = hive?.checkCommit.bind(hive);
    const agents = new Agents({ ...controlled, hive });

    const notifier = clients.notify(parts);
    parts.recorder.subscribe(notifier.onEvent);
    const all = { ...controlled, hive, agents, chat: options.task ? undefined : notifier.chat };
    return await serve(all, options, clients, notifier.notice).finally(notifier.close);
  } finally {
    await hive?.close();
    parts.unlock();
  }
}

type LoopParts = ReturnType<typeof withControls> & { hive?: Hive; agents: Agents; chat?: Chat };

/** Adds the parts by which the operator holds agents in check. */
function withControls(parts: LockedParts, backend: Backends, options: LoopOptions) {
  const { settings, paths, emit } = parts;
  const answerer = options.yes ? "--yes" : options.mode === "ci" ? "nobody" : "operator";
  return {
    ...parts,
    backend,
    budget: new RunBudget(
      () => settings.config.limits,
      () => backend.billing,
      options.maxCost,
    ),
    pauses: new PauseController(emit),
    approvals: new Approvals({ paths, emit, patience: () => settings.config.limits.ask }, answerer),
    plans: new PlanApproval(parts, options.yes),
    tracker: new TrackerRounds(parts),
    stopping: new AbortController(),
    concurrency: () => options.concurrency ?? settings.config.concurrency,
  };
}

/** Announces the loop, runs it until it is stopped, and winds it down. */
async function serve(parts: LoopParts, options: LoopOptions, clients: LoopClients, notice?: string): Promise<Ending> {
  const { checkout, recorder, lander, plans, pauses, tracker, stopping, shell, emit } = parts;
  parts.pool.spares.most = parts.concurrency;
  parts.workspaces.wasPausedSince = (time) => pauses.wasPausedSince(time);
  const { mode, interrupt, maxTime = Number.POSITIVE_INFINITY } = options;
  const stop = (reason: string, exit: ExitCode) => stopping.abort({ reason, exit } satisfies Ending);
  const warn = (text?: string) => text && emit({ type: "notice", level: "warning", text });
  const landed = new Map<string, string>();
  const workedOn = new Set<string>();
  recorder.onFailure = (error) => stop(`The record cannot be written. ${causeOf(error)}`, EXIT.failed);
  const commandWatch = new CommandWatch(parts);
  recorder.subscribe((event) => {
    commandWatch.onEvent(event);
    if (event.type === "story.landed" && event.story) landed.set(event.story, event.commit);
    if (event.story && WORK.includes(event.type)) workedOn.add(event.story);
    options.onEvent?.(event);
  });
  if (interrupt.aborted) stopping.abort(interrupt.reason);
  interrupt.addEventListener("abort", () => stopping.abort(interrupt.reason));

  const scheduler = new Scheduler(parts, mode === "ci" ? options : undefined);
  const adHoc = new AdHocRuns(parts);
  const commands = new CommandHandler({ ...parts, scheduler, adHoc }, options);
  const server = await clients.listen(commands, shell);
  const watcher = watchBacklog(checkout.backlog.path, () => scheduler.poke());
  const clocks = [
    new Clock(maxTime, () => stop(`the time limit of ${formatDuration(maxTime)} was reached`, EXIT.limit)),
    new Clock(FIRST_CONTACT_MS, () => mode === "screen" && !commands.contacted && stop("no screen attached", EXIT.ok)),
  ];
  for (const clock of clocks) clock.start();
  // Checkpoints run after a stop, so git does not heed it. But a hook or a filter that hangs must not hold the exit.
  let hurry = stopping.signal;
  const impatience = setInterval(() => hurry.aborted && shell.endOlderThan(WIND_DOWN_MS), 1000);

  try {
    const sandbox = await parts.pool.sandbox.status();
    emit({ type: "loop.start", ...sessionOf(parts, mode, server.socket), sandbox });
    if (sandbox.isFault) warn(`The sandbox is off, so stories' code runs with all your rights. ${sandbox.text}`);
    for (const text of [parts.backend.notice, notice, ...parts.diversions]) warn(text);
    if (!options.task) for (const text of [...checkout.backlog.ignoredKeys(), plans.notice(options.story)]) warn(text);
    await parts.hive?.start();
    await adHoc.recall().catch((error) => warn(causeOf(error)));
    if (mode === "ci" && !options.task) pauses.set("running");
    const caughtUp = parts.chat?.listen((command) => commands.carryOut(command), stopping.signal);
    // A headless loop would otherwise exit as idle before it has read the answer that it waits for.
    if (mode === "ci") await caughtUp;

    // A headless loop that found nothing to do would exit before the issues had come in.
    const firstRound = options.task ? undefined : tracker.once(stopping.signal);
    if (mode === "ci") await firstRound;
    const rounds = firstRound?.then(() => tracker.poll(stopping.signal));
    const task = options.task?.(commands).finally(() => stop("done", EXIT.ok));
    const [ending] = await Promise.all([scheduler.run(), task, rounds]);
    await parts.chat?.settled();
    await commands.settled();
    // What the lander has yet to send may take as long as `setup` and the hooks do.
    hurry = interrupt;
    if (rounds && mode === "ci" && ending.exit !== EXIT.terminated) await tracker.once(interrupt);
    await lander.close(interrupt);
    await commandWatch.settled();
    await parts.hive?.close();
    await parts.pool.clean.giveUp().catch((error) => warn(causeOf(error)));
    const backlog = checkout.backlog.readIfValid();
    const reason = lander.isHalfway && ending.exit === EXIT.failed ? `${ending.reason}\n${HALF_LANDED}` : ending.reason;
    emit({ type: "loop.end", ...ending, reason, report: backlog && reportOn(parts, backlog, { landed, workedOn }) });
    return ending;
  } finally {
    for (const clock of clocks) clock.stop();
    clearInterval(impatience);
    await watcher.close();
    // With no wait between these, whoever sees the socket close can start a loop at once.
    server.close();
    parts.unlock();
  }
}

function sessionOf(
  { checkout, settings, backend, budget, concurrency, hive }: LoopParts,
  mode: Session["mode"],
  socket: string,
): Session {
  const { limits, context } = settings.config;
  return {
    pid: process.pid,
    project: checkout.backlog.read().project,
    base: checkout.base,
    mode,
    backend: backend.name,
    billing: backend.billing,
    ...(backend.opened.length > 1 && { backends: backend.opened.map(({ name, billing }) => ({ name, billing })) }),
    socket,
    concurrency: concurrency(),
    hive: hive && settings.config.hive?.name,
    limits: { attempts: limits.attempts, maxMessages: context.maxMessages, ...budget.limits },
    ...settings.read().commands,
  };
}

/** Sums a run up. `landed` maps the stories that landed in it to their commits. */
function reportOn(
  { recorder, approvals, budget, paths }: LoopParts,
  backlog: Backlog,
  { landed, workedOn }: { landed: Map<string, string>; workedOn: Set<string> },
): Report {
  const { waiting } = survey(backlog, recorder.live.holds);
  const titles = new Map(backlog.stories.map(({ id, title }) => [id, title]));
  const stuck = backlog.stories.filter(({ id }) => waiting.has(id));
  const withReason = ({ id }: { id: string }) => ({ id, reason: waiting.get(id) ?? "" });
  return {
    landed: [...landed].map(([id, commit]) => ({ id, title: titles.get(id) ?? "", commit })),
    blocked: stuck.filter(isBlocked).map(withReason),
    waiting: stuck.filter((story) => !isBlocked(story)).map(withReason),
    toAccept: backlog.stories.filter((story) => story.status === "uat" && !queueOf(story)).map(({ id }) => id),
    warnings: [...workedOn].flatMap((id) => readProgress(paths, id).warnings.map((text) => ({ id, text }))),
    wantedRules: [...approvals.wantedRules],
    cost: budget.spent,
    costUnknown: budget.costUnknown,
  };
}
