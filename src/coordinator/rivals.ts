// Has stories that change the same files, which are each other's rivals, take turns.

import { unlessItFails } from "../base/errors.ts";
import { listing } from "../base/text.ts";
import { knownFiles } from "../workflow/known-files.ts";
import { NO_PROGRESS, type Progress } from "../workflow/progress.ts";
import { hasPassedQa } from "../workflow/stages.ts";
import type { Story } from "../workflow/story.ts";
import type { Parts } from "./wiring.ts";

/** How far down the list of ready stories a better choice is looked for. */
const MOST_CONSIDERED = 32;

export class Rivals {
  /** The stories that have conflicted and can still run, with their files, in the order in which they are to land. */
  private readonly claims = new Map<string, string[]>();
  /** For whom each story was last said to wait. */
  private readonly told = new Map<string, string>();

  constructor(private readonly parts: Pick<Parts, "store" | "emit">) {}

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
      // Resolving a conflict, or landing, is in vain until the rival has landed.
      const dependsOnRivals = hasConflicted(progress) || hasPassedQa(progress);
      if (dependsOnRivals && this.mustWait(story)) continue;
      const isBuilt = progress.files.length > 0 && !progress.ended;
      if (isBuilt || !knownFiles(story, progress).some((path) => busy.has(path))) return story;
      passedOver.push(story);
      if (passedOver.length === MOST_CONSIDERED) break;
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

  /** Returns a story's progress, or none if its record cannot be read. Whoever works on the story reports that. */
  private progressOf({ id }: Story): Progress {
    return unlessItFails(() => this.parts.store.read(id).progress) ?? NO_PROGRESS;
  }
}

function hasConflicted({ setbacks, ended }: Progress): boolean {
  return !ended && (setbacks.conflict ?? 0) > 0;
}
