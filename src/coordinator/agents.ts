// Runs agents, here or through a hive, and is their line to the operator: pauses, asks, steering, and the budget.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Backend } from "../agent/backend.ts";
import { writeAtomically } from "../base/files.ts";
import { keepPictures } from "../record/pictures.ts";
import type { Recorder } from "../record/recorder.ts";
import { AgentRun } from "../stage/agent-run.ts";
import type { RunInput, StageHost } from "../stage/boundary.ts";
import { runStage } from "../stage/run-stage.ts";
import { possibleNeeds } from "../workflow/dependencies.ts";
import type { Fact } from "../workflow/facts.ts";
import type { Outcome } from "../workflow/outcome.ts";
import type { RoleName } from "../workflow/role.ts";
import type { Stage } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import type { StoryContext } from "../workspace/workspace.ts";
import type { Approvals } from "./approvals.ts";
import type { RunBudget } from "./budget.ts";
import type { Hive } from "./hive.ts";
import type { PauseController } from "./pauses.ts";
import type { InputSources } from "./stage-input.ts";
import { runInput, stageInput } from "./stage-input.ts";
import type { Parts } from "./wiring.ts";

interface AgentsParts extends InputSources, Pick<Parts, "workspaces" | "store"> {
  backend: Backend;
  /** With one, stages run on its workers. */
  hive?: Hive;
  budget: RunBudget;
  pauses: PauseController;
  approvals: Approvals;
  recorder: Pick<Recorder, "transcribe">;
  /** Aborted, with an Ending as its reason, to stop all work now. */
  stopping: AbortController;
}

export class Agents {
  /** How to reach each agent that is running, by its story or ad-hoc run. The latest is last. */
  readonly steering = new Map<string, (text: string) => void>();

  constructor(private readonly parts: AgentsParts) {}

  /** Runs one stage of a story, records what it found, and returns its outcome. */
  async runStage(story: Story, stage: Stage, signal: AbortSignal): Promise<Outcome> {
    const { backend, hive, workspaces, checkout, paths } = this.parts;
    const context = await workspaces.open(story.id, stage, signal);
    const input = await stageInput(this.parts, story, stage, context);
    const host = this.hostFor(input, context);
    const { outcome, facts, artifacts, pictures } = await (hive
      ? hive.runStage(input, context, host)
      : runStage(input, context, backend, host));

    for (const [name, text] of Object.entries(artifacts)) context.keep(name, text);
    keepPictures(paths, story.id, pictures);
    this.record(story.id, facts);
    if (outcome.type !== "blocked" || !outcome.requires) return outcome;
    return { ...outcome, requires: possibleNeeds(checkout.backlog.read(), story.id, outcome.requires) };
  }

  /** Prepares a run of `role` outside any story, in an open workspace. */
  adHocRun(role: RoleName, context: StoryContext): AgentRun {
    const input = runInput(this.parts, role, context);
    return new AgentRun({ ...input, activity: "errand" }, context, this.parts.backend, this.hostFor(input, context));
  }

  /** Records what a run has found, and charges its cost to the budget. */
  private record(id: string, facts: Fact[]): void {
    const { budget, store } = this.parts;
    for (const fact of facts) {
      if (fact.type === "spent") budget.charge(fact.cost, id);
      if (fact.type === "spent_unknown") budget.costUnknown = true;
    }
    store.record(id, ...facts);
  }

  private hostFor({ run }: RunInput, { worktree, folders, settings, signal, emit, redact }: StoryContext): StageHost {
    const { budget, pauses, approvals, recorder, stopping } = this.parts;
    const id = worktree.branch;
    return {
      signal,
      emit(event) {
        emit(event);
        if (event.type === "provider.overage")
          emit({ type: "notice", level: "warning", text: budget.startExtraUsage() });
      },
      redact,
      pauses,
      settings,
      rules: () => this.parts.settings.rules(),
      transcribe: (entry) => recorder.transcribe(run, entry),
      ask: (ask, waiting) => approvals.ask(ask, waiting, (event) => emit({ ...event, story: id, run })),
      stopLoop: (ending) => stopping.abort(ending),
      save: async (facts) => this.record(id, facts),
      saveResearch(name, text) {
        mkdirSync(folders.research, { recursive: true });
        writeAtomically(join(folders.research, name), text);
      },
      async admit() {
        const { ending } = budget;
        if (ending) stopping.abort(ending);
        return budget.forStory(id);
      },
      onSteer: (listener) => {
        this.steering.set(id, listener);
        return () => this.steering.delete(id);
      },
    };
  }
}
