// The loop's end of the control socket.
import { chmodSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { messageOf, UserError } from "../../base/errors.ts";
import type { Shell } from "../../process/shell.ts";
import { type Command, commandSchema, type Reply } from "../../workflow/command.ts";
import { onMessage, writeMessage } from "./lines.ts";

export interface ControlHandlers {
  /** Carries out a command. `client` identifies the connection. */
  command(command: Command, client: object): Promise<Reply>;
  disconnect(client: object): void;
}

export interface ControlServer {
  socket: string;
  close(): void;
}

/** The longest path of a temporary folder that may hold the socket, whose whole path must fit in about 100 bytes. */
const LONGEST_PARENT = 70;
const envelope = z.object({ n: z.number(), command: z.unknown() });

/** Listens in a new folder that only its owner can enter. If the loop is killed, its next start removes that. */
export async function listen(handlers: ControlHandlers, shell: Shell): Promise<ControlServer> {
  const folder = shell.temporaryFolder("tui-", Buffer.byteLength(tmpdir()) > LONGEST_PARENT ? "/tmp" : tmpdir());
  const path = join(folder.path, "loop.sock");
  const clients = new Set<Socket>();

  const server = createServer((client) => {
    clients.add(client);
    client.on("error", () => client.destroy());
    client.once("close", () => {
      clients.delete(client);
      handlers.disconnect(client);
    });
    onMessage(client, async (message) => {
      const { n, command } = envelope.safeParse(message).data ?? {};
      writeMessage(client, { n, reply: await answer(command, client) });
    });
  });

  async function answer(input: unknown, client: Socket): Promise<Reply> {
    const command = commandSchema.safeParse(input);
    if (!command.success)
      return { ok: false, message: `The loop cannot read this command: ${z.prettifyError(command.error)}` };
    return handlers.command(command.data, client).catch((error) => ({
      ok: false,
      message: messageOf(error),
      exit: error instanceof UserError ? error.exit : undefined,
    }));
  }

  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(path, resolve));
  chmodSync(path, 0o600);

  return {
    socket: path,
    close() {
      server.close();
      for (const client of clients) client.destroySoon();
      folder.remove();
    },
  };
}
