// One Claude Code process, spoken to in lines of JSON.

import { Readable } from "node:stream";
import { onLines } from "../../base/lines.ts";
import { parseJson } from "../../base/text.ts";
import type { Child } from "../../process/shell.ts";
import type { RunHost } from "../backend.ts";
import { exitInWords, keepErrorOutput } from "../last-words.ts";
import { isNoise, type Message, parseMessage } from "./protocol.ts";

/** How long Claude Code gets to save its session and exit by itself. */
const GRACE_MS = 1500;
/** How long we go on reading after its exit, since a process that it started may hold the pipe for ever. */
const DRAIN_MS = 300;

export class Connection {
  private readonly queue = new Readable({ objectMode: true, read: () => undefined });
  /** What the process prints. It ends when the process has exited and its output has been read. */
  readonly messages: AsyncIterable<Message> = this.queue;
  private readonly errorOutput: () => string;
  private deadline?: NodeJS.Timeout;

  constructor(
    private readonly child: Child,
    private readonly host: Pick<RunHost, "alive" | "record">,
  ) {
    this.errorOutput = keepErrorOutput(child);
    onLines(child.stdout, (line) => this.readLine(line));
    for (const pipe of [child.stdout, child.stderr]) pipe.on("data", () => host.alive());
    void this.endWithProcess();
  }

  send(message: object): void {
    if (!this.child.stdin.writable) return;
    this.host.record({ from: "host", message });
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Sends a control request. Its subtype is its id too, since only one of each kind is ever open. */
  request(subtype: "initialize" | "interrupt" | "get_usage", fields: object = {}): void {
    this.send({ type: "control_request", request_id: subtype, request: { subtype, ...fields } });
  }

  /** Sends a user message. `client_composed` keeps a leading slash or an @path in the text from being acted on. */
  say(content: string): void {
    this.send({ type: "user", message: { role: "user", content }, parent_tool_use_id: null, client_composed: true });
  }

  /** Lets the process exit, and ends it if it does not. */
  hangUp(): void {
    this.child.stdin.end();
    this.deadline ??= setTimeout(() => void this.child.end(), GRACE_MS);
  }

  /**
   * Ends whatever is left of the process tree, and returns why the process ended: its error output, or else its exit
   * code.
   */
  async close(): Promise<string> {
    await this.child.end();
    clearTimeout(this.deadline);
    const exit = await this.child.exited;
    this.host.record({ from: "process", code: exit.code, stderr: this.errorOutput() });
    return this.errorOutput() || exitInWords(exit);
  }

  private readLine(line: string): void {
    const value = parseJson(line);
    if (value === undefined) return;
    if (!isNoise(value)) this.host.record({ from: "cli", message: value });
    const message = parseMessage(value);
    if (message) this.queue.push(message);
  }

  private async endWithProcess(): Promise<void> {
    const pipes = [this.child.stdout, this.child.stderr];
    const closed = Promise.all(pipes.map((pipe) => new Promise((resolve) => pipe.once("close", resolve))));
    await this.child.exited;
    // The extra tick lets a loaded machine read what is already in the pipe.
    const cutOff = setTimeout(() => setImmediate(() => pipes.map((pipe) => pipe.destroy())), DRAIN_MS);
    await closed;
    clearTimeout(cutOff);
    this.queue.push(null);
  }
}
