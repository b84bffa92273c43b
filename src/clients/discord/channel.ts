// The one channel that the bot reads and posts in, through Discord's HTTP API.
import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { Environment } from "../../process/child.ts";
import { DiscordClient, isPrivate, LONGEST_CONTENT, Refusal } from "../notify/discord-client.ts";

export const NO_TOKEN = "ralph.yaml has `discord`, but RALPH_DISCORD_TOKEN is not set, so the bot is off.";
export const INTENT_REMEDY =
  "Turn on Message Content Intent on the Bot page of Discord's developer portal, or mention the bot in each message.";

const API = "https://discord.com/api/v10";
const PAGE = 100;
/** The flags of an application that has the message content intent, by review or by the switch. */
const MESSAGE_CONTENT = (1 << 18) | (1 << 19);
const [PLAIN_MESSAGE, REPLY] = [0, 19];
/** The types of channel that hold other channels or posts, and no messages: category, directory, forum and media. */
const HOLDERS = [4, 14, 15, 16];
const EPOCH = Date.UTC(2015, 0, 1);

export const snowflake = z.string().regex(/^\d+$/);
const quotedSchema = z.object({
  id: snowflake,
  content: z.string(),
  author: z.object({ id: snowflake, bot: z.boolean().optional() }),
  webhook_id: snowflake.optional(),
});
const messageSchema = quotedSchema.extend({
  type: z.number(),
  attachments: z.array(z.unknown()),
  message_reference: z.object({ message_id: snowflake.optional() }).optional(),
  referenced_message: quotedSchema.nullish(),
});

export type Message = z.infer<typeof messageSchema>;

export interface Post {
  message: string;
  /** By this, Discord knows a post that is sent again for want of an answer. */
  nonce: string;
  /** A second line, in small print. */
  footer?: string;
  /** The id of the message that this answers. */
  replyTo?: string;
}

/** Who the bot is, and how its channel stands. */
export interface Presence {
  botId: string;
  botName: string;
  channelName: string;
  /** The id of the channel's newest message, or one that is lower than any. */
  newest: string;
  /** Without the message content intent, a message that does not mention the bot arrives empty. */
  readsAll: boolean;
}

/** Returns the lowest id that a message sent at the time `ms` can have. */
export function idAt(ms: number): bigint {
  return BigInt(ms - EPOCH) << 22n;
}

/** Whether a person typed the message, which Discord's own notes of pins and threads in their name are not. */
export function isTyped({ type, author }: Message): boolean {
  return (type === PLAIN_MESSAGE || type === REPLY) && !author.bot;
}

/** Returns undefined without a token. Throws a UserError if the token or the API's address is malformed. */
export function openChannel(id: string, env: Environment): Channel | undefined {
  const token = env.RALPH_DISCORD_TOKEN?.trim();
  const api = env.RALPH_DISCORD_API?.trim().replace(/\/$/, "") || API;
  if (!token) return undefined;
  if (!/^[\w.-]+$/.test(token))
    throw new UserError(
      "RALPH_DISCORD_TOKEN is not a bot's token. Copy it from the Bot page of Discord's developer portal, with nothing before or after it.",
    );
  if (!URL.canParse(api) || !isPrivate(new URL(api)))
    throw new UserError(`RALPH_DISCORD_API is not an https address such as ${API}. Mend it, or unset it.`);
  return new Channel(id, api, token);
}

function remedy(status: number, method: string): string {
  if (status === 401) return "so RALPH_DISCORD_TOKEN is not valid. Copy it again from Discord's developer portal";
  if (status === 404) return "so there is no such channel. Check discord.channel in ralph.yaml";
  const permissions = method === "GET" ? "View Channel" : "Send Messages";
  return `so the bot is kept out. Add it to the server, with ${permissions} and Read Message History in that channel`;
}

export class Channel {
  private readonly client: DiscordClient;

  constructor(
    readonly id: string,
    private readonly api: string,
    token: string,
  ) {
    this.client = new DiscordClient({ token, remedy });
  }

  /** Finds out who the bot is, and how the channel stands. */
  async enter(signal: AbortSignal): Promise<Presence> {
    const about = z.object({ type: z.number(), name: z.string().nullish(), last_message_id: snowflake.nullish() });
    const channel = await this.get(`/channels/${this.id}`, about, signal);
    if (HOLDERS.includes(channel.type))
      throw new Refusal("discord.channel in ralph.yaml is a category or a forum. Give a text channel's id", 400);
    const user = await this.get("/users/@me", z.object({ id: snowflake, username: z.string() }), signal);
    const { flags } = await this.get("/applications/@me", z.object({ flags: z.number().default(0) }), signal);
    return {
      botId: user.id,
      botName: user.username,
      channelName: channel.name ?? this.id,
      newest: channel.last_message_id ?? "0",
      readsAll: (flags & MESSAGE_CONTENT) !== 0,
    };
  }

  /** Yields the messages that follow `after`, oldest first and a page at a time. */
  async *pagesAfter(after: string, signal: AbortSignal): AsyncGenerator<Message[]> {
    for (let from: string | undefined = after; from !== undefined; ) {
      const path = `/channels/${this.id}/messages?after=${from}&limit=${PAGE}`;
      const page: Message[] = await this.get(path, z.array(messageSchema), signal);
      yield page.sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
      from = page[PAGE - 1]?.id;
    }
  }

  /** Returns the message that this one replies to: null if that was deleted, and undefined if this is no reply. */
  async repliedTo(message: Message, signal: AbortSignal): Promise<z.infer<typeof quotedSchema> | null | undefined> {
    if (message.type !== REPLY) return undefined;
    // Discord may leave it out.
    if (message.referenced_message !== undefined) return message.referenced_message;
    const path = `/channels/${this.id}/messages/${message.message_reference?.message_id}`;
    return this.get(path, quotedSchema, signal).catch((error) => {
      if (error instanceof Refusal && error.status === 404) return null;
      throw error;
    });
  }

  /** Posts a message that pings nobody. */
  async post({ message, nonce, footer, replyTo }: Post, signal: AbortSignal): Promise<void> {
    const end = footer ? `\n-# ${footer}` : "";
    await this.client.request(new URL(`${this.api}/channels/${this.id}/messages`), signal, {
      content: oneLine(message, LONGEST_CONTENT - end.length) + end,
      allowed_mentions: { parse: [] },
      nonce,
      enforce_nonce: true,
      message_reference: replyTo && { message_id: replyTo, fail_if_not_exists: false },
    });
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private async get<T>(path: string, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    const { data } = schema.safeParse(await this.client.request(new URL(this.api + path), signal));
    if (data === undefined) throw new Error("its answer is not what its API describes");
    return data;
  }
}
