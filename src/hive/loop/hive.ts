// The loop's side of a hive: sends stages and checks to workers, and takes in what comes back.

import { basename } from "node:path";
import { EXIT, UserError, unlessItFails } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { listing } from "../../base/text.ts";
import type { Hive, HiveParts, HiveResult } from "../../coordinator/hive.ts";
import { askedOf, type StageHost, type StageInput } from "../../stage/boundary.ts";
import type { HiveConfig, ProjectCommands } from "../../workflow/config.ts";
import { wordingOf } from "../../workflow/identity.ts";
import type { Outcome } from "../../workflow/outcome.ts";
import { type Away, NO_PROGRESS } from "../../workflow/progress.ts";
import type { Story } from "../../workflow/story.ts";
import type { Checked } from "../../workspace/checks.ts";
import type { StoryContext } from "../../workspace/workspace.ts";
import { filesIn, pack } from "../files.ts";
import { newTicket, Parcels, type Patience, storyOf } from "../parcels.ts";
import type { Assignment, Delivery } from "../protocol.ts";
import { Temporal } from "../temporal.ts";
import { adopt } from "./adopt.ts";
import { domainOf, unservedHold } from "./domains.ts";
import { Follower } from "./follower.ts";
import { type Seat, Seats } from "./seats.ts";

/** How long a job that is aborted may take to send its work back. After that the next start fetches it. */
const WIND_DOWN_MS = 10_000;
const TIDY_MS = 5000;
const MOST_TIDIED = 200;
/** The age at which a parcel that no story waits for is deleted. A lost worker may have sent it late. */
const STALE_MS = 86_400_000;

/** Connects to the hive that ralph.yaml names. Throws a UserError if its server or its remote cannot be used. */
export async function joinHive(parts: HiveParts, config: HiveConfig): Promise<Hive> {
  const { checkout, env, tokens } = parts;
  const temporal = await Temporal.connect(config.name, env, "loop");
  try {
    const parcels = new Parcels({ ...config, repository: checkout.repository, tokens, seal: temporal.seal });
    const stale = (await parcels.check()).flatMap(({ ticket, madeAt }) =>
      Date.now() - madeAt > STALE_MS ? ticket : [],
    );
    return new TemporalHive(parts, config, temporal, parcels, new Set(stale));
  } catch (error) {
    await temporal.close();
    throw error;
  }
}

class TemporalHive implements Hive {
  private readonly seats: Seats;
  private isClosed = false;
  private tidying?: NodeJS.Timeout;
  /** The tickets whose worker was lost, and may yet push. */
  private readonly lost: string[] = [];

  constructor(
    private readonly parts: HiveParts,
    private readonly config: HiveConfig,
    private readonly temporal: Temporal,
    private readonly parcels: Parcels,
    /** The tickets whose parcels are to be deleted. */
    private readonly settled: Set<string>,
  ) {
    const { settings, pauses, budget, stopping, emit } = parts;
    const intrusion = `Another loop is using the hive ${config.name}. Stop that one, or give this project another \`hive.name\`.`;
    let rules = settings.rules();
    this.seats = new Seats({
      temporal,
      lostAfter: config.lostAfter,
      emit,
      mode: () => ({ isPaused: pauses.isPaused, resumes: pauses.resumes }),
      bounds() {
        // While a settings file is half saved, the last good rules hold.
        rules = unlessItFails(() => settings.rules()) ?? rules;
        return { rules, runLeft: budget.left };
      },
      isAwaited: (story, seat) => awayOf(parts, story)?.seat === seat,
      onIntrusion: () => stopping.abort({ reason: intrusion, exit: EXIT.failed }),
      onJoin({ name, sandbox }) {
        const text = `The worker ${name} has no sandbox, so stories' code runs there with all its user's rights.`;
        if (!sandbox && settings.config.sandbox.mode !== "off") emit({ type: "notice", level: "warning", text });
      },
    });
  }

  async start(): Promise<void> {
    this.parts.recorder.subscribe((event) => {
      const hasStopped = event.type === "story.held" || (event.type === "story.transition" && event.to === "blocked");
      if (event.story && (hasStopped || event.type === "story.landed")) this.seats.release(event.story);
    });
    await this.seats.open();
    this.tidying = setInterval(() => void this.tidy(), TIDY_MS);
  }

  mayGoOn(story: Story, domain: string): boolean {
    return this.seats.capacity(domain) > 0 || this.domainOf(story) !== domain;
  }

  isAway({ id }: Story): boolean {
    return awayOf(this.parts, id) !== undefined;
  }

  roomBeside(working: Story[]): (story: Story) => boolean {
    const taken = working.map((story) => this.domainOf(story));
    return (story) => {
      const domain = this.domainOf(story);
      const capacity = this.seats.capacity(domain);
      // Without any worker it starts, to be held with the reason.
      return capacity === 0 || taken.filter((each) => each === domain).length < capacity;
    };
  }

  async runStage(input: StageInput, context: StoryContext, host: StageHost): Promise<HiveResult> {
    const { store } = this.parts;
    const { id: story } = input.story;
    const domain = this.domainOf(input.story);
    const left = store.read(story).away;
    const seat = left
      ? this.seats.retake({ id: left.seat, story, domain, worker: left.worker })
      : await this.seats.take(story, domain, host.signal);
    if (!seat) return ended({ type: "held", ...unservedHold(domain, this.domains) });
    try {
      return await this.awaitStage(seat, left ?? (await this.sendStage(seat, input, context)), input, context, host);
    } finally {
      this.seats.leave(seat);
    }
  }

  async checkCommit(
    id: string,
    commit: string,
    commands: ProjectCommands,
    signal: AbortSignal,
  ): Promise<Checked | undefined> {
    const { checkout, settings, emit } = this.parts;
    const seat = await this.seats.take(id, this.domainOf(checkout.backlog.story(id)), signal);
    if (!seat) return undefined;
    const ticket = newTicket(id);
    try {
      const content: Assignment = {
        kind: "checks",
        commit,
        commands,
        settings: settings.read(),
        needsSandbox: this.needsSandbox,
      };
      const patience = this.patience(id, signal);
      await this.parcels.send(ticket, "job", { content, commits: [commit] }, patience);
      const follower = new Follower(ticket, { story: id, emit, signal });
      await this.follow(seat, follower, signal);
      const delivery = await this.parcels.receive(ticket, "result", patience);
      if (delivery) await follower.catchUp(delivery);
      if (delivery?.checked) return delivery.checked;
      throw new UserError(delivery?.fault ?? `The worker ${seat.worker} was lost.`);
    } finally {
      this.settled.add(ticket);
      this.seats.leave(seat);
    }
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    clearInterval(this.tidying);
    for (const ticket of this.lost) this.settled.add(ticket);
    await Promise.all([this.seats.close(), this.tidy()]);
    await this.temporal.close();
  }

  /** Pushes a stage's input with its code, and records that the stage is away before any worker hears of it. */
  private async sendStage(seat: Seat, input: StageInput, context: StoryContext): Promise<Away> {
    const { stage, run, story, startCommit, baseCommit, governing } = input;
    const { worktree, folders } = context;
    const patience = this.patience(story.id, context.signal);
    const packed = (folder: string, paths = filesIn(folder, { recursive: false }).filter(isForAgents)) =>
      pack(folder, paths, (large) => patience.warn(`Too large to send to a worker, in ${folder}: ${listing(large)}`));
    const unquoted = governing.flatMap(({ path, text, isImport }) => (text === undefined && !isImport ? path : []));
    const files = {
      task: packed(folders.task),
      research: packed(folders.research),
      memory: packed(folders.memory),
      documents: packed(worktree.repository.root, unquoted),
    };
    const { fork, notes } = worktree;
    const content: Assignment = {
      kind: "stage",
      input,
      fork,
      edited: notes.edited,
      files,
      needsSandbox: this.needsSandbox,
    };
    const ticket = newTicket(story.id);
    await this.parcels.send(ticket, "job", { content, commits: [startCommit, baseCommit] }, patience);

    const place = { ticket, seat: seat.id, worker: seat.worker ?? "" };
    const away: Away = { ...place, stage, run, start: startCommit, asked: digestOf(input), read: 0, spent: 0 };
    this.parts.store.record(story.id, { type: "stage_sent", away });
    return away;
  }

  /** Follows a stage to its end, or its worker's, and adopts whatever the ticket then has on the remote. */
  private async awaitStage(seat: Seat, away: Away, input: StageInput, context: StoryContext, host: StageHost) {
    const { store, budget, approvals, emit } = this.parts;
    const { story } = seat;
    // The story may have been changed while no loop ran. Then only the work counts.
    const isWanted = away.asked === digestOf(input);
    const signal = isWanted ? host.signal : AbortSignal.abort();
    const follower = new Follower(
      away.ticket,
      { story, emit: host.emit, signal },
      {
        host,
        away,
        storyCost: input.progress.cost,
        saveProgress: (progress) => store.record(story, { type: "stage_heard", ...progress }),
        reviewAsks: () => approvals.settleAllowed(),
        bounds: () => {
          const settings = context.settings();
          return { budget: budget.forStory(story), settings: settings === input.settings ? undefined : settings };
        },
      },
    );

    const windDown = abortedAfter(host.signal, WIND_DOWN_MS);
    let delivery: Delivery | undefined;
    try {
      await this.follow(seat, follower, windDown);
      delivery = await this.parcels.receive(away.ticket, "result", this.patience(story, windDown));
      if (delivery) await follower.catchUp(delivery);
    } finally {
      follower.close(signal.aborted ? "interrupted" : `lost with the worker ${away.worker}`);
    }

    const { work, result, fault } = delivery ?? {};
    if (work) await adopt(context, away.start, work);
    this.settled.add(away.ticket);
    // Interrupted, and not from here: the worker is giving the seat up.
    if (result?.outcome.type === "interrupted" && !signal.aborted) seat.isOver = true;
    if (!result && !fault && !signal.aborted) {
      this.lost.push(away.ticket);
      const text = `The worker ${away.worker} was lost. The stage goes on from ${work ? "its verdict" : "its start"}, at no attempt's cost.`;
      emit({ type: "notice", level: "warning", story, text });
    }
    const facts: HiveResult["facts"] = [...(work?.facts ?? follower.steering), { type: "stage_returned" }];
    if (fault)
      return { ...ended({ type: "held", kind: "person", reason: `On the worker ${away.worker}: ${fault}` }), facts };
    return { ...(isWanted && result ? result : ended({ type: "interrupted" })), facts };
  }

  /** Has the seat's worker run a job, until it is done or the seat is over. Throws on abort. */
  private async follow(seat: Seat, follower: Follower, signal: AbortSignal): Promise<void> {
    seat.order = () => follower.order();
    for (;;) {
      const report = seat.report?.ticket === follower.ticket ? seat.report : undefined;
      if (report) await follower.hear(report);
      if (report?.isDone || seat.isOver) return;
      await this.seats.changes.next(signal);
      signal.throwIfAborted();
    }
  }

  /** Deletes the parcels of settled tickets. If that fails, the next call tries again. */
  private async tidy(): Promise<void> {
    // A ticket is settled a moment before its story's state says so.
    const isAwaited = (ticket: string) => awayOf(this.parts, storyOf(ticket))?.ticket === ticket;
    const due = [...this.settled].filter((ticket) => !isAwaited(ticket)).slice(0, MOST_TIDIED);
    if (due.length === 0) return;
    const discard = (base: string) => this.parcels.discard(due, base, AbortSignal.timeout(TIDY_MS));
    const isDone = await this.parts.workspaces
      .baseCommit()
      .then(discard)
      .catch(() => false);
    if (isDone) for (const ticket of due) this.settled.delete(ticket);
  }

  private patience(story: string, signal: AbortSignal): Patience {
    return { signal, warn: (text) => this.parts.emit({ type: "notice", level: "warning", story, text }) };
  }

  private get needsSandbox(): boolean {
    return this.parts.settings.config.sandbox.mode === "required";
  }

  /** The domains as they are now. The operator may change them during a pause. */
  private get domains(): HiveConfig["domains"] {
    return (this.parts.settings.config.hive ?? this.config).domains;
  }

  private domainOf(story: Story): string {
    return domainOf(story, unlessItFails(() => this.parts.store.read(story.id).progress) ?? NO_PROGRESS, this.domains);
  }
}

/** Returns the stage that a story has with a worker, if any. A record that cannot be read is reported by whoever works on it. */
function awayOf({ store }: HiveParts, story: string): Away | undefined {
  return unlessItFails(() => store.read(story).away);
}

function ended(outcome: Outcome): HiveResult {
  return { outcome, facts: [], artifacts: {} };
}

/** Returns a hash of what a stage was asked to do. */
function digestOf({ stage, story }: StageInput): string {
  return sha256(JSON.stringify([stage, askedOf(story), wordingOf(story)]));
}

/** Whether a file in a story's folders is one that agents may read, and not hidden or the loop's own state. */
function isForAgents(path: string): boolean {
  return !/^\.|^state\.json/.test(basename(path));
}

/** Returns a signal that aborts `ms` after `signal` has. */
function abortedAfter(signal: AbortSignal, ms: number): AbortSignal {
  const later = new AbortController();
  const start = () => setTimeout(() => later.abort(), ms).unref();
  if (signal.aborted) start();
  else signal.addEventListener("abort", start, { once: true });
  return later.signal;
}
