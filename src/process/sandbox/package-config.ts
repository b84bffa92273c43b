// Reads the user's package configuration: for the registries and the proxy that it names, and for a copy without logins.

import { isAbsolute, join } from "node:path";
import { tryReadText } from "../../base/files.ts";
import type { Environment } from "../child.ts";
import type { UserFolders } from "./user-folders.ts";

const IN_HOME = [
  ".npmrc",
  ".yarnrc",
  ".yarnrc.yml",
  ".bunfig.toml",
  ".config/pnpm/rc",
  ".cargo/config.toml",
  ".cargo/config",
  ".config/pip/pip.conf",
  ".pip/pip.conf",
  ".config/uv/uv.toml",
  ".condarc",
  ".config/go/env",
  ".gemrc",
  ".m2/settings.xml",
];
const IN_PROJECT = [".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", ".cargo/config.toml", "uv.toml"];
const IN_SYSTEM = ["/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc", "/etc/pip.conf"];

/** Matches the variables that name a registry. */
export const REGISTRY_VARIABLE =
  /^((npm_config|yarn(_npm)?|corepack_npm|bun_config)_registry(_server)?|(pip|uv)_(extra_|default_)?index(_url)?|goproxy|cargo_registries_\w+_index|rustup_dist_server)$/i;

const ADDRESS = /https?:\/\/[^\s"'<>,|]+/g;
const COMMENT = /^\s*[#;]/;
/** Matches a line that sets a login, also within an inline table. */
const LOGIN = /(auth|authident|token|password|secret|username|\bkey|keyfile)["']?\s*[=:\s]/i;
const PROXY_SETTING = /^\s*"?(?:https?[-_.]?)?proxy"?\s*[=:\s]\s*"?(https?:\/\/[^\s"]+)/im;
const CERTIFICATES = /^\s*(?:cafile|cainfo|cert|httpsCaFilePath)\s*[=:\s]\s*"?(\/[^"\r\n]+)/gim;
const CERTIFICATE_VARIABLE = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|PIP_CERT|\w+_(CA_BUNDLE|CAINFO|CAFILE))$/i;
const MAVEN_PRIVATE = /<!--.*?-->|<(servers|proxies|properties)>.*?<\/\1>/gs;

export interface PackageConfig {
  /** The files for a story's home, by their place in it. */
  files: Record<string, string>;
  registries: URL[];
  /** The user's proxy variables. Without any, the proxy that a file names stands in. */
  proxies: Environment;
  /** The files of certificates that the configuration names. */
  certificates: string[];
}

/** `checkout` is the operator's. A worktree's own configuration allows nothing, since an agent can write it. */
export function readPackageConfig(user: UserFolders, checkout: string, env: Environment): PackageConfig {
  const read = (path: string) => tryReadText(path) ?? "";
  const own = IN_HOME.map((place) => [place, read(user.find(place))] as const).filter(([, text]) => text !== "");
  const others = [...IN_PROJECT.map((name) => join(checkout, name)), ...IN_SYSTEM].map(read);
  const texts = [...own.map(([, text]) => text), ...others];
  const valuesOf = (names: RegExp) =>
    Object.entries(env).flatMap(([name, value = ""]) => (names.test(name) ? value : []));
  // An XML file's attributes name schemas.
  const settings = texts.map((text) => withoutLogins(text).replace(/<\w+\s[^>]*>/g, ""));

  const hasVariables = valuesOf(/^(https?|all)_proxy$/i).some(Boolean);
  const named = env.npm_config_https_proxy || env.npm_config_proxy || PROXY_SETTING.exec(texts.join("\n"))?.[1];
  return {
    files: Object.fromEntries(own.map(([place, text]) => [place, withoutLogins(text)])),
    registries: ([...settings, ...valuesOf(REGISTRY_VARIABLE)].join("\n").match(ADDRESS) ?? []).flatMap(
      (url) => URL.parse(url) ?? [],
    ),
    proxies: hasVariables ? env : { ...env, all_proxy: named },
    certificates: [
      ...[...texts.join("\n").matchAll(CERTIFICATES)].map(([, path = ""]) => path.trim()),
      ...valuesOf(CERTIFICATE_VARIABLE).filter(isAbsolute),
    ],
  };
}

/** Takes comments, logins and proxies out of a configuration file. */
function withoutLogins(text: string): string {
  const lines = withoutUserInfo(text.replace(MAVEN_PRIVATE, "")).split("\n");
  const isPrivate = (line: string) => LOGIN.test(line.replace(ADDRESS, "")) || PROXY_SETTING.test(line);
  return lines.filter((line) => !COMMENT.test(line) && !isPrivate(line)).join("\n");
}

/** Takes the name and password out of every web address in a text. */
export function withoutUserInfo(text: string): string {
  return text.replace(/(https?:\/\/)[^\s/"']*@/g, "$1");
}
