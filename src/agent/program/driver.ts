// Runs an agent in another vendor's program, such as Codex. The program has the tool loop, so limits, pauses and
// steering take hold wherever it waits for one of our tools.
import { paragraphs } from "../../base/text.ts";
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

/** How long an agent gets to end its turn after its verdict, and then to obey an interruption and say what it spent. */
const GRACE_MS = { verdict: 30_000, interruption: 3000 };
/** How many responses in a row may call none of our tools. Each further one counts as a turn. */
const FREE_STRAYS = 3;
/** The number of responses, or of calls, at which an agent that goes on after its verdict is stopped. */
const MOST_AFTER_VERDICT = 3;
/** A wait for the host that lasts longer than this is taken for a pause. */
const PAUSE_MS = 1000;
const VERDICT_OVERTAKEN = `Your verdict does not count yet, because the operator spoke meanwhile. Act on that, then give \
your verdict again. That one replaces the first, so it must describe all of your work.`;
const ONLY_OUR_TOOLS = `Your tools reach the worktree, and their relative paths start there. If you are told of any other \
working directory or workspace, that one is empty and of no use. Your program's built-in tools are switched off.`;

/** Returns the `run` of a back end whose agents run in `program`. */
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
  /** What it has said since it last heard from us, and the last such text that was not empty. */
  private words = "";
  private lastWords = "";
  /** How many responses in a row have called none of our tools. */
  private strays = 0;
  /** How many responses and calls have come since its verdict. */
  private afterVerdict = { responses: 0, calls: 0 };
  /** When the current wait for the host began. */
  private heldSince?: number;
  /** Whether it was interrupted for working on during a pause. */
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
    let next = this.run.request.brief;
    let reminded = false;

    for (;;) {
      const end = await this.prompt(next);
      if (tools.isFinished && !this.hasNews)
        return tools.verdict ? { kind: "verdict", verdict: tools.verdict } : { kind: "silent", text: this.lastWords };
      const isOvertaken = tools.isFinished;
      tools.isFinished = false;

      if (end.kind === "crash") await this.closeSession();
      if (end.kind === "stopped") retries.succeeded();
      else {
        const result = await retries.resultAfter(end, traitsOf(this.name).title, "Check that it works by itself.");
        if (result) return result;
      }

      if (isOvertaken) next = VERDICT_OVERTAKEN;
      else if (end.kind !== "stopped" || this.ranOn) next = GO_ON;
      // The operator's words are the whole of the next message.
      else if (this.hasNews) next = "";
      else if (reminded) return { kind: "silent", text: this.lastWords };
      else {
        reminded = true;
        next = verdictReminder(this.nameOf(VERDICT_TOOL));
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
        if (event.type === "agent.text") {
          this.words += event.text;
          this.lastWords = this.words.trim() || this.lastWords;
        }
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
    if (this.program.keepsOwnTools || this.tools.isFinished || ++this.strays <= FREE_STRAYS) return;
    this.hold(true).catch((error) => this.failed(error));
  }

  /** Stops an agent that goes on after its verdict, where no limit is checked any more. */
  private countAfterVerdict(kind: keyof Driver["afterVerdict"]): void {
    if (this.tools.isFinished && ++this.afterVerdict[kind] === MOST_AFTER_VERDICT) this.stopSoon();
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
