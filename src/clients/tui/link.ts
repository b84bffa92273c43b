// The screen's connection to the loop, through the loop's start, death and restart.

import { oneAtATime } from "../../base/one-at-a-time.ts";
import { StreamReader } from "../../record/follow.ts";
import type { RecordPaths } from "../../record/paths.ts";
import { readLive } from "../../record/read.ts";
import type { Command, Reply } from "../../workflow/command.ts";
import type { Connection } from "../control/client.ts";
import { withoutAttachments } from "./attachments.ts";
import type { Host } from "./host.ts";
import type { Store } from "./store.ts";

const DOWN: Reply = { ok: false, message: "The loop is not running. Press R to start it." };
const RECENT_JOURNAL_BYTES = 1_000_000;

/** Sends the screen's commands to the loop, and keeps `link` and `live` in the store true. */
export class Link {
  private connection?: Connection;
  private isClosed = false;
  /** Commands wait here for the loop to come up, in the order of their keys. */
  private readonly queue = oneAtATime();

  constructor(
    private readonly store: Store,
    private readonly host: Host,
    private readonly paths: RecordPaths,
  ) {}

  /** Attaches to the running loop, or else starts one. */
  open(): Promise<void> {
    const before = this.store.getState().link;
    this.store.setState({ link: "starting" });
    return this.inTurn(async () => {
      try {
        const found = this.connection ?? (await this.host.findLoop());
        await this.attach(found ?? (await this.host.startLoop()), !found);
      } catch (error) {
        this.store.setState({ link: before });
        throw error;
      }
    });
  }

  /** Attaches to a loop that someone else has started since ours ended. */
  rejoin(): Promise<void> {
    return this.inTurn(async () => {
      const found = !this.connection && (await this.host.findLoop());
      if (found) await this.attach(found, false);
    });
  }

  /** Runs `work` once the loop is up and all earlier work is done. */
  inTurn<T>(work: (send: (command: Command) => Promise<Reply>) => T | Promise<T>): Promise<T> {
    return this.queue(() => work(async (command) => (await this.connection?.send(command)) ?? DOWN));
  }

  /** Resolves once the loop is up and all earlier work is done. */
  settled(): Promise<void> {
    return this.queue(() => {});
  }

  /** Sends a command in turn. Later ones do not wait for its reply, which may take as long as a commit does. */
  async send(command: Command): Promise<Reply> {
    const { reply } = await this.inTurn((send) => ({ reply: send(command) }));
    return reply;
  }

  /** Reads the loop's snapshot. If the live folder was deleted, the last one stands. */
  refresh(): void {
    const live = readLive(this.paths);
    if (live.session && this.connection) this.store.setState({ live, now: Date.now() });
  }

  close(): void {
    const { connection } = this;
    this.isClosed = true;
    this.connection = undefined;
    connection?.close();
  }

  private async attach(connection: Connection, owner: boolean): Promise<void> {
    this.connection = connection;
    await connection.send({ type: "attach" });
    // A screen that closed while its loop was starting has still attached, so that the loop sees it go.
    if (this.isClosed) return this.close();
    this.refresh();
    const adHocRuns = new Map([...answeredAdHocRuns(this.paths), ...this.store.getState().adHocRuns]);
    this.store.setState({ link: "up", owner, adHocRuns });
    void connection.closed.then(() => {
      if (this.connection !== connection) return;
      this.refresh();
      this.connection = undefined;
      const { live } = this.store.getState();
      const link = live.exit === undefined ? "dead" : "ended";
      this.store.setState({ link, live: { ...live, active: [], asks: [], wait: undefined }, message: undefined });
    });
  }
}

/** The asks that this loop answered before the screen came. Its snapshot holds only those that left changes. */
function answeredAdHocRuns(paths: RecordPaths): [id: string, request: string][] {
  const { events } = new StreamReader(paths.journal, RECENT_JOURNAL_BYTES).read();
  const start = events.findLastIndex(({ type }) => type === "loop.start");
  return events
    .slice(start + 1)
    .flatMap((event) => (event.type === "errand.answered" ? [[event.id, withoutAttachments(event.request)]] : []));
}
