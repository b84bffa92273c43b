// Tells from a command's output whether the sandbox was in its way, and names the key that would allow it. A hint needs
// more than those words: the file must exist outside, the port be served there, the proxy have refused.

import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isInside, tryReadText } from "../../base/files.ts";
import { escapeRegExp, plain } from "../../base/text.ts";
import type { SandboxConfig } from "../../workflow/config.ts";
import { accessTo, type Layout } from "./confiner.ts";
import type { FailedRequest } from "./proxy.ts";
import type { Ending } from "./story-shell.ts";
import type { UserFolders } from "./user-folders.ts";

export interface Circumstances {
  config: SandboxConfig;
  layout: Layout;
  user: UserFolders;
  /** The story's own home. */
  home: string;
  /** The operator's checkout and the loop's folders, which no key is meant to open. */
  closed: string[];
  /** The names of the variables that the command did not get. */
  withheld: string[];
  failures: FailedRequest[];
}

const MOST_HINTS = 4;
const SEARCHED_AT_END = 100_000;
const NOT_WRITABLE = /\b(EROFS|EPERM)\b|read-only file system|operation not permitted/i;
const NOT_FOUND = /\b(ENOENT|EPERM)\b|no such file|not found|cannot find|does not exist|operation not permitted/i;
const NOT_SERVED = /ECONNREFUSED|connection refused|(could ?n[o']t|failed to|can't|unable to) (connect|reach)/i;
const NO_NETWORK =
  /\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|network is unreachable|resolve host|failure in name resolution|UnknownHost/i;
const NO_DOCKER = /docker\.sock|docker daemon|docker environment|container runtime strategy/i;
const NO_LOGIN = /\bE401\b|ENEEDAUTH|401 Unauthorized|no token found/i;

type Finder = (output: string, circumstances: Circumstances) => string[];

/** What the sandbox has surely stopped. That is told whatever the exit code, which `| tail` hides. */
const STOPPED: Finder[] = [refusedHosts, unwritablePaths, closedPorts];
/** What only a failure makes worth telling. */
const SUSPECTED: Finder[] = [unreachedHosts, docker, hiddenPaths, missingNetwork, withheldVariables, registryLogins];

/** Returns what to tell the agent and the operator of a command that has ended, if anything. */
export function hintFor({ ok, output }: Ending, circumstances: Circumstances): string | undefined {
  const text = plain(output.slice(-SEARCHED_AT_END));
  const found = [...STOPPED, ...(ok ? [] : SUSPECTED)].flatMap((find) => find(text, circumstances));
  if (found.length === 0) return undefined;
  const lead = ok ? "The sandbox stopped a part of this." : "The sandbox may be why this failed.";
  const hints = [...new Set(found)].slice(0, MOST_HINTS);
  return `${lead} ${hints.join(" ")} Only the operator can change the sandbox, in ralph.yaml.`;
}

function refusedHosts(_: string, { failures }: Circumstances): string[] {
  return failures.flatMap(({ host, port, refusal }) => {
    if (refusal === "not allowed")
      return `${host} is not an allowed host. \`sandbox.hosts: [${host}]\` would allow it.`;
    const remedy = `For a server of yours, use localhost and \`sandbox.host_ports: [${port}]\`.`;
    return refusal === "local" ? `${host} leads to this machine or its link, which stays closed. ${remedy}` : [];
  });
}

/** A client shows no more of these than that its proxy has failed. */
function unreachedHosts(_: string, { failures }: Circumstances): string[] {
  return failures
    .filter(({ refusal }) => refusal === undefined || refusal === "unknown")
    .map(
      ({ host, message }) => `${host} is allowed, but this machine did not reach it (${message.replace(/\.$/, "")}).`,
    );
}

function unwritablePaths(output: string, circumstances: Circumstances): string[] {
  const { closed, layout, user } = circumstances;
  return pathsOn(output, NOT_WRITABLE, circumstances).flatMap((path) => {
    if (accessTo(path, layout) === "writable" || !existsSync(dirname(path))) return [];
    if (closed.some((folder) => isInside(folder, path)))
      return `${path} belongs to the operator or the loop, and no story may write it.`;
    const folder = existsSync(path) || dirname(path) === user.home ? path : dirname(path);
    return `${path} cannot be written. \`sandbox.write: [${shown(folder, user)}]\` would allow it.`;
  });
}

function hiddenPaths(output: string, circumstances: Circumstances): string[] {
  return pathsOn(output, NOT_FOUND, circumstances)
    .filter((path) => accessTo(path, circumstances.layout) === "hidden" && existsSync(path))
    .map((path) => `${path} is hidden. \`sandbox.read: [${shown(path, circumstances.user)}]\` would show it.`);
}

function closedPorts(output: string, { layout }: Circumstances): string[] {
  const numbers = new Set(linesOn(output, NOT_SERVED).flatMap((line) => line.match(/\b\d{4,5}\b/g) ?? []));
  return (numbers.size > 0 ? servedPorts() : [])
    .filter((port) => numbers.has(String(port)) && !layout.ports.includes(port))
    .map(
      (port) =>
        `Port ${port} is served outside, but localhost is private. \`sandbox.host_ports: [${port}]\` would let it in.`,
    );
}

function missingNetwork(output: string, { config }: Circumstances): string[] {
  if (!NO_NETWORK.test(output)) return [];
  return config.network === "none"
    ? ["There is no network. `sandbox.network: registries` would allow package registries."]
    : ["The only way out is the proxy in HTTPS_PROXY. A program that cannot use one takes `sandbox.mode: off`."];
}

function withheldVariables(output: string, { withheld }: Circumstances): string[] {
  return withheld
    .filter((name) => new RegExp(`\\b${escapeRegExp(name)}\\b`).test(output))
    .map((name) => `${name} is withheld as a secret. \`sandbox.env: [${name}]\` would pass it on.`);
}

function docker(output: string): string[] {
  return NO_DOCKER.test(output) ? ["Docker cannot be reached. Commands that need it take `sandbox.mode: off`."] : [];
}

function registryLogins(output: string): string[] {
  const remedy = "`sandbox.read: [~/.npmrc]`, or the like for your tool, would show one.";
  return NO_LOGIN.test(output) ? [`Logins to registries are withheld. ${remedy}`] : [];
}

function linesOn(output: string, pattern: RegExp): string[] {
  return output.split("\n").filter((line) => line.length < 2000 && pattern.test(line));
}

/** The paths named on the matching lines. One in the story's home stands for the same in the user's. */
function pathsOn(output: string, pattern: RegExp, { home, user }: Circumstances): string[] {
  // A line may start with the path of the program that complains.
  const messages = linesOn(output, pattern).map((line) => line.replace(/^\/\S*\/bin\/[^\s/]+: /, ""));
  const named = messages.flatMap(
    (line) => line.match(/(?<=['"‘`])\/[^'"’`]+(?=['"’`])|(?<=^|[\s(])\/[^\s'"’`:,)]+/g) ?? [],
  );
  return named.map((path) => (isInside(home, path) ? join(user.home, relative(home, path)) : resolve(path)));
}

function shown(path: string, user: UserFolders): string {
  const place = user.placeOf(path);
  return place ? `~/${place}` : path;
}

/** The ports on which something listens outside, as Linux lists them. */
function servedPorts(): number[] {
  const table = ["tcp", "tcp6"].map((name) => tryReadText(`/proc/net/${name}`)).join("");
  return [...table.matchAll(/:([0-9A-F]{4}) 0+:0000 0A /g)].map(([, port = ""]) => Number.parseInt(port, 16));
}
