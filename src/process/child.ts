import type { Readable, Writable } from "node:stream";

export type Environment = Record<string, string | undefined>;

export interface Child {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The child's own exit, whoever still holds its pipes. `error` says why it could not start. */
  exited: Promise<{ code: number | null; error?: string }>;
  /** Ends the child and all that it started. Call it after a normal exit too. */
  end(): Promise<void>;
  /** Instead of `end`, for a child that has exited and is known to leave nothing behind. It spares the search. */
  forget(): void;
  /** An idle child waits for us: it does not keep this process alive, and its age counts from when it wakes. */
  setIdle(isIdle: boolean): void;
}
