// What a reply to a notification can settle. The notification's last line names its subject and the version that it is
// about. Discord hands that back with a reply, so nothing is stored, and no kill can part the two.

import { closeEpics } from "../../backlog/accept.ts";
import { sendForRework } from "../../backlog/feedback.ts";
import type { BacklogFile } from "../../backlog/file.ts";
import { answerQuestion, readQuestions } from "../../backlog/questions.ts";
import { UserError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import type { RecordPaths } from "../../record/paths.ts";
import { readProgress } from "../../record/story-store.ts";
import { accept, unblock } from "../../workflow/edits.ts";
import { wordingOf } from "../../workflow/identity.ts";
import { isBlocked, type Story, uatFeedbackOf } from "../../workflow/story.ts";
import { gist, title } from "../notify/chat-text.ts";

export interface SubjectParts {
  backlog: BacklogFile;
  agentFolder: string;
  paths: RecordPaths;
}

export interface Subject {
  kind: keyof typeof HINTS;
  id: string;
  version: string;
}

/** What the bot says. One with a subject takes a reply. */
export interface BotMessage {
  text: string;
  subject?: Subject;
}

const HINTS = {
  uat: "Reply `accept`, or `feedback: what should change`.",
  blocked: "Reply with your answer, and the story goes on.",
  question: "Reply with your answer.",
};
const FOOTER = new RegExp(`\\n-# .* \`(${Object.keys(HINTS).join("|")}) (\\S+) (\\w+)\`$`);

export function footerOf({ kind, id, version }: Subject): string {
  return `${HINTS[kind]} \`${kind} ${id} ${version}\``;
}

/** Reads the subject back from one of the bot's own messages. */
export function subjectIn(content: string): Subject | undefined {
  const [, kind, id = "", version = ""] = FOOTER.exec(content) ?? [];
  return kind ? { kind: kind as Subject["kind"], id, version } : undefined;
}

/** Returns what a story waits for, if a reply can give it. Other work, another wording or another block is another version. */
export function storySubject({ paths }: SubjectParts, story: Story): Subject | undefined {
  const { owner, commits, totalCost } = readProgress(paths, story.id);
  const asked = [owner?.key, wordingOf(story)];
  if (story.status === "uat" || story.status === "uat_feedback") return subjectOf("uat", story.id, asked, commits);
  if (isBlocked(story)) return subjectOf("blocked", story.id, asked, story.blockedReason, totalCost);
  return undefined;
}

/** Returns the subject for a question, unless it is answered or gone. */
export function questionSubject({ agentFolder }: SubjectParts, id: string): Subject | undefined {
  const question = readQuestions(agentFolder).find((each) => each.id === id);
  return question?.answer === "" ? subjectOf("question", id, question.text, question.story) : undefined;
}

function subjectOf(kind: Subject["kind"], id: string, ...facts: unknown[]): Subject {
  return { kind, id, version: sha256(JSON.stringify(facts), 10) };
}

/**
 * Does what an operator's reply says, if its subject is still as the notification had it. Doing so twice changes
 * nothing, so a kill before the message is marked as read does no harm.
 */
export async function settle(parts: SubjectParts, subject: Subject, text: string): Promise<BotMessage> {
  const { backlog, agentFolder, paths } = parts;
  const { kind, id, version } = subject;
  if (kind === "question") {
    if (questionSubject(parts, id)?.version !== version)
      return { text: `${id} has been answered or changed since that notification. See QUESTIONS.md.` };
    await answerQuestion(agentFolder, id, text);
    return { text: `${id} is answered. Agents are told at their next stage.` };
  }

  const story = backlog.story(id);
  const now = storySubject(parts, story);
  if (now?.version !== version) {
    const about = now?.kind === "blocked" ? gist(story.blockedReason, 3) : title(story.title);
    const stands = `${id} has changed since that notification, and is now at ${story.status}`;
    return {
      text: now ? `${stands}: ${about}. To decide on that, reply to this message.` : `${stands}.`,
      subject: now,
    };
  }
  const unchanged = (fresh: Story) => {
    if (storySubject(parts, fresh)?.version === version) return fresh;
    throw new UserError(`${id} has just changed.`);
  };

  if (kind === "blocked") {
    await backlog.update(id, (fresh) => unblock(unchanged(fresh), text));
    return { text: `${id} has your answer, and is back in todo.` };
  }
  if (/^accept(ed)?[.!]*$/i.test(text)) {
    await backlog.update(id, (fresh) => accept(unchanged(fresh)));
    await closeEpics(backlog);
    return { text: `${id} is accepted.` };
  }
  // Rework costs money, so "thanks" or "looks good" must not start it.
  const [, feedback] = /^feedback\b[\s:,]*([^\s:,].*)/is.exec(text) ?? [];
  if (!feedback) return { text: `That is neither an acceptance of ${id} nor feedback, so nothing was done.`, subject };
  if (!`\n\n${uatFeedbackOf(story).trim()}\n\n`.includes(`\n\n${feedback}\n\n`))
    await sendForRework(backlog, paths, id, feedback);
  return { text: `${id} has your feedback, and will be reworked before any new story.` };
}
