// A loop's sandbox: whether it is on, and the shells that it opens for stories.

import { basename, dirname, join } from "node:path";
import { EXIT, UserError } from "../../base/errors.ts";
import type { SandboxConfig, SandboxStatus } from "../../workflow/config.ts";
import type { Confiner } from "./confiner.ts";
import { type Place, type SandboxOptions, type StoryShell, unconfinedShell } from "./story-shell.ts";

const FOLDER = ".sandbox";

/** The folder of a worktree's home and caches. It goes when the worktree does. */
export function sandboxFolderOf(worktree: string): string {
  return join(dirname(worktree), FOLDER, basename(worktree));
}

export class Sandbox {
  private readonly mode: SandboxConfig["mode"];
  private started?: Promise<{ status: SandboxStatus; confiner?: Confiner }>;
  /** The hosts that the operator has allowed once, each as `story host`. That lasts for the story, until the loop ends. */
  private readonly allowed = new Set<string>();

  constructor(private readonly options: SandboxOptions) {
    this.mode = options.config().mode;
  }

  /** Says whether stories are confined, after proving it the first time. Throws if it is required and does not work. */
  async status(): Promise<SandboxStatus> {
    return (await this.start()).status;
  }

  /** Opens a shell for a story's commands. The caller must close it. */
  async open(place: Place): Promise<StoryShell> {
    const { confiner } = await this.start();
    if (!confiner) return unconfinedShell(this.options.shell, place.story);
    const ask = async (host: string) => {
      const key = `${place.story} ${host}`;
      if (!this.allowed.has(key) && (await place.ask?.(host))) this.allowed.add(key);
      return this.allowed.has(key);
    };
    const { confinedShell } = await import("./confined-shell.ts");
    return confinedShell(confiner, { ...this.options, folder: sandboxFolderOf(place.worktree) }, { ...place, ask });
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

  private start() {
    this.started ??= this.tryOut();
    return this.started;
  }

  private async tryOut(): Promise<{ status: SandboxStatus; confiner?: Confiner }> {
    const { shell, worktrees } = this.options;
    if (this.mode === "off") return { status: { on: false, text: "`sandbox.mode: auto` in ralph.yaml turns it on." } };
    const { probe } = await import("./probe.ts");
    const probed = await probe(shell, join(worktrees, FOLDER));
    if ("confiner" in probed)
      return { status: { on: true, text: described(probed.confiner) }, confiner: probed.confiner };
    if (this.mode === "auto") return { status: { on: false, text: probed.problem } };
    throw new UserError(`ralph.yaml has \`sandbox.mode: required\`, but ${probed.problem}`, EXIT.failed);
  }
}

function described({ name, warmsCaches }: Confiner): string {
  return warmsCaches ? name : `${name}; it has no overlays here, so package caches start empty`;
}
