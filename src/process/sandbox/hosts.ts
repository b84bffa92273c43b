// Decides which hosts a story's commands may reach, and by which way. It makes no connection.

import { BlockList, isIP } from "node:net";
import type { Environment } from "../child.ts";

/** The public package registries, with the hosts that they serve their files and toolchains from. */
export const REGISTRIES = `registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com nodejs.org jsr.io npm.jsr.io
  pypi.org files.pythonhosted.org conda.anaconda.org repo.anaconda.com
  crates.io index.crates.io static.crates.io static.rust-lang.org proxy.golang.org sum.golang.org
  repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org
  rubygems.org index.rubygems.org api.nuget.org packagist.org repo.packagist.org repo.hex.pm builds.hex.pm
  pub.dev`.split(/\s+/);

/** What Chromium calls of its own accord, at its start and for each form. No page needs them, so nobody is asked. */
export const BROWSER_CHATTER = ["update.googleapis.com", "content-autofill.googleapis.com"];

/** The addresses that lead to this machine or its link, where a cloud hands out the machine's credentials. */
const LOCAL = new BlockList();
LOCAL.addSubnet("0.0.0.0", 8);
LOCAL.addSubnet("127.0.0.0", 8);
LOCAL.addSubnet("169.254.0.0", 16);
LOCAL.addSubnet("::", 127, "ipv6");
LOCAL.addSubnet("fe80::", 10, "ipv6");
LOCAL.addAddress("fd00:ec2::254", "ipv6");

export interface Target {
  /** In lower case, without brackets or a final dot. */
  host: string;
  port: number;
  /** Whether the client wants a tunnel, as for HTTPS, and not one plain request. */
  isTunnel: boolean;
}

export type Route =
  /** The very addresses that were examined, since a second look-up could give others. */
  { addresses: string[] } | { proxy: URL } | { refused: Refusal };

export type Refusal = "not allowed" | "local" | "unknown";

export interface HostRules {
  /** Whether a host is allowed. It may take as long as the operator does. */
  allows(target: Target): Promise<boolean>;
  lookup(host: string): Promise<string[]>;
  /** The user's own proxy variables. */
  env: Environment;
}

/** Says how to reach a target, or why not. A name is looked up only once it is allowed, as a look-up carries data too. */
export async function routeTo(target: Target, { allows, lookup, env }: HostRules): Promise<Route> {
  const { host } = target;
  if (isLocal(host)) return { refused: "local" };
  if (!(await allows(target))) return { refused: "not allowed" };
  const addresses = isIP(host) ? [host] : await lookup(host).catch(() => []);
  if (addresses.some(isLocal)) return { refused: "local" };
  // Behind a company's proxy, that is often the only one who can resolve a public name.
  const proxy = proxyFor(target, env);
  if (proxy) return { proxy };
  return addresses.length > 0 ? { addresses } : { refused: "unknown" };
}

/** Whether a name or an address stands for this machine or its link by its form alone. */
export function isLocal(host: string): boolean {
  const family = isIP(host);
  return family ? LOCAL.check(host, family === 4 ? "ipv4" : "ipv6") : /(^|\.)localhost$/.test(host);
}

/** The host of a URL, as a `Target` has it. Parsing has turned every spelling of an address into the usual one. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$|\.$/g, "");
}

/** Whether a target fits `example.com`, `*.example.com` or either with `:port`. */
export function matchesHost(pattern: string, { host, port }: Target): boolean {
  const [, name = pattern, onlyPort] = /^([^:]+):(\d+)$/.exec(pattern) ?? [];
  const wanted = name.toLowerCase();
  const isNamed = wanted.startsWith("*.") ? host.endsWith(wanted.slice(1)) : host === wanted;
  return isNamed && (onlyPort === undefined || Number(onlyPort) === port);
}

function proxyFor(target: Target, env: Environment): URL | undefined {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const address = variable(target.isTunnel ? "https_proxy" : "http_proxy") ?? variable("all_proxy");
  const exempt = (variable("no_proxy") ?? "").split(/[\s,]+/).filter(Boolean);
  if (!address || exempt.some((entry) => isExempt(entry, target))) return undefined;
  return URL.parse(address.includes("://") ? address : `http://${address}`) ?? undefined;
}

/** Whether an entry of NO_PROXY covers a target: `*`, a domain with all below it, an address or a range. */
function isExempt(entry: string, target: Target): boolean {
  const [, network = "", bits] = /^([\d.]+)\/([12]?\d|3[0-2])$/.exec(entry) ?? [];
  if (isIP(network)) {
    const range = new BlockList();
    range.addSubnet(network, Number(bits));
    return range.check(target.host);
  }
  const domain = entry.replace(/^\*?\./, "");
  return entry === "*" || matchesHost(domain, target) || matchesHost(`*.${domain}`, target);
}
