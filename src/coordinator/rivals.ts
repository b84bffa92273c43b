// Stories that change the same files take turns.

import { unlessItFails } from "../base/errors.ts";
import { listing } from "../base/text.ts";
import type { StoryStore } from "../record/story-store.ts";
import type { Emit } from "../workflow/event.ts";
import { knownFiles } from "../workflow/known-files.ts";
import { NO_PROGRESS, type Progress } from "../workflow/progress.ts";
import { hasPassedQa } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";

/** How far down the list of ready stories a better choice is looked for. */
const MOST_CONSIDERED = 32;

export class Rivals {
  /** The stories that have conflicted and can still run, with their files, in the order in which they are to land. */
  private readonly claims = new Map<string, string[]>();
  /** For whom each story was last said to wait. */
  private readonly told = new Map<string, string>();

  constructor(private readonly parts: { store: StoryStore; emit: Emit }) {}

  /**
   * Chooses which of the `ready` stories starts beside the `active` ones, among those that `mayStart`. It is the first, unless
   * that must wait for a rival, or is yet to be built and a later one shares no file with an active story.
   */
  choose(ready: Story[], active: Story[], mayStart: (story: Story) => boolean): Story | undefined {
    this.update([...active, ...ready]);
    const busy = new Set(active.flatMap((story) => knownFiles(story, this.progressOf(story))));
    const passedOver: Story[] = [];
    for (const story of ready) {
      if (!mayStart(story)) continue;
      const progress = this.progressOf(story);
      const wouldBeInVain = hasConflicted(progress) || hasPassedQa(progress);
      if (wouldBeInVain && this.mustWait(story)) continue;
      const isBuilt = progress.files.length > 0 && !progress.ended;
      if (isBuilt || !knownFiles(story, progress).some((path) => busy.has(path))) return story;
      if (passedOver.push(story) === MOST_CONSIDERED) break;
    }
    return passedOver[0];
  }

  /** Whether a story that changes some of the same files has conflicted, and so lands first. */
  mustWait(story: Story): boolean {
    const { id } = story;
    for (const [rival, claimed] of this.claims) {
      if (rival === id) break;
      const shared = this.progressOf(story).files.filter((path) => claimed.includes(path));
      if (shared.length === 0) continue;
      const text = `It waits for ${rival}, which has had a conflict and also changes ${listing(shared)}.`;
      if (this.told.get(id) !== rival) this.parts.emit({ type: "notice", level: "info", story: id, text });
      this.told.set(id, rival);
      return true;
    }
    this.told.delete(id);
    return false;
  }

  /** Notes a conflict as soon as it is found, before the next story in the queue has its turn. */
  note(story: Story): void {
    this.claims.set(story.id, this.progressOf(story).files);
  }

  /** Keeps the claims of the stories that can run. A held or blocked one must hold up nobody. */
  private update(stories: Story[]): void {
    for (const id of this.claims.keys()) if (!stories.some((story) => story.id === id)) this.claims.delete(id);
    for (const story of stories) if (story.status !== "todo" && hasConflicted(this.progressOf(story))) this.note(story);
  }

  /** A record that cannot be read is reported by whoever works on its story. */
  private progressOf({ id }: Story): Progress {
    return unlessItFails(() => this.parts.store.read(id).progress) ?? NO_PROGRESS;
  }
}

function hasConflicted({ setbacks, ended }: Progress): boolean {
  return !ended && (setbacks.conflict ?? 0) > 0;
}
