// Reads the issues that have a label, and one issue with all that was done to it.

import * as z from "zod";
import { EXIT, UserError } from "../base/errors.ts";
import { type Gh, Refusal } from "./gh.ts";
import { pagedList } from "./paging.ts";

const WHO = "{ __typename login }";
const Actor = z.object({ __typename: z.string(), login: z.string() }).nullable();
/** A person's login, or "" for an app or a deleted account. An app may share its name with a person. */
const Person = Actor.transform((actor) => (actor?.__typename === "User" ? actor.login : ""));
/** Whether it is the account of a workflow's own token. */
const IsJob = Actor.transform((actor) => actor?.__typename === "Bot" && actor.login === "github-actions");
const Time = z.iso.datetime().transform(Date.parse);
const Total = z.object({ totalCount: z.number() });

const ISSUES = pagedList(
  "Label",
  "issues",
  "number updatedAt comments { totalCount } timelineItems { totalCount }",
  z.object({ number: z.number(), updatedAt: z.string(), comments: Total, timelineItems: Total }),
  "states: OPEN, orderBy: { field: CREATED_AT, direction: ASC }",
);
const LABELLED = `query Labelled($owner: String!, $name: String!, $label: String!) { viewer { login }
  repository(owner: $owner, name: $name) { viewerPermission hasIssuesEnabled label(name: $label) { id ${ISSUES.selection} } } }`;
const Labelled = z.object({
  viewer: z.object({ login: z.string() }),
  repository: z.object({
    viewerPermission: z.string().nullable(),
    hasIssuesEnabled: z.boolean(),
    label: z.object({ id: z.string(), issues: ISSUES.shape }).nullable(),
  }),
});

const WRITING = `id body bodyText lastEditedAt editor ${WHO}`;
const Writing = z.object({
  id: z.string(),
  body: z.string(),
  bodyText: z.string(),
  lastEditedAt: Time.nullable(),
  editor: Person,
});
const COMMENTS = pagedList(
  "Issue",
  "comments",
  `${WRITING} createdAt viewerDidAuthor author ${WHO} byJob: author ${WHO}`,
  Writing.extend({ createdAt: Time, viewerDidAuthor: z.boolean(), author: Person, byJob: IsJob }),
);
const EDITS = pagedList(
  "Issue",
  "userContentEdits",
  `editedAt editor ${WHO}`,
  z.object({ editedAt: Time, editor: Person }),
);
const LABELS = pagedList("Issue", "labels", "name", z.object({ name: z.string() }));
const ACT = `createdAt actor ${WHO}`;
const EVENTS = pagedList(
  "Issue",
  "timelineItems",
  `__typename ... on LabeledEvent { ${ACT} label { name } } ... on RenamedTitleEvent { ${ACT} }
   ... on ClosedEvent { ${ACT} stateReason closer { __typename } } ... on ReopenedEvent { ${ACT} }`,
  z.object({
    __typename: z.string(),
    createdAt: Time,
    actor: Person,
    label: z.object({ name: z.string() }).optional(),
    stateReason: z.string().nullish(),
    closer: z.object({}).nullish(),
  }),
  "itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT, CLOSED_EVENT, REOPENED_EVENT]",
);
const HISTORY = `query History($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
  isPrivate issue(number: $number) {
    ${WRITING} title closed ${LABELS.selection} ${EDITS.selection} ${EVENTS.selection} ${COMMENTS.selection} } } }`;
const History = z.object({
  isPrivate: z.boolean(),
  issue: Writing.extend({
    title: z.string(),
    closed: z.boolean(),
    labels: LABELS.shape,
    userContentEdits: EDITS.shape,
    timelineItems: EVENTS.shape,
    comments: COMMENTS.shape,
  }),
});

/**
 * Lists the open issues that have `label`, oldest first, and says who asks. Times are in whole seconds, so each issue
 * comes with counts too.
 */
export async function labelledIssues(gh: Gh, label: string) {
  const { owner, name } = gh.repo;
  const { viewer, repository } = await gh.graphql(LABELLED, { owner, name, label }, Labelled);
  if (!repository.hasIssuesEnabled)
    throw new UserError(`${owner}/${name} has issues switched off. Switch them on in its settings.`, EXIT.failed);
  const remedy = "Create it there, or change `tracker.github.label` in ralph.yaml.";
  if (!repository.label) throw new UserError(`${owner}/${name} has no label "${label}". ${remedy}`, EXIT.failed);
  const issues = await ISSUES.whole(gh, repository.label.id, repository.label.issues);
  return { issues, login: viewer.login, permission: repository.viewerPermission };
}

/** Reads an issue with every page of its labels, edits, events and comments. */
export async function readHistory(gh: Gh, number: number) {
  const repository = await gh.queryRepository(HISTORY, { number }, History);
  const { labels, userContentEdits, timelineItems, comments, ...issue } = repository.issue;
  return {
    ...issue,
    isPrivate: repository.isPrivate,
    labels: await LABELS.whole(gh, issue.id, labels),
    edits: await EDITS.whole(gh, issue.id, userContentEdits),
    events: await EVENTS.whole(gh, issue.id, timelineItems),
    comments: await COMMENTS.whole(gh, issue.id, comments),
  };
}

/** Whether a person may push. GitHub counts the role of maintainer as `write`, and triage as `read`. */
export async function mayPush(gh: Gh, login: string): Promise<boolean> {
  try {
    const path = `collaborators/${encodeURIComponent(login)}/permission`;
    return ["admin", "write"].includes((await gh.rest(path, z.object({ permission: z.string() }))).permission);
  } catch (error) {
    if (error instanceof Refusal && error.status === 404) return false;
    throw error;
  }
}
