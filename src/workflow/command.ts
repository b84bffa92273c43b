// What a client can ask of the running loop.

import * as z from "zod";
import type { ExitCode } from "../base/errors.ts";
import { SPECIALISTS } from "./stages.ts";

const id = z.string().min(1);
const text = z.string().trim().min(1);

export const commandSchema = z.discriminatedUnion("type", [
  /** Marks this connection as a screen. If the last screen vanishes, a loop that it started finishes up and exits. */
  z.object({ type: z.literal("attach") }),
  /** The screen leaves on purpose, and the loop goes on without one. */
  z.object({ type: z.literal("detach") }),
  z.object({ type: z.literal("pause") }),
  /** Lets a paused loop run. It also retries held stories, and cuts a wait for the provider short. */
  z.object({ type: z.literal("resume") }),
  z.object({ type: z.literal("step") }),
  z.object({ type: z.literal("stop"), when: z.enum(["now", "after_stage"]) }),
  /** Checkpoints, ends the stage and pauses, at no attempt's cost. */
  z.object({ type: z.literal("abort"), story: id.optional() }),
  /** Answers the oldest open ask unless `ask` names one. */
  z.object({
    type: z.literal("answer"),
    ask: id.optional(),
    answer: z.enum(["once", "always", "deny"]),
    reason: z.string().optional(),
  }),
  z.object({ type: z.literal("steer"), text, story: id.optional() }),
  /** Lifts the loop's hold on a story. */
  z.object({ type: z.literal("release"), story: id }),
  z.object({ type: z.literal("approve_plan"), story: id }),
  z.object({ type: z.literal("revise_plan"), story: id, text }),
  /** Lets a story land that waits for that, or for its checks. With `seen`, only if that is the id of what waits. */
  z.object({ type: z.literal("approve_landing"), story: id, seen: id.optional() }),
  /** Frees the worktree of a story that was just closed, without waiting for the loop to notice. */
  z.object({ type: z.literal("shelve"), story: id }),
  /** Removes what closed and deleted stories left. */
  z.object({ type: z.literal("clean") }),
  /** Runs one round with the tracker. */
  z.object({ type: z.literal("sync") }),
  z.object({ type: z.literal("revert"), story: id }),
  /** Starts an ad-hoc run, even while paused. The reply's `id` names it in events. One that `continues` another keeps that id. */
  z.object({ type: z.literal("errand"), text, continues: id.optional() }),
  /**
   * Starts an ad-hoc run in which the debugger or the security auditor looks at a story. `text` may say what to look
   * for.
   */
  z.object({ type: z.literal("consult"), stage: z.enum(SPECIALISTS), story: id, text: z.string().optional() }),
  /**
   * Starts an ad-hoc run that ends in a proposal. `source` is a sentence, a file or a GitHub issue; from MCP or
   * Discord, always the text itself.
   */
  z.object({ type: z.literal("propose"), source: text, from: z.enum(["mcp", "discord"]).optional() }),
  z.object({ type: z.literal("research") }),
  z.object({ type: z.literal("revise_proposal"), id, text }),
  /** Accepts a proposal. `without` names its documents and stories to leave out. */
  z.object({ type: z.literal("accept_proposal"), id, without: z.array(id).optional() }),
  z.object({ type: z.literal("drop_proposal"), id }),
  z.object({ type: z.literal("file_errand"), id, title: z.string().optional() }),
  z.object({ type: z.literal("drop_errand"), id }),
]);

export type Command = z.infer<typeof commandSchema>;

export interface Reply {
  ok: boolean;
  /** One or two sentences for the operator. */
  message: string;
  id?: string;
  /** With a refusal: what the command line should exit with. */
  exit?: ExitCode;
}
