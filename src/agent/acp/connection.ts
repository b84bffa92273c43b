import { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk";
import * as z from "zod";
import { EXIT, messageOf, UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { Child, Shell } from "../../process/shell.ts";
import { DRAIN_MS, type Exit, emptyFolder, unwrapped, watchExit } from "../program/process.ts";

const PROBE_TIMEOUT_MS = 120_000;
const AUTH_REQUIRED = -32000;
/** What Gemini CLI prints, outside the protocol, before it waits for a person whose login has lapsed. */
const ASKS_FOR_CODE = /Enter the authorization code/;

export interface Listener {
  update(update: acp.SessionUpdate): void;
  /** Says whether a call may run. */
  permits(call: acp.ToolCallUpdate, withdrawn: AbortSignal): Promise<boolean>;
}

const DEAF: Listener = { update() {}, permits: async () => false };

export class Connection {
  readonly agent: acp.ClientContext;
  private readonly link: acp.ClientConnection;
  private readonly exit: Exit;

  constructor(
    private readonly child: Child,
    listener = DEAF,
  ) {
    this.exit = watchExit(child);
    this.link = acp
      .client({ name: "ralph-tui" })
      .onNotification("session/update", ({ params }) => listener.update(params.update))
      .onRequest("session/request_permission", async ({ params, signal }) => {
        // "Always" would keep the next such call from the policy.
        const wanted = (await listener.permits(params.toolCall, signal)) ? "allow_once" : "reject_once";
        const option = params.options.find(({ kind }) => kind === wanted);
        return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
      })
      .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream));
    this.agent = this.link.agent;
    // Something that it started may hold the pipe for ever.
    void this.exit.ended.then(() => this.link.close());
  }

  /** Aborts when the agent can no longer be heard. */
  get closed(): AbortSignal {
    return this.link.signal;
  }

  /** Greets the agent, and returns its version. */
  async initialize(): Promise<string | undefined> {
    const watch = (output: Buffer) => {
      if (ASKS_FOR_CODE.test(String(output)))
        this.link.close(new acp.RequestError(AUTH_REQUIRED, "it asks to sign in"));
    };
    this.child.stdout.on("data", watch);
    const { protocolVersion, agentInfo } = await this.agent
      .request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} })
      .finally(() => this.child.stdout.off("data", watch));
    if (protocolVersion !== acp.PROTOCOL_VERSION)
      throw new Error(`it speaks version ${protocolVersion} of the protocol, and ralph-tui ${acp.PROTOCOL_VERSION}`);
    return agentInfo?.version;
  }

  /** Ends the process, and says what lay behind `error`: how the process had ended, if it had, and its last words. */
  async explain(error: unknown): Promise<string> {
    const hasEnded = this.closed.aborted && (await Promise.race([this.child.exited, delay(DRAIN_MS)]));
    await this.close();
    return hasEnded ? this.exit.ended : this.exit.withLastWords(wordsOf(error));
  }

  async close(): Promise<void> {
    await this.child.end();
    this.link.close();
  }
}

/** The agent's own answer to a request that failed, as opposed to a broken connection. */
export function answerIn(error: unknown): acp.RequestError | undefined {
  return error instanceof acp.RequestError ? error : undefined;
}

export function wantsLogin(error: unknown): boolean {
  return answerIn(error)?.code === AUTH_REQUIRED;
}

/** An error's message, out of the provider's JSON if it is in that, and with any cause that is given beside it. */
export function wordsOf(error: unknown): string {
  const details = z.object({ details: z.string() }).safeParse(answerIn(error)?.data).data?.details;
  const words = [unwrapped(messageOf(error)), details].filter(Boolean).join(": ");
  return oneLine(words).replace(/^Internal error: |\.$/g, "");
}

export interface AgentNames {
  title: string;
  /** What to do about a missing or a refused login. */
  loginRemedy: string;
}

export function notLoggedIn({ title, loginRemedy }: AgentNames, cause: string): string {
  return `${title} is not logged in (${oneLine(cause, 600)}). ${loginRemedy}`;
}

/** Starts an agent in an empty folder, has `look` try it without a prompt, and ends it. Throws a UserError if that fails. */
export async function probe<T>(
  names: AgentNames,
  shell: Shell,
  start: (folder: string) => Child | Promise<Child>,
  look: (connection: Connection, folder: string) => Promise<T>,
): Promise<{ version?: string; found: T }> {
  const { path: folder, remove } = emptyFolder(shell);
  const connection = new Connection(await start(folder));
  const late = delay(PROBE_TIMEOUT_MS, undefined, { signal: connection.closed });
  const looking = async () => ({ version: await connection.initialize(), found: await look(connection, folder) });
  try {
    return await Promise.race([looking(), late.then(() => Promise.reject(new Error("it gave no answer")))]);
  } catch (error) {
    if (wantsLogin(error)) throw new UserError(notLoggedIn(names, wordsOf(error)), EXIT.failed);
    const cause = oneLine(await connection.explain(error), 600);
    const remedy = "Check that it works by itself, is up to date, and speaks the Agent Client Protocol.";
    throw new UserError(`${names.title} did not start: ${cause}\n${remedy}`, EXIT.failed);
  } finally {
    await connection.close();
    remove();
  }
}
