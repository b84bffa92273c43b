// The servers through which a story's commands reach anything: a proxy for HTTP, and a pipe to one of the host's ports.

import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { connect, createServer, isIP, type LookupFunction, type Server, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { messageOf } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { hostOf, type Refusal, type Route, type Target } from "./hosts.ts";

type Way = Exclude<Route, { refused: Refusal }>;

/** What a client is told in place of an answer. */
class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const REFUSALS: Record<Refusal, (host: string) => Refused> = {
  "not allowed": (host) => new Refused(403, `The sandbox does not allow ${host} (sandbox.hosts).`),
  local: (host) => new Refused(403, `${host} leads to this machine or its link, which the sandbox keeps closed.`),
  unknown: (host) => new Refused(502, `${host} cannot be resolved.`),
};

/** A request that did not get through. Without a `refusal`, the way was open and the connection failed. */
export interface FailedRequest extends Target {
  refusal?: Refusal;
  message: string;
}

/** Returns a proxy for plain requests and tunnels, which goes only where `route` says. It does not listen yet. */
export function proxyServer(
  route: (target: Target) => Promise<Route>,
  onFailure: (request: FailedRequest) => void = () => {},
): Server {
  /** Finds the way to `url`, and has `go` take it. */
  async function reach<T>(url: URL | null, isTunnel: boolean, go: (target: Target, way: Way) => Promise<T>) {
    if (url?.protocol !== "http:") throw new Refused(400, "This is a proxy: give a whole http address, or CONNECT.");
    const target = { host: hostOf(url), port: Number(url.port || 80), isTunnel };
    const way = await route(target);
    try {
      if ("refused" in way) throw REFUSALS[way.refused](target.host);
      return await go(target, way);
    } catch (error) {
      onFailure({ ...target, refusal: "refused" in way ? way.refused : undefined, message: messageOf(error) });
      throw error;
    }
  }

  // A request may wait for the operator.
  const server = http.createServer({ requestTimeout: 0 }, async (request, response) => {
    try {
      const url = URL.parse(request.url ?? "");
      const answer = await reach(url, false, async (target, way) => {
        const onward = passOn(request, url as URL, target, way);
        response.once("close", () => onward.destroy());
        request.pipe(onward.on("error", () => response.headersSent && response.destroy()));
        return (await once(onward, "response"))[0] as http.IncomingMessage;
      });
      response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
      pipeline(answer, response, () => {});
    } catch (error) {
      response.writeHead(statusOf(error), { "content-type": "text/plain" }).end(`${messageOf(error)}\n`);
    }
  });

  return server.on("connect", async (request: http.IncomingMessage, client: Duplex, head: Buffer) => {
    client.on("error", () => client.destroy());
    const gone = new AbortController();
    client.once("close", () => gone.abort());
    try {
      const url = URL.parse(`http://${request.url}`);
      const onward = await reach(url, true, (target, way) => tunnel(target, way, gone.signal));
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      onward.write(head);
      join(client, onward);
    } catch (error) {
      // The answer stops after its first line. Given a whole refusal, npm connects again and again until it is killed.
      client.end(`HTTP/1.1 ${statusOf(error)} ${oneLine(messageOf(error))}\r\n`);
    }
  });
}

/** Returns a server that passes each connection on to a port of the host's loopback. It does not listen yet. */
export function portServer(port: number): Server {
  return createServer({ allowHalfOpen: true }, (client) =>
    join(client, connect({ host: "loopback", port, lookup: giving(["127.0.0.1", "::1"]), ...ONWARD })),
  );
}

const ONWARD = { allowHalfOpen: true, noDelay: true, autoSelectFamily: true };

function passOn(request: http.IncomingMessage, url: URL, { host, port }: Target, way: Way): http.ClientRequest {
  const { "proxy-authorization": _login, "proxy-connection": _connection, ...rest } = request.headers;
  const options = { method: request.method, headers: { ...rest, host: url.host } };
  const path = url.pathname + url.search;
  return "proxy" in way
    ? throughProxy(way.proxy, { ...options, path: url.origin + path })
    : http.request({ ...options, host, port, path, lookup: giving(way.addresses), agent: false });
}

async function tunnel({ host, port }: Target, way: Way, signal: AbortSignal): Promise<Socket> {
  signal.throwIfAborted();
  if ("addresses" in way) {
    const socket = connect({ host, port, lookup: giving(way.addresses), signal, ...ONWARD });
    await once(socket, "connect");
    return socket;
  }
  const path = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  const asking = throughProxy(way.proxy, { method: "CONNECT", path, headers: { host: path }, signal }).end();
  const [{ statusCode }, socket, head] = (await once(asking, "connect")) as [http.IncomingMessage, Socket, Buffer];
  if (statusCode !== 200) {
    socket.destroy();
    throw new Refused(502, `The proxy ${way.proxy.host} answered ${statusCode} for ${host}.`);
  }
  socket.unshift(head);
  return socket;
}

/** Starts a request to the user's own proxy, with the login in its address. Commands never see that. */
function throughProxy(proxy: URL, options: http.RequestOptions): http.ClientRequest {
  const { protocol, port, username, password } = proxy;
  if (!/^https?:$/.test(protocol)) throw new Refused(502, `The sandbox cannot use a ${protocol}// proxy.`);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const headers = { ...options.headers, ...(username && { "proxy-authorization": `Basic ${login}` }) };
  const host = hostOf(proxy);
  const servername = isIP(host) ? "" : host;
  return (protocol === "https:" ? https : http).request({ ...options, host, port, servername, headers, agent: false });
}

/** A look-up that answers with these addresses. */
function giving(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_host, options, answer) =>
    process.nextTick(() => (options.all ? answer(null, all) : answer(null, addresses[0] ?? "", all[0]?.family)));
}

function join(client: Duplex, onward: Duplex): void {
  client.on("error", () => onward.destroy()).pipe(onward);
  onward.on("error", () => client.destroy()).pipe(client);
  client.once("close", () => onward.end(() => onward.destroy()));
}

function statusOf(error: unknown): number {
  return error instanceof Refused ? error.status : 502;
}
