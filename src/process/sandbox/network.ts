// What one shell's commands can reach of the network, for as long as that shell is open.

import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import type { AddressInfo, Server, Socket } from "node:net";
import { join } from "node:path";
import type { SandboxConfig } from "../../workflow/config.ts";
import { BROWSER_CHATTER, type HostRules, hostOf, isLocal, matchesHost, REGISTRIES, routeTo } from "./hosts.ts";
import type { PackageConfig } from "./package-config.ts";
import { type FailedRequest, portServer, proxyServer } from "./proxy.ts";
import { openWayIn } from "./way-in.ts";

/** The proxy's port on a private loopback: below those that the system hands out, and not one that servers favour. */
const PROXY_PORT = 31280;
/** A command has no right to listen below this port, and so neither has the relay. */
const FIRST_PORT = 1024;

export interface NetworkOptions {
  config: SandboxConfig;
  packages: PackageConfig;
  /** Where to put `sockets/`, for commands with a private loopback. Without it, the proxy listens on the host's. */
  folder?: string;
  /** What the user's permission rules say of a host, if anything. They beat the lists. */
  ruleOn(host: string): "allow" | "ask" | "deny" | undefined;
  /** Puts a host to the operator, until the signal withdraws that. */
  ask(host: string, withdrawn: AbortSignal): Promise<boolean>;
  lookup?: HostRules["lookup"];
  /** Further ports of the host to let in, such as the story's app. */
  reaches?: number[];
  /** Whether a command will be a server that others must reach. */
  serves?: boolean;
}

export interface Network {
  proxyPort?: number;
  /** The port on which such a server must listen, if the loopback is private. The host's port of that number leads there. */
  servedPort?: number;
  /** The ports of the private loopback that lead out or in. */
  ports: number[];
  /** Lets in a further port of the host, for the commands that start from now on. */
  letIn(port: number): Promise<void>;
  /** Returns the requests that did not get through since the last call, one for each host. */
  takeFailures(): FailedRequest[];
  close(): void;
}

/** Starts the proxy, unless `network` is `none`, and a pipe for each of the host's ports that is let in. */
export async function openNetwork(options: NetworkOptions): Promise<Network> {
  const { config, packages, folder } = options;
  const failures = new Map<string, FailedRequest>();
  const closing = new AbortController();
  const rules = {
    allows: allowList(options, closing.signal),
    lookup: options.lookup ?? addressesOf,
    env: packages.proxies,
  };
  const proxy =
    config.network === "none"
      ? undefined
      : proxyServer(
          (target) => routeTo(target, rules),
          (request) => BROWSER_CHATTER.includes(request.host) || failures.set(request.host, request),
        );

  // A registry on this machine is the user's own choice, and is reached like a database.
  const local = proxy ? packages.registries.filter((url) => isLocal(hostOf(url))).map(({ port }) => Number(port)) : [];
  const hostPorts = [...config.hostPorts, ...(options.reaches ?? []), ...local.filter((port) => port >= FIRST_PORT)];
  const listeners = new Listeners(folder && join(folder, "sockets"));
  const ports: number[] = [];
  async function listen(server: Server, port: number, name = String(port)): Promise<void> {
    if (folder) ports.push(port);
    await listeners.add(server, name);
  }
  async function letIn(port: number): Promise<void> {
    if (folder && !ports.includes(port)) await listen(portServer(port), port);
  }

  const wayIn = folder && options.serves ? await openWayIn() : undefined;
  if (wayIn) await listen(wayIn.server, wayIn.port, `in-${wayIn.port}`);
  if (proxy) await listen(proxy, PROXY_PORT);
  for (const port of hostPorts) await letIn(port);
  return {
    proxyPort: proxy && (folder ? PROXY_PORT : (proxy.address() as AddressInfo).port),
    servedPort: wayIn?.port,
    ports,
    letIn,
    takeFailures() {
      const taken = [...failures.values()];
      failures.clear();
      return taken;
    },
    close() {
      closing.abort();
      wayIn?.close();
      listeners.close();
    },
  };
}

/** Returns the test of a host. Each new one is asked about once, however many requests wait for it. */
function allowList({ config, packages, ruleOn, ask }: NetworkOptions, closing: AbortSignal): HostRules["allows"] {
  const listed = [...REGISTRIES, ...packages.registries.map(hostOf), ...config.hosts];
  const answers = new Map<string, Promise<boolean>>();
  return async (target) => {
    const { host } = target;
    const isListed = config.network === "all" || listed.some((pattern) => matchesHost(pattern, target));
    const unlisted = BROWSER_CHATTER.includes(host) ? "deny" : "ask";
    const action = ruleOn(host) ?? (isListed ? "allow" : unlisted);
    if (action !== "ask") return action === "allow";
    const answer = answers.get(host) ?? ask(host, closing);
    answers.set(host, answer);
    return answer;
  };
}

async function addressesOf(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

/** The servers of one shell. Each listens on a socket in `folder`, or without one on a free port of the host. */
class Listeners {
  private readonly servers: Server[] = [];
  private readonly clients = new Set<Socket>();
  private descriptor?: number;

  constructor(private readonly folder?: string) {}

  async add(server: Server, name: string): Promise<void> {
    const { clients, folder } = this;
    this.servers.push(server);
    server.on("connection", (client) => clients.add(client.once("close", () => clients.delete(client))));
    server.listen(folder ? { path: `${this.shortPathOf(folder)}/${name}` } : { host: "127.0.0.1", port: 0 });
    await once(server, "listening");
  }

  close(): void {
    for (const server of this.servers) server.close();
    for (const client of this.clients) client.destroy();
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }

  /** Makes the folder, and names it by its descriptor. A socket's path must fit in about 100 bytes. */
  private shortPathOf(folder: string): string {
    mkdirSync(folder, { recursive: true });
    this.descriptor ??= openSync(folder, "r");
    return `/proc/self/fd/${this.descriptor}`;
  }
}
