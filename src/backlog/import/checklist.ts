// Markdown: a list of `- [ ]` tasks, or a PRD whose sections are stories with such a list as their criteria.
import type { MarkedToken, Token, Tokens } from "marked";
import { oneLine } from "../../base/text.ts";
import { BOX, boxesIn, isTicked, textsIn, wordsOf } from "./markdown.ts";
import { rankOf, type Task, type TaskList } from "./task-list.ts";

/** `US-001: `, `**T012** `, `[AB-7] ` or `1.2 ` before a title. */
const LEADING_ID = /^[*[]*([A-Z]+-\d[\d.]*(?<!\.)|T\d{2,}|\d+(?:\.\d+)+)[*\]:.]*\s+(?:[-–—]\s+)?(?=\S)/;
export const STORY_HEADING = /^\**(US-?\d|(user )?story \d)/i;
const CRITERIA = /^\W*acceptance( criteria)?[*_]*(:[*_\s]*|$)/i;
const LABEL = /^[*_]*(depends on|requires|blocked by|priority|description)[*_]*:[*_]*\s*(.*)$/i;
const ASIDE = /\s*\((?:depends on|requires|blocked by):? ([^()]+)\)/i;

interface Section {
  heading: string;
  depth: number;
  blocks: MarkedToken[];
}

export function readChecklist(document: MarkedToken[]): TaskList {
  const sections = sectionsOf(document);
  const name = sections.find(({ depth }) => depth === 1)?.heading ?? "";
  const stories = sections.filter(isStory);
  const others = sections.filter((section) => !isStory(section));
  const checklist = others.flatMap(({ heading, blocks }) =>
    boxesIn(blocks).flatMap((item) => taskOfItem(item, heading === name ? "" : heading)),
  );
  if (stories.length === 0) return { name, tasks: checklist, doubts: [] };
  // Beside stories, other boxes are such things as quality gates and open questions.
  const doubts = checklist.map(({ title }) => `"${oneLine(title, 60)}" is in no story's section, and was left out.`);
  return { name, tasks: stories.map(taskOfSection), doubts };
}

/** Splits a document at its headings. A story's section takes in the headings below it. */
function sectionsOf(tokens: Token[]): Section[] {
  let current: Section = { heading: "", depth: 0, blocks: [] };
  const sections = [current];
  for (const token of tokens as MarkedToken[]) {
    const isPart = (heading: Tokens.Heading) =>
      heading.depth > current.depth && (STORY_HEADING.test(current.heading) || CRITERIA.test(heading.text));
    if (token.type !== "heading" || isPart(token)) current.blocks.push(token);
    else {
      current = { heading: oneLine(token.text), depth: token.depth, blocks: [] };
      sections.push(current);
    }
  }
  return sections;
}

function isStory({ heading, blocks }: Section): boolean {
  const announcesCriteria = (block: MarkedToken) =>
    (block.type === "heading" || block.type === "paragraph") &&
    block.text.split("\n").some((line) => CRITERIA.test(line));
  return STORY_HEADING.test(heading) || (heading !== "" && blocks.some(announcesCriteria));
}

function taskOfSection({ heading, blocks }: Section): Task {
  const boxes = boxesIn(blocks);
  return { ...taskOf(heading, blocks), passed: boxes.length > 0 && boxes.every(isTicked) };
}

function taskOfItem(item: Tokens.ListItem, heading: string): Task[] {
  const [first, ...blocks] = item.tokens;
  const [title = "", ...more] = wordsOf(first).split("\n");
  if (oneLine(title) === "") return [];
  // Lines that only wrap the title belong to it.
  const labels = more.filter((line) => LABEL.test(line.trim()));
  const task = taskOf([title, ...more.filter((line) => !labels.includes(line))].join(" "), blocks, labels);
  const passed = isTicked(item);
  const mark = item.task ? undefined : BOX.exec(item.text)?.[1];
  const isStruckOut = !passed && /^~~.*~~/.test(task.title);
  const caveat = isStruckOut ? "is struck out" : mark && `is marked [${mark}]`;
  return [{ ...task, notes: heading && `Listed under "${heading}".`, passed, caveat }];
}

function headlineOf(text: string): Pick<Task, "id" | "title" | "dependsOn"> {
  const [lead = "", id = ""] = LEADING_ID.exec(text) ?? [];
  const names = namesIn(ASIDE.exec(text)?.[1] ?? "");
  const dependsOn = names.every((name) => LEADING_ID.test(`${name} x`)) ? names : [];
  // Unless something sets it apart, it may be the title's first word: "UTF-8 support", "2.5 GB uploads".
  const isSetApart = lead.trim() !== id || /^(T\d{3}$|US-)/.test(id);
  const rest = isSetApart ? (lead.split("**").length === 2 ? "**" : "") + text.slice(lead.length) : text;
  const title = oneLine(dependsOn.length > 0 ? rest.replace(ASIDE, "") : rest).replace(/^\*\*([^*]+)\*\*/, "$1");
  return { id, title: title || id, dependsOn };
}

/**
 * Makes a task of a headline and the blocks below it. List items are criteria and other text is the description, but
 * for lines such as `Depends on: US-001`.
 */
function taskOf(headline: string, blocks: Token[], labels: string[] = []): Task {
  const task: Task = { ...headlineOf(headline), description: "", acceptance: [], notes: "", passed: false };
  const unlabelled = (line: string): string[] => {
    const [, label = "", value = ""] = LABEL.exec(line.trim()) ?? [];
    if (/^description/i.test(label)) return [value];
    if (/^priority/i.test(label) && rankOf(value) !== undefined) task.rank = rankOf(value);
    else if (value && !/^priority/i.test(label) && namesIn(value).every((name) => /\d/.test(name)))
      task.dependsOn.push(...namesIn(value));
    else return [line.replace(CRITERIA, "")];
    return [];
  };
  const paragraphs = labels.flatMap(unlabelled);
  for (const block of blocks as MarkedToken[]) {
    if (block.type === "list") task.acceptance.push(...textsIn(block).flatMap(unlabelled).filter(Boolean));
    else if (block.type === "code") paragraphs.push(block.raw);
    else if (block.type !== "hr") paragraphs.push(block.raw.split("\n").flatMap(unlabelled).join("\n"));
  }
  return { ...task, description: paragraphs.flatMap((text) => text.trim() || []).join("\n\n") };
}

function namesIn(text: string): string[] {
  return text
    .split(/[\s,;`*]+/)
    .flatMap((word) => (/^(and|none|n\/a|-|)\.?$/i.test(word) ? [] : word.replace(/\.$/, "")));
}
