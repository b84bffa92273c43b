// Backlog.md: a Markdown file for each task, with its fields in the front matter.
import { dirname, join } from "node:path";
import { namesIn } from "../../base/files.ts";
import { parseDocument } from "../../base/yaml/document.ts";
import { check, fields, listOf, prose } from "../../base/yaml/schema.ts";
import { idsIn } from "../parse.ts";
import { rank, title, unreadKeys } from "./entries.ts";
import { blocksOf, CRITERIA, FRONT_MATTER, TEST_NOTES, takeOut, textOf, tidy } from "./markdown.ts";
import { readStatus, type Task, type TaskFile, type TaskList } from "./task-list.ts";

const FIELDS = {
  id: prose,
  title,
  status: prose,
  priority: rank,
  ordinal: prose,
  created_date: prose,
  dependencies: listOf(prose),
  parent_task_id: prose,
  subtasks: prose,
  milestone: prose,
  references: listOf(prose),
  documentation: listOf(prose),
};
const frontMatter = fields(FIELDS, "ignore");
/** The keys that name people. Backlog.md writes `@name` there without quotes, which is no YAML. */
const PEOPLE = /^(assignee|reporter):.*(\n\s*- .*)*/gim;
const NOTES = /^(implementation (plan|notes)|definition of done|final summary|notes|comments)$/i;

export function isBacklogMd({ source }: TaskFile): boolean {
  const head = FRONT_MATTER.exec(tidy(source.text))?.[0] ?? "";
  const hasKeys = [/^id: +["']?([a-z]+-)?\d/im, /^title:/im, /^status:/im].every((key) => key.test(head));
  return hasKeys && (/^(dependencies|assignee|created_date):/im.test(head) || /^## description/im.test(source.text));
}

export function readBacklogMd(...files: TaskFile[]): TaskList {
  const read = files.map(readTask).sort((a, b) => a.ordinal - b.ordinal || byNumber(a.task.id, b.task.id));
  // Backlog.md moves finished tasks to a folder of their own.
  const completed = namesIn(join(dirname(files[0]?.path ?? ""), "../completed")).map(idFrom);
  const met = new Set(completed.filter((id) => !read.some(({ task }) => task.id === id)));
  return {
    name: "Backlog.md",
    // An id is given out again once its task is archived.
    reusesIds: true,
    tasks: read.map(({ task }) => ({ ...task, dependsOn: task.dependsOn.filter((id) => !met.has(id)) })),
    doubts: unreadKeys(
      read.map(({ value }) => value),
      Object.keys(FIELDS),
    ),
  };
}

function readTask({ source }: TaskFile) {
  const text = tidy(source.text);
  const head = FRONT_MATTER.exec(text)?.[0] ?? "";
  const yaml = head.replace(/^---$/gm, "").replace(PEOPLE, (lines) => lines.replace(/.+/g, ""));
  const document = parseDocument({ ...source, text: yaml });
  const entry = check(document, frontMatter, (path) => ["The task", path]);

  const body = blocksOf(text.slice(head.length).replace(/^<!--.*:(BEGIN|END) *-->$|^## description$/gim, ""));
  const [criteria, others] = takeOut(body, CRITERIA);
  const [testing, rest] = takeOut(others, TEST_NOTES);
  const at = rest.findIndex((block) => block.type === "heading" && NOTES.test(block.text));
  const notes = at < 0 ? [] : rest.splice(at);
  const links = [...entry.references, ...entry.documentation].map((link) => `\nSee ${link}`);
  const id = idFrom(entry.id);
  const task: Task = {
    id,
    identity: `${id} ${entry.created_date || entry.title}`,
    title: entry.title,
    description: textOf(rest),
    acceptance: criteria.map((criterion) => criterion.replace(/^#\d+ /, "")),
    testing,
    notes: `${textOf(notes)}\n${links.join("")}`,
    rank: entry.priority,
    dependsOn: entry.dependencies.flatMap(idsIn).map(idFrom),
    parent: entry.parent_task_id ? idFrom(entry.parent_task_id) : undefined,
    milestone: entry.milestone,
    ...readStatus(entry.status),
  };
  return { task, ordinal: Number(entry.ordinal) || Number.MAX_SAFE_INTEGER, value: document.value };
}

/** One spelling for an id, or a file name that starts with one: `BACK-24.01`, `task-24.1` and `24.1` are the same task. */
function idFrom(text: string): string {
  const number = /^(?:[a-z]+-)?(\d+(\.\d+)*)/i.exec(text.trim())?.[1];
  return number ? `task-${number.split(".").map(Number).join(".")}` : text;
}

function byNumber(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}
