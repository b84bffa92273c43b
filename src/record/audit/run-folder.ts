// One run's folder, kept true as the run goes, so that a crash leaves all four files.
import { join } from "node:path";
import { addUsage, type Usage } from "../../workflow/cost.ts";
import { appendText } from "../append.ts";
import type { RecordPaths } from "../paths.ts";
import { readJson } from "../read.ts";
import { code, continueQuote, inline } from "./markdown.ts";
import { FACTS, writePages } from "./pages.ts";
import type { RunFacts } from "./run-facts.ts";
import { nameOf, runPages } from "./run-pages.ts";

const STEPS = "steps";

export class RunFolder {
  /** What THOUGHTS.md ends in: someone's words, which the next piece may continue, or a list of steps. */
  private voice?: string;

  constructor(
    private readonly paths: RecordPaths,
    public facts: RunFacts,
  ) {}

  static find(paths: RecordPaths, run: string): RunFolder | undefined {
    const facts = readJson<RunFacts>(join(paths.run(run), FACTS));
    return facts && new RunFolder(paths, facts);
  }

  /** Makes the folder, as the agent starts. */
  begin(): void {
    this.facts.hasAgent = true;
    this.think(`# Thoughts: ${nameOf(this.facts)}\n\nStarted at ${this.facts.startedAt}.`);
    this.save();
  }

  resume(at: string): void {
    this.change({ status: "running", result: undefined, activeSince: at, lastSeen: at });
  }

  /** Ends the run at its last sign of life. */
  end(status: Exclude<RunFacts["status"], "running">, result: string): void {
    const { ms, activeSince, lastSeen, spoke } = this.facts;
    this.change({ status, result, ms: ms + Date.parse(lastSeen) - Date.parse(activeSince) });
    this.remark(`Ended at ${lastSeen}: ${inline(result)}.${spoke ? "" : " The agent gave no reasoning."}`);
  }

  /** Changes the facts in memory, until `save` writes them. */
  change(change: Partial<RunFacts>): void {
    this.facts = { ...this.facts, ...change };
  }

  spend(usage: Usage, cost: number): void {
    this.change({ usage: addUsage(this.facts.usage, usage), cost: this.facts.cost + cost });
  }

  save(): void {
    const { facts, paths } = this;
    if (facts.hasAgent) writePages(paths, paths.run(facts.run), { [FACTS]: JSON.stringify(facts), ...runPages(facts) });
  }

  /** Adds to THOUGHTS.md a piece of what the agent, or one of its sub-agents, says or thinks. */
  hear(verb: "says" | "thinks", text: string, bySubagent = false): void {
    if (text.trim()) this.facts.spoke = true;
    this.quote(`${bySubagent ? "A sub-agent" : "The agent"} ${verb}`, text);
  }

  quote(voice: string, text: string): void {
    if (voice === this.voice) this.think(continueQuote(text), voice);
    else if (text.trim()) this.think(`\n\n${voice}:\n\n> ${continueQuote(text.trimStart())}`, voice);
  }

  call(tool: string, subject: string, bySubagent = false): void {
    this.step([bySubagent && "sub-agent:", code(tool), code(subject)].filter(Boolean).join(" "));
  }

  callFailed(output: string): void {
    this.step(`A call failed: ${inline(output, 200)}`);
  }

  /** Adds a line of our own to THOUGHTS.md. */
  remark(markdown: string): void {
    this.think(`\n\n${markdown}\n`);
  }

  private step(markdown: string): void {
    this.think(`${this.voice === STEPS ? "\n" : "\n\n"}- ${markdown}`, STEPS);
  }

  private think(markdown: string, voice?: string): void {
    this.voice = voice;
    if (this.facts.hasAgent) appendText(this.paths, join(this.paths.run(this.facts.run), "THOUGHTS.md"), markdown);
  }
}
