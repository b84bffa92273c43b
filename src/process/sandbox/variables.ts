// How the environment of a confined command differs from the operator's.

import { join } from "node:path";
import type { Environment } from "../child.ts";
import { quoted } from "../quoted.ts";
import { REGISTRY_VARIABLE, withoutUserInfo } from "./package-config.ts";
import { MOVED_BY } from "./user-folders.ts";

/** Matches the name of a variable that holds a key or a login. Both JavaScript and bash read it, in any letter case. */
const SECRET_NAME =
  "(^|_)(TOKENS?|SECRETS?|KEYS?|APIKEY|PASS|PAT|AUTH|AUTHTOKEN|CREDENTIALS?|WEBHOOK)(_|$)|PASSWORD|PASSWD|PASSPHRASE";
/** git's settings by variable, which it refuses if one of a pair is missing. They often hold a login. */
const GIT_SETTING = "^GIT_CONFIG_(COUNT|KEY_|VALUE_|PARAMETERS)";
const WITHHELD = `${SECRET_NAME}|${GIT_SETTING}`;

/** These name what is out of reach inside. */
const POINTLESS = ["ALL_PROXY", "all_proxy", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "TMP", "TEMP"];
const PROXY_VARIABLES = [
  "HTTP_PROXY",
  "HTTPS_PROXY",
  "http_proxy",
  "https_proxy",
  "YARN_HTTP_PROXY",
  "YARN_HTTPS_PROXY",
];
const NPM_PROXY_VARIABLES = ["npm_config_proxy", "npm_config_https_proxy"];
const NOT_PROXIED = "localhost,.localhost,127.0.0.1,::1,0.0.0.0";

/** The names in `env` that commands do not get. `passed` is `sandbox.env`. */
export function withheldFrom(env: Environment, passed: string[]): string[] {
  return Object.keys(env).filter((name) => new RegExp(SECRET_NAME, "i").test(name) && !passed.includes(name));
}

export interface Surroundings {
  home: string;
  tmp: string;
  proxyPort?: number;
  /** The names to keep although they look like secrets, and those to drop whatever they look like. */
  passed: string[];
  secrets: string[];
}

/**
 * Returns the lines of bash that prepare the environment. They judge the variables that they find, since an agent's own
 * program adds to the operator's. They run before the sandbox starts, whose first process would show the old ones.
 */
export function environmentScript(env: Environment, surroundings: Surroundings): string[] {
  const changes = Object.entries(changesTo(env, surroundings));
  const removed = [...changes.flatMap(([name, value]) => (value === undefined ? name : [])), ...surroundings.secrets];
  const set = changes.flatMap(([name, value]) => (value === undefined ? [] : quoted(`${name}=${value}`)));
  return [
    `withheld=${quoted(WITHHELD)} passed=${quoted(` ${surroundings.passed.join(" ")} `)}`,
    "shopt -s nocasematch",
    'for name in $(compgen -e); do [[ $name =~ $withheld && $passed != *" $name "* ]] && unset "$name"; done',
    `unset ${removed.join(" ")}`,
    `export ${set.join(" ")}`,
  ];
}

/** The names that bash passes on and cannot unset, such as npm's `npm_config_//host/:_authToken`, are dropped here. */
export function oddSecretsIn(env: Environment, passed: string[]): Environment {
  const odd = withheldFrom(env, passed).filter((name) => !/^[A-Za-z_]\w*$/.test(name));
  return Object.fromEntries(odd.map((name) => [name, undefined]));
}

function changesTo(env: Environment, { home, tmp, proxyPort, passed }: Surroundings): Environment {
  const each = (names: string[], value?: string) => Object.fromEntries(names.map((name) => [name, value]));
  const moved = Object.entries(MOVED_BY).filter(([name]) => env[name]);
  const registries = Object.keys(env).filter((name) => REGISTRY_VARIABLE.test(name) && !passed.includes(name));
  const proxy = proxyPort ? `http://127.0.0.1:${proxyPort}` : undefined;
  // Java heeds neither HOME nor the proxy variables.
  const java = [
    ...(/\s/.test(home) ? [] : [`-Duser.home=${home}`]),
    ...(proxy ? ["http", "https"].map((kind) => `-D${kind}.proxyHost=127.0.0.1 -D${kind}.proxyPort=${proxyPort}`) : []),
    "-Daether.connector.http.useSystemProperties=true",
  ];
  return {
    ...each(POINTLESS),
    ...Object.fromEntries(moved.map(([name, place]) => [name, join(home, place)])),
    ...Object.fromEntries(registries.map((name) => [name, withoutUserInfo(env[name] ?? "")])),
    ...each([...PROXY_VARIABLES, ...NPM_PROXY_VARIABLES], proxy),
    ...each(["NO_PROXY", "no_proxy"], NOT_PROXIED),
    ...Object.fromEntries(["MAVEN_OPTS", "GRADLE_OPTS"].map((name) => [name, [env[name], ...java].join(" ").trim()])),
    GRADLE_USER_HOME: join(home, ".gradle"),
    // pnpm would start a store in the worktree, because the usual one is on another mount.
    pnpm_config_store_dir: join(home, ".local/share/pnpm/store"),
    HOME: home,
    TMPDIR: tmp,
  };
}
