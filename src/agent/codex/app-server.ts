// One `codex app-server` process, spoken to in JSON-RPC with a message on each line.
import * as z from "zod";
import { onLines } from "../../base/lines.ts";
import { parseJson } from "../../base/text.ts";
import type { Child } from "../../process/shell.ts";
import type { BackendOptions } from "../backend.ts";
import { watchExit } from "../program/process.ts";
import { QUIET } from "./settings.ts";

const message = z.object({
  id: z.union([z.number(), z.string()]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});
const greeting = z.object({ userAgent: z.string() });

export interface Listener {
  hear(method: string, params: unknown): void;
  /** Answers one of Codex's requests. Undefined says that we do not serve it. */
  answer(method: string, params: unknown): Promise<object | undefined>;
}

/** Codex's own answer to a request that it could not serve, as opposed to a process that has ended. */
export class Refusal extends Error {}

export class AppServer {
  /** Resolves, with how and with its last words, when the process has ended. */
  readonly ended: Promise<string>;
  private readonly child: Child;
  private readonly waiting = new Map<unknown, (answer: z.infer<typeof message>) => void>();
  private requests = 0;

  constructor(
    { executable, args, shell, credentials }: BackendOptions,
    cwd: string,
    private readonly listener?: Listener,
  ) {
    const quiet = Object.entries(QUIET).flatMap(([key, value]) => ["--config", `${key}=${value}`]);
    this.child = shell.start(executable, [...args, "app-server", ...quiet], { cwd, env: credentials });
    this.ended = watchExit(this.child).ended;
    onLines(this.child.stdout, (line) => void this.receive(line));
  }

  /** Greets Codex, and returns its version. */
  async initialize(): Promise<string | undefined> {
    const clientInfo = { name: "ralph-tui", version: "1" };
    const hello = { clientInfo, capabilities: { experimentalApi: true } };
    const { userAgent } = await this.request("initialize", hello, greeting);
    this.send({ method: "initialized" });
    return /\/(\d+\.\d+\.\d+)/.exec(userAgent)?.[1];
  }

  /** Asks Codex. Rejects with a Refusal if it says no or answers in another shape, and with an Error if it ends first. */
  async request<T>(method: string, params: object, shape: z.ZodType<T>): Promise<T> {
    const id = ++this.requests;
    const answered = new Promise<z.infer<typeof message>>((resolve) => this.waiting.set(id, resolve));
    this.send({ id, method, params });
    const answer = await Promise.race([answered, this.ended]).finally(() => this.waiting.delete(id));
    if (typeof answer === "string") throw new Error(answer);
    if (answer.error) throw new Refusal(answer.error.message);
    const parsed = shape.safeParse(answer.result);
    if (!parsed.success)
      throw new Refusal(`its answer to ${method} is not as expected: ${z.prettifyError(parsed.error)}`);
    return parsed.data;
  }

  close(): Promise<void> {
    return this.child.end();
  }

  private async receive(line: string): Promise<void> {
    const received = message.safeParse(parseJson(line)).data;
    if (!received) return;
    const { id, method, params } = received;
    if (!method) return this.waiting.get(id)?.(received);
    if (id === undefined) return this.listener?.hear(method, params);
    const result = await this.listener?.answer(method, params);
    this.send(result ? { id, result } : { id, error: { code: -32601, message: `ralph-tui does not serve ${method}` } });
  }

  private send(fields: object): void {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`);
  }
}
