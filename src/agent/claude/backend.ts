// Runs an agent in the user's own Claude Code. After a fault a new process resumes the session, so no turn is paid twice.
import { realpathSync } from "node:fs";
import { oneLine } from "../../base/text.ts";
import type { Billing } from "../../workflow/event.ts";
import type { Backend, RunResult } from "../backend.ts";
import { GO_ON, STARTED_BEFORE, steeringMessage } from "../prompt.ts";
import { Retries } from "../retries.ts";
import { Conversation, type Ending } from "./conversation.ts";
import { type ClaudeOptions, hasForeignSettings, launch } from "./launch.ts";
import { Narrator } from "./narrator.ts";
import type { ClaudeRun } from "./run.ts";

/** How often one run starts again after a crash or a full context. */
const RESTARTS = 2;
const FOREIGN_SETTINGS =
  "The worktree's .claude settings differ from your checkout's, so Claude Code runs without them";

/** `options.config` is read anew at each use, since the operator may change it during a pause. */
export function claudeBackend(options: ClaudeOptions, billing: Billing): Backend {
  const provider = { billing, reached: false };
  return {
    name: "claude",
    billing,
    async run(given, host) {
      const { models, context } = options.config;
      // Claude Code names files by their real paths.
      const request = { ...given, worktree: realpathSync(given.worktree) };
      const steering: string[] = [];
      host.onSteer((text) => steering.push(steeringMessage(text)));
      const narrator = new Narrator(host, request.worktree, context.maxToolOutput);
      const retries = new Retries([request.model, ...models.fallback], host);

      narrator.countKept(request.brief);
      const result = await persist(options, { request, host, narrator, retries, provider, steering, reminded: false });
      if (steering.length > 0) {
        host.emit({ type: "notice", level: "warning", text: "The run ended before the agent could read your message" });
      }
      const noWeb = request.role.name === "web-researcher" && result.kind !== "unavailable" && narrator.webFailure();
      return noWeb ? { kind: "refused", text: noWeb, lacksWeb: true } : result;
    },
  };
}

async function persist(options: ClaudeOptions, run: ClaudeRun): Promise<RunResult> {
  const { request, host, retries } = run;
  let resume: string | undefined;
  let opening = request.brief;
  let restarts = 0;

  for (;;) {
    await host.beforeCall();
    const projectSettings = !hasForeignSettings(request);
    if (!projectSettings) host.emit({ type: "notice", level: "warning", text: FOREIGN_SETTINGS });
    host.signal.throwIfAborted();

    const child = launch(options, request, { model: retries.model, resume, projectSettings });
    const conversation = new Conversation(run, child, resume ? GO_ON : opening);
    const ending = await conversation.follow();
    host.signal.throwIfAborted();

    if (ending.kind === "crash" || ending.kind === "full") restarts++;
    const result = await settle(ending, retries, restarts <= RESTARTS);
    if (result) return result;

    if (conversation.sessionId) opening = `${request.brief}\n\n${STARTED_BEFORE}`;
    // A session that could not be resumed never names itself, so the next process starts from the brief.
    resume = ending.kind === "full" ? undefined : conversation.sessionId;
  }
}

/** The run's result; or, after any wait that the ending calls for, undefined to try again. */
async function settle(ending: Ending, retries: Retries, mayRestart: boolean): Promise<RunResult | undefined> {
  switch (ending.kind) {
    case "verdict":
    case "silent":
    case "unavailable":
      return ending;
    case "refused": {
      const hasFallback = await retries.recover({ kind: "model", message: `${retries.model} declined the work` });
      return hasFallback ? undefined : ending;
    }
    case "fault":
      return (await retries.recover(ending.fault)) ? undefined : { kind: "unavailable", reason: ending.fault.message };
    case "full":
    case "crash": {
      const what = ending.kind === "full" ? "ran out of context" : "stopped without a result";
      const message = `Claude Code ${what}: ${oneLine(ending.reason, 600)}`;
      if (mayRestart && (await retries.recover({ kind: "outage", message }))) return undefined;
      return { kind: "unavailable", reason: `${message}. Check it with \`claude doctor\`, or use \`--backend api\`.` };
    }
  }
}
