// The stand-in's issues: labels, edits, comments and closings, behind GitHub's GraphQL shapes.

/** Every other account is a stranger, to whom a public repository gives `read`. */
const ROLES = { operator: "admin", colleague: "write", maintainer: "maintain", triager: "triage" };
const PERMISSIONS = { admin: "admin", maintain: "write", write: "write" };
const ITEM_TYPES = {
  LABELED_EVENT: "LabeledEvent",
  RENAMED_TITLE_EVENT: "RenamedTitleEvent",
  CLOSED_EVENT: "ClosedEvent",
  REOPENED_EVENT: "ReopenedEvent",
};

/** `null` is a deleted account. GraphQL names an app without its [bot]. */
const actor = (name) =>
  name && { __typename: name.endsWith("[bot]") ? "Bot" : "User", login: name.replace("[bot]", "") };
/** What GitHub renders of Markdown, as far as hiding goes. */
const rendered = (body) =>
  body.replace(
    /```\w*\r?\n([\s\S]*?)```|`(.*?)`|<!--[\s\S]*?(?:-->|(?![\s\S]))|<(?:"[^"]*"|[^>])*>|^\[.*\]: .*(?:\n +".*")?|!\[.*?\]\(.*?\)|\[(.*?)\]\(.*?\)|^\d+\. |\*\*/gm,
    (_all, block, span, link) => block ?? span ?? link ?? "",
  );

/**
 * Each act comes `github.step` seconds after the last. `rules.labels` are the repository's, `rules.isPrivate` hides it,
 * and `rules.login` is gh's account. `listed` pages a list, and `refuse` throws an error of GraphQL's.
 */
export function issueTracker(github, { listed, refuse }) {
  const { rules, issues } = github;
  const viewer = () => rules.login ?? "operator";
  let [seconds, lastId] = [Date.UTC(2026, 0, 1) / 1000, 0];
  github.step = 600;

  function now(issue) {
    seconds += github.step;
    issue.updatedAt = new Date(seconds * 1000).toISOString().replace(".000", "");
    return issue.updatedAt;
  }

  /** Gives a new issue its history, and the acts by which a test plays people. Each returns the issue. */
  function enliven(issue) {
    const event = (__typename, by, more = {}) =>
      issue.events.push({ __typename, actor: actor(by), createdAt: now(issue), ...more });
    const acts = {
      label(by = "colleague", name = "ralph") {
        issue.labels.push({ name });
        event("LabeledEvent", by, { label: { name } });
      },
      unlabel(by = "colleague") {
        issue.labels = [];
        event("UnlabeledEvent", by);
      },
      rename(title, by = "stranger") {
        issue.title = title;
        event("RenamedTitleEvent", by);
      },
      /** The history is newest first, and from the first edit on it holds the creation too. */
      edit(body, by = "stranger") {
        if (issue.edits.length === 0) issue.edits.push({ editedAt: createdAt, editor: actor(issue.user.login) });
        Object.assign(issue, { body, lastEditedAt: now(issue), editor: actor(by) });
        issue.edits.unshift({ editedAt: issue.lastEditedAt, editor: issue.editor });
      },
      comment(body, by = "colleague") {
        issue.comments.push({ id: `IC_${++lastId}`, body, by, createdAt: now(issue) });
      },
      editComment(comment, body, by) {
        Object.assign(comment, { body, lastEditedAt: now(issue), editor: actor(by) });
      },
      close(by = "colleague", stateReason = "COMPLETED", closer = null) {
        Object.assign(issue, { state: "closed", stateReason });
        event("ClosedEvent", by, { stateReason, closer: closer && { __typename: closer } });
      },
      reopen(by = "colleague") {
        issue.state = "open";
        event("ReopenedEvent", by);
      },
    };
    const createdAt = now(issue);
    Object.assign(issue, { id: `I_${issue.number}`, labels: [], events: [], edits: [], comments: [] });
    for (const [name, act] of Object.entries(acts)) issue[name] = (...args) => act(...args) ?? issue;
    return issue;
  }

  const writing = ({ id, body, lastEditedAt = null, editor = null }) => ({
    id,
    body: body ?? "",
    bodyText: rendered(body ?? ""),
    lastEditedAt,
    editor,
  });

  const queries = {
    Labelled({ label }) {
      const isIt = (name) => name.toLowerCase() === label.toLowerCase();
      const nodes = issues
        .filter(({ state, labels }) => state === "open" && labels.some(({ name }) => isIt(name)))
        .map(({ number, updatedAt, comments, events }) => ({
          number,
          updatedAt,
          comments: { totalCount: comments.length },
          timelineItems: { totalCount: comments.length + events.length },
        }));
      return {
        viewer: { login: viewer() },
        repository: {
          hasIssuesEnabled: rules.hasIssues ?? true,
          viewerPermission: rules.permission,
          label: (rules.labels ?? ["ralph"]).some(isIt) ? { id: "LA", issues: listed("LA", "issues", nodes) } : null,
        },
      };
    },
    History({ number }, query) {
      const issue =
        issues.find((each) => each.number === number) ??
        refuse(`Could not resolve to an Issue with the number of ${number}.`, "NOT_FOUND");
      const types = Object.entries(ITEM_TYPES).flatMap(([name, type]) => (query.includes(name) ? type : []));
      const lists = {
        labels: issue.labels,
        userContentEdits: issue.edits,
        timelineItems: issue.events.filter(({ __typename }) => types.includes(__typename)),
        comments: issue.comments.map(({ by, createdAt, ...comment }) => ({
          ...writing(comment),
          ...{ createdAt, author: actor(by), byJob: actor(by), viewerDidAuthor: by === viewer() },
        })),
      };
      const pages = Object.entries(lists).map(([field, all]) => [field, listed(issue.id, field, all)]);
      const fields = { ...writing(issue), title: issue.title, closed: issue.state === "closed" };
      return {
        repository: { isPrivate: Boolean(rules.isPrivate), issue: { ...fields, ...Object.fromEntries(pages) } },
      };
    },
  };

  function toChange(isIt) {
    if (rules.lacks.includes("issues")) refuse("Resource not accessible by personal access token", "FORBIDDEN");
    return issues.find(isIt) ?? refuse("Could not resolve to a node with that global id", "NOT_FOUND");
  }
  const withId = (id) => toChange((issue) => issue.id === id);
  const mutations = {
    AddComment: ({ subjectId, body }) => void withId(subjectId).comment(body, viewer()),
    UpdateIssueComment({ id, body }) {
      const isIt = (comment) => comment.id === id;
      const issue = toChange(({ comments }) => comments.some(isIt));
      issue.editComment(issue.comments.find(isIt), body, viewer());
    },
    CloseIssue: ({ issueId, stateReason }) => void withId(issueId).close(viewer(), stateReason),
    ReopenIssue: ({ issueId }) => void withId(issueId).reopen(viewer()),
  };

  /** Answers for an account's permission. "gone" is the name of none. */
  function permissionOf(login) {
    if (login === "gone") return { status: 404, body: { message: `${login} is not a user` } };
    return { body: { permission: PERMISSIONS[ROLES[login]] ?? "read", role_name: ROLES[login] ?? "read" } };
  }

  return { queries, mutations, enliven, permissionOf };
}
