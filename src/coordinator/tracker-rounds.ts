// When the backlog is synced with the tracker: on the operator's word, and every so often while a loop runs.

import { setTimeout as delay } from "node:timers/promises";
import { type SyncNote, TrackerSync } from "../backlog/trackers/sync.ts";
import type { Tracker } from "../backlog/trackers/tracker.ts";
import { causeOf, EXIT, UserError } from "../base/errors.ts";
import { oneAtATime } from "../base/one-at-a-time.ts";
import { formatDuration } from "../base/time.ts";
import { Outage } from "../github/gh.ts";
import { awayReason } from "../landing/checkout.ts";
import { standingHolds } from "../record/holds.ts";
import { GitHubTracker } from "./github-tracker.ts";
import type { Parts } from "./wiring.ts";

type TrackerParts = Pick<Parts, "settings" | "checkout" | "paths" | "shell" | "tokens" | "emit" | "redact">;

const NO_TRACKER =
  "No tracker is set. Put `tracker: { github: { label: ralph } }` in ralph.yaml. A loop reads that when it starts.";
/** After each failed round the wait doubles, up to this many times the usual one. */
const MOST_BACKOFF = 16;
const LONGEST_WAIT_MS = 86_400_000;

/** Opens the tracker that ralph.yaml names. */
export function openTracker({ settings, checkout, shell, tokens }: TrackerParts): Promise<Tracker> {
  const { tracker } = settings.config;
  if (!tracker) throw new UserError(NO_TRACKER);
  return GitHubTracker.open({ shell, cwd: checkout.repository.root, env: tokens }, tracker);
}

export class TrackerRounds {
  private readonly inTurn = oneAtATime();
  private readonly warned = new Set<string>();
  private sync?: TrackerSync;
  private failures = 0;

  constructor(private readonly parts: TrackerParts) {}

  /** Runs a round that reads every issue, and returns what came of it. Throws that instead if any of it failed. */
  async onRequest(signal: AbortSignal): Promise<string> {
    const notes: SyncNote[] = [];
    const keep = (note: SyncNote) => {
      notes.push(note);
      if (note.level === "info") this.announce(note);
    };
    const said = (...more: string[]) => this.parts.redact([...notes.map(({ text }) => text), ...more].join("\n"));
    await this.round(keep, signal, true).catch((error) => {
      const wait = error instanceof Outage && error.after > 0 && formatDuration(Math.ceil(error.after / 1000) * 1000);
      const remedy = error instanceof Outage ? ` Run \`ralph-tui sync\` again ${wait ? `in ${wait}` : "later"}.` : "";
      throw new UserError(said(causeOf(error) + remedy), error instanceof UserError ? error.exit : EXIT.failed);
    });
    if (signal.aborted) throw new UserError(said("The sync was stopped. The next one finishes it."), EXIT.failed);
    if (notes.some(({ level }) => level === "error")) throw new UserError(said(), EXIT.failed);
    return said() || "The backlog and the issues agree.";
  }

  /** Runs a round for a loop, which no trouble with the tracker stops. */
  async once(signal: AbortSignal): Promise<void> {
    if (!this.parts.settings.config.tracker || signal.aborted) return;
    try {
      await this.round((note) => this.announce(note), signal);
      this.failures = 0;
    } catch (error) {
      const text = `Issues are not synced for now. ${causeOf(error)}`;
      if (this.failures++ === 0 && !signal.aborted) this.parts.emit({ type: "notice", level: "warning", text });
    }
  }

  /** Runs a round after each wait, until `signal` aborts. */
  async poll(signal: AbortSignal): Promise<void> {
    const { tracker } = this.parts.settings.config;
    while (tracker && !signal.aborted) {
      const wait = Math.min(tracker.poll * Math.min(2 ** this.failures, MOST_BACKOFF), LONGEST_WAIT_MS);
      await delay(wait, undefined, { signal }).catch(() => {});
      if (Number.isFinite(tracker.poll)) await this.once(signal);
    }
  }

  private round(onNote: (note: SyncNote) => void, signal: AbortSignal, isThorough = false): Promise<void> {
    const { settings, checkout, paths, redact } = this.parts;
    const { backlog } = checkout;
    const holds = () => standingHolds(settings.project, backlog.read());
    async function requireBacklog() {
      const away = await awayReason(checkout);
      if (away) throw new UserError(away, EXIT.failed);
    }
    return this.inTurn(async () => {
      this.sync ??= new TrackerSync({
        tracker: await openTracker(this.parts),
        backlog,
        paths,
        holds,
        redact,
        requireBacklog,
      });
      await this.sync.round(onNote, signal, isThorough);
    });
  }

  /** Emits a note. What is amiss is found again in each round, and is said once. */
  private announce({ level, text, story }: SyncNote): void {
    if (this.warned.has(text)) return;
    if (level !== "info") this.warned.add(text);
    this.parts.emit({ type: "notice", level: level === "info" ? "info" : "warning", story, text });
  }
}
