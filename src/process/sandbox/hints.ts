// Tells from a failed command whether the sandbox was in its way, and names the key that would allow it. A hint needs
// more than the output's words: the file must exist outside, the port be served there, the proxy have refused.

import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { unlessItFails } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import { plain } from "../../base/text.ts";
import type { SandboxConfig } from "../../workflow/config.ts";
import { accessTo, type Layout } from "./confiner.ts";
import type { Refusal, Target } from "./hosts.ts";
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
  refusals: (Target & { why: Refusal })[];
}

const MOST_HINTS = 4;
const SEARCHED_AT_END = 100_000;
const NOT_WRITABLE = /EROFS|read-only file system|EPERM|operation not permitted/i;
const NOT_FOUND = /ENOENT|no such file|not found|cannot find|does not exist|EPERM|operation not permitted/i;
const NOT_SERVED = /ECONNREFUSED|connection refused|(could ?n[o']t|failed to|can't|unable to) (connect|reach)/i;
const NO_NETWORK =
  /EAI_AGAIN|ENOTFOUND|ENETUNREACH|network is unreachable|(could ?n[o']t|unable to) resolve|name resolution|UnknownHost/i;
const NO_DOCKER = /docker\.sock|docker daemon|docker environment|container runtime strategy/i;
const NO_LOGIN = /\bE401\b|ENEEDAUTH|401 Unauthorized|no token found/i;

type Finder = (output: string, circumstances: Circumstances) => string[];

const FINDERS: Finder[] = [
  (_, { refusals }) =>
    refusals.flatMap(({ host, port, why }) => {
      if (why === "not allowed") return `${host} is not an allowed host. \`sandbox.hosts: [${host}]\` would allow it.`;
      const remedy = `For a server of yours, use localhost and \`sandbox.host_ports: [${port}]\`.`;
      return why === "local" ? `${host} leads to this machine or its link, which stays closed. ${remedy}` : [];
    }),
  (output) =>
    NO_DOCKER.test(output) ? ["Docker cannot be reached. Commands that need it take `sandbox.mode: off`."] : [],
  (output, circumstances) =>
    pathsOn(output, NOT_WRITABLE, circumstances).flatMap((path) => {
      const { closed, layout, user } = circumstances;
      if (accessTo(path, layout) === "writable" || !existsSync(dirname(path))) return [];
      if (closed.some((folder) => isInside(folder, path)))
        return `${path} belongs to the operator or the loop, and no story may write it.`;
      const folder = existsSync(path) || dirname(path) === user.home ? path : dirname(path);
      return `${path} cannot be written. \`sandbox.write: [${shown(folder, user)}]\` would allow it.`;
    }),
  (output, circumstances) =>
    pathsOn(output, NOT_FOUND, circumstances).flatMap((path) => {
      if (accessTo(path, circumstances.layout) !== "hidden" || !existsSync(path)) return [];
      return `${path} is hidden. \`sandbox.read: [${shown(path, circumstances.user)}]\` would show it.`;
    }),
  (output, { config }) => {
    const numbers = new Set(linesOn(output, NOT_SERVED).flatMap((line) => line.match(/\b\d{4,5}\b/g) ?? []));
    const ports = numbers.size > 0 ? servedPorts().filter((port) => numbers.has(String(port))) : [];
    return ports
      .filter((port) => !config.hostPorts.includes(port))
      .map(
        (port) =>
          `Port ${port} is served outside, but localhost is private. \`sandbox.host_ports: [${port}]\` would let it in.`,
      );
  },
  (output, { config }) => {
    if (!NO_NETWORK.test(output)) return [];
    return config.network === "none"
      ? ["There is no network. `sandbox.network: registries` would allow package registries."]
      : ["The only way out is the proxy in HTTPS_PROXY. A program that cannot use one takes `sandbox.mode: off`."];
  },
  (output, { withheld }) =>
    withheld
      .filter((name) => output.includes(name))
      .map((name) => `${name} is withheld as a secret. \`sandbox.env: [${name}]\` would pass it on.`),
  (output) =>
    NO_LOGIN.test(output)
      ? ["Logins to registries are withheld. `sandbox.read: [~/.npmrc]`, or the like for your tool, would show one."]
      : [],
];

/** Returns what to tell the agent and the operator of a command that failed with this output, if anything. */
export function hintFor(output: string, circumstances: Circumstances): string | undefined {
  const text = plain(output.slice(-SEARCHED_AT_END));
  const hints = [...new Set(FINDERS.flatMap((find) => find(text, circumstances)))].slice(0, MOST_HINTS);
  if (hints.length === 0) return undefined;
  return `The sandbox may be why this failed. ${hints.join(" ")} Only the operator can change that, in ralph.yaml.`;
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
  const table = ["tcp", "tcp6"].map((name) => unlessItFails(() => readFileSync(`/proc/net/${name}`, "utf8"))).join("");
  return [...table.matchAll(/:([0-9A-F]{4}) 0+:0000 0A /g)].map(([, port = ""]) => Number.parseInt(port, 16));
}
