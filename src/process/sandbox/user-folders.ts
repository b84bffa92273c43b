// What a story's commands get to see of the user's home folder: toolchains and package caches, and no logins.

import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { unlessItFails } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import type { Environment } from "../child.ts";

const list = (text: string) => text.trim().split(/\s+/);

/** Where version managers and installers keep programs. Each entry stops short of any folder that holds a login. */
export const TOOLCHAINS = list(`
  .nvm .fnm .volta .nodenv .bun/bin .bun/install/global .deno/bin .local/share/fnm .local/share/pnpm/global
  .local/share/pnpm/.tools .rustup .cargo/bin .cargo/env go/bin sdk .goenv .pyenv .local/lib .local/pipx
  .local/share/pipx .local/share/uv/python .local/share/uv/tools .local/share/pypoetry .rbenv .rvm .rubies .gem/ruby
  .local/share/gem/ruby .sdkman .jdks .gradle/jdks .dotnet/sdk .dotnet/shared .dotnet/host .dotnet/packs .ghcup .opam
  .asdf .tool-versions .local/share/mise .nix-profile .config/git/ignore .config/git/attributes`);

export const CACHES = list(`
  .npm/_cacache .cache/yarn .yarn/berry/cache .local/share/pnpm/store .cache/node/corepack .cache/node-gyp
  .bun/install/cache .cache/deno .cargo/registry .cargo/git go/pkg/mod .cache/go-build .cache/pip .cache/uv
  .cache/pypoetry/artifacts .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .nuget/packages .cache/composer
  .hex/packages .pub-cache/hosted .cache/ms-playwright .cache/puppeteer .cache/Cypress .cache/pre-commit`);

/** The variables that move something out of its usual place in the home folder, each with that place. */
export const MOVED_BY: Record<string, string> = {
  XDG_CACHE_HOME: ".cache",
  XDG_CONFIG_HOME: ".config",
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
  npm_config_cache: ".npm",
  NPM_CONFIG_CACHE: ".npm",
  npm_config_userconfig: ".npmrc",
  NPM_CONFIG_USERCONFIG: ".npmrc",
  YARN_CACHE_FOLDER: ".cache/yarn",
  COREPACK_HOME: ".cache/node/corepack",
  BUN_INSTALL: ".bun",
  DENO_DIR: ".cache/deno",
  CARGO_HOME: ".cargo",
  RUSTUP_HOME: ".rustup",
  GOPATH: "go",
  GOMODCACHE: "go/pkg/mod",
  GOCACHE: ".cache/go-build",
  PIP_CACHE_DIR: ".cache/pip",
  PIP_CONFIG_FILE: ".config/pip/pip.conf",
  UV_CACHE_DIR: ".cache/uv",
  GRADLE_USER_HOME: ".gradle",
  NUGET_PACKAGES: ".nuget/packages",
  PUB_CACHE: ".pub-cache",
  GIT_CONFIG_GLOBAL: ".gitconfig",
};

/** The variables that name a toolchain. */
const POINTING = list(`JAVA_HOME GOROOT ANDROID_HOME ANDROID_SDK_ROOT NVM_DIR PYENV_ROOT VOLTA_HOME ASDF_DATA_DIR
  VIRTUAL_ENV CONDA_PREFIX PLAYWRIGHT_BROWSERS_PATH`);

/** What the programs in a `bin` folder load from beside it. */
const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "dist", "package.json", "pyvenv.cfg"];

export class UserFolders {
  readonly home: string;
  private readonly givenHome: string;

  constructor(private readonly env: Environment) {
    this.givenHome = resolve(env.HOME || homedir());
    this.home = realOrGiven(this.givenHome);
  }

  /** Where the user has what usually lies at `place` in a home folder. */
  find(place: string): string {
    const [moved] = Object.entries(MOVED_BY)
      .filter(([name, usual]) => isAbsolute(this.env[name] ?? "") && isInside(usual, place))
      .sort(([, a], [, b]) => b.length - a.length);
    return this.absolute(moved ? join(this.env[moved[0]] ?? "", relative(moved[1], place)) : place);
  }

  /** The absolute form of a path that is absolute, or from the home folder with or without `~/`. */
  absolute(path: string): string {
    const whole = resolve(this.home, path.replace(/^~(\/|$)/, ""));
    return isInside(this.givenHome, whole) ? join(this.home, relative(this.givenHome, whole)) : whole;
  }

  /** The place of a path in the home folder, if it is below that. */
  placeOf(path: string): string | undefined {
    return (isInside(this.home, path) && relative(this.home, path)) || undefined;
  }

  /** Those of `paths` that exist below the home folder, each after its place there. */
  withPlaces(paths: string[]): [string, string][] {
    return paths.flatMap((path): [string, string][] => {
      const place = this.placeOf(path);
      return place && existsSync(path) ? [[place, path]] : [];
    });
  }

  /** The folders and files that PATH and its kin lead to within `hidden`, links followed. */
  programsIn(hidden: string[]): string[] {
    const isHidden = (path: string) => hidden.some((folder) => folder !== path && isInside(folder, path));
    const absolutes = (paths: (string | undefined)[]) =>
      paths.flatMap((path) => (path && isAbsolute(path) ? this.absolute(path) : []));
    const folders = absolutes(this.env.PATH?.split(delimiter) ?? []).filter(isHidden);
    const links = folders.flatMap((folder) =>
      (unlessItFails(() => readdirSync(folder, { withFileTypes: true })) ?? [])
        .filter((entry) => entry.isSymbolicLink())
        .map(({ name }) => realOrGiven(join(folder, name))),
    );
    const programs = [...links, process.execPath].map(installationOf);
    const beside = [...folders, ...programs]
      .filter((folder) => basename(folder) === "bin")
      .flatMap((folder) => BESIDE_BIN.map((name) => join(dirname(folder), name)));
    const found = [...folders, ...programs, ...beside, ...absolutes(POINTING.map((name) => this.env[name]))];
    return [...new Set(found)].filter((path) => isHidden(path) && existsSync(path));
  }
}

/** What a program needs of its surroundings: all the packages that it was installed among, its `bin`, or itself. */
function installationOf(program: string): string {
  return (
    /^.*?\/node_modules(?=\/)/.exec(program)?.[0] ?? (basename(dirname(program)) === "bin" ? dirname(program) : program)
  );
}

export function realOrGiven(path: string): string {
  return unlessItFails(() => realpathSync.native(path)) ?? path;
}
