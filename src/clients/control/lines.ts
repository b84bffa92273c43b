// The control socket's protocol: one JSON value a line, in both directions.

import type { Socket } from "node:net";
import { parseJson } from "../../base/text.ts";

const LONGEST_MESSAGE = 8_000_000;

/** Calls `listener` with each message that arrives. A line that is not JSON arrives as undefined. */
export function onMessage(socket: Socket, listener: (message: unknown) => void): void {
  let pending = "";
  socket.setEncoding("utf8").on("data", (text: string) => {
    const lines = (pending + text).split("\n");
    pending = lines.pop() ?? "";
    if (pending.length > LONGEST_MESSAGE) socket.destroy();
    for (const line of lines) listener(parseJson(line));
  });
}

export function writeMessage(socket: Socket, message: unknown): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}
