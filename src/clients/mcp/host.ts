import type { Source } from "../../backlog/proposals/source.ts";
import type { Project } from "../../project/project.ts";
import type { Reply } from "../../workflow/command.ts";
import type { Live } from "../../workflow/live.ts";

/** All that the tools can reach beyond the project's files. No other command can get to the loop through it. */
export interface Host {
  /** Finds the project. It does so at each call, so that a client may start the server before there is a backlog. */
  project(): Project;
  live(): Promise<Live>;
  /** Pauses or resumes the operator's loop. Undefined if none is running. */
  tell(type: "pause" | "resume"): Promise<Reply | undefined>;
  /** Frees the worktree of a closed story, and says where its work is. */
  shelve(id: string): Promise<string>;
  /** The planning runs under way, whoever started them. */
  underway(): Promise<{ id: string; source: Source }[]>;
  /** Starts a planning run. `done` gives its last words, which say why if it made no proposal. */
  propose(prd: string): Promise<{ id: string; done: Promise<string> }>;
}
