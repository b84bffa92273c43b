import { oneLine, paragraphs } from "../../base/text.ts";
import { awakeMs } from "../../base/time.ts";
import type { TemporaryFolder } from "../../process/shell.ts";
import { modelOn, OWN_DEFAULT, traitsOf } from "../../workflow/backends.ts";
import type { Backend, BackendOptions, RunResult } from "../backend.ts";
import { GO_ON, STARTED_BEFORE, steeringMessage, subAgentList, systemPrompt, verdictReminder } from "../prompt.ts";
import { Retries } from "../retries.ts";
import { VERDICT_TOOL } from "../tools/table.ts";
import type { ToolRun } from "../tools/tool.ts";
import { emptyFolder } from "./process.ts";
import { type CallWatcher, ServedTools } from "./served-tools.ts";
import type { AgentProgram, AgentSession, PromptEnd, SessionSetup } from "./session.ts";

/** How often one run starts again after a crash. */
const RESTARTS = 2;
/** How long an agent gets to end its turn after its verdict, and then to obey an interruption and say what it spent. */
const GRACE_MS = { verdict: 30_000, interruption: 3000 };
/** How many responses may come in a row with no call of ours before they count as turns, and after a verdict at all. */
const STRAYS = 3;
/** How long a wait for leave to go on must last, to be a pause. */
const PAUSE_MS = 1000;
const VERDICT_OVERTAKEN = `Your verdict does not count yet, because the operator spoke meanwhile. Act on that, then give \
your verdict again. That one replaces the first, so it must describe all of your work.`;
const ONLY_OUR_TOOLS = `Your tools reach the worktree, and their relative paths start there. If you are told of any other \
working directory or workspace, that one is empty and of no use. Your program's built-in tools are switched off.`;

/** Returns the `run` of a back end that is such a program. */
export function drive(program: AgentProgram, { name, shell, settings, runAgent }: BackendOptions): Backend["run"] {
  return async (request, host) => {
    if (request.role.name === "web-researcher" && traitsOf(name).lacksWeb) {
      const remedy = "Give `roles.web-researcher.backend` one that has.";
      return { kind: "refused", text: `${traitsOf(name).title} has no web tools here. ${remedy}`, lacksWeb: true };
    }
    return new Driver(name, program, {
      request,
      host,
      shell,
      runAgent,
      get config() {
        return settings.config;
      },
    }).follow();
  };
}

class Driver implements CallWatcher {
  private readonly tools: ServedTools;
  private readonly retries: Retries;
  /** Aborts when the run must end, with the reason. */
  private readonly ending = new AbortController();
  private readonly signal: AbortSignal;
  private current?: { session: AgentSession; folder: TemporaryFolder; model: string };
  /** Everything that the operator has said, and how much of it the agent has been told. */
  private readonly steering: string[] = [];
  private told = 0;
  private words = "";
  private strays = 0;
  /** How many responses and calls have come since its verdict. */
  private afterVerdict = { responses: 0, calls: 0 };
  /** When it began to wait for leave to go on, and whether it was interrupted for going on without that. */
  private heldSince?: number;
  private ranOn = false;
  private readonly deadlines: NodeJS.Timeout[] = [];

  constructor(
    private readonly name: string,
    private readonly program: AgentProgram,
    private readonly run: ToolRun,
  ) {
    const { request, host, config } = run;
    const fallbacks = config.backends[name]?.models.fallback ?? [];
    this.retries = new Retries([request.model, ...fallbacks.map((model) => modelOn(name, model, config))], host);
    this.tools = new ServedTools(run, this, program.keepsOwnTools);
    this.signal = AbortSignal.any([host.signal, this.ending.signal]);
    host.onSteer((text) => this.steering.push(steeringMessage(text)));
  }

  async follow(): Promise<RunResult> {
    const stop = () => this.stopSoon();
    this.signal.addEventListener("abort", stop);
    try {
      return await this.converse();
    } finally {
      this.signal.removeEventListener("abort", stop);
      await this.closeSession();
    }
  }

  admits(): boolean {
    this.countAfterVerdict("calls");
    if (!this.hasNews || this.current?.session.steer) return true;
    this.current?.session.interrupt();
    return false;
  }

  async beforeResults(): Promise<void> {
    this.retries.succeeded();
    this.words = "";
    this.strays = 0;
    await this.hold(this.program.keepsOwnTools);
    const { length } = this.steering;
    const news = paragraphs(...this.steering.slice(this.told));
    if (news && (await this.current?.session.steer?.(news))) this.told = length;
  }

  finished(): void {
    this.afterVerdict = { responses: 0, calls: 0 };
    this.deadlines.push(setTimeout(() => this.stopSoon(), GRACE_MS.verdict));
  }

  failed(error: unknown): void {
    this.ending.abort(error);
  }

  private get hasNews(): boolean {
    return this.told < this.steering.length;
  }

  private async converse(): Promise<RunResult> {
    const { tools, retries } = this;
    const { title } = traitsOf(this.name);
    let next = this.run.request.brief;
    let reminded = false;
    let restarts = 0;

    for (;;) {
      const end = await this.prompt(next);
      if (tools.isFinished && !this.hasNews)
        return tools.verdict ? { kind: "verdict", verdict: tools.verdict } : { kind: "silent", text: this.words };
      const overtaken = tools.isFinished && VERDICT_OVERTAKEN;
      tools.isFinished = false;

      if (end.kind === "stopped") {
        retries.succeeded();
        next = GO_ON;
        if (this.ranOn && !overtaken) continue;
        if (!this.hasNews && reminded) return { kind: "silent", text: this.words };
        reminded ||= !this.hasNews;
        next = this.hasNews ? overtaken || "" : verdictReminder(this.nameOf(VERDICT_TOOL));
        continue;
      }
      next = overtaken || GO_ON;
      if (end.kind === "refused") {
        const model = retries.model === OWN_DEFAULT ? title : retries.model;
        if (!(await retries.recover({ kind: "model", message: `${model} declined the work` }))) return end;
      } else if (end.kind === "fault") {
        if (!(await retries.recover(end.fault))) return { kind: "unavailable", reason: end.fault.message };
      } else {
        await this.closeSession();
        const message = `${title} stopped without a result: ${oneLine(end.reason, 600)}`;
        if (restarts++ >= RESTARTS || !(await retries.recover({ kind: "outage", message })))
          return { kind: "unavailable", reason: `${message}. Check that it works by itself.` };
      }
    }
  }

  /** Says `text` and the operator's news to the agent. If its session is gone or its model has changed, it starts afresh. */
  private async prompt(text: string): Promise<PromptEnd> {
    const { request, host } = this.run;
    await host.beforeCall();
    const goesOn = this.current?.model === this.retries.model;
    if (!goesOn) await this.closeSession();
    this.signal.throwIfAborted();
    this.current ??= this.openSession();

    const opening = goesOn || text === request.brief ? text : paragraphs(request.brief, STARTED_BEFORE);
    const message = paragraphs(opening, ...this.steering.slice(goesOn ? this.told : 0));
    this.told = this.steering.length;
    this.words = "";
    this.strays = 0;
    this.ranOn = false;
    host.countKept(Buffer.byteLength(message));
    const end = await this.current.session.prompt(message);
    this.deadlines.splice(0).forEach(clearTimeout);
    await this.tools.settled();
    this.signal.throwIfAborted();
    return end;
  }

  private openSession(): NonNullable<Driver["current"]> {
    const { request, host, shell } = this.run;
    const { model } = this.retries;
    const folder = emptyFolder(shell);
    const spelling = `Where a text names a tool such as read_file, call it as \`${this.nameOf("read_file")}\`.`;
    const system = paragraphs(
      systemPrompt(request.role, request.docs, this.nameOf(VERDICT_TOOL)),
      !this.program.keepsOwnTools &&
        paragraphs(ONLY_OUR_TOOLS, this.program.toolName && spelling, subAgentList(request)),
    );
    host.record({ role: "system", content: system, tools: this.tools.definitions.map(({ name }) => name) });
    const session = this.program.start({
      request,
      host: this.hostOfSession(),
      system,
      model: model === OWN_DEFAULT ? undefined : model,
      tools: this.tools,
      watcher: this,
      folder: folder.path,
    });
    return { session, folder, model };
  }

  private hostOfSession(): SessionSetup["host"] {
    const { host } = this.run;
    return {
      signal: this.signal,
      alive: host.alive.bind(host),
      record: host.record.bind(host),
      spend: host.spend.bind(host),
      authorize: host.authorize.bind(host),
      beforeCall: host.beforeCall.bind(host),
      emit: (event) => {
        if (event.type === "agent.text") this.words += event.text;
        if (event.type === "agent.text" || event.type === "agent.thinking")
          host.countKept(Buffer.byteLength(event.text));
        if (event.type === "context.size") this.countStray();
        host.emit(event);
      },
    };
  }

  /** Applies the limits to a model that keeps calling tools which are not there, and so never waits for us. */
  private countStray(): void {
    this.countAfterVerdict("responses");
    if (this.program.keepsOwnTools || this.tools.isFinished || ++this.strays <= STRAYS) return;
    this.hold(true).catch((error) => this.failed(error));
  }

  /** Stops an agent that goes on after its verdict, where no limit is checked any more. */
  private countAfterVerdict(kind: keyof Driver["afterVerdict"]): void {
    if (this.tools.isFinished && ++this.afterVerdict[kind] === STRAYS) this.stopSoon();
  }

  /** Counts a turn, and waits out a pause. An agent that `mayRunOn` does not wait with us, and is interrupted if it works on. */
  private async hold(mayRunOn = false): Promise<void> {
    this.heldSince ??= awakeMs();
    if (mayRunOn && awakeMs() - this.heldSince > PAUSE_MS) {
      this.ranOn = true;
      this.current?.session.interrupt();
    }
    await this.run.host.beforeCall();
    this.heldSince = undefined;
  }

  /** Interrupts the agent, which can then still say what it has spent, and ends it if it does not stop. */
  private stopSoon(): void {
    const session = this.current?.session;
    session?.interrupt();
    this.deadlines.push(setTimeout(() => void session?.close(), GRACE_MS.interruption));
  }

  private async closeSession(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    this.deadlines.splice(0).forEach(clearTimeout);
    await current?.session.close();
    current?.folder.remove();
  }

  private nameOf(tool: string): string {
    return this.program.toolName?.(tool) ?? tool;
  }
}
