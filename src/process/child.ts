import type { Readable, Writable } from "node:stream";

export type Environment = Record<string, string | undefined>;

export interface Child {
  /** Names its tree: all that it starts inherits this. */
  mark: string;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Resolves when the child itself exits, whoever still holds its pipes. `error` says why it could not start. */
  exited: Promise<{ code: number | null; error?: string }>;
  /** Ends the child and all that it started. Call it after a normal exit too. */
  end(): Promise<void>;
  /**
   * Stops tracking a child that has exited and is known to leave nothing behind. Unlike `end`, it does not search for
   * what it started.
   */
  forget(): void;
  /**
   * Marks the child as waiting for us, or not. An idle child does not keep this process alive, and its age counts from
   * when it wakes.
   */
  setIdle(isIdle: boolean): void;
}
