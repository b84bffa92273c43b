// A loop's sandbox: whether it is on, and the shells that it opens for stories.

import { basename, dirname, join } from "node:path";
import { EXIT, UserError } from "../../base/errors.ts";
import type { SandboxConfig, SandboxStatus } from "../../workflow/config.ts";
import type { Confiner } from "./confiner.ts";
import { type GitSettings, readGitSettings } from "./private-git.ts";
import { discard, makeShellFolder } from "./shell-folders.ts";
import { type Place, type SandboxOptions, type StoryShell, unconfinedShell } from "./story-shell.ts";

const FOLDER = ".sandbox";

/** The folder of a worktree's home and caches. It goes when the worktree does. */
export function sandboxFolderOf(worktree: string): string {
  return join(dirname(worktree), FOLDER, basename(worktree));
}

export class Sandbox {
  private readonly mode: SandboxConfig["mode"];
  private probed?: Promise<SandboxStatus>;
  private confiner?: Confiner;
  private git?: { config: SandboxConfig; settings: GitSettings };
  /** The hosts that the operator has allowed once, each as `story host`. That lasts for the story, until the loop ends. */
  private readonly allowed = new Set<string>();
  /** The hints that the operator has had, likewise. A check that fails is run again, and would repeat its own. */
  private readonly hinted = new Set<string>();

  constructor(private readonly options: SandboxOptions) {
    this.mode = options.config().mode;
  }

  /** Says whether stories are confined, after proving it the first time. Throws if it is required and does not work. */
  status(): Promise<SandboxStatus> {
    this.probed ??= this.tryOut();
    return this.probed;
  }

  /** What confined commands are kept from, for the permission policy. Undefined unless `status` has found it on. */
  get bounds(): { hasOwnTmp: boolean; guardsNetwork: boolean } | undefined {
    const { confiner } = this;
    return confiner && { hasOwnTmp: confiner.isolates, guardsNetwork: this.options.config().network !== "all" };
  }

  /** Opens a shell for a story's commands. The caller must close it. */
  async open(place: Place, ownSettings?: GitSettings): Promise<StoryShell> {
    await this.status();
    const { confiner } = this;
    if (!confiner) return unconfinedShell(this.options.shell, place.story);
    const ask = async (host: string, withdrawn: AbortSignal) => {
      const key = `${place.story} ${host}`;
      if (!this.allowed.has(key) && (await place.ask?.(host, withdrawn))) this.allowed.add(key);
      return this.allowed.has(key);
    };
    const onHint = (hint: string) => {
      if (!this.hinted.has(`${place.story} ${hint}`)) place.onHint?.(hint);
      this.hinted.add(`${place.story} ${hint}`);
    };
    const [{ confinedShell }, gitSettings] = await Promise.all([
      import("./confined-shell.ts"),
      ownSettings ?? this.gitSettings(place),
    ]);
    const options = { ...this.options, folder: sandboxFolderOf(place.worktree), gitSettings };
    return confinedShell(confiner, options, { ...place, ask, onHint });
  }

  /** Runs `use` with a shell that is open for that long. */
  async withShell<T>(place: Place, use: (shell: StoryShell) => Promise<T>): Promise<T> {
    const shell = await this.open(place);
    try {
      return await use(shell);
    } finally {
      shell.close();
    }
  }

  /** Runs `use` with a shell in an empty folder, to try a program as a story would run it. */
  async withEmptyFolder<T>(use: (folder: string, shell: StoryShell) => Promise<T>): Promise<T> {
    const parent = makeShellFolder(join(this.options.worktrees, FOLDER));
    const [worktree, gitDir] = [join(parent, "empty"), join(parent, "git")];
    try {
      const init = ["init", "--quiet", "--template=", "--separate-git-dir", gitDir, worktree];
      await this.options.shell.runProgram("git", init, { cwd: parent });
      const place = { story: "trial", worktree, git: { gitDir, commonDir: gitDir } };
      const shell = await this.open(place, await readGitSettings(this.options.shell, worktree));
      return await use(worktree, shell).finally(shell.close);
    } finally {
      discard(parent);
    }
  }

  /** Returns git's settings. They are read again whenever ralph.yaml has been, and not for each command. */
  private async gitSettings({ worktree }: Place): Promise<GitSettings> {
    const config = this.options.config();
    if (this.git?.config !== config)
      this.git = { config, settings: await readGitSettings(this.options.shell, worktree) };
    return this.git.settings;
  }

  private async tryOut(): Promise<SandboxStatus> {
    const { shell, worktrees } = this.options;
    if (this.mode === "off") return { on: false, text: "`sandbox.mode: auto` in ralph.yaml turns it on" };
    const { probe } = await import("./probe.ts");
    const probed = await probe(shell, join(worktrees, FOLDER));
    if ("confiner" in probed) {
      this.confiner = probed.confiner;
      return { on: true, text: described(probed.confiner) };
    }
    if (this.mode === "auto") return { on: false, text: probed.problem, isFault: true };
    throw new UserError(`ralph.yaml has \`sandbox.mode: required\`, but ${probed.problem}`, EXIT.failed);
  }
}

function described({ name, warmsCaches }: Confiner): string {
  return warmsCaches ? name : `${name}; it has no overlays here, so package caches start empty`;
}
