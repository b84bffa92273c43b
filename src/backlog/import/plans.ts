// Plans in Markdown, in which a task is a section or a numbered item, and the boxes below it are its steps.
import type { MarkedToken } from "marked";
import { count, oneLine, paragraphs } from "../../base/text.ts";
import { readChecklist, STORY_HEADING } from "./checklist.ts";
import {
  BOX,
  blocksOf,
  boxesIn,
  CRITERIA,
  endOfSection,
  isTicked,
  labelOf,
  nameOf,
  TEST_NOTES,
  takeOut,
  textOf,
} from "./markdown.ts";
import { GENERIC_NAME } from "./sources.ts";
import { leftOut, type Task, type TaskFile, type TaskList } from "./task-list.ts";

/** `Task 1: `, `Phase 3.2 - `, `T004 ` or `2. ` before a title. Captures the word and the number. */
const NUMBERING =
  /^[^\p{L}\d]*(?:(task|iteration|t|phase|stage|milestone|step)[ -]?(\d+(?:\.\d+)*[a-z]?|(?<= )[a-z])\b|(\d+(?:\.\d+)+|\d+(?=[.):])))[*\s:.)–—-]*/iu;
const SPEC_KIT_TASK = /^\W*(\[.\]\W*)?T\d{3}/im;
/** An item of Kiro's. Captures its indentation, its mark, the star of an optional one, its numbers and its title. */
const KIRO_ITEM = /^(\s*)[-*+] +\[(.?)\](\\?\*)? +\**(\d+)((?:\.\d+)*)\.?\** +(.*)/;
const FINISHED = /✅|\[x\]|[([](done|completed?)[)\]]/gi;
/** What a heading says besides the title. */
const ASIDES = /^(user story |us)\d+[\s:–—-]+|\((priority: *)?p\d\)|(🎯|⚠).*|\[(p|final| )\]|\*\*/giu;
const DEPENDS_ON = labelOf("depends on|dependencies|requires|blocked by");
/** The title of a task that only checks the one before it, and so has no change of its own to review. */
const CHECKPOINT = /^((final )?(checkpoint($| *[-–—:])|verification$)|verify acceptance criteria$|final validation$)/i;
/** A task with a title like this only checks too, if each of its steps is a `CHECK_STEP`. */
const CHECKING = /\b(verif|validat|test|check)/i;
const CHECK_STEP = /^[^a-z]*(T\d+\W*)?(run|verify|confirm|test|manual(ly)?) /i;
/** A heading such as `1.2` or `2.0 Plugins`, under which a roadmap lists the features of a release. */
const RELEASE = /^\W*\d+(\.0\b|(\.\d+)+\P{L}*($|\())/u;
/** The title of a task whose tests fail until the next is done, and so could not land alone. */
const TESTS_FIRST = /^tests first\b/i;
const STEPS_DONE = "What the steps in the description ask for is in place.";

/** A task as the plan has it. */
interface Part {
  heading: string;
  blocks: MarkedToken[];
  /** Where the format says so. Otherwise the boxes decide. */
  passed?: boolean;
  caveat?: string;
}

/** The tasks of a plan, and the blocks outside them. */
interface Outline {
  parts: Part[];
  rest: MarkedToken[];
}

export function isSpecKit({ blocks }: TaskFile): boolean {
  return phasesIn(blocks).parts.length > 0;
}

export function readSpecKit(file: TaskFile): TaskList {
  return taskListOf(file, phasesIn(file.blocks));
}

export function isKiro({ path, source, blocks }: TaskFile): boolean {
  const hasSigns = /\.kiro\/|^implementation plan/i.test(`${nameOf(blocks)} ${path}`);
  const { parts, rest } = itemsIn(blocks);
  return parts.length > boxesIn(rest).length && (hasSigns || /[_*]requirements:|\[.\]\*? \d+\.1\b/i.test(source.text));
}

export function readKiro(file: TaskFile): TaskList {
  return taskListOf(file, itemsIn(file.blocks));
}

export function isOpenSpec({ blocks }: TaskFile): boolean {
  const isGroup = ({ heading, blocks }: Part) => boxesIn(blocks)[0]?.text.startsWith(`${numberOf(heading)}.`);
  const { parts } = tasksIn(blocks);
  return parts.length > 0 && parts.every((part) => /^\d/.test(part.heading) && isGroup(part));
}

/**
 * Whether numbered headings hold most of the boxes. A PRD or a roadmap may number its sections too, but has stories in
 * them, known by their ids or priorities.
 */
export function isPlan({ blocks }: TaskFile): boolean {
  const { parts, rest } = tasksIn(blocks);
  if (blocks.some((block) => block.type === "heading" && STORY_HEADING.test(block.text))) return false;
  if (parts.some(({ heading }) => isCalledTask(heading))) return true;
  const { tasks } = readChecklist(blocks);
  const stories = tasks.filter(({ id, rank }) => rank !== undefined || /^(?!TASK)[A-Z]+-/.test(id));
  if (stories.length * 2 > tasks.length || parts.some(({ heading }) => RELEASE.test(heading))) return false;
  return parts.length > 1 && boxesIn(rest).length * 2 <= boxesIn(blocks).length;
}

/** Reads a plan by its numbered headings or, if it has none, by every heading with boxes. */
export function readPlan(file: TaskFile): TaskList {
  const numbered = tasksIn(file.blocks);
  const hasBoxes = (_heading: string, body: MarkedToken[]) => boxesIn(beforeHeadings(body)).length > 0;
  return taskListOf(file, numbered.parts.length > 0 ? numbered : sectionsWhere(file.blocks, hasBoxes));
}

/** Whether a block is a step such as `### T004 Add the field`, which some files have in place of a box. */
function isSpecKitHeading(block: MarkedToken): boolean {
  return block.type === "heading" && SPEC_KIT_TASK.test(block.text);
}

function phasesIn(blocks: MarkedToken[]): Outline {
  return sectionsWhere(
    blocks,
    (heading, body) =>
      /^\W*phase\b/i.test(heading) &&
      (body.some(isSpecKitHeading) || boxesIn(body).some(({ text }) => SPEC_KIT_TASK.test(text))),
  );
}

/** The sections that are called tasks, and the other numbered ones with boxes, unless they only group further tasks. */
function tasksIn(blocks: MarkedToken[]): Outline {
  return sectionsWhere(blocks, (heading, body) => {
    if (!NUMBERING.test(heading) || isCalledTask(heading)) return isCalledTask(heading);
    const inner = tasksIn(body).parts.filter((part) => !/^\W*step/i.test(part.heading));
    if (inner.some((part) => isCalledTask(part.heading))) return false;
    return boxesIn(inner.length > 0 ? beforeHeadings(body) : body).length > 0;
  });
}

/** The outermost sections that `isTask` picks. */
function sectionsWhere(blocks: MarkedToken[], isTask: (heading: string, body: MarkedToken[]) => boolean): Outline {
  const outline: Outline = { parts: [], rest: [] };
  for (let at = 0; at < blocks.length; at++) {
    const block = blocks[at] as MarkedToken;
    const body = block.type === "heading" ? blocks.slice(at + 1, endOfSection(blocks, at)) : [];
    if (block.type === "heading" && isTask(oneLine(block.text), body)) {
      outline.parts.push({ heading: oneLine(block.text), blocks: body });
      at += body.length;
    } else outline.rest.push(block);
  }
  return outline;
}

/** Kiro's numbered items. It goes by lines and numbers, since Kiro leaves subtasks unindented and lists broken. */
function itemsIn(blocks: MarkedToken[]): Outline {
  const items: { heading: string; lines: string[]; passed: boolean; caveat?: string }[] = [];
  const rest: MarkedToken[] = [];
  let current: (typeof items)[number] | undefined;
  /** Whether the last subtask was not indented, so that the lines below it have no indentation to spare. */
  let isFlush = false;
  for (const block of blocks) {
    if (block.type === "heading") current = undefined;
    const lines = block.raw.trimEnd().split("\n");
    const isList = block.type === "list" && lines.some((line) => KIRO_ITEM.test(line));
    const before = current ? [] : [...lines];
    for (const [index, line] of lines.entries()) {
      const [, indent = "", mark, star, number, sub, title] = (isList && KIRO_ITEM.exec(line)) || [];
      if (number) isFlush = sub !== "" && indent === "";
      if (number && !sub && indent.length < 2) {
        if (!current) before.length = index;
        current = { heading: `${number}. ${title}`, lines: [], passed: true };
        if (star && !/x/i.test(mark ?? "")) current.caveat = "is optional";
        items.push(current);
      } else current?.lines.push(isFlush ? line : line.replace(/^ {1,2}/, ""));
      if (current && number && !/x/i.test(mark ?? "") && !(star && sub)) current.passed = false;
    }
    rest.push(...(current ? blocksOf(before.join("\n")) : [block]));
  }
  return { parts: items.map(({ lines, ...item }) => ({ ...item, blocks: blocksOf(lines.join("\n")) })), rest };
}

function taskListOf({ path, shownAs, blocks }: TaskFile, { parts, rest }: Outline): TaskList {
  const heading = nameOf(blocks);
  // These tools give each feature a folder, and leave the file's own heading the same in all.
  const feature = /\/(?:specs|changes|changes\/archive)\/(?:\d{4}-\d\d-\d\d-)?([^/]+)\/tasks\.md$/i.exec(path)?.[1];
  const name = heading && !GENERIC_NAME.test(heading) ? heading : (feature ?? "");
  const [testNotes, remainder] = takeOut(rest, TEST_NOTES);
  const [testRules, others] = takeOut(remainder, labelOf("tests"));
  const notes = `Part of ${name ? `"${name}"` : "a plan"}. The whole plan is in ${shownAs}${feature ? ", with its specification beside it" : ""}.`;
  const doubts: string[] = [];
  const tasks = joined(parts.map(taskOf), doubts).map((task) => ({
    ...task,
    // Never that of a box with the same words. Plans without a name share headings, such as "Implementation".
    identity: `# ${task.title} ${name ? "" : task.description.replace(/\[.\]/g, "").split("\n")[0]}`,
    acceptance: task.acceptance.length > 0 || task.description === "" ? task.acceptance : [STEPS_DONE],
    testing: [...(task.testing ?? []), ...testNotes, ...testRules],
    notes,
  }));
  const { parts: sections } = sectionsWhere(others, (text, body) => text !== heading && textOf(body) !== "");
  const opening = textOf(
    beforeHeadings(others.filter((block) => block.type !== "heading" || oneLine(block.text) !== heading)),
  );
  const strays = boxesIn(others).map(({ text }) => text);
  doubts.push(
    ...leftOut(
      "what is no task, which agents find in the file if it is committed",
      [opening, ...sections.map((part) => part.heading)].filter(Boolean),
    ),
    ...leftOut(`${count(strays.length, "box", "boxes")} outside the tasks`, strays),
  );
  return { name, tasks: inOrder(tasks), doubts };
}

function taskOf({ heading, blocks, passed, caveat }: Part): Task {
  const headings = blocks.filter(isSpecKitHeading).map(({ raw }) => raw.search(FINISHED) >= 0);
  const ticks = boxesIn(blocks).length > 0 ? boxesIn(blocks).map(isTicked) : headings;
  const [acceptance, others] = takeOut(blocks, CRITERIA);
  const [testing, rest] = takeOut(others, TEST_NOTES);
  const needs = takeOut(rest, DEPENDS_ON)[0].join(" ");
  const words = heading.replace(FINISHED, "").trim();
  const title = oneLine(words.replace(NUMBERING, "").replace(ASIDES, "")).replace(/^[\s:–—-]+/, "");
  return {
    id: numberOf(words),
    title: title || words,
    description: textOf(rest),
    acceptance,
    testing,
    notes: "",
    dependsOn: numbersIn(needs),
    passed: passed ?? (ticks.length > 0 ? ticks.every(Boolean) : words !== heading),
    caveat: caveat ?? (/^~~.*~~$/.test(heading) || /^~~.*~~$/.test(title) ? "is struck out" : undefined),
  };
}

/** Joins each task that could not be reviewed alone to the neighbour that it belongs with. */
function joined(tasks: Task[], doubts: string[]): Task[] {
  const result: Task[] = [];
  for (const task of tasks) {
    const last = result.at(-1);
    const isCheck = onlyChecks(task);
    if (!last || last.caveat || !(isCheck || TESTS_FIRST.test(last.title))) {
      result.push(task);
      continue;
    }
    if (isCheck && last.passed && !task.passed)
      doubts.push(`"${task.title}" only checks finished work, and will not run.`);
    result[result.length - 1] = {
      ...(isCheck ? last : { ...task, passed: last.passed && task.passed }),
      description: paragraphs(last.description, `Then: ${task.title}`, task.description),
      acceptance: [...last.acceptance, ...task.acceptance],
      testing: [...(last.testing ?? []), ...(task.testing ?? [])],
    };
  }
  return result;
}

function onlyChecks({ title, description }: Task): boolean {
  const steps = boxesIn(blocksOf(description)).map(({ text }) => text.replace(BOX, ""));
  return (
    CHECKPOINT.test(title) || (CHECKING.test(title) && steps.length > 0 && steps.every((step) => CHECK_STEP.test(step)))
  );
}

/** The numbers in a text such as `Tasks 1, 3-5`, with those inside a range. */
function numbersIn(text: string): string[] {
  const spelt = text.replace(
    /\b(\d\d?) ?(?:[-–]|to|through) ?(?:task )?(\d\d?)\b(?!\.\d)/gi,
    (range, from, to) => Array.from({ length: to - from + 1 }, (_, step) => Number(from) + step).join(" ") || range,
  );
  return [...new Set(spelt.match(/\d+(\.\d+)*[a-z]?\b/gi))];
}

/**
 * Has each task wait for those before it, as a plan is worked through from the top. One that names the tasks it depends
 * on waits for those alone, and one that is named by an earlier task does not wait for that.
 */
function inOrder(given: Task[]): Task[] {
  // Numbers may start again in each phase, or be missing.
  const isNumbered = new Set(given.map(({ id }) => id).filter(Boolean)).size === given.length;
  const tasks = given.map((task, index) => (isNumbered ? task : { ...task, id: `${index + 1}`, dependsOn: [] }));
  /** The earlier tasks that no open task waits for yet. */
  let ends: Task[] = [];
  const ordered: Task[] = [];
  for (const task of tasks) {
    const waiting = new Set([task.id]);
    for (const id of waiting) for (const other of ordered) if (other.dependsOn.includes(id)) waiting.add(other.id);
    const named = tasks.filter((other) => other !== task && task.dependsOn.includes(other.id));
    const needs =
      named.length > 0 && named.length === task.dependsOn.length ? named : ends.filter(({ id }) => !waiting.has(id));
    if (!task.caveat) ends = [...ends.filter((end) => !needs.includes(end) || (task.passed && !end.passed)), task];
    ordered.push({ ...task, dependsOn: needs.map(({ id }) => id) });
  }
  return ordered;
}

function isCalledTask(heading: string): boolean {
  return /^(task|iteration)$/i.test(NUMBERING.exec(heading)?.[1] ?? "") || SPEC_KIT_TASK.test(heading);
}

function numberOf(heading: string): string {
  const [, , afterWord, alone] = NUMBERING.exec(heading) ?? [];
  return afterWord ?? alone ?? "";
}

function beforeHeadings(blocks: MarkedToken[]): MarkedToken[] {
  const end = blocks.findIndex(({ type }) => type === "heading");
  return end < 0 ? blocks : blocks.slice(0, end);
}
