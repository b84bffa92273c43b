// Says so at once if the base, git's config or ralph.yaml changes while one of a story's commands runs. The loop cannot
// tell whether that was the command or the operator, so it only warns.

import { join } from "node:path";
import { tryReadText } from "../base/files.ts";
import { oneAtATime } from "../base/one-at-a-time.ts";
import { listing, oneLine } from "../base/text.ts";
import { findTip } from "../git/repository.ts";
import type { EventBody } from "../workflow/event.ts";
import { toolsNamed } from "../workflow/tool.ts";
import { subjectOf } from "../workflow/tool-call.ts";
import type { Parts } from "./wiring.ts";

/** How often a long command is looked in on. */
const LOOK_MS = 1000;
const LONGEST_COMMAND = 80;
/** The agents' tools that run the project's code. */
const COMMAND_TOOLS: string[] = toolsNamed("Bash");

interface Snapshot {
  tip?: string;
  gitConfig: string;
  settings: string;
}

interface Running {
  story?: string;
  command: string;
}

export class CommandWatch {
  private readonly running = new Map<string, Running>();
  private readonly inTurn = oneAtATime();
  private last?: Snapshot;
  private timer?: NodeJS.Timeout;

  constructor(private readonly parts: Pick<Parts, "checkout" | "settings" | "moves" | "emit">) {}

  /** Notes which commands are running. Call it with each of the loop's events. */
  onEvent(event: EventBody): void {
    const { story } = event;
    if (event.type === "tool.start" && COMMAND_TOOLS.includes(event.tool))
      this.start(`${story} ${event.id}`, { story, command: subjectOf(event) || event.tool });
    if (event.type === "check.start") this.start(`${story} ${event.command}`, { story, command: event.command });
    if (event.type === "tool.end") this.end((key) => key === `${story} ${event.id}`);
    if (event.type === "check.end") this.end((key) => key === `${story} ${event.command}`);
    // A call that is cut short has no end of its own.
    if (event.type === "stage.end") this.end((key) => key.startsWith(`${story} `));
  }

  /** Resolves once all that was seen so far has been said. */
  settled(): Promise<void> {
    return this.inTurn(async () => {});
  }

  private start(key: string, command: Running): void {
    this.look();
    this.running.set(key, command);
    this.timer ??= setInterval(() => this.look(), LOOK_MS).unref();
  }

  private end(matches: (key: string) => boolean): void {
    const ended = [...this.running.keys()].filter(matches);
    if (ended.length > 0) this.look();
    for (const key of ended) this.running.delete(key);
    if (this.running.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }

  /** Takes a snapshot, and warns of what has changed since the last one if any command ran in between. */
  private look(): void {
    const suspects = [...this.running.values()];
    const taken = this.snapshot().catch(() => undefined);
    void this.inTurn(async () => {
      const [before, now] = [this.last, await taken];
      this.last = now;
      if (!before || !now || suspects.length === 0) return;
      const commands = suspects.map(({ story, command }) => `${story}'s \`${oneLine(command, LONGEST_COMMAND)}\``);
      for (const [what, where] of this.changesBetween(before, now)) {
        const text = `${what} while ${commands.join(" and ")} ran, and the loop did not do that. If it was not you, pause, and look at \`${where}\`.`;
        this.parts.emit({ type: "notice", level: "warning", story: suspects[0]?.story, text });
      }
    });
  }

  private async snapshot(): Promise<Snapshot> {
    const { repository, base } = this.parts.checkout;
    const { commonDir, gitDir, git } = repository;
    const { root } = this.parts.settings.project;
    const { HOME = "", XDG_CONFIG_HOME = join(HOME, ".config"), GIT_CONFIG_GLOBAL } = git.shell.env;
    const global = GIT_CONFIG_GLOBAL
      ? [GIT_CONFIG_GLOBAL]
      : [join(XDG_CONFIG_HOME, "git/config"), join(HOME, ".gitconfig")];
    const gitConfig = [...global, join(commonDir, "config"), join(gitDir, "config.worktree")].map(textOf).join("\n");
    return { gitConfig, settings: textOf(join(root, "ralph.yaml")), tip: await findTip(repository, base) };
  }

  /** Words each change that is not the loop's own, with the command that shows it. */
  private changesBetween(before: Snapshot, now: Snapshot): [what: string, where: string][] {
    const { checkout, moves } = this.parts;
    const { base } = checkout;
    const short = (commit?: string) => commit?.slice(0, 7) ?? "nothing";
    const changes: [string, string][] = [];
    const own = moves.madeBetween(before.tip, now.tip);
    if (!own) changes.push([`${base} moved from ${short(before.tip)} to ${short(now.tip)}`, `git reflog ${base}`]);
    const keys = before.gitConfig === now.gitConfig ? [] : changedKeys(before.gitConfig, now.gitConfig);
    if (keys.length > 0) changes.push([`Git's config changed (${listing(keys)})`, "git config --list --show-origin"]);
    // Following the remote's base brings other people's changes to it.
    const isFollowing = [...(own ?? []), moves.underway].some((move) => move?.kind === "followed");
    if (before.settings !== now.settings && !isFollowing) changes.push(["ralph.yaml changed", "git diff ralph.yaml"]);
    return changes;
  }
}

/** Names the keys whose lines differ, but never a value, which may be a password. The loop itself registers submodules. */
function changedKeys(before: string, after: string): string[] {
  const [was, is] = [entriesOf(before), entriesOf(after)];
  const differing = [...was, ...is].filter(([entry]) => !was.has(entry) || !is.has(entry));
  return [...new Set(differing.map(([, key]) => key))].filter((key) => !key.startsWith("submodule."));
}

/** Maps each line of a config file, together with its section, to its key. A subsection is left out of that, as it may be a URL. */
function entriesOf(config: string): Map<string, string> {
  const entries = new Map<string, string>();
  let header = "";
  for (const line of config.split("\n").map((each) => each.trim())) {
    if (line.startsWith("[")) header = line;
    else if (/^\w/.test(line)) entries.set(header + line, `${/[\w-]+/.exec(header)}.${/[\w-]+/.exec(line)}`);
  }
  return entries;
}

function textOf(file: string): string {
  return tryReadText(file) ?? "";
}
