import { createInterface } from "node:readline";
import { hasTerminal } from "./terminal.ts";

/**
 * Puts questions to the person at the terminal, a line each. An answer is undefined once the person has left, with
 * Ctrl-C or Ctrl-D.
 */
export interface Dialogue {
  ask(question: string): Promise<string | undefined>;
  /** Asks until the answer is the start of a choice. No choice is the default, so a stray Enter decides nothing. */
  choose(question: string, choices: string[]): Promise<string | undefined>;
}

/** Runs `talk` with a dialogue on the terminal. Returns undefined if there is no terminal. */
export async function converse<T>(
  interrupt: AbortSignal,
  talk: (dialogue: Dialogue) => Promise<T>,
): Promise<T | undefined> {
  if (!hasTerminal() || interrupt.aborted) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stdout, signal: interrupt });
  // In raw mode Ctrl-C is a key, and sends no signal by itself.
  terminal.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
  const lines = terminal[Symbol.asyncIterator]();

  const ask: Dialogue["ask"] = async (question) => {
    terminal.setPrompt(`${question} `);
    terminal.prompt();
    const { value, done } = await lines.next();
    if (done) console.log();
    return value?.trim();
  };
  const choose: Dialogue["choose"] = async (question, choices) => {
    for (;;) {
      const answer = await ask(`${question} ${choices.map((word) => `[${word[0]}]${word.slice(1)}`).join(", ")}?`);
      const choice = answer && choices.find((word) => word.startsWith(answer.toLowerCase()));
      if (choice || answer === undefined) return choice;
    }
  };
  console.log();
  return talk({ ask, choose }).finally(() => terminal.close());
}
