// Beads: an issue on each line of .beads/issues.jsonl, or a list of them from `bd list --json`.
import { UserError } from "../../base/errors.ts";
import { paragraphs, parseJson } from "../../base/text.ts";
import { documentOf, folded, type Value } from "../../base/yaml/document.ts";
import { check, fields, listOf, prose } from "../../base/yaml/schema.ts";
import type { Source } from "../../base/yaml/source.ts";
import { fieldOf, idOf } from "../parse.ts";
import { jsonOf, rank, textAt, title, unreadKeys } from "./entries.ts";
import { blocksOf, CRITERIA, takeOut, textOf } from "./markdown.ts";
import { leftOut, readStatus, type Task, type TaskFile, type TaskList } from "./task-list.ts";

const ISSUE_FIELDS = {
  id: prose,
  title,
  description: prose,
  design: prose,
  acceptance_criteria: prose,
  notes: prose,
  close_reason: prose,
  comments: listOf(fields({ text: prose }, "ignore")),
  status: prose,
  priority: rank,
  issue_type: prose,
  _type: prose,
  created_at: prose,
  dependencies: listOf(fields({ depends_on_id: prose, type: prose }, "ignore")),
};
const issue = fields(ISSUE_FIELDS, "ignore");
type Issue = ReturnType<typeof issue.parse>;

/** The types of the records that Beads keeps for its own working. */
const NOT_WORK = /^(message|agent|role|rig|event|convoy|merge.?request)$/i;
/** What each type of link means here. The others hold nothing back. */
const LINKS: Record<string, "requires" | "epic"> = { blocks: "requires", waitsfor: "requires", parentchild: "epic" };

export function isBeads({ source: { text } }: TaskFile): boolean {
  const records = [parseJson(text) ?? text.split("\n").map(parseJson)].flat() as Value[];
  return records.some((record) => fieldOf(record, "issue_type") !== undefined);
}

export function readBeads({ source }: TaskFile): TaskList {
  // A merge can leave an issue on two lines, of which the later counts.
  const records = [...new Map(recordsIn(source).map((record) => [nameOf(record.value), record])).values()];
  const work = records.filter(({ value }) => isWork(value));
  const others = records.flatMap(({ value }) => (isWork(value) ? [] : nameOf(value)));
  const issues = work
    .map((record) => check(record, issue, (path) => [idOf(record.value) || "The issue", path]))
    // The file is sorted by id, which is a hash.
    .sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at) || 0);
  const gone = new Set(others);
  const links = issues.flatMap(({ dependencies }) => dependencies.map(({ type }) => type));
  return {
    name: "Beads",
    tasks: issues.map((each) => taskOf(each, gone)),
    doubts: [
      ...leftOut("what is deleted or is no work", others),
      ...leftOut(
        "the links of the types",
        links.filter((type) => !meaningOf(type)),
      ),
      ...unreadKeys(
        work.map(({ value }) => value),
        Object.keys(ISSUE_FIELDS),
      ),
    ],
  };
}

/** A document for each record, in which a fault has its position in the file. */
function recordsIn(source: Source) {
  if (parseJson(source.text) !== undefined)
    return [jsonOf(source).value].flat().map((value) => documentOf(source, value));
  return source.text.split("\n").flatMap((line, index) => {
    if (line.trim() === "") return [];
    if (parseJson(line) === undefined)
      throw new UserError(
        `${source.name}:${index + 1} This line is not valid JSON. Mend it, or run \`bd export\` again.`,
      );
    const value = JSON.parse(line, (_key, each) => (typeof each === "object" ? each : String(each)));
    return documentOf({ ...source, text: "\n".repeat(index) + line }, value);
  });
}

function nameOf(record: Value): string {
  return idOf(record) || textAt(record, "key") || JSON.stringify(record);
}

function isWork(record: Value): boolean {
  const says = (key: string) => folded(textAt(record, key));
  const isIssue = ["", "issue"].includes(says("_type")) && !NOT_WORK.test(says("issue_type"));
  return isIssue && says("status") !== "tombstone" && says("ephemeral") !== "true" && says("is_template") !== "true";
}

function meaningOf(linkType: string) {
  return LINKS[folded(linkType || "blocks")];
}

function taskOf(issue: Issue, gone: Set<string>): Task {
  const linked = (meaning: string) =>
    issue.dependencies.flatMap(({ depends_on_id: id, type }) =>
      meaningOf(type) === meaning && id && !gone.has(id) ? id : [],
    );
  const [parent] = linked("epic");
  const [criteria, rest] = takeOut(blocksOf(issue.description), CRITERIA);
  // A list that was given to `bd` in a shell's quotes has a backslash and an n between its items.
  const written = issue.acceptance_criteria.replace(/\\n(?=[-*] |\d+[.)] )/g, "\n").replace(/^#+ .*/gm, "");
  const [listed] = takeOut(blocksOf(`# Acceptance\n\n${written}`), CRITERIA);
  return {
    id: issue.id,
    identity: issue.id || undefined,
    title: issue.title,
    description: paragraphs(textOf(rest), issue.design),
    acceptance: [...listed, ...criteria],
    notes: paragraphs(issue.notes, ...issue.comments.map(({ text }) => text), issue.close_reason),
    rank: issue.priority,
    dependsOn: linked("requires"),
    parent,
    isEpic: folded(issue.issue_type) === "epic",
    // A gate waits for something outside, such as a person or a timer.
    ...readStatus(folded(issue.issue_type) === "gate" && folded(issue.status) !== "closed" ? "gate" : issue.status),
  };
}
