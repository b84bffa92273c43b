// Works out what a story's commands see of this machine, and what their home starts with.

import { existsSync, mkdirSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { unlessItFails } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import type { SandboxConfig } from "../../workflow/config.ts";
import type { Environment } from "../child.ts";
import type { Furnishing } from "./home.ts";
import type { PackageConfig } from "./package-config.ts";
import type { GitSettings } from "./private-git.ts";
import { CACHES, realOrGiven, TOOLCHAINS, type UserFolders } from "./user-folders.ts";

export interface View {
  hidden: string[];
  readable: string[];
  writable: string[];
  caches: string[];
  home: Furnishing;
}

export interface ViewSources {
  config: SandboxConfig;
  user: UserFolders;
  env: Environment;
  /** The operator's checkout and the loop's folders. */
  closed: string[];
  packages: PackageConfig;
  git: GitSettings;
  /** Whether the user's caches can be shown. */
  hasCaches: boolean;
  /** The story's own home. */
  home: string;
}

export function viewOf({ config, user, env, closed, packages, git, hasCaches, home }: ViewSources): View {
  const accountHome = unlessItFails(() => userInfo().homedir);
  // The loop's own socket lies in the temporary folder, and an agent that holds ssh keys may listen anywhere.
  const personal = [user.home, accountHome, "/tmp", env.TMPDIR, env.XDG_RUNTIME_DIR]
    .flatMap((path) => (path && existsSync(path) ? realOrGiven(path) : []))
    .filter((path) => path !== "/");
  const isClosed = (path: string) => closed.some((folder) => folder !== user.home && isInside(folder, path));

  const known = (places: string[]) =>
    places.map((place) => [place, user.find(place)] as const).filter(([, path]) => existsSync(path));
  const [read, write, ownCaches] = [config.read, config.write, config.caches].map((paths) =>
    paths.map((path) => user.absolute(path)),
  ) as [string[], string[], string[]];
  for (const path of write) if (!existsSync(path)) mkdirSync(path, { recursive: true });

  const isGranted = (path: string) => read.includes(path) || write.some((folder) => isInside(folder, path));
  const toolchains = known(TOOLCHAINS).filter(([, path]) => !isGranted(path));
  const usualCaches = hasCaches ? known(CACHES).filter(([, path]) => !isGranted(path)) : [];
  const addedCaches = hasCaches ? ownCaches.filter((path) => existsSync(path)) : [];
  const programs = user.programsIn(personal).filter((path) => !isClosed(path));
  const named = [...packages.certificates, ...git.files].map((path) => user.absolute(path));
  const given = [...toolchains.map(([, path]) => path), ...programs, ...named];

  // A path that leads through a link cannot be mounted on, unless the link is hidden with its folder.
  const mountable = (path: string) => (personal.some((folder) => isInside(folder, path)) ? path : realOrGiven(path));
  return {
    hidden: [...personal, ...closed],
    readable: [...given, ...read].filter((path) => existsSync(path)),
    writable: write.map(mountable),
    caches: [...usualCaches.map(([, path]) => path), ...addedCaches].map(mountable),
    home: {
      links: Object.fromEntries([
        ...toolchains,
        ...usualCaches,
        ...user.withPlaces([...addedCaches, ...read, ...write]),
      ]),
      files: {
        ...packages.files,
        ".config/pnpm/rc": `${packages.files[".config/pnpm/rc"] ?? ""}\nstore-dir=${join(home, ".local/share/pnpm/store")}\n`,
        ".gitconfig": git.global,
      },
    },
  };
}
