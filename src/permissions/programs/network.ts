// Requests to this machine are part of testing. Any other host needs approval.
import { basename } from "node:path";
import { asks, type Effect, type Program, touches, unclear, when } from "../effects.ts";
import { UNKNOWN } from "../unknowns.ts";
import { optionsOf } from "./options.ts";

const LOOPBACK = new RegExp(
  String.raw`^(https?://)?(localhost|127(\.\d{1,3}){3}|0\.0\.0\.0|\[::1\])(:[\d${UNKNOWN}]+)?([/?#]|$)`,
  "i",
);

function leaves(where: string): Effect[] {
  return asks("network", `A request to ${where} leaves this machine; only requests to localhost are routine.`);
}

function requests(addresses: string[]): Effect[] {
  return addresses
    .filter((address) => !LOOPBACK.test(address))
    .flatMap((address) => (address.startsWith(UNKNOWN) ? unclear("The address to request") : leaves(address)));
}

const isFile = (path: string) => path !== "-";

const CURL = {
  plain: `-X --request -m --max-time --connect-timeout --retry --retry-delay --retry-max-time -u --user -A --user-agent
    -e --referer -w --write-out -r --range --data-raw --max-redirs --url`,
  sends: "-d --data --data-binary --data-urlencode --json -F --form -H --header",
  reads: "-T --upload-file -b --cookie --cacert",
  writes: "-o --output --output-dir -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr",
  reroutes: "-x --proxy --preproxy --socks5 --resolve --connect-to --unix-socket --abstract-unix-socket -K --config",
};

const curl: Program = (args) => {
  const options = optionsOf(args, Object.values(CURL).join(" "));
  const addresses = [...options.operands, ...options.values("--url")];
  const sent = options.values(CURL.sends).flatMap((data) => /^(?:[\w-]+=)?[@<]([^;]+)/.exec(data)?.[1] ?? []);
  return [
    ...requests(addresses),
    ...when(options.has(CURL.reroutes), leaves("a proxy or socket")),
    ...touches("read", ...[...sent, ...options.values(CURL.reads)].filter(isFile)),
    ...touches("write", ...options.values(CURL.writes).filter(isFile)),
    ...when(options.has("-O --remote-name"), touches("write", ...addresses.map((address) => basename(address)))),
  ];
};

const WGET = {
  plain: "-T --timeout -t --tries --header --method --post-data",
  reads: "--post-file --body-file",
  writes: "-O --output-document -o --output-file -P --directory-prefix",
  reroutes: "-i --input-file -e --execute --config",
};

const wget: Program = (args) => {
  const options = optionsOf(args, Object.values(WGET).join(" "));
  const saved = options.has("-O --output-document --spider")
    ? []
    : options.operands.map((address) => basename(address));
  return [
    ...requests(options.operands),
    ...when(options.has(WGET.reroutes), leaves("an address that the command does not show")),
    ...touches("read", ...options.values(WGET.reads)),
    ...touches("write", ...saved, ...options.values(WGET.writes).filter(isFile)),
  ];
};

export const NETWORK: Record<string, Program> = { curl, wget };
