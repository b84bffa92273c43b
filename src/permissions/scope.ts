import type { ProjectCommands } from "../workflow/config.ts";

/** Where one story's agents work, and what is theirs. All paths are absolute unless said otherwise. */
export interface Scope {
  worktree: string;
  /** The project's folder, relative to the repository, if it is not the whole. Calls and commands start there. */
  folder?: string;
  /** The operator's checkout. The worktree may lie inside it. */
  checkout: string;
  scratch: string;
  /** Files and folders outside the worktree that may be read. */
  readable: string[];
  /** Files and folders that are never written, relative to the repository. */
  protectedPaths: string[];
  /** Folders in which no Markdown file is ever written, new or old. Relative to the repository. */
  notebooks?: string[];
  /** The loop's folders, never written apart from this worktree. */
  state: string[];
  commands: ProjectCommands;
  /** A trusted story's `command:` entries, without that prefix. */
  storyCommands: string[];
  /** The MCP servers that the user has given to the role. */
  mcpServers?: string[];
  home: string;
  /** Present while the agent's commands are confined. */
  sandbox?: {
    /** Where their temporary folder really lies, once an agent runs, and whether they know it as `/tmp`. */
    tmp?: string;
    hasOwnTmp: boolean;
    /** Whether a request to a new host is put to the operator when it is made. */
    guardsNetwork: boolean;
  };
  /** Whether names that differ only in letter case are one file, as on a Mac. */
  ignoresCase?: boolean;
}
