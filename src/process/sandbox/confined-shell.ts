// A story's shell inside the sandbox. Every command goes through one generated script, whoever starts it.

import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeAll } from "../../base/files.ts";
import { quoted } from "../quoted.ts";
import { INTERPRETER } from "../shell.ts";
import type { Confiner, Layout } from "./confiner.ts";
import { hintFor } from "./hints.ts";
import { furnishHome } from "./home.ts";
import { type NetworkOptions, openNetwork } from "./network.ts";
import { readPackageConfig } from "./package-config.ts";
import { makePrivateGit, readGitSettings } from "./private-git.ts";
import { type Place, type SandboxOptions, type StoryShell, storyVariables } from "./story-shell.ts";
import { realOrGiven, UserFolders } from "./user-folders.ts";
import { environmentScript, oddSecretsIn, withheldFrom } from "./variables.ts";
import { viewOf } from "./view.ts";

/** `options.folder` is the story's own, which holds its home and its changes to caches from one shell to the next. */
export async function confinedShell(
  confiner: Confiner,
  options: SandboxOptions & { folder: string },
  place: Place & Pick<NetworkOptions, "ask">,
): Promise<StoryShell> {
  const { shell, checkout, secrets } = options;
  const { worktree } = place;
  const { env } = shell;
  const config = options.config();
  const user = new UserFolders(env);
  const packages = readPackageConfig(user, checkout, env);
  const [settings, ours] = await Promise.all([readGitSettings(shell, worktree), storyVariables(place.story)]);
  const closed = [checkout, place.git.commonDir, options.worktrees, dirname(worktree)].map(realOrGiven);
  const home = join(options.folder, "home");
  const view = viewOf({ config, user, env, closed, packages, git: settings, hasCaches: confiner.isolates, home });
  furnishHome(options.folder, view.home);

  const folder = mkdtempSync(join(options.folder, "shell-"));
  const [tmp, repository, privateLink] = [join(folder, "tmp"), join(folder, "git"), join(folder, "git-link")];
  mkdirSync(tmp);
  const git = makePrivateGit(repository, { worktree, ...place.git }, settings.local);
  writeFileSync(privateLink, `gitdir: ${git.gitDir}\n`);
  const network = await openNetwork({
    ...options,
    ...place,
    config,
    packages,
    folder: confiner.isolates ? folder : undefined,
  });

  const layout: Layout = {
    folder,
    hidden: view.hidden,
    readable: [...view.readable, ...git.borrowed, ...(place.readable ?? [])],
    writable: [...view.writable, ...(place.writable ?? []), worktree, home, tmp, repository],
    caches: view.caches.map((path) => ({ path, changes: join(options.folder, "caches", encodeURIComponent(path)) })),
    tmp,
    git: { link: join(worktree, ".git"), privateLink, ...place.git },
    ports: network.ports,
  };
  const surroundings = {
    home,
    tmp: confiner.isolates ? "/tmp" : tmp,
    proxyPort: network.proxyPort,
    passed: config.env,
    secrets,
  };
  const variables = { ...oddSecretsIn(env, config.env), ...ours };

  let wrappers = 0;
  function wrapper(alsoReadable: string[]): string {
    const file = join(folder, `run-${wrappers++}`);
    const lines = [
      // With -p, bash loads no start-up file and no function from the environment while it is still outside.
      `#!${INTERPRETER} -p`,
      ...environmentScript(env, surroundings),
      `set -- ${quoted(INTERPRETER)} -c "$1"`,
      ...confiner.script({ ...layout, readable: [...layout.readable, ...alsoReadable] }),
    ];
    writeFileSync(file, `${lines.join("\n")}\n`, { mode: 0o700 });
    return file;
  }

  function explain(output: string): string | undefined {
    const withheld = withheldFrom(env, config.env);
    const hint = hintFor(output, { config, layout, user, home, closed, withheld, refusals: network.takeRefusals() });
    if (hint) place.onHint?.(hint);
    return hint;
  }

  let own: string | undefined;
  return {
    variables,
    confinement: {
      wrapper,
      explain,
      tmp,
      hasOwnTmp: confiner.isolates,
      guardsNetwork: config.network !== "all",
      gitDir: git.gitDir,
    },
    async run(line, given) {
      own ??= wrapper([]);
      const result = await shell.runProgram(own, [line], { ...given, env: { ...variables, ...given.env } });
      if (result.ok) network.takeRefusals();
      const hint = result.ok ? undefined : explain(result.output);
      return hint ? { ...result, output: `${result.output.trimEnd()}\n\n${hint}\n`, hint } : result;
    },
    close() {
      network.close();
      removeAll(folder);
    },
  };
}
