// Runs an agent in the user's own Claude Code. After a fault a new process resumes the session, so no turn is paid twice.
import { realpathSync } from "node:fs";
import type { Billing } from "../../workflow/event.ts";
import type { Backend, RunResult } from "../backend.ts";
import { GO_ON, STARTED_BEFORE, steeringMessage } from "../prompt.ts";
import { Retries } from "../retries.ts";
import { Conversation } from "./conversation.ts";
import { type ClaudeOptions, hasForeignSettings, launch } from "./launch.ts";
import { Narrator } from "./narrator.ts";
import type { ClaudeRun } from "./run.ts";

const CRASH_REMEDY = "Check it with `claude doctor`, or use `--backend api`.";
const FOREIGN_SETTINGS =
  "The worktree's .claude settings differ from your checkout's, so Claude Code runs without them";

/** Makes the back end. `options.config` is read anew at each use, since the operator may change it during a pause. */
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
      const result = await runToResult(options, {
        request,
        host,
        narrator,
        retries,
        provider,
        steering,
        reminded: false,
      });
      if (steering.length > 0) {
        host.emit({ type: "notice", level: "warning", text: "The run ended before the agent could read your message" });
      }
      const noWeb = request.role.name === "web-researcher" && result.kind !== "unavailable" && narrator.webFailure();
      return noWeb ? { kind: "refused", text: noWeb, lacksWeb: true } : result;
    },
  };
}

/** Starts Claude Code again and again, until the run has a result. */
async function runToResult(options: ClaudeOptions, run: ClaudeRun): Promise<RunResult> {
  const { request, host, retries } = run;
  let resume: string | undefined;
  let opening = request.brief;

  for (;;) {
    await host.beforeCall();
    const projectSettings = !hasForeignSettings(request);
    if (!projectSettings) host.emit({ type: "notice", level: "warning", text: FOREIGN_SETTINGS });
    host.signal.throwIfAborted();

    const child = launch(options, request, { model: retries.model, resume, projectSettings });
    const conversation = new Conversation(run, child, resume ? GO_ON : opening);
    const ending = await conversation.follow();
    host.signal.throwIfAborted();

    if (ending.kind === "verdict" || ending.kind === "silent" || ending.kind === "unavailable") return ending;
    const result = await retries.resultAfter(ending, "Claude Code", CRASH_REMEDY);
    if (result) return result;

    if (conversation.sessionId) opening = `${request.brief}\n\n${STARTED_BEFORE}`;
    // A session that could not be resumed never names itself, so the next process starts from the brief.
    resume = ending.kind === "crash" && ending.isFull ? undefined : conversation.sessionId;
  }
}
