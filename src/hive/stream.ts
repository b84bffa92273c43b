// A job's events and transcript, as one text that the worker appends to and the loop reads from where it left off.

import { parseJson } from "../base/text.ts";
import type { Excerpt, Message } from "./protocol.ts";

/** The worker's end. It keeps what the loop has not yet said that it read. */
export class StreamWriter {
  private from = 0;
  private text = "";

  get unread(): number {
    return this.text.length;
  }

  add(message: Message): void {
    this.text += `${JSON.stringify(message)}\n`;
  }

  /** Forgets what comes before the offset `read`. */
  acknowledge(read: number): void {
    if (read <= this.from) return;
    this.text = this.text.slice(read - this.from);
    this.from = read;
  }

  /** Returns the start of what is unread. It may end within a message. */
  excerpt(most = Number.POSITIVE_INFINITY): Excerpt {
    return { from: this.from, text: this.text.slice(0, most) };
  }
}

/** The loop's end. */
export class StreamReader {
  private partial = "";

  constructor(public offset = 0) {}

  /** Returns the messages that `excerpt` completes. One whose start went to a loop that was then killed is dropped. */
  read({ from, text }: Excerpt): Message[] {
    const news = text.slice(Math.max(0, this.offset - from));
    if (news === "") return [];
    const lines = (this.partial + news).split("\n");
    this.partial = lines.pop() ?? "";
    this.offset = from + text.length;
    return lines.flatMap((line) => (parseJson(line) as Message | undefined) ?? []);
  }
}
