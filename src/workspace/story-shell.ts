// The one way in which a story's code gets to run: in a shell for its worktree, confined if the sandbox is on.

import type { Place, StoryShell } from "../process/sandbox/story-shell.ts";
import type { CommandContext } from "./workspace.ts";

/** Runs `use` with such a shell. `readable` lists what its commands may read besides, where that would be hidden. */
export function withStoryShell<T>(
  { worktree, owner, emit }: Pick<CommandContext, "worktree" | "owner" | "emit">,
  use: (shell: StoryShell) => Promise<T>,
  readable: string[] = [],
): Promise<T> {
  const { story, sandbox, askHost } = owner;
  const place: Place = {
    story,
    worktree: worktree.path,
    git: { gitDir: worktree.gitDir, commonDir: worktree.repository.commonDir },
    readable,
    ask: askHost,
    onHint: (text) => emit({ type: "notice", level: "warning", story, text }),
  };
  return sandbox.withShell(place, use);
}
