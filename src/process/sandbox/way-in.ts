// Leads a port of this machine to a server on a sandbox's private loopback. The sandbox's relay opens each connection
// outwards, ahead of need, since a socket that a command could replace must never be connected to from outside.

import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";

/** Tells the relay that a client has come. */
const GO = "!";

export interface WayIn {
  port: number;
  /** For the relay to connect to. */
  server: Server;
  close(): void;
}

/** Starts listening on a free port of the loopback. */
export async function openWayIn(): Promise<WayIn> {
  const [offered, waiting] = [new Set<Socket>(), new Set<Socket>()];
  const open = new Set<Socket>();
  const pairUp = () => {
    const [[inner], [client]] = [offered, waiting];
    if (!inner || !client) return;
    offered.delete(inner);
    waiting.delete(client);
    inner.write(GO);
    inner.on("close", () => client.destroySoon()).pipe(client);
    client.on("close", () => inner.destroySoon()).pipe(inner);
  };
  const queueIn = (queue: Set<Socket>) =>
    createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      for (const set of [queue, open]) set.add(socket.once("close", () => set.delete(socket)));
      socket.on("error", () => socket.destroy());
      pairUp();
    });

  const outer = queueIn(waiting).listen(0, "127.0.0.1");
  await once(outer, "listening");
  return {
    port: (outer.address() as AddressInfo).port,
    server: queueIn(offered),
    close() {
      outer.close();
      for (const socket of open) socket.destroy();
    },
  };
}
