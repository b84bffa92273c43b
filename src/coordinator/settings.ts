// ralph.yaml and the permission rules as the loop has them. The remedy for a pause is often an edit to these.

import { union } from "../base/collections.ts";
import { unlessItFails } from "../base/errors.ts";
import type { Rules } from "../permissions/rules.ts";
import { loadRules } from "../permissions/rules.ts";
import { readConfig } from "../project/config.ts";
import { commandsFor } from "../project/detect.ts";
import { type Project, topOf } from "../project/project.ts";
import { recordPaths } from "../record/paths.ts";
import type { Config, StageConfig } from "../workflow/config.ts";
import { stageConfigOf } from "../workflow/config.ts";
import type { Settings } from "../workspace/workspace.ts";

export class LoopSettings {
  private current: { project: Project; stageConfig: StageConfig };

  constructor(
    project: Project,
    private readonly fixed: Pick<Settings, "files" | "base" | "trunk">,
    /** The user's own Claude Code folder. */
    private readonly userFolder: string,
  ) {
    this.current = { project, stageConfig: stageConfigOf(project.config) };
  }

  get project(): Project {
    return this.current.project;
  }

  get config(): Config {
    return this.project.config;
  }

  /** Reads ralph.yaml again. What was settled at the start stays, such as the provider and the way of landing. */
  reload(): void {
    const { api, landing, tracker } = this.config;
    const config = { ...readConfig(this.project.root), api, landing, tracker };
    this.current = { project: { ...this.project, config }, stageConfig: stageConfigOf(config) };
  }

  /**
   * Returns the settings for work in a worktree, with the commands that the checkout calls for now. A check that ralph.yaml has
   * gained counts at once, or a story could land that fails it. One that it has lost counts until a person resumes.
   */
  read(): Settings {
    const { project, stageConfig: config } = this.current;
    const { files, base, trunk } = this.fixed;
    const commands = commandsFor(config, project.root);
    const listed = unlessItFails(() => readConfig(project.root).checks) ?? [];
    return { config, commands: { ...commands, checks: union(listed, commands.checks) }, files, base, trunk };
  }

  /** Reads the settings now, and returns a function that gives those until the next reload. */
  follow(): () => Settings {
    let settings = this.read();
    return () => {
      if (settings.config !== this.current.stageConfig) settings = this.read();
      return settings;
    };
  }

  /** Reads the permission rules from every place that holds some. */
  rules(): Rules {
    const { root, config } = this.project;
    return loadRules({
      root: topOf(this.project),
      folder: config.folder,
      config: config.permissions,
      localFile: recordPaths(root).permissions,
      userFolder: this.userFolder,
    });
  }
}
