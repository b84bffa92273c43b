// The one way in which a story's code gets to run: in a shell for its worktree, confined if the sandbox is on.

import type { Place, StoryShell } from "../process/sandbox/story-shell.ts";
import type { CommandContext } from "./workspace.ts";

/** Runs `use` with such a shell. `besides` says what its commands may use that a sandbox would keep from them. */
export function withStoryShell<T>(
  { worktree, owner, emit }: Pick<CommandContext, "worktree" | "owner" | "emit">,
  use: (shell: StoryShell) => Promise<T>,
  besides: Pick<Place, "readable" | "reaches" | "serves"> = {},
): Promise<T> {
  const { story, sandbox, askHost } = owner;
  worktree.untouched = undefined;
  worktree.lastStatus = undefined;
  worktree.shellsOpened++;
  const place: Place = {
    story,
    worktree: worktree.path,
    git: { gitDir: worktree.gitDir, commonDir: worktree.repository.commonDir },
    ...besides,
    ask: askHost,
    onHint: (text) => emit({ type: "notice", level: "warning", story, text }),
  };
  return sandbox.withShell(place, use);
}
