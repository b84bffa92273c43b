export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  needsPerson: 3,
  limit: 4,
  interrupted: 130,
  terminated: 143,
} as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure that the user can act on. The message says what happened, where, and what to do; no stack is shown. */
export class UserError extends Error {
  constructor(
    message: string,
    readonly exit: ExitCode = EXIT.usage,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** An error's message, with the remedy where the system's own words give none. */
export function causeOf(error: unknown): string {
  if (codeOf(error) !== "ENOSPC") return messageOf(error);
  return `The disk is full (${messageOf(error)}). Free some space and start again; the work so far is kept.`;
}

/**
 * Returns what `look` returns, or undefined if it throws. It is for reading something that may be absent or unreadable,
 * where the cause makes no difference.
 */
export function unlessItFails<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
