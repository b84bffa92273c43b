// Runs a loop in this process, with its control socket and its notifications.

import { type LoopClients, type LoopOptions, runLoop } from "../../coordinator/loop.ts";
import type { Project } from "../../project/project.ts";
import type { Ending } from "../../workflow/goal.ts";
import { listen } from "../control/server.ts";
import { Bot } from "../discord/bot.ts";
import { NO_TOKEN, openChannel } from "../discord/channel.ts";
import { startNotifier } from "../notify/notifier.ts";

export interface HostedLoopOptions extends Omit<LoopOptions, "env"> {
  /** Gets a warning that comes too late to be an event, since `loop.end` is the last. */
  onLateWarning?(text: string): void;
}

export function runLoopHere(project: Project, options: HostedLoopOptions): Promise<Ending> {
  const { env } = process;
  const notify: LoopClients["notify"] = ({ checkout, paths, shell, recorder, emit, redact }) => {
    const { backlog, agentFolder } = checkout;
    const { discord: config, notify } = project.config;
    const name = backlog.read().project;
    const warn = (text: string) =>
      recorder.live.exit === undefined
        ? emit({ type: "notice", level: "warning", text })
        : options.onLateWarning?.(text);
    const channel = config && openChannel(config.channel, env);
    const bot = channel && new Bot(channel, { config, project: name, backlog, agentFolder, paths, emit, redact, warn });
    const notifier = startNotifier({
      project: name,
      root: project.root,
      webhook: env.RALPH_DISCORD_WEBHOOK,
      command: notify.command,
      bot,
      shell,
      titleOf: (id) => backlog.story(id).title,
      unsent: paths.unsent,
      warn,
    });
    return { ...notifier, chat: bot, notice: config && !bot ? NO_TOKEN : undefined };
  };
  const joinHive: LoopClients["joinHive"] = async (...args) =>
    (await import("../../hive/loop/hive.ts")).joinHive(...args);
  return runLoop(project, { ...options, env }, { listen, notify, joinHive });
}
