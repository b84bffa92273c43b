// The loop's bot: it posts the notifications, reads the channel, and does what the listed operators say there.
import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import { readProposal, waitingProposals } from "../../backlog/proposals/proposals.ts";
import { messageOf, unlessItFails } from "../../base/errors.ts";
import type { Redact } from "../../base/secrets.ts";
import { readStored, writeStored } from "../../base/stored-json.ts";
import { plain } from "../../base/text.ts";
import { timerMs } from "../../base/time.ts";
import { readAdHocRun } from "../../coordinator/ad-hoc/records.ts";
import { ensureFolder } from "../../record/paths.ts";
import type { Command, Reply } from "../../workflow/command.ts";
import type { DiscordConfig } from "../../workflow/config.ts";
import type { Emit, Event } from "../../workflow/event.ts";
import { gist, name } from "../notify/chat-text.ts";
import { Refusal } from "../notify/discord-client.ts";
import { type LoopFacts, messageFor } from "../notify/messages.ts";
import { Outbox } from "../notify/outbox.ts";
import {
  type Channel,
  INTENT_REMEDY,
  idAt,
  isTyped,
  type Message,
  type Post,
  type Presence,
  snowflake,
} from "./channel.ts";
import {
  type BotMessage,
  footerOf,
  questionSubject,
  type SubjectParts,
  settle,
  storySubject,
  subjectIn,
} from "./subjects.ts";

export interface BotParts extends SubjectParts {
  config: DiscordConfig;
  project: string;
  emit: Emit;
  redact: Redact;
  warn(text: string): void;
}

type Obey = (command: Command) => Promise<Reply>;

/** What one loop reads the channel with. */
interface Reading extends Presence {
  obey: Obey;
  signal: AbortSignal;
  /** The id of the last message that has been dealt with. */
  after: string;
}

/** How long a start waits for the messages that were sent while no loop ran. */
const CATCH_UP_MS = 5000;
const HELP =
  "Send `idea: TEXT`, `pause` or `resume`, or reply to a notification that asks for it. Tool calls, plans, proposals and landings are approved on the screen or the command line.";

const placeSchema = z.object({ channel: snowflake, after: snowflake });

export class Bot {
  readonly outbox: Outbox<Post>;
  private readonly prefix: string;
  private readonly warned = new Set<string>();
  private listening?: Promise<void>;

  constructor(
    private readonly channel: Channel,
    private readonly parts: BotParts,
  ) {
    const receiver = { name: "the Discord channel", deliver: channel.post.bind(channel), close: () => channel.close() };
    this.outbox = new Outbox(receiver, parts.paths.unsent("bot"), parts.warn);
    this.prefix = `[${name(parts.project)}] `;
  }

  /** Posts what an event calls for. Subjects are read now, since the story may have moved on when its message goes out. */
  announce(event: Event, loop: LoopFacts): void {
    const { parts } = this;
    const notify = (about: Event, subjectOf?: () => BotMessage["subject"]) => {
      const text = messageFor(about, loop);
      const subject = subjectOf && unlessItFails(subjectOf);
      if (text) this.post({ text, subject });
    };
    if (event.type === "questions.filed") {
      for (const each of event.questions)
        notify({ ...event, questions: [each] }, () => questionSubject(parts, each.id));
    } else if (event.type === "story.transition" && (event.to === "uat" || event.to === "blocked")) {
      notify(event, () => storySubject(parts, parts.backlog.story(event.story ?? "")));
    } else if (event.type === "errand.answered") {
      const { id, answer } = event;
      if (unlessItFails(() => readAdHocRun(parts.paths, id))?.source?.kind !== "discord") return;
      const waits = unlessItFails(() => readProposal(parts.paths, id));
      const next = waits ? `\`ralph-tui plan ${id}\` shows the proposal.` : "Send the idea again to have it planned.";
      this.say({ text: `${id}: ${gist(answer)}. ${next}` });
    } else notify(event);
  }

  /** Reads the channel until `signal` aborts. Resolves once it has caught up, or after a few seconds. */
  listen(obey: Obey, signal: AbortSignal): Promise<void> {
    return new Promise((caughtUp) => {
      setTimeout(caughtUp, CATCH_UP_MS).unref();
      this.listening = this.poll(obey, signal, caughtUp).finally(caughtUp);
    });
  }

  /** Resolves when the reading has stopped, with no message half dealt with. */
  async settled(): Promise<void> {
    await this.listening;
  }

  private async poll(obey: Obey, signal: AbortSignal, caughtUp: () => void): Promise<void> {
    let reading: Reading | undefined;
    let isFailing = false;
    const start = idAt(Date.now());
    while (!signal.aborted) {
      try {
        reading ??= await this.begin(obey, signal, isFailing ? start : undefined);
        await this.read(reading);
        isFailing = false;
      } catch (error) {
        if (signal.aborted) return;
        const isFinal = error instanceof Refusal && !Number.isFinite(error.until);
        const until = isFinal ? "They wait for the next start" : "The loop keeps trying, and none is lost";
        const cause = messageOf(error).replace(/\.$/, "");
        if (error instanceof Refusal || !isFailing)
          this.warnOnce(`Messages on Discord are not being read: ${cause}. ${until}.`);
        if (isFinal) return;
        isFailing = true;
      }
      caughtUp();
      await delay(timerMs(this.parts.config.poll), undefined, { signal }).catch(() => {});
    }
  }

  /**
   * Goes on where the last loop left off. With no record of that, what the channel holds so far is skipped.
   * If Discord could not be read at the loop's `start`, "so far" ends there, by this machine's clock.
   */
  private async begin(obey: Obey, signal: AbortSignal, start?: bigint): Promise<Reading> {
    const presence = await this.channel.enter(signal);
    if (start && start < BigInt(presence.newest)) presence.newest = String(start);
    const place = placeSchema.safeParse(readStored(this.parts.paths.discord)).data;
    const reading = { ...presence, obey, signal, after: place?.channel === this.channel.id ? place.after : "" };
    if (!reading.after) this.markRead(reading, presence.newest);
    return reading;
  }

  private async read(reading: Reading): Promise<void> {
    const { config, emit } = this.parts;
    for await (const page of this.channel.pagesAfter(reading.after, reading.signal)) {
      for (const message of page.filter((each) => isTyped(each) && config.operators.includes(each.author.id))) {
        const answer = await this.answer(message, reading);
        if (!answer) continue;
        this.say(answer, message.id);
        emit({ type: "notice", level: "info", text: `To user ${message.author.id} on Discord: ${answer.text}` });
        this.markRead(reading, message.id);
      }
      this.markRead(reading, page.at(-1)?.id);
    }
  }

  /** Acts on an operator's message, and returns what to answer. Undefined if it is not meant for this loop. */
  private async answer(message: Message, reading: Reading): Promise<BotMessage | undefined> {
    const { botId, readsAll, signal } = reading;
    const quoted = await this.channel.repliedTo(message, signal);
    signal.throwIfAborted();
    const isOwn = quoted?.author.id === botId;
    const isNotification = (isOwn || quoted?.webhook_id) && quoted?.content.startsWith(this.prefix);
    // It answers a person or another project, or nobody can say whom.
    if (quoted !== undefined && !isNotification) return undefined;

    const unmentioned = message.content.replace(new RegExp(`^\\s*<@!?${botId}>[:,]?`), "");
    const text = plain(this.parts.redact(unmentioned)).trim();
    const isAddressed = isNotification || unmentioned !== message.content;
    if (message.content === "" && !readsAll) {
      const unreadable = `Discord hides the text of messages from the bot. ${INTENT_REMEDY}`;
      this.warnOnce(unreadable);
      return isAddressed ? { text: unreadable } : undefined;
    }

    const subject = quoted && isOwn ? subjectIn(quoted.content) : undefined;
    const command = subject && subject.kind !== "uat" ? undefined : commandIn(text);
    if (!subject && !command) return isAddressed || /^idea\b/i.test(text) ? { text: HELP } : undefined;
    if (message.attachments.length > 0 || text === "")
      return { text: "Only text is read, so nothing was done. Send it again as text, with no attachment.", subject };
    try {
      if (command) return { text: await this.carryOut(command, message, reading) };
      return subject && (await settle(this.parts, subject, text));
    } catch (error) {
      return { text: `That was not done: ${gist(this.parts.redact(messageOf(error)))}.`, subject };
    }
  }

  private async carryOut(command: Command, message: Message, { obey, newest }: Reading): Promise<string> {
    if (command.type !== "propose") {
      // An old `resume` would have a screen spend money as soon as it is opened.
      if (BigInt(message.id) > BigInt(newest)) return (await obey(command)).message;
      return `That was sent before this loop was listening. Send \`${command.type}\` again if you still mean it.`;
    }
    const same = waitingProposals(this.parts.paths).find(({ source }) => source.text === command.source);
    if (same) return `That idea is proposed already. \`ralph-tui plan ${same.id}\` shows it.`;
    return `Your idea is being planned, as ${(await obey(command)).id}.`;
  }

  private say({ text, subject }: BotMessage, replyTo?: string): void {
    this.post({ text: this.prefix + text, subject }, replyTo);
  }

  private post({ text, subject }: BotMessage, replyTo?: string): void {
    const nonce = randomBytes(12).toString("hex");
    this.outbox.add({ message: text, nonce, footer: subject && footerOf(subject), replyTo });
  }

  private markRead(reading: Reading, after = reading.after): void {
    if (after === reading.after) return;
    const { paths } = this.parts;
    // Set first, so that a full disk cannot have a message acted on again.
    reading.after = after;
    ensureFolder(paths, paths.durable);
    writeStored(paths.discord, { channel: this.channel.id, after });
  }

  private warnOnce(text: string): void {
    if (!this.warned.has(text)) this.parts.warn(text);
    this.warned.add(text);
  }
}

function commandIn(text: string): Command | undefined {
  const [, source] = /^idea *:\s*(\S.*)/is.exec(text) ?? [];
  if (source) return { type: "propose", source, from: "discord" };
  const type = text.toLowerCase().replace(/[.!]+$/, "");
  return type === "pause" || type === "resume" ? { type } : undefined;
}
