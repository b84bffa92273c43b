// One run of one role in one worktree, for a story's stage or for an errand.
import { randomBytes } from "node:crypto";
import type { RunRequest } from "../../agent/backend.ts";
import { paragraphs } from "../../base/text.ts";
import { governingDocs } from "../../project/docs.ts";
import { packageFile } from "../../project/project.ts";
import { loadRole } from "../../project/roles.ts";
import { ensureFolder } from "../../record/paths.ts";
import { readProgress } from "../../record/read.ts";
import type { Config } from "../../workflow/config.ts";
import { NO_USAGE } from "../../workflow/cost.ts";
import { subAgentsOf } from "../../workflow/delegation.ts";
import type { Emit } from "../../workflow/event.ts";
import { TIERS, type Tier } from "../../workflow/models.ts";
import type { Role, RoleName } from "../../workflow/role.ts";
import type { Activity } from "../../workflow/stages.ts";
import type { Story } from "../../workflow/story.ts";
import type { Verdict } from "../../workflow/verdict.ts";
import { noteProgress } from "../apply.ts";
import type { Crew } from "../crew.ts";
import type { Job } from "../workshop.ts";
import { leaveToOperator } from "../worktree/lifecycle.ts";
import { earlierEdits } from "../worktree/operator-edits.ts";
import { commandsIn } from "../worktree/project-commands.ts";
import { type Guard, guardFor } from "./guard.ts";
import { PauseWatch } from "./pause-watch.ts";
import { type Supervised, Supervisor } from "./supervisor.ts";
import { blockedDomains } from "./web-rules.ts";

export interface RunPlan {
  stage: Activity;
  role: RoleName;
  /** The loop's choice of model, which beats the role file's. */
  tier?: Tier;
  /** Absent for an errand. */
  story?: Story;
  /** A run whose agent had finished before the loop was stopped. */
  resumes?: { run: string; verdict?: Verdict };
}

export class AgentRun {
  /** Sorts by time, and says whose run it was. */
  readonly id: string;
  readonly guard: Guard;
  readonly scratch: string;
  verdict?: Verdict;

  private readonly owner: string;
  private readonly request: Omit<RunRequest, "brief">;
  private supervisor?: Supervisor;
  /** An errand does not heed a pause. */
  private watch?: PauseWatch;

  constructor(
    private readonly crew: Crew,
    readonly job: Job,
    private readonly plan: RunPlan,
  ) {
    const { project, paths } = crew.shop;
    const time = new Date().toISOString().replace(/[-:.]/g, "");
    this.owner = job.worktree.branch;
    this.id = plan.resumes?.run ?? `${time}-${this.owner}-${plan.role}-${randomBytes(2).toString("hex")}`;
    this.verdict = plan.resumes?.verdict;
    this.guard = guardFor(crew.shop, job.worktree, this.emit, plan.story);
    this.scratch = ensureFolder(paths, paths.scratch(this.owner));

    const role = loadRole(project.root, plan.role);
    const subAgents = subAgentsOf(role).map((name) => loadRole(project.root, name));
    this.request = {
      role,
      model: modelOf(project.config, role, plan.tier),
      docs: governingDocs(project).text,
      story: plan.story?.id,
      worktree: job.worktree.path,
      scratch: this.scratch,
      checks: commandsIn(crew.shop, job.worktree).checks,
      templates: packageFile("templates", "scaffold"),
      subAgents: Object.fromEntries(
        subAgents.map((role) => [role.name, { role, model: modelOf(project.config, role) }]),
      ),
      blockedDomains: blockedDomains(this.guard.rules),
    };
  }

  /** Not a spread: on Node 20 one that adds keys makes a new hidden class for each event. */
  readonly emit: Emit = (event) => this.crew.shop.emit(Object.assign({}, event, { story: this.owner, run: this.id }));

  /** All that the agent read and wrote, without its system prompt and what stayed in its own sub-agents. */
  get keptBytes(): number {
    return this.supervisor?.keptBytes ?? 0;
  }

  /** Does `steps` between the events that open and close the stage. `inWords` says what came of them. */
  async asStage<T>(steps: () => Promise<T>, inWords: (result: T) => string): Promise<T> {
    const { stage, role } = this.plan;
    const { failedAttempts, cost: storyCost } = readProgress(this.crew.shop.paths, this.owner);
    const startedAt = Date.now();
    let result: string | undefined;
    this.emit({ type: "stage.start", stage, role, model: this.request.model, attempt: failedAttempts + 1, storyCost });
    if (this.plan.story) this.watch = new PauseWatch(this.job, this.crew.pace);
    this.job.afterCommand = async () => this.watch?.afterCommand();
    try {
      const outcome = await steps();
      result = inWords(outcome);
      return outcome;
    } finally {
      this.watch?.close();
      if (this.watch) await leaveToOperator(this.crew.shop, this.job.worktree);
      const { cost = 0, usage = NO_USAGE } = this.supervisor ?? {};
      result ??= this.job.signal.aborted ? "interrupted" : "could not go on";
      this.emit({
        type: "stage.end",
        stage,
        role,
        result,
        verdict: this.verdict,
        cost,
        usage,
        ms: Date.now() - startedAt,
      });
    }
  }

  /** The same for an errand, which ends with its agent. */
  asErrand(steps: () => Promise<Supervised>): Promise<Supervised> {
    return this.asStage(steps, (result) => (result.kind === "verdict" ? result.verdict.verdict : "no verdict"));
  }

  async agent(given: string): Promise<Supervised> {
    const brief = paragraphs(given, earlierEdits(this.job.worktree));
    const { shop } = this.crew;
    const { story, role } = this.plan;
    const goal = story && {
      title: story.title,
      description: story.description,
      acceptance: story.acceptance,
      notes: story.notes,
    };
    this.emit({ type: "stage.briefed", brief, goal });
    const supervisor = new Supervisor(this.crew, {
      id: this.owner,
      run: this.id,
      role,
      worktree: this.job.worktree.path,
      emit: this.emit,
      guard: this.guard,
      signal: this.job.signal,
      watch: this.watch,
      spentBefore: readProgress(shop.paths, this.owner).cost,
      onSpend: (more) =>
        noteProgress(shop, this.owner, ({ cost, totalCost }) => ({ cost: cost + more, totalCost: totalCost + more })),
    });
    this.supervisor = supervisor;
    const start = () => supervisor.run({ ...this.request, brief });
    const result = await (this.watch ? this.watch.during(start) : start());
    if (result.kind === "verdict") this.verdict = result.verdict;
    return result;
  }
}

function modelOf({ models }: Config, role: Role, tier?: Tier): string {
  const wanted = tier ?? role.model ?? "sonnet";
  const named = TIERS.find((each) => each === wanted);
  return named ? models[named] : wanted;
}
