// What the sync needs of an issue tracker. A tracker only reports and writes; sync.ts decides whose word counts.

/** `done` and `closed` are both shut: the first as completed, the second as not planned. */
export type TicketState = "open" | "done" | "closed";

/** Something that an account did. `by` is "" if it was no person's, and `at` is by the tracker's clock, in ms. */
export interface Act {
  by: string;
  at: number;
}

export interface Comment extends Act {
  id: string;
  /** As it was written, and without what a reader cannot see. */
  raw: string;
  text: string;
  /** Who last changed it, if anyone did. */
  editedBy?: string;
  /** Whether the tracker's own account wrote it, or the one under which a loop runs in CI. */
  isOwn: boolean;
}

/** An issue as it is now. Anyone may have written any text in it. Its lists are whole, and oldest first. */
export interface Ticket {
  id: string;
  title: string;
  /** Without what a reader cannot see. */
  text: string;
  isOpen: boolean;
  isPublic: boolean;
  /** The latest setting of the label, if it has the label now. */
  labelled?: Act;
  /** Changes to its title or text, in any order. */
  edits: Act[];
  comments: Comment[];
  /** Closings and reopenings. One is `byCode` if a commit or a pull request brought it about. */
  turns: (Act & { to: TicketState; byCode: boolean })[];
}

/** An issue is named by its address, which is also its story's `source`. */
export interface Tracker {
  /** Says in words what is followed. Throws a UserError if that cannot work. It changes nothing. */
  check(): Promise<string>;
  owns(address: string): boolean;
  /** Begins a round: gives each open issue with the label, oldest first, and a stamp that changes whenever it does. */
  list(): Promise<Map<string, string>>;
  read(address: string): Promise<Ticket>;
  hasWriteAccess(account: string): Promise<boolean>;
  /** Adds a comment, or replaces the text of `earlier`. */
  comment(ticket: Ticket, text: string, earlier?: Comment): Promise<void>;
  setState(ticket: Ticket, state: TicketState): Promise<void>;
  /** Whether an error concerns one issue alone, so that the round can go on with the others. */
  isAboutOneIssue(error: unknown): boolean;
}
