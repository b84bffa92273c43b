// The loop's line to its workers: it reads their reports, holds their seats for stories, and sends them its orders.

import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { Changes } from "../../base/changes.ts";
import { sum } from "../../base/collections.ts";
import { messageOf } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import type { Emit } from "../../workflow/event.ts";
import { type JobOrder, type JobReport, type Orders, timesFor, type WorkerReport } from "../protocol.ts";
import { type Sighting, sight } from "../roster.ts";
import type { Temporal } from "../temporal.ts";

const READ_MS = { busy: 200, idle: 1000 };
const LIST_MS = 1000;
const TELL_MS = 50;
/** A seat outlasts a job by this much, so that the story's next stage finds its worktree set up. */
const LINGER_MS = 5000;
/** Orders go out early once this much of a worker's streams has been read, so that it can send more. */
const MUCH_READ = 100_000;

/** One slot of a worker, held for one story. */
export interface Seat {
  id: string;
  story: string;
  domain: string;
  /** The worker's name, once one has taken it. */
  worker?: string;
  /** Whether Temporal says that it has ended: given up, lost with its worker, or never taken. */
  isOver?: boolean;
  /** What the worker last said of its job. */
  report?: JobReport;
  /** Present while a job is wanted. */
  order?(): JobOrder;
  /** Absent while it is in use. */
  idleSince?: number;
}

export interface SeatsParts {
  temporal: Temporal;
  lostAfter: number;
  emit: Emit;
  /** Whether all workers are to pause. A change is sent at once, so this is asked for often. */
  mode(): Pick<Orders, "isPaused" | "resumes">;
  /** The rules and the money left, which go along with each order. */
  bounds(): Pick<Orders, "rules" | "runLeft">;
  /** Whether an earlier loop left a stage on that seat, which this one will take up. */
  isAwaited(story: string, seat: string): boolean;
  onJoin(report: WorkerReport): void;
  /** Told if another loop has been using the hive. */
  onIntrusion(): void;
}

export class Seats {
  readonly changes = new Changes();
  /** By the ids of their links. */
  private readonly workers = new Map<string, Sighting | undefined>();
  /** By story. */
  private readonly held = new Map<string, Seat>();
  private readonly closing = new AbortController();
  private readonly loop = randomUUID();
  private sent = 0;
  private isOut = false;

  constructor(private readonly parts: SeatsParts) {
    setMaxListeners(0, this.closing.signal);
  }

  /** Reads who is there, and keeps doing so until `close`. */
  async open(): Promise<void> {
    await this.findWorkers();
    void this.keepFinding();
  }

  /** How many slots the workers of a domain have. */
  capacity(domain: string): number {
    const reports = [...this.workers.values()].flatMap((worker) => worker?.report ?? []);
    return sum(reports.map(({ domains, slots }) => (domains.includes(domain) ? slots : 0)));
  }

  /** Returns the story's seat, after waiting for one if need be. Undefined if the domain has no worker. Throws on abort. */
  async take(story: string, domain: string, signal: AbortSignal): Promise<Seat | undefined> {
    const { temporal, lostAfter } = this.parts;
    for (;;) {
      signal.throwIfAborted();
      const seat = this.held.get(story);
      if (seat?.worker && !seat.isOver && seat.domain === domain) return Object.assign(seat, { idleSince: undefined });
      this.held.delete(story);
      if (this.capacity(domain) === 0) return undefined;

      const wanted: Seat = { id: temporal.newId(`seat/${story}`), story, domain };
      const { id } = wanted;
      // Known before it starts, or its worker would be told to give it up.
      this.held.set(story, wanted);
      const request = () =>
        temporal.start("seat", { id, story, lostAfter }, { id, queue: temporal.queueOf(domain), lostAfter });
      const isQueued = await this.reach(request);
      if (isQueued) this.watch(wanted);
      else await this.waits(READ_MS.idle);
      await this.changes.until(() => !isQueued || wanted.worker || wanted.isOver || !this.capacity(domain), signal);
      if (signal.aborted) this.held.delete(story);
    }
  }

  /** Returns a seat that an earlier loop took. */
  retake(seat: Seat): Seat {
    this.held.set(seat.story, seat);
    this.watch(seat);
    return seat;
  }

  /** Marks the end of a job. The seat is given up unless the story needs it again soon. */
  leave(seat: Seat): void {
    Object.assign(seat, { order: undefined, idleSince: Date.now() });
  }

  /** Gives up a story's seat, unless it is in use. */
  release(story: string): void {
    if (this.held.get(story)?.idleSince) this.held.delete(story);
  }

  /** Gives up all seats, and stops. */
  async close(): Promise<void> {
    this.held.clear();
    this.closing.abort();
    const told = [...this.workers].map(([link, worker]) => {
      return worker?.report?.seats.length && this.tell(link, this.ordersFor(worker.report));
    });
    await Promise.race([Promise.all(told), delay(READ_MS.idle, undefined, { ref: false })]);
  }

  /** Marks the seat as over once Temporal says so. */
  private watch(seat: Seat): void {
    void this.parts.temporal.ended(seat.id, this.closing.signal).then(() => {
      seat.isOver = true;
      this.changes.announce();
    });
  }

  /** Looks for new workers from time to time, and gives up the seats that have been idle for long. */
  private async keepFinding(): Promise<void> {
    while (await this.waits(LIST_MS)) {
      for (const { story, idleSince } of this.held.values())
        if (idleSince && Date.now() - idleSince > LINGER_MS) this.release(story);
      await this.findWorkers();
    }
  }

  private async findWorkers(): Promise<void> {
    await this.reach(async () => {
      const links = (await this.parts.temporal.links()).filter((link) => !this.workers.has(link));
      for (const link of links) this.workers.set(link, undefined);
      await Promise.all(links.map((link) => this.read(link)));
      for (const link of links) void Promise.all([this.keepReading(link), this.keepTelling(link)]);
    });
  }

  private async keepReading(link: string): Promise<void> {
    const pace = () => (this.held.size > 0 || !this.workers.get(link) ? READ_MS.busy : READ_MS.idle);
    while (this.workers.has(link) && (await this.waits(pace()))) await this.read(link);
  }

  private async read(link: string): Promise<void> {
    const { temporal, emit, onJoin, onIntrusion } = this.parts;
    await this.reach(async () => {
      const now = await sight(temporal, link);
      const before = this.workers.get(link);
      if (now === "silent" || this.closing.signal.aborted) return;
      if (now === "ended") {
        this.workers.delete(link);
        if (before?.report) emit({ type: "notice", level: "info", text: `The worker ${before.name} has gone.` });
        return;
      }
      this.workers.set(link, now);
      const { name, report, refusal } = now;
      if (!report) {
        if (!before) emit({ type: "notice", level: "warning", text: `The worker ${name} gets no work: ${refusal}.` });
        return;
      }
      if (!before) {
        const text = `The worker ${name} has ${count(report.slots, "slot")} for ${report.domains.join(", ")}.`;
        emit({ type: "notice", level: "info", text });
        onJoin(report);
      }
      if (report.intruder === this.loop) onIntrusion();
      for (const { id, story, job } of report.seats) {
        const seat = this.held.get(story);
        if (seat?.id === id) Object.assign(seat, { worker: name, report: job });
      }
    });
    this.changes.announce();
  }

  /** Sends a worker its orders when they change, and again from time to time, since it stops without them. */
  private async keepTelling(link: string): Promise<void> {
    const { repeatOrders } = timesFor(this.parts.lostAfter);
    let last = { gist: "", at: 0, read: 0 };
    while (this.workers.has(link) && (await this.waits(TELL_MS))) {
      const report = this.workers.get(link)?.report;
      if (!report?.seats.length) continue;
      const orders = this.ordersFor(report);
      // The running totals change all the time, and are no reason to send.
      const gist = JSON.stringify(orders, (key, value) => (["read", "spent", "countedCost"].includes(key) ? 0 : value));
      const read = sum(Object.values(orders.seats).map((job) => job?.read ?? 0));
      if (gist === last.gist && Date.now() - last.at < repeatOrders && read - last.read < MUCH_READ) continue;
      last = { gist, at: Date.now(), read };
      await this.tell(link, orders);
    }
  }

  private ordersFor(report: WorkerReport): Pick<Orders, "isPaused" | "resumes" | "seats" | "free"> {
    const [seats, free]: [Orders["seats"], string[]] = [{}, []];
    for (const { id, story } of report.seats) {
      const seat = this.held.get(story);
      if (seat?.id === id) seats[id] = seat.order?.() ?? null;
      else if (!this.parts.isAwaited(story, id)) free.push(id);
    }
    return { ...this.parts.mode(), seats, free };
  }

  private tell(link: string, orders: ReturnType<Seats["ordersFor"]>): Promise<boolean> {
    const { temporal, lostAfter, bounds } = this.parts;
    const whole = { ...orders, ...bounds(), loop: this.loop, number: ++this.sent };
    const options = { id: temporal.newId("tell"), queue: link, lostAfter: timesFor(lostAfter).pause };
    return this.reach(() => temporal.start("tell", whole, options));
  }

  /** Makes calls to the server, and says whether they worked. An outage is reported once, and so is its end. */
  private async reach(calls: () => Promise<void>): Promise<boolean> {
    const fault = await calls().then(
      () => undefined,
      (error) => messageOf(error.cause ?? error),
    );
    if (this.isOut !== (fault !== undefined) && !this.closing.signal.aborted) {
      this.isOut = !this.isOut;
      const text = fault ? `Temporal does not answer, and the loop keeps trying: ${fault}` : "Temporal answers again.";
      this.parts.emit({ type: "notice", level: fault ? "warning" : "info", text });
    }
    return fault === undefined;
  }

  /** Waits, and says whether to go on. */
  private async waits(ms: number): Promise<boolean> {
    await delay(ms, undefined, { ref: false });
    return !this.closing.signal.aborted;
  }
}
