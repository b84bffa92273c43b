// Notes what a judge really does to the code, from its tool calls and not from its words.
import { sha256 } from "../base/hash.ts";
import type { Picture } from "../base/pictures.ts";
import type { Redact } from "../base/secrets.ts";
import { headAndTail, plain } from "../base/text.ts";
import type { AgentEvent } from "../workflow/event.ts";
import type { TriedStep, Tryout } from "../workflow/progress.ts";
import { isMcpTool, runsProgram } from "../workflow/tool.ts";
import type { ToolCall } from "../workflow/tool-call.ts";

/** These bound a story's state, which is written whole at each step, and a stage's result. The latest are kept. */
const MOST_STEPS = 100;
const LONGEST_TEXT = 1000;
const MOST_PICTURE_BYTES = 20_000_000;

export class TryoutLog {
  /** The calls that were allowed and have not ended, by id. One that was denied never ran, and is no evidence. */
  private readonly running = new Map<string, ToolCall>();
  private readonly steps: TriedStep[] = [];
  private readonly seen = new Map<string, { source: string; data: string }>();
  private omitted = 0;

  constructor(private readonly redact: Redact) {}

  allowed(call: ToolCall): void {
    if (call.id) this.running.set(call.id, call);
  }

  /** Takes the pictures in the result of the call `id`, before that ends. */
  saw(id: string, pictures: Picture[]): void {
    const call = this.running.get(id);
    if (!call) return;
    for (const { format, data } of pictures) {
      const file = `screenshots/${sha256(data, 12)}.${format}`;
      if (!this.seen.has(file)) this.seen.set(file, { source: this.inWords(call), data });
    }
    for (const file of this.seen.keys()) if (this.pictureBytes > MOST_PICTURE_BYTES) this.drop(file);
  }

  hear(event: AgentEvent): void {
    const call = event.type === "tool.end" && this.running.get(event.id);
    if (!call) return;
    this.running.delete(event.id);
    if (!runsProgram(call.tool)) return;
    const { ok, ms, output } = event;
    this.steps.push({ tool: call.tool, command: this.inWords(call), ok, ms, output: this.shortened(output) });
    if (this.steps.length > MOST_STEPS) this.omitted += this.steps.splice(0, 1).length;
  }

  /** What the story's evidence holds. */
  get evidence(): Tryout {
    const pictures = [...this.seen].map(([file, { source }]) => ({ file, source }));
    return { steps: [...this.steps], pictures, omitted: this.omitted };
  }

  /** The files that it names, in base64. */
  get files(): Record<string, string> {
    return Object.fromEntries([...this.seen].map(([file, { data }]) => [file, data]));
  }

  private get pictureBytes(): number {
    return [...this.seen.values()].reduce((sum, { data }) => sum + data.length, 0);
  }

  private drop(file: string): void {
    this.seen.delete(file);
    this.omitted++;
  }

  private inWords({ tool, input }: ToolCall): string {
    const isCommand = !isMcpTool(tool) && typeof input.command === "string";
    if (isCommand) return this.shortened(String(input.command));
    return this.shortened(`${tool} ${tool === "read_file" ? input.path : JSON.stringify(input)}`);
  }

  private shortened(text: string): string {
    return headAndTail(plain(this.redact(text)).trim(), LONGEST_TEXT);
  }
}
