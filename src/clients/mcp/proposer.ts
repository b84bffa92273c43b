// Planning on a client's behalf. It is the one thing here that starts an agent, so a retry must not pay twice.
import { setTimeout as delay } from "node:timers/promises";
import { previewOf } from "../../backlog/proposals/preview.ts";
import { openProposal, waitingProposals } from "../../backlog/proposals/proposals.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { oneAtATime } from "../../base/one-at-a-time.ts";
import { recordPaths } from "../../record/paths.ts";
import type { Host } from "./host.ts";

/** How long a call waits for a proposal. Clients commonly give up on a call after a minute. */
const PATIENCE_MS = 45_000;
const POLL_MS = 250;

interface PlanningRun {
  id: string;
  prd: string;
  done: Promise<unknown>;
  /** The run's final message, set once it has ended. */
  lastWords?: string;
}

export class Proposer {
  private readonly runs: PlanningRun[] = [];
  private readonly inTurn = oneAtATime();

  constructor(
    private readonly host: Host,
    private readonly patienceMs = PATIENCE_MS,
  ) {}

  async submit(prd: string): Promise<string> {
    // Calls can arrive together, and each must see the run that the one before it started.
    return this.result(await this.inTurn(() => this.start(prd)));
  }

  /**
   * The proposal as text for the client. If its run is still under way, this waits a while and then says to call again.
   */
  async result(id: string): Promise<string> {
    const run = this.runs.findLast((each) => each.id === id);
    const until = Date.now() + this.patienceMs;
    while ((run && run.lastWords === undefined) || (await this.host.underway()).some((each) => each.id === id)) {
      if (Date.now() >= until) return `${id} is still being planned. Call get_proposal with this id to go on waiting.`;
      await Promise.race([
        delay(POLL_MS, undefined, { ref: false }),
        ...(run && run.lastWords === undefined ? [run.done] : []),
      ]);
    }

    const paths = recordPaths(this.host.project().root);
    if (run && !waitingProposals(paths).some((each) => each.id === id))
      throw new UserError(`No proposal ${id} is waiting. Its run ended with: ${run.lastWords}`);
    const next = `Nothing is in the backlog yet. Only the operator can accept this, with \`ralph-tui plan ${id}\` or on the screen.`;
    return [...previewOf(openProposal(paths, id)), next].join("\n\n");
  }

  /** Returns the id of the run or the proposal for a PRD, and starts a run only if there is neither. */
  private async start(prd: string): Promise<string> {
    const busy = this.runs.find(({ lastWords }) => lastWords === undefined);
    if (busy?.prd === prd) return busy.id;
    // A client that reconnects gets a new server, while its run goes on in the operator's loop.
    const earlier = [...(await this.host.underway()), ...waitingProposals(recordPaths(this.host.project().root))];
    const same = earlier.find(({ source }) => source.text === prd);
    if (same) return same.id;
    if (busy)
      throw new UserError(`${busy.id} is still being planned. Wait for it with get_proposal, then submit this one.`);

    const { id, done } = await this.host.propose(prd);
    const run: PlanningRun = {
      id,
      prd,
      done: done.catch(messageOf).then((lastWords) => Object.assign(run, { lastWords })),
    };
    this.runs.push(run);
    return id;
  }
}
