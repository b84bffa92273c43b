// One run of one role in one workspace, for a story's stage or ad hoc.

import { join } from "node:path";
import type { Backend, RunRequest } from "../agent/backend.ts";
import { packageFile } from "../base/files.ts";
import { paragraphs, plain } from "../base/text.ts";
import { committable } from "../git/repository.ts";
import { matchesTool } from "../permissions/rule.ts";
import type { Rules } from "../permissions/rules.ts";
import { blockedDomains, hostCall } from "../permissions/web-rules.ts";
import type { Sandbox } from "../process/sandbox/sandbox.ts";
import type { StoryShell } from "../process/sandbox/story-shell.ts";
import { NO_USAGE } from "../workflow/cost.ts";
import { governingText } from "../workflow/documents.ts";
import type { Emit } from "../workflow/event.ts";
import type { Tier } from "../workflow/models.ts";
import type { Role, RoleName } from "../workflow/role.ts";
import type { Activity } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import { isRepeatedBy, type ToolName } from "../workflow/tool.ts";
import type { Verdict } from "../workflow/verdict.ts";
import { earlierEdits, leaveToOperator } from "../workspace/operator-edits.ts";
import { commandsIn } from "../workspace/project-commands.ts";
import { withStoryShell } from "../workspace/story-shell.ts";
import type { StoryContext, Workspace } from "../workspace/workspace.ts";
import { makeScratch, projectFolderOf, scratchOf } from "../workspace/workspace.ts";
import type { AppNews } from "./app.ts";
import type { RunInput, StageHost } from "./boundary.ts";
import { agentFor } from "./casting.ts";
import { withMcp } from "./mcp.ts";
import { PauseWatch } from "./pause-watch.ts";
import { ResearchReports } from "./research.ts";
import { RunPolicy } from "./run-policy.ts";
import { StageLog } from "./stage-log.ts";
import type { Supervised } from "./supervisor.ts";
import { Supervisor } from "./supervisor.ts";
import { TryoutLog } from "./tryout.ts";

const OWN_PORT = `Other work shares this machine's localhost, so a server on a usual port may not be yours. Start your \
own on $RALPH_PORT, which is free.`;

export interface AgentRunInput extends RunInput {
  activity: Activity;
  /** The loop's choice of model, which beats the role file's. */
  tier?: Tier;
  /** Absent for an ad-hoc run. */
  story?: Story;
  savedVerdict?: Verdict;
  /** Whether what the agent runs and looks at is evidence. */
  triesCode?: boolean;
}

export class AgentRun {
  /** For the code steps around the agent. */
  readonly context: StoryContext;
  readonly log: StageLog;
  readonly policy: RunPolicy;
  readonly research: ResearchReports;
  /** The documents that the run has written for the task folder, by name. */
  readonly artifacts: Record<string, string> = {};
  readonly tryout?: TryoutLog;
  verdict?: Verdict;

  private readonly request: Omit<RunRequest, "brief" | "docs">;
  private supervisor?: Supervisor;
  /** Absent for an ad-hoc run: that is asked for while the loop is paused, so a pause does not hold it. */
  private watch?: PauseWatch;

  constructor(
    private readonly input: AgentRunInput,
    { worktree, pool, folders }: Workspace,
    private readonly backend: Backend,
    private readonly host: StageHost,
  ) {
    this.verdict = input.savedVerdict;
    if (input.triesCode) this.tryout = new TryoutLog(host.redact);
    this.log = new StageLog(input.progress, (facts) => host.save(facts));
    this.context = {
      worktree,
      owner: {
        story: worktree.branch,
        sandbox: pool.sandbox,
        askHost: async (name, withdrawn) => (await this.policy.permit(hostCall(name), host.ask, withdrawn)).allowed,
      },
      pool,
      folders,
      baseCommit: input.baseCommit,
      settings: () => host.settings?.() ?? input.settings,
      signal: host.signal,
      emit: host.emit,
      redact: host.redact,
      log: this.log,
      keep: (name, text) => {
        this.artifacts[name] = plain(host.redact(text)).trim();
      },
      afterCommand: async () => this.watch?.afterCommand(),
    };
    this.policy = new RunPolicy(input, this.context, { emit: this.emit, latestRules: () => host.rules?.() });
    this.research = new ResearchReports(folders.research, input.research, host);

    const { config } = input.settings;
    const [own, ...others] = input.roles;
    const role = underRules(own, input.rules);
    const subAgents = others.map((each) => underRules(each, input.rules));
    const agent = agentFor(config, role, { main: backend.name, tier: input.tier });
    const casting = { main: backend.name, caller: agent.backend };
    this.request = {
      ...agent,
      story: input.story?.id,
      worktree: projectFolderOf(this.context),
      checkout: join(pool.repository.root, config.folder),
      folder: config.folder,
      scratch: scratchOf(this.context),
      checks: commandsIn(this.context).checks,
      templates: packageFile("templates", "scaffold"),
      subAgents: Object.fromEntries(subAgents.map((role) => [role.name, agentFor(config, role, casting)])),
      blockedDomains: blockedDomains(input.rules),
    };
  }

  /** Emits an event as this run's. It uses no spread: on Node 20 one that adds keys makes a new hidden class each time. */
  readonly emit: Emit = (event) =>
    this.host.emit(Object.assign({}, event, { story: this.context.worktree.branch, run: this.input.run }));

  get role(): RoleName {
    return this.request.role.name;
  }

  get id(): string {
    return this.input.run;
  }

  /** The size of all that the agent read and wrote, without its system prompt and what stayed in its own sub-agents. */
  get keptBytes(): number {
    return this.supervisor?.keptBytes ?? 0;
  }

  /** Does `steps` between the events that open and close the stage. `inWords` says what came of them. */
  async asStage<T>(steps: () => Promise<T>, inWords: (result: T) => string): Promise<T> {
    const { activity: stage, story, progress } = this.input;
    const {
      backend,
      model,
      role: { name: role },
    } = this.request;
    const startedAt = Date.now();
    let result: string | undefined;
    makeScratch(this.context);
    this.emit({
      type: "stage.start",
      stage,
      role,
      backend,
      model,
      attempt: progress.failedAttempts + 1,
      storyCost: progress.cost,
    });
    if (story) this.watch = new PauseWatch(this.context, this.host.pauses);
    try {
      const outcome = await steps();
      result = inWords(outcome);
      return outcome;
    } finally {
      this.watch?.close();
      if (story) await leaveToOperator(this.context);
      const { cost = 0, costUnknown, usage = NO_USAGE } = this.supervisor ?? {};
      result ??= this.host.signal.aborted ? "interrupted" : "could not go on";
      this.emit({
        type: "stage.end",
        stage,
        role,
        result,
        verdict: this.verdict,
        cost,
        costUnknown,
        usage,
        ms: Date.now() - startedAt,
      });
    }
  }

  /** The same for an ad-hoc run, which ends with its agent. */
  asAdHoc(steps: () => Promise<Supervised>): Promise<Supervised> {
    return this.asStage(steps, (result) => (result.kind === "verdict" ? result.verdict.verdict : "no verdict"));
  }

  /** Runs the agent on a brief, under the limits and the permission policy. Its commands and servers can reach `app`. */
  async agent(given: string, app?: AppNews): Promise<Supervised> {
    const reaches = app && "port" in app ? [app.port] : [];
    const { bounds } = this.context.pool.sandbox;
    const sharesPorts = !bounds?.hasOwnTmp && this.request.role.tools.includes("run_command");
    const notes = paragraphs(
      sandboxNote(bounds, reaches.length > 0),
      sharesPorts && OWN_PORT,
      earlierEdits(this.context.worktree),
    );
    // Without a heading they would read as the end of the diff, or of whatever else came last.
    const brief = paragraphs(given, notes && `## Where you work\n\n${notes}`);
    const { story } = this.input;
    const goal = story && {
      title: story.title,
      description: story.description,
      acceptance: story.acceptance,
      testing: story.testing,
      notes: story.notes,
    };
    this.emit({ type: "stage.briefed", brief, goal });
    const { context, policy, research, emit, watch, tryout } = this;
    const docs = await this.docs();
    const supervisor = new Supervisor(this.host, { context, policy, research, emit, watch, tryout });
    this.supervisor = supervisor;
    const owner = { ...context.owner, askHost: supervisor.admitHost.bind(supervisor) };
    const runIn = (shell: StoryShell) => {
      if (shell.confinement) policy.shareTemporaryFolder(shell.confinement.tmp);
      return supervisor.run(withMcp(this.backend, context), { ...this.request, shell, brief, docs });
    };
    const start = () =>
      withStoryShell({ worktree: context.worktree, owner, emit }, runIn, { readable: policy.readable, reaches });
    const result = await (watch ? watch.during(start) : start());
    if (result.kind === "verdict") this.verdict = result.verdict;
    return result;
  }

  /**
   * The governing documents as text. An `@path` must not hand over what the agent could not read, so it imports no file
   * that git ignores or that the policy guards.
   */
  private async docs(): Promise<string> {
    const { governing } = this.input;
    const { repository } = this.context.pool;
    const imports = governing.flatMap(({ path, isImport }) => (isImport ? path : []));
    const readable: string[] = [];
    for (const path of imports.length > 0 ? await committable(repository.git, imports) : []) {
      const call = { tool: "read_file", input: { path }, cwd: this.context.worktree.path };
      if ((await this.policy.judge(call)).action === "allow") readable.push(path);
    }
    const given = governing.filter(({ path, isImport }) => !isImport || readable.includes(path));
    return governingText(given, (path) => join(this.context.folders.documents ?? repository.root, path));
  }
}

/** Tells an agent what a sandbox changes for it, if one is on. */
function sandboxNote(bounds: Sandbox["bounds"], hasApp: boolean): string | undefined {
  const servers = hasApp
    ? "Every command reaches the running app, but any other server must be started and used in one command."
    : "Each command has a localhost of its own, so start a server and use it in one command.";
  const own = bounds?.hasOwnTmp
    ? `Its /tmp is yours for this run. ${servers}`
    : "Keep temporary files in $TMPDIR or the scratch folder.";
  return bounds && `Your commands run in a sandbox, where inline code and installing packages need no approval. ${own}`;
}

/** Hides the tools that a rule denies outright. A tool that only repeats one of those is shown in its place. */
function underRules(role: Role, { deny }: Rules): Role {
  const isDenied = (tool: ToolName) => deny.some((rule) => !rule.specifier && matchesTool(rule, { tool, input: {} }));
  const usable = role.tools.filter((tool) => !isDenied(tool));
  const repeats = role.unlisted?.filter((tool) => isRepeatedBy(tool, usable)) ?? [];
  return { ...role, unlisted: [...repeats, ...role.tools.filter(isDenied)] };
}
