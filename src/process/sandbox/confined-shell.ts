// A story's shell inside the sandbox. Every command goes through one generated script, whoever starts it.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { isInside } from "../../base/files.ts";
import type { Environment } from "../child.ts";
import { quoted } from "../quoted.ts";
import { INTERPRETER } from "../shell.ts";
import { type Confiner, type Layout, showing } from "./confiner.ts";
import { hintFor } from "./hints.ts";
import { furnishHome } from "./home.ts";
import { openNetwork } from "./network.ts";
import { readPackageConfig } from "./package-config.ts";
import { type GitSettings, makePrivateGit } from "./private-git.ts";
import { discard, makeShellFolder } from "./shell-folders.ts";
import { type Ending, type Place, type SandboxOptions, type StoryShell, storyVariables } from "./story-shell.ts";
import { realOrGiven, UserFolders } from "./user-folders.ts";
import { environmentScript, oddSecretsIn, withheldFrom } from "./variables.ts";
import { viewOf } from "./view.ts";

export interface ConfinedOptions extends SandboxOptions {
  /** The story's own folder, which holds its home and its changes to caches from one shell to the next. */
  folder: string;
  gitSettings: GitSettings;
}

export async function confinedShell(
  confiner: Confiner,
  options: ConfinedOptions,
  place: Place & Required<Pick<Place, "ask">>,
): Promise<StoryShell> {
  const { shell, checkout, secrets, gitSettings: settings } = options;
  const { worktree } = place;
  const { env } = shell;
  const config = options.config();
  const user = new UserFolders(env);
  const packages = readPackageConfig(user, checkout, env);
  const closed = [checkout, place.git.commonDir, options.worktrees, dirname(worktree)].map(realOrGiven);
  const home = join(options.folder, "home");
  const view = viewOf({ config, user, env, closed, packages, git: settings, hasCaches: confiner.isolates, home });

  const folder = makeShellFolder(dirname(options.folder));
  const [tmp, repository, privateLink] = [join(folder, "tmp"), join(folder, "git"), join(folder, "git-link")];
  mkdirSync(tmp);
  const git = makePrivateGit(repository, { worktree, ...place.git }, settings.local);
  writeFileSync(privateLink, `gitdir: ${git.gitDir}\n`);
  const network = await openNetwork({
    ...options,
    ask: place.ask,
    reaches: place.reaches,
    serves: place.serves,
    config,
    packages,
    folder: confiner.isolates ? folder : undefined,
  });

  const bare: Layout = {
    folder,
    hidden: view.hidden,
    readable: [],
    writable: [...view.writable, worktree, home, tmp, repository],
    caches: view.caches.map((path) => ({ path, changes: join(options.folder, "caches", encodeURIComponent(path)) })),
    tmp,
    git: { link: join(worktree, ".git"), privateLink, ...place.git },
    ports: network.ports,
  };
  const layout = showing(bare, [...view.readable, ...git.borrowed, ...(place.readable ?? [])]);
  const surroundings = {
    home,
    tmp: confiner.isolates ? "/tmp" : tmp,
    proxyPort: network.proxyPort,
    passed: config.env,
    secrets,
  };
  const variables: Environment = { ...oddSecretsIn(env, config.env), ...(await storyVariables(place.story)) };

  let wrappers = 0;
  function wrapper(given: string[]): string {
    const alsoReadable = given.map((path) => user.absolute(path));
    const links = { ...view.home.links, ...Object.fromEntries(user.withPlaces(alsoReadable)) };
    furnishHome(options.folder, { ...view.home, links });
    const file = join(folder, `run-${wrappers++}`);
    const lines = [
      // With -p, bash loads no start-up file and no function from the environment while it is still outside.
      `#!${INTERPRETER} -p`,
      ...environmentScript(env, surroundings),
      `set -- ${quoted(INTERPRETER)} -c "\${!#}"`,
      ...confiner.script(showing(layout, alsoReadable)),
    ];
    writeFileSync(file, `${lines.join("\n")}\n`, { mode: 0o700 });
    return file;
  }

  function explain(ending: Ending): string | undefined {
    const withheld = withheldFrom(env, config.env).filter((name) => !secrets.includes(name));
    const hint = hintFor(ending, { config, layout, user, home, closed, withheld, failures: network.takeFailures() });
    if (hint) place.onHint?.(hint);
    return hint;
  }

  let own: string | undefined;
  return {
    variables,
    port: network.servedPort ?? Number(variables.RALPH_PORT),
    confinement: {
      wrapper,
      explain,
      async letIn(port) {
        await network.letIn(port);
        own = undefined;
      },
      tmp,
      locate: (path) => (confiner.isolates ? outsidePathOf(path, layout) : path),
      git: { folder: git.gitDir, variables: confiner.isolates ? {} : { GIT_DIR: git.gitDir } },
    },
    async run(line, given) {
      own ??= wrapper([]);
      const result = await shell.runProgram(own, [line], {
        ...given,
        env: { ...variables, ...given.env },
        leavesNothing: confiner.isolates,
      });
      const hint = explain(result);
      return hint ? { ...result, output: `${result.output.trimEnd()}\n\n${hint}\n`, hint } : result;
    },
    start(line, given) {
      own ??= wrapper([]);
      return shell.start(own, [line], { ...given, env: { ...variables, ...given.env } });
    },
    close() {
      network.close();
      discard(folder);
    },
  };
}

/** Where a path that a command uses lies outside. Only those in its own `/tmp` differ. */
function outsidePathOf(path: string, { hidden, readable, writable, tmp }: Layout): string {
  const whole = normalize(path);
  const isMounted = [...hidden, ...readable, ...writable].some((other) => other !== "/tmp" && isInside(other, whole));
  return isInside("/tmp", whole) && !isMounted ? join(tmp, whole.slice("/tmp".length)) : path;
}
