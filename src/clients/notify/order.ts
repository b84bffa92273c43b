// Puts events in the order in which a person should hear of them: a story's status first, then what came with it.
import type { Event } from "../../workflow/event.ts";

/** The events that happen before a landing's change of status but are told after it, in this order. */
const AFTER_THE_STATUS: ((event: Event) => boolean)[] = [
  (event) => event.type === "bugs.filed" && event.source === "sweep",
  (event) => event.type === "bugs.filed" && event.source === "e2e",
  (event) => event.type === "ideas.filed" && event.role === "qa-expert",
  (event) => event.type === "questions.filed" && event.role === "qa-expert",
  (event) => event.type === "story.landed",
];

export class NotificationOrder {
  private waiting: Event[] = [];
  /** The story whose status has been told, and which has had no stage since. */
  private told?: string;
  /** The story that is landing. Other stories may move meanwhile, and its news still waits for its own status. */
  private landing?: string;
  private idleReason?: string;

  /** Takes in an event, and returns those that are due to be told now. */
  take(event: Event): Event[] {
    if (AFTER_THE_STATUS.some((matches) => matches(event))) {
      if (event.story === this.told && event.type !== "story.landed") return [event];
      this.waiting.push(event);
      return [];
    }
    const isFree = ({ story }: Event) => story !== this.landing;
    switch (event.type) {
      case "landing.start":
        this.landing = event.story;
        return [event];
      case "story.transition":
      case "story.held":
        this.told = event.story;
        this.idleReason = undefined;
        if (this.landing === event.story) this.landing = undefined;
        return [...this.release((each) => isFree(each) && each.story !== event.story), event, ...this.release(isFree)];
      case "stage.start":
        this.told = undefined;
        // The operator's own request may run beside a landing.
        return event.stage === "errand" ? [] : this.release(isFree);
      case "loop.idle":
        this.idleReason = event.reason;
        return [...this.release(), event];
      case "loop.state":
      case "loop.end": {
        const repeatsIdle = this.idleReason !== undefined && event.reason?.includes(this.idleReason);
        const goesOn = event.type === "loop.state" && event.state !== "paused";
        return goesOn ? [] : [...this.release(), ...(repeatsIdle ? [] : [event])];
      }
      default:
        return [event];
    }
  }

  /** Returns the events that were held back for a status, and stops holding them. */
  release(isDue: (event: Event) => boolean = () => true): Event[] {
    const due = this.waiting.filter(isDue);
    this.waiting = this.waiting.filter((event) => !isDue(event));
    return AFTER_THE_STATUS.flatMap((matches) => due.filter(matches));
  }
}
