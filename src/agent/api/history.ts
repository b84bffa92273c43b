// The messages of one agent. They are only ever appended to, since caches and thinking blocks depend on all before them.
import type Anthropic from "@anthropic-ai/sdk";
import { promptTokens, usageOf } from "../../workflow/cost.ts";
import { areTooMany, picturesIn, TOKENS_PER_PICTURE, textOnly } from "./pictures.ts";
import { estimate } from "./provider.ts";

export type Block = Anthropic.ContentBlockParam;

export interface Entry {
  role: "user" | "assistant";
  content: Block[];
  /** The model that wrote it. */
  model?: string;
}

export interface Size {
  tokens: number;
  messages: number;
}

export class History {
  entries: Entry[] = [];
  private tokens: number;

  /**
   * Starts an empty history. `preamble` is what every request holds besides the messages, and counts towards its size.
   */
  constructor(
    private readonly preamble: object,
    private readonly record: (entry: Entry) => void,
  ) {
    this.tokens = estimate(preamble);
  }

  get size(): Size {
    return { tokens: this.tokens, messages: this.entries.length };
  }

  /** Appends a message to the model. */
  addUserMessage(content: Block[]): void {
    this.append({ role: "user", content });
    this.tokens += estimate(textOnly(content)) + picturesIn(content).length * TOKENS_PER_PICTURE;
  }

  get hasTooManyPictures(): boolean {
    return areTooMany(picturesIn(this.entries.flatMap(({ content }) => content)));
  }

  /**
   * Puts `note` in the place of the newest pictures, after a request with them was refused. Returns whether there were
   * any.
   */
  withdrawPictures(note: string): boolean {
    const entry = this.entries.findLast(({ content }) => picturesIn(content).length > 0);
    if (entry) entry.content = textOnly(entry.content, note);
    return entry !== undefined;
  }

  /** Appends the model's response, and takes the context's true size from its usage. */
  addResponse(message: Anthropic.Message, model: string): void {
    this.append({ role: "assistant", content: returnable(message), model });
    const usage = usageOf(message.usage);
    this.tokens = promptTokens(usage) + usage.output;
  }

  restart(content: Block[]): void {
    this.entries = [];
    this.tokens = estimate(this.preamble);
    this.addUserMessage(content);
  }

  /**
   * The messages to send to the model `thinker`, without other models' thinking. A model accepts no thinking but its
   * own, so each is shown a history that, to it, has only ever grown.
   */
  messagesFor(thinker: string | undefined): Anthropic.MessageParam[] {
    const newest = this.entries.findLastIndex(({ role }) => role === "user");
    return this.entries.map(({ role, content, model }, index) => {
      const blocks = model === thinker ? content : content.filter((block) => !isThinking(block));
      return { role, content: index === newest ? cached(blocks) : blocks };
    });
  }

  private append(entry: Entry): void {
    this.entries.push(entry);
    this.record(entry);
  }
}

export function textBlock(text: string): Block {
  return { type: "text", text };
}

/**
 * Marks the last block as the end of what to cache. The request's own `cache_control` would do the
 * same, but Bedrock and Vertex refuse that.
 */
function cached(blocks: Block[]): Block[] {
  const last = blocks.length - 1;
  return blocks.map((block, index) => (index === last ? { ...block, cache_control: { type: "ephemeral" } } : block));
}

/**
 * A response's blocks in a form that may be sent back. The API rejects blank text, thinking without a signature, and a
 * message that says nothing.
 */
function returnable({ content }: Anthropic.Message): Block[] {
  const blocks = content.filter((block) => {
    if (block.type === "thinking") return Boolean(block.signature);
    return block.type !== "text" || block.text.trim() !== "";
  });
  return blocks.every(isThinking) ? [...blocks, textBlock("(nothing)")] : blocks;
}

function isThinking({ type }: Block): boolean {
  return type === "thinking" || type === "redacted_thinking";
}
