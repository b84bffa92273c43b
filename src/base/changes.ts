/** Lets tasks wait for a condition that other tasks bring about. */
export class Changes {
  private readonly waiting = new Set<() => void>();

  /** Has every condition looked at again. */
  announce(): void {
    for (const wake of [...this.waiting]) wake();
  }

  /** Resolves at the next announcement, or on abort. */
  next(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        this.waiting.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      this.waiting.add(wake);
      signal.addEventListener("abort", wake);
      if (signal.aborted) wake();
    });
  }

  /** Resolves once `isMet`, or on abort. */
  async until(isMet: () => unknown, signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !isMet()) await this.next(signal);
  }
}
