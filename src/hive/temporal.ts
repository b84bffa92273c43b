// All use of Temporal, whose standalone activities are a preview. Its packages are in no bundle, and are loaded only here.

import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { setTimeout as delay } from "node:timers/promises";
import type { Client, Connection, ConnectionOptions } from "@temporalio/client";
import type { ClientConnectConfig } from "@temporalio/envconfig";
import type { NativeConnection } from "@temporalio/worker";
import manifest from "../../package.json" with { type: "json" };
import { codeOf, EXIT, messageOf, UserError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { Environment } from "../process/child.ts";
import type { Activities } from "./protocol.ts";
import { Seal } from "./seal.ts";

interface Packages {
  client: typeof import("@temporalio/client");
  envconfig: typeof import("@temporalio/envconfig");
  worker: typeof import("@temporalio/worker");
  activity: typeof import("@temporalio/activity");
}

/** The loop needs far less than a worker, which has a native core. */
const NEEDS = { loop: ["client", "envconfig"], worker: ["client", "envconfig", "worker", "activity"] } as const;
const SERVER_SETTING = "activity.enableStandalone";
const DEADLINE_MS = 10_000;
const RENEWAL_MS = 60_000;
const RETRY_MS = 500;
/** Temporal passes a heartbeat on at most this often. By default it would keep them back for most of the timeout. */
const HEARTBEATS_MS = 200;
/** gRPC's status codes. */
const CANCELLED = 1;
const UNIMPLEMENTED = 12;

/** What a running activity has of Temporal. */
export interface Running {
  /** Aborted once Temporal has given the activity up, which it says in answer to a heartbeat. */
  signal: AbortSignal;
  /** When it was started, by the server's clock. */
  scheduledAt: number;
  heartbeat(details?: unknown): void;
}

export type Handlers = { [Kind in keyof Activities]?: (input: Activities[Kind], running: Running) => unknown };

/** One hive's connection to its server. Everything that it sends is sealed. */
export class Temporal {
  private native?: Promise<NativeConnection>;

  private constructor(
    readonly name: string,
    readonly seal: Seal,
    readonly version: string,
    private readonly client: Client,
    private readonly profile: ClientConnectConfig,
    private readonly closing: AbortController,
  ) {}

  /** Connects as Temporal's own variables and profiles say. Throws a UserError unless the server can run a hive. */
  static async connect(name: string, env: Environment, side: keyof typeof NEEDS, version = manifest.version) {
    requirePackages(side);
    const seal = new Seal(env, name);
    const { Client, Connection } = load("client");
    let address = "the address that it is given";
    let client: Client | undefined;
    const closing = new AbortController();
    try {
      const profile = load("envconfig").loadClientConnectConfig({ overrideEnvVars: env as Record<string, string> });
      const options = profile.connectionOptions as ConnectionOptions;
      const connection = Connection.lazy({
        ...options,
        channelArgs: { "grpc.max_reconnect_backoff_ms": 1000 },
        interceptors: [retriesUntil(closing.signal)],
      });
      address = connection.options.address;
      client = new Client({ connection, namespace: profile.namespace });
      const temporal = new Temporal(name, seal, version, client, profile, closing);
      await temporal.links();
      return temporal;
    } catch (error) {
      await client?.connection.close();
      const { code, details = messageOf(error) } = Object(error instanceof Error && (error.cause ?? error));
      const remedy =
        code === UNIMPLEMENTED
          ? `A hive needs server 1.31 or later, with \`${SERVER_SETTING}\` true in its dynamic configuration.`
          : "Start it, or set TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and its credentials.";
      throw new UserError(`Temporal cannot be used at ${address}: ${oneLine(details, 300)}\n${remedy}`, EXIT.failed);
    }
  }

  /** Says what was found to work. */
  get description(): string {
    const { connection, options } = this.client;
    const { address } = (connection as Connection).options;
    return `Temporal at ${address}, namespace ${options.namespace}, has \`${SERVER_SETTING}\``;
  }

  /** Names a domain's queue. A worker with another key or version arrives at another name, and so takes nothing. */
  queueOf(domain: string): string {
    return this.idOf(`${domain}/${this.seal.fingerprint(this.version)}`);
  }

  /** Returns a new id for an activity or a queue. */
  newId(label: string): string {
    return this.idOf(`${label}/${randomUUID()}`);
  }

  /** Starts an activity, unless it is running. It fails if it waits for `lostAfter`, or goes that long without a heartbeat. */
  async start<Kind extends keyof Activities>(
    kind: Kind,
    input: Activities[Kind],
    { id, queue, lostAfter }: { id: string; queue: string; lostAfter: number },
  ): Promise<void> {
    await this.inTime(() =>
      this.client.activity.start(this.idOf(kind), {
        id,
        taskQueue: queue,
        args: [this.seal.close(this.purposeOf(kind, queue), input)],
        scheduleToStartTimeout: lostAfter,
        heartbeatTimeout: lostAfter,
        startToCloseTimeout: "3650 days",
        retry: { maximumAttempts: 1 },
        idConflictPolicy: "USE_EXISTING",
      }),
    );
  }

  /** Resolves when an activity has ended in any way or is unknown, or on abort. It waits out an outage. */
  async ended(id: string, signal: AbortSignal): Promise<void> {
    const { ActivityExecutionFailedError, ActivityNotFoundError } = load("client");
    while (!signal.aborted) {
      const call = new AbortController();
      const cancel = () => call.abort();
      signal.addEventListener("abort", cancel);
      // The client leaves a listener on the call's signal for each of its polls, so one signal must not serve for long.
      const renewal = setTimeout(cancel, RENEWAL_MS);
      try {
        return void (await this.client.withAbortSignal(call.signal, () => this.client.activity.getHandle(id).result()));
      } catch (error) {
        if (error instanceof ActivityExecutionFailedError || error instanceof ActivityNotFoundError) return;
        await delay(RETRY_MS, undefined, { signal }).catch(() => {});
      } finally {
        clearTimeout(renewal);
        signal.removeEventListener("abort", cancel);
      }
    }
  }

  /** Lists the ids of the links that are running. The server's index may lag by a moment. */
  links(): Promise<string[]> {
    return this.inTime(async () => {
      const query = `ActivityType = '${this.idOf("link")}' AND ExecutionStatus = 'Running'`;
      const ids = new Set<string>();
      for await (const { activityId } of this.client.activity.list(query)) ids.add(activityId);
      return [...ids];
    });
  }

  /** Returns an activity's latest heartbeat with the server's time of it, or why there is none to read. */
  async heartbeatOf<T>(id: string): Promise<{ details: T; at?: number } | "ended" | "silent" | "foreign"> {
    const describe = () => this.client.activity.getHandle(id).describe({ includeHeartbeatDetails: true });
    const found = await this.inTime(describe).catch((error) => {
      if (!(error instanceof load("client").ActivityNotFoundError)) throw error;
    });
    if (found?.status !== "RUNNING") return "ended";
    if (!found.hasHeartbeatDetails) return "silent";
    const details = this.seal.open<T>(id, await found.getHeartbeatDetails().catch(() => undefined));
    return details ? { details, at: found.lastHeartbeatTime?.getTime() } : "foreign";
  }

  /**
   * Runs a queue's activities, `slots` at a time, until `signal` aborts and those under way have returned. A handler never
   * sees an input that this version did not seal for this queue; `onRefusal` is told instead.
   */
  async serve(
    queue: string,
    handlers: Handlers,
    { slots, signal, onRefusal }: { slots: number; signal: AbortSignal; onRefusal(): void },
  ): Promise<void> {
    const { ApplicationFailure, Context } = load("activity");
    const activities = Object.entries(handlers).map(([kind, handler]) => {
      const run = async (sealed: unknown) => {
        const input = this.seal.open<never>(this.purposeOf(kind, queue), sealed);
        if (input === undefined) {
          onRefusal();
          throw ApplicationFailure.nonRetryable("Refused: not sealed with this hive's key, by this version.");
        }
        const context = Context.current();
        const heartbeat = (details: unknown = null) =>
          context.heartbeat(this.seal.close(context.info.activityId, details));
        const running = {
          signal: context.cancellationSignal,
          scheduledAt: context.info.scheduledTimestampMs,
          heartbeat,
        };
        try {
          await handler(input, running);
        } catch {
          // The server would keep an error's message unsealed.
          throw ApplicationFailure.nonRetryable("Failed on the worker.");
        }
      };
      return [this.idOf(kind), run];
    });

    this.native ??= connectNatively(this.profile);
    const worker = await load("worker").Worker.create({
      connection: await this.native,
      namespace: this.client.options.namespace,
      taskQueue: queue,
      activities: Object.fromEntries(activities),
      maxConcurrentActivityTaskExecutions: slots,
      // With more, the first worker to start would take all the stories that it has room for.
      maxConcurrentActivityTaskPolls: 1,
      maxHeartbeatThrottleInterval: HEARTBEATS_MS,
    });
    const running = worker.run();
    const stop = () => worker.getState() === "RUNNING" && worker.shutdown();
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    await running;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.client.connection.close();
    await (await this.native)?.close();
  }

  private idOf(name: string): string {
    return `ralph/${this.name}/${name}`;
  }

  private purposeOf(kind: string, queue: string): string {
    return `${kind} ${queue} ${this.version}`;
  }

  private inTime<T>(call: () => Promise<T>): Promise<T> {
    return this.client.withDeadline(Date.now() + DEADLINE_MS, call);
  }
}

type Interceptor = ReturnType<Packages["client"]["makeGrpcRetryInterceptor"]>;
type Call = ReturnType<Parameters<Interceptor>[1]>;

/**
 * Returns Temporal's usual retries, which end as cancelled once the connection is closed. Left to itself, a retry that
 * is due then throws from a timer, and so ends the process.
 */
function retriesUntil(closed: AbortSignal): Interceptor {
  const { makeGrpcRetryInterceptor, defaultGrpcRetryOptions } = load("client");
  const retrying = makeGrpcRetryInterceptor(defaultGrpcRetryOptions());
  return (options, nextCall) => retrying(options, (each) => (closed.aborted ? CANCELLED_CALL : nextCall(each)));
}

const CANCELLED_CALL: Call = {
  start(metadata, listener) {
    listener?.onReceiveMessage?.(null);
    listener?.onReceiveStatus?.({ code: CANCELLED, details: "The connection is closed.", metadata });
  },
  getPeer: () => "",
  getAuthContext: () => null,
  cancelWithStatus() {},
  sendMessage() {},
  sendMessageWithContext() {},
  startRead() {},
  halfClose() {},
};

function connectNatively({ connectionOptions }: ClientConnectConfig): Promise<NativeConnection> {
  const { Runtime, NativeConnection, DefaultLogger } = load("worker");
  // The worker ends in its own way at a signal, and says for itself when the server is out of reach.
  const logging = { filter: { core: "ERROR", other: "ERROR" }, forward: {} } as const;
  Runtime.install({ shutdownSignals: [], logger: new DefaultLogger("ERROR", () => {}), telemetryOptions: { logging } });
  return NativeConnection.connect(connectionOptions);
}

const required = createRequire(import.meta.url);

function load<Name extends keyof Packages>(name: Name): Packages[Name] {
  return required(`@temporalio/${name}`);
}

/** Throws a UserError with the command that installs them, unless the packages are there at the version that is tested. */
function requirePackages(side: keyof typeof NEEDS): void {
  const wanted = NEEDS[side].map((name) => {
    const full = `@temporalio/${name}` as const;
    return { name: full, version: manifest.peerDependencies[full] };
  });
  const faults = wanted.flatMap(({ name, version }) => {
    try {
      const found = required(`${name}/package.json`).version;
      return found === version ? [] : `${name} is at ${found}`;
    } catch (error) {
      if (codeOf(error) !== "MODULE_NOT_FOUND") throw error;
      return `${name} is missing`;
    }
  });
  if (faults.length === 0) return;
  const packages = wanted.map(({ name, version }) => `${name}@${version}`).join(" ");
  throw new UserError(
    `A hive needs Temporal's packages, and ${faults[0]}. Install them beside ralph-tui, without -g if that is in a project:\n  npm install -g ${packages}`,
    EXIT.failed,
  );
}
