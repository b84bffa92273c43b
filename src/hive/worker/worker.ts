// A worker's life: join the hive, take seats from its domains' queues, report, obey, and leave nothing behind.

import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { causeOf, EXIT } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import { PauseController } from "../../coordinator/pauses.ts";
import type { Environment } from "../../process/child.ts";
import type { Project } from "../../project/project.ts";
import type { Config, HiveConfig } from "../../workflow/config.ts";
import type { Emit } from "../../workflow/event.ts";
import type { Ending } from "../../workflow/goal.ts";
import { Parcels } from "../parcels.ts";
import { type Orders, REPORT_AT_LEAST_MS, type SeatRequest, timesFor, type WorkerReport } from "../protocol.ts";
import { newLinkId } from "../roster.ts";
import { type Handlers, type Running, Temporal } from "../temporal.ts";
import { WorkerClone } from "./clone.ts";
import { WorkerSeat } from "./seat.ts";

export interface WorkerOptions {
  name: string;
  domains: string[];
  /** How many stories of each domain it takes at once. */
  slots: number;
  backend?: Config["backend"];
  env: Environment;
  /** Aborted with an Ending when the process is told to end. */
  interrupt: AbortSignal;
  log: Emit;
}

const REPORT_MS = 100;
const RETRY_MS = 1000;
/** The characters of all streams in one report. Temporal refuses a payload of 2 MB. */
const REPORT_ROOM = 300_000;
/** The link and a few orders at a time. */
const OWN_SLOTS = 8;

/** Works for the hive until it is told to end. Throws a UserError if it cannot start. */
export async function runWorker(
  project: Pick<Project, "root" | "config">,
  hive: HiveConfig,
  options: WorkerOptions,
): Promise<Ending> {
  const temporal = await Temporal.connect(hive.name, options.env, "worker");
  let clone: WorkerClone | undefined;
  try {
    clone = await WorkerClone.open(project, options.env, options.backend);
    const { pool, tokens } = clone;
    pool.spares.most = () => options.slots;
    const parcels = new Parcels({ ...hive, repository: pool.repository, tokens, seal: temporal.seal });
    await parcels.check();
    for (const text of clone.warnings) options.log({ type: "notice", level: "warning", text });
    const { on: sandbox } = await pool.sandbox.status();
    return await new Worker({ ...options, hive, temporal, clone, parcels, sandbox }).run();
  } finally {
    await clone?.close();
    await temporal.close();
  }
}

interface WorkerParts extends WorkerOptions {
  hive: HiveConfig;
  temporal: Temporal;
  clone: WorkerClone;
  parcels: Parcels;
  sandbox: boolean;
}

class Worker {
  private readonly link: string;
  private readonly seats = new Set<WorkerSeat>();
  private readonly provider = new PauseController(() => {});
  private readonly quitting = new AbortController();
  /** Aborted with an Ending when no more work is taken. */
  private readonly stopping: AbortSignal;
  /** Aborted after that, once all seats are gone, so that the link can end. */
  private readonly leaving = new AbortController();
  /** The latest orders, with the server's time of them. */
  private obeyed?: Orders & { at: number };
  private formerLoop?: string;
  private intruder?: string;

  constructor(private readonly parts: WorkerParts) {
    this.link = newLinkId(parts.temporal, parts.name);
    this.stopping = AbortSignal.any([parts.interrupt, this.quitting.signal]);
  }

  async run(): Promise<Ending> {
    const { temporal, domains, slots } = this.parts;
    const { stopping, leaving } = this;
    const own: Handlers = {
      link: (_input, running) => this.keepReporting(running),
      tell: (orders, { scheduledAt }) => this.obey(orders, scheduledAt),
    };
    const linked = [this.serve(this.link, own, OWN_SLOTS, leaving.signal), this.stayLinked()];
    const seat: Handlers["seat"] = (request, running) => this.seat(request, running);
    const serving = domains.map((domain) => this.serve(temporal.queueOf(domain), { seat }, slots, stopping));

    if (!stopping.aborted) await once(stopping, "abort");
    for (const each of this.seats) each.end();
    await Promise.all([...this.seats].map(({ gone }) => gone));
    leaving.abort();
    await Promise.all([...serving, ...linked]);
    return stopping.reason;
  }

  private serve(queue: string, handlers: Handlers, slots: number, signal: AbortSignal): Promise<void> {
    const text = "Refused a message that was not sealed with the hive's key by this version.";
    const onRefusal = () => this.parts.log({ type: "notice", level: "warning", text });
    return this.parts.temporal
      .serve(queue, handlers, { slots, signal, onRefusal })
      .catch((error) => this.quitting.abort({ reason: `Temporal failed: ${causeOf(error)}`, exit: EXIT.failed }));
  }

  /** Keeps a link running, by which the loop finds this worker. Temporal ends it in a long outage. */
  private async stayLinked(): Promise<void> {
    const { temporal, hive, name, domains, slots, clone, sandbox, log } = this.parts;
    const { link } = this;
    const { signal } = this.leaving;
    const offer = `${count(slots, "slot")} for ${domains.join(", ")}, back end ${clone.backend.name}, sandbox ${sandbox ? "on" : "off"}`;
    let wasOut = false;
    while (!signal.aborted) {
      try {
        await temporal.start("link", null, { id: link, queue: link, lostAfter: hive.lostAfter });
        wasOut = false;
        log({ type: "notice", level: "info", text: `${name} has joined the hive ${hive.name}: ${offer}` });
        await temporal.ended(link, signal);
      } catch (error) {
        if (!wasOut) log({ type: "notice", level: "warning", text: `Temporal does not answer: ${causeOf(error)}` });
        wasOut = true;
        await delay(RETRY_MS, undefined, { signal }).catch(() => {});
      }
    }
  }

  private async keepReporting({ signal, heartbeat }: Running): Promise<void> {
    const every = Math.min(REPORT_AT_LEAST_MS, timesFor(this.parts.hive.lostAfter).heartbeat);
    let last = { text: "", at: 0 };
    while (!signal.aborted && !this.leaving.signal.aborted) {
      const report = this.report();
      const text = JSON.stringify(report);
      if (text !== last.text || Date.now() - last.at > every) {
        heartbeat(report);
        last = { text, at: Date.now() };
      }
      await delay(REPORT_MS);
    }
  }

  private report(): WorkerReport {
    const { name, domains, slots, sandbox, clone, temporal } = this.parts;
    const { name: backend, billing } = clone.backend;
    const room = Math.floor(REPORT_ROOM / this.seats.size);
    const seats = [...this.seats].map(({ request: { id, story }, job }) => ({ id, story, job: job?.report(room) }));
    const { intruder } = this;
    return { name, version: temporal.version, domains, slots, backend, billing, sandbox, intruder, seats };
  }

  private async seat(request: SeatRequest, running: Running): Promise<void> {
    if (this.stopping.aborted) return;
    const earlier = [...this.seats].findLast((each) => each.request.story === request.story);
    const quit = (ending: Ending) => this.quitting.abort(ending);
    const seat = new WorkerSeat({ ...this.parts, provider: this.provider, quit }, request, running, earlier);
    this.seats.add(seat);
    await seat.gone;
    this.seats.delete(seat);
  }

  private obey(orders: Orders, at: number): void {
    const { obeyed } = this;
    const { loop, number, rules, resumes } = orders;
    const isOutdated = obeyed && (loop === obeyed.loop ? number <= obeyed.number : at <= obeyed.at);
    if (isOutdated || loop === this.intruder) return;
    // The former loop speaks again, so it has not ended, and the one that seemed to take over is a second loop.
    if (obeyed && loop === this.formerLoop) this.intruder = obeyed.loop;
    if (loop !== obeyed?.loop) this.formerLoop = obeyed?.loop;
    if (resumes !== obeyed?.resumes) this.provider.set("running");
    this.parts.clone.latest.rules = rules;
    this.obeyed = { ...orders, at };

    for (const seat of this.seats) {
      const order = orders.seats[seat.request.id];
      if (order !== undefined) seat.obey(order, orders);
      else if (orders.free.includes(seat.request.id) && (seat.job?.isDone ?? true)) seat.end();
    }
  }
}
