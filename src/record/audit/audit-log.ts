// The audit trail: turns the loop's events into run folders, task folders and timelines. No agent is asked to help.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { union } from "../../base/collections.ts";
import { namesIn } from "../../base/files.ts";
import { oneLine } from "../../base/text.ts";
import { describe } from "../../workflow/describe.ts";
import type { Event, EventOf } from "../../workflow/event.ts";
import { subjectOf } from "../../workflow/tool-call.ts";
import { appendLine } from "../append.ts";
import { ensureFolder, type RecordPaths } from "../paths.ts";
import { inspectState } from "../story-store.ts";
import { pruneTranscripts } from "./prune.ts";
import { newRun } from "./run-facts.ts";
import { RunFolder } from "./run-folder.ts";
import { noteBrief, noteDelegated, noteLandmark, noteRun } from "./task-folder.ts";

const OUTPUT_KEPT = 1500;

export class AuditLog {
  private readonly running = new Map<string, RunFolder>();
  /** The end of what each story's running command has printed. */
  private readonly outputs = new Map<string, string>();

  constructor(
    private readonly paths: RecordPaths,
    private readonly transcriptBytes: number,
  ) {}

  write(event: Event): void {
    const { story } = event;
    if (!story) return;
    // Agents may read the timeline, so it gets a stranger's comment by its address alone.
    const words = describe(event.type === "pr.comment" ? { ...event, text: event.url } : event);
    if (words) this.tell(story, event.ts, words);

    switch (event.type) {
      case "story.transition":
      case "story.held":
      case "story.landed":
      case "story.reverted":
        noteLandmark(this.paths, story, event);
        return;
      case "stage.start":
        this.start(event);
        return;
    }
    const folder = this.folderOf(event);
    if (!folder) return;
    if (folder.facts.status === "running") folder.change({ lastSeen: event.ts });
    if (!this.stream(folder, story, event)) this.note(folder, story, event);
  }

  /** Marks the runs that a killed loop left open as crashed. Only the holder of the loop's lock may call it. */
  closeAbandonedRuns(): void {
    const { paths } = this;
    for (const run of namesIn(paths.openRuns)) {
      const folder = RunFolder.find(paths, run);
      if (folder?.facts.status === "running") this.markCrashed(folder);
      if (folder) this.close(folder);
      else rmSync(join(paths.openRuns, run));
    }
  }

  private start({ run, story, stage, role, model, attempt, ts }: EventOf<"stage.start">): void {
    if (!run) return;
    const earlier = RunFolder.find(this.paths, run);
    this.running.set(
      run,
      earlier ?? new RunFolder(this.paths, newRun({ run, story, stage, role, model, attempt }, ts)),
    );
    if (!earlier) return;
    const warning = `Taken up again at ${ts}; until then: ${earlier.facts.result}.`;
    this.markOpen(run);
    earlier.change({ warnings: [...earlier.facts.warnings, warning] });
    earlier.resume(ts);
    this.publish(earlier);
  }

  /** Finds the run that an event belongs to. A command names only its story. A crashed run's work is checkpointed after its folder was closed. */
  private folderOf({ type, run, story }: Event): RunFolder | undefined {
    if (!run) return [...this.running.values()].find(({ facts }) => facts.story === story);
    const comesLate = type === "stage.checkpoint" || type === "notice";
    return this.running.get(run) ?? (comesLate ? RunFolder.find(this.paths, run) : undefined);
  }

  /** Takes the events that come in floods. These only ever append. */
  private stream(folder: RunFolder, story: string, event: Event): boolean {
    if (event.type === "agent.text") folder.hear("says", event.text, Boolean(event.parent));
    else if (event.type === "agent.thinking") folder.hear("thinks", event.text, Boolean(event.parent));
    else if (event.type === "tool.start") folder.call(event.tool, subjectOf(event), Boolean(event.parent));
    else if (event.type === "tool.end" && !event.ok) folder.callFailed(event.output);
    else if (event.type === "check.start") this.outputs.delete(story);
    else if (event.type === "check.output")
      this.outputs.set(story, `${this.outputs.get(story) ?? ""}${event.text}`.slice(-OUTPUT_KEPT));
    else return false;
    return true;
  }

  private note(folder: RunFolder, story: string, event: Event): void {
    const { facts } = folder;
    switch (event.type) {
      case "stage.briefed":
        this.markOpen(facts.run);
        // What the loop points out in a diff is in no event.
        if (facts.stage === "review" || facts.stage === "light")
          folder.change({ warnings: union(facts.warnings, inspectState(this.paths, story).progress.warnings) });
        if (!facts.hasAgent) folder.begin();
        if (event.goal) noteBrief(this.paths, story, facts, event.brief);
        else folder.quote("The agent is told", event.brief);
        noteRun(this.paths, folder.facts, event.goal);
        return;
      case "model.usage":
        folder.spend(event.usage, event.cost);
        folder.save();
        return;
      case "context.delegated":
        if (facts.stage !== "errand") noteDelegated(this.paths, story, event);
        return;
      case "todos.changed":
        if (event.parent) return;
        folder.change({ todos: event.todos });
        this.publish(folder);
        return;
      case "stage.checkpoint":
        folder.change({ commits: union(facts.commits, [event.commit]), files: union(facts.files, event.files) });
        this.tell(story, event.ts, `saved as ${event.commit.slice(0, 7)}: ${oneLine(event.files.join(", "), 300)}`);
        this.publish(folder);
        return;
      case "check.end": {
        const { kind, command, ok } = event;
        const output = ok ? undefined : this.outputs.get(story);
        folder.change({ commands: [...facts.commands, { kind, command, ok, output }] });
        folder.save();
        return;
      }
      case "notice":
        if (event.level === "info") return;
        folder.change({ warnings: union(facts.warnings, [event.text]) });
        this.publish(folder);
        return;
      case "permission.decision":
      case "permission.ask":
      case "permission.answer":
      case "operator.steer": {
        const ruling = describe(event);
        if (!ruling) return;
        folder.change({ rulings: [...facts.rulings, ruling] });
        folder.save();
        return;
      }
      case "stage.end":
        this.running.delete(facts.run);
        this.outputs.delete(story);
        folder.change({ verdict: event.verdict ?? facts.verdict, costUnknown: event.costUnknown ?? facts.costUnknown });
        folder.end("ended", event.result);
        this.close(folder);
    }
  }

  private markCrashed(folder: RunFolder): void {
    const { run, role, story = "", lastSeen } = folder.facts;
    const { underway } = inspectState(this.paths, story);
    const verdict = underway?.run === run ? underway.verdict : undefined;
    const result = `crashed, as the loop was killed ${verdict ? "after" : "before"} the agent gave its verdict`;
    folder.change({ verdict });
    folder.end("crashed", result);
    this.tell(story, new Date().toISOString(), `${role}: ${result}; last heard of at ${lastSeen}`);
  }

  private markOpen(run: string): void {
    writeFileSync(join(ensureFolder(this.paths, this.paths.openRuns), run), "");
  }

  private close(folder: RunFolder): void {
    const { run, hasAgent } = folder.facts;
    this.publish(folder);
    rmSync(join(this.paths.openRuns, run), { force: true });
    if (hasAgent) pruneTranscripts(this.paths, run, this.transcriptBytes);
  }

  private publish(folder: RunFolder): void {
    folder.save();
    noteRun(this.paths, folder.facts);
  }

  private tell(story: string, ts: string, words: string): void {
    appendLine(this.paths, this.paths.timeline(story), `- ${ts} ${words}`);
  }
}
