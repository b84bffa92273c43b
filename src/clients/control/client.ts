import { createConnection } from "node:net";
import type { Command, Reply } from "../../workflow/command.ts";
import { onMessage, writeMessage } from "./lines.ts";

export interface Connection {
  /** Sends a command and resolves with its reply. It never rejects: if the loop has gone, the reply says so. */
  send(command: Command): Promise<Reply>;
  /** Resolves when either end closes, so also when the loop dies. */
  closed: Promise<void>;
  close(): void;
}

const GONE: Reply = { ok: false, message: "The loop has stopped." };

/**
 * Connects to a loop's socket. Undefined if no loop listens there, which is the one true test of whether a loop is
 * alive.
 */
export function connect(socketPath: string | undefined): Promise<Connection | undefined> {
  if (!socketPath) return Promise.resolve(undefined);
  const socket = createConnection(socketPath);
  const awaited = new Map<number, (reply: Reply) => void>();
  let sent = 0;

  onMessage(socket, (message) => {
    const { n, reply } = message as { n: number; reply: Reply };
    awaited.get(n)?.(reply);
    awaited.delete(n);
  });
  const closed = new Promise<void>((resolve) => socket.once("close", () => resolve()));
  void closed.then(() => {
    for (const resolve of awaited.values()) resolve(GONE);
  });

  const send = (command: Command) =>
    new Promise<Reply>((resolve) => {
      if (!socket.writable) return resolve(GONE);
      awaited.set(++sent, resolve);
      writeMessage(socket, { n: sent, command });
    });

  return new Promise((resolve) => {
    socket.once("connect", () => resolve({ send, closed, close: () => socket.end() }));
    socket.on("error", () => resolve(undefined));
  });
}
