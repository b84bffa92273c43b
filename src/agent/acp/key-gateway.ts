// Stands between an agent and its provider, so that the agent never holds its key. An agent's commands can read all
// that the agent can, so it gets a stand-in, which is exchanged for the key on the way to that provider alone.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../../base/errors.ts";
import { openNetwork } from "../../base/network.ts";
import { oneLine } from "../../base/text.ts";
import type { Environment } from "../../process/shell.ts";
import type { ProviderSettings } from "../../workflow/config.ts";

/** What has become of the agent's requests so far. */
export interface Traffic {
  hasAsked: boolean;
  hasAnswer: boolean;
  /** Why the latest request did not reach the provider, with the remedy. */
  failure?: string;
}

export interface KeyGateway {
  port: number;
  /** What the agent gets: the gateway's address, and a stand-in for each key. They are worthless once it has closed. */
  variables: Environment;
  traffic: Traffic;
  close(): void;
}

/** The only places where a stand-in is exchanged. A provider may repeat what it finds in any other. */
const KEY_HEADERS = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];
/** The headers that describe one connection, or a body as it travelled on that. */
const OF_CONNECTION = ["host", "connection", "keep-alive", "upgrade", "expect", "transfer-encoding", "content-length"];

/** Starts a gateway to `provider` on the loopback. `keys` are the variables that the agent signs in with. */
export async function openKeyGateway(provider: ProviderSettings, keys: Environment): Promise<KeyGateway> {
  const { origin, pathname } = new URL(provider.url);
  const pairs = Object.entries(keys).flatMap(([name, key]) => (key ? { name, key, standIn: randomUUID() } : []));
  const withKeys = (text: string) => pairs.reduce((all, { key, standIn }) => all.replace(standIn, () => key), text);
  const withStandIns = (text: string) => pairs.reduce((all, { key, standIn }) => all.replaceAll(key, standIn), text);
  const network = openNetwork();
  const traffic: Traffic = { hasAsked: false, hasAnswer: false };

  async function passOn(request: IncomingMessage, response: ServerResponse): Promise<void> {
    traffic.hasAsked = true;
    const gone = new AbortController();
    response.once("close", () => gone.abort());
    const asked = new URL(request.url ?? "/", origin);
    const headers = Object.entries(request.headers)
      .filter(([name]) => !OF_CONNECTION.includes(name) && name !== "accept-encoding")
      .map(([name, value]): [string, string] => [name, KEY_HEADERS.includes(name) ? withKeys(`${value}`) : `${value}`]);
    const body = await buffer(request);
    const answer = await network.fetch(origin + asked.pathname + asked.search, {
      method: request.method,
      headers,
      body: body.length > 0 ? body : undefined,
      // A redirect must not take the key to another host.
      redirect: "manual",
      signal: gone.signal,
    });
    traffic.hasAnswer = true;
    traffic.failure = undefined;

    for (const [name, value] of answer.headers)
      if (!OF_CONNECTION.includes(name) && name !== "content-encoding") response.setHeader(name, withStandIns(value));
    response.writeHead(answer.status);
    // A refusal may quote the key.
    if (!answer.ok || !answer.body) response.end(withStandIns(await answer.text()));
    else await pipeline(answer.body, response);
  }

  const server = createServer((request, response) =>
    passOn(request, response).catch((error) => {
      if (response.headersSent || response.destroyed) return void response.destroy();
      const cause = oneLine(withStandIns(messageOf(error.cause ?? error)), 200);
      const message = `${origin} could not be reached: ${cause} (check the network, and \`provider.url\` in ralph.yaml)`;
      traffic.failure = message;
      response.writeHead(502, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    variables: {
      ...Object.fromEntries(pairs.map(({ name, standIn }) => [name, standIn])),
      [provider.variable]: `http://127.0.0.1:${port}${pathname.replace(/\/$/, "")}`,
    },
    traffic,
    close() {
      server.close().closeAllConnections();
      void network.close();
    },
  };
}
