// The selected story's menu, and the changes to the backlog that only it offers.

import { editInEditor } from "../../../backlog/edit-form.ts";
import { blockStory, closeStory, moveStory } from "../../../backlog/manage.ts";
import { listing, oneLine } from "../../../base/text.ts";
import { readProgress } from "../../../record/story-store.ts";
import type { Move } from "../../../workflow/priority.ts";
import { type App, showMessage } from "../app.ts";
import type { Binding } from "../binding.ts";
import { selectedStory } from "../state.ts";
import { askFor, confirm } from "./dialogs.ts";
import { reopenDetails } from "./pages.ts";
import { decide, readBacklog, requireStory } from "./stories.ts";

/** Opens a menu of those `bindings` that belong in it and can be used now. */
export function openStoryMenu(app: App, bindings: Binding[]): void {
  const state = app.get();
  const story = selectedStory(state);
  const choices = bindings.flatMap(({ menu, does, confirms, disabled, run }) => {
    const act = () => run(app);
    const askFirst = () => confirm(app, `${does}?`, "That pays for one agent's run.", "Go ahead", act);
    return menu && !disabled?.(state) ? { key: menu, label: does, run: confirms ? askFirst : act } : [];
  });
  const title = story ? oneLine(`${story.id} ${story.title}`, 200) : "Stories";
  app.set({ menu: { title, choices, chosen: 0 }, following: false });
}

export async function edit(app: App): Promise<void> {
  const { id } = requireStory(app);
  const { backlogFile, editFile } = app.host;
  showChange(app, await app.suspend(() => editInEditor(backlogFile, app.paths, id, editFile)));
}

export async function reorder(app: App, how: Move): Promise<void> {
  const { id } = requireStory(app);
  showChange(app, await app.link.inTurn(() => moveStory(app.host.backlogFile, id, how)));
}

export function block(app: App, text?: string): unknown {
  const { id } = requireStory(app);
  return askFor(app, text, {
    name: `block ${id}`,
    title: `Block ${id}: what does it wait for?`,
    verb: "block",
    needsText: true,
    submit: (reason) =>
      decide(app, id, async (file) => {
        await blockStory(file, id, reason);
        return `${id} is blocked. u unblocks it.`;
      }),
  });
}

export function close(app: App): void {
  const { id } = requireStory(app);
  const dependants = (app.get().board.neededBy.get(id) ?? []).filter(({ status }) => status === "todo");
  const freed =
    dependants.length > 0 ? ` These then go ahead without it: ${listing(dependants.map((each) => each.id))}.` : "";
  const text = `It ends without landing. Any work is kept on a branch.${freed}`;
  confirm(app, `Close ${id}?`, text, "Close it", async () => {
    const hasWorktree = readProgress(app.paths, id).worktree !== undefined;
    await decide(app, id, (file) => closeStory(file, app.paths, id));
    const done = app.get().message?.text;
    // Without a loop, the next one frees the worktree.
    if (!hasWorktree || app.get().link !== "up") return;
    const { ok, message } = await app.link.send({ type: "shelve", story: id });
    showMessage(app, `${done} ${message}`, ok);
  });
}

/** Shows the backlog as it now is, and says what changed. */
function showChange(app: App, message: string): void {
  readBacklog(app);
  reopenDetails(app);
  showMessage(app, message);
}
