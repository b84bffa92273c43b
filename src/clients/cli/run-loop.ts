// Runs a loop in this process, with its control socket and its notifications.

import { type LoopClients, type LoopOptions, runLoop } from "../../coordinator/loop.ts";
import type { LockedParts } from "../../coordinator/wiring.ts";
import type { Project } from "../../project/project.ts";
import type { Ending } from "../../workflow/goal.ts";
import { listen } from "../control/server.ts";
import { startNotifier } from "../notify/notifier.ts";

export interface HostedLoopOptions extends Omit<LoopOptions, "env"> {
  /** Gets a warning that comes too late to be an event, since `loop.end` is the last. */
  onAfterword?(text: string): void;
}

export function runLoopHere(project: Project, options: HostedLoopOptions): Promise<Ending> {
  const { env } = process;
  const notify = ({ checkout: { backlog }, shell, recorder, emit }: LockedParts) =>
    startNotifier({
      project: backlog.read().project,
      root: project.root,
      webhook: env.RALPH_DISCORD_WEBHOOK,
      command: project.config.notify.command,
      shell,
      titleOf: (id) => backlog.story(id).title,
      warn: (text) =>
        recorder.live.exit === undefined
          ? emit({ type: "notice", level: "warning", text })
          : options.onAfterword?.(text),
    });
  const joinHive: LoopClients["joinHive"] = async (...args) =>
    (await import("../../hive/loop/hive.ts")).joinHive(...args);
  return runLoop(project, { ...options, env }, { listen, notify, joinHive });
}
