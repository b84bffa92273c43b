// The stand-in's CI: the checks on a commit, in GitHub's GraphQL shapes.

/**
 * Returns a function that lists a commit's checks. A script such as `rules.ci({ read, branch })` gives them by name: `true`
 * for green, the failing step's output, or `{ noRunner: true }`. A name is a job of the workflow "CI", unless it is written
 * "Workflow / job", or "status: name" for another service's. `rules.required` is true for all, or a list of names.
 */
export function continuousIntegration(github, readAt, site) {
  const { rules } = github;
  const runs = new Map();
  let lastId = 0;

  function nodeOf({ name, result, databaseId }, isOver) {
    const isRequired = rules.required === true || (rules.required ?? []).includes(name);
    const conclusion = isOver ? (result === true ? "SUCCESS" : "FAILURE") : null;
    const [, context] = name.split("status: ");
    if (context) {
      const description = result === true ? null : result;
      return { context, state: conclusion ?? "PENDING", targetUrl: null, description, isRequired };
    }
    const [job, workflow = "CI"] = name.split(" / ").toReversed();
    github.logs[databaseId] = result;
    return {
      ...{ databaseId, name: job, conclusion, summary: null, isRequired },
      steps: { totalCount: result.noRunner ? 0 : 2 },
      checkSuite: { workflowRun: { event: "pull_request", workflow: { name: workflow } } },
      detailsUrl: `${site}/actions/runs/1/job/${databaseId}`,
    };
  }

  return (commit, branch, looks, script = rules.ci) => {
    if (looks < 1 || !(script || runs.has(commit))) return [];
    if (!runs.has(commit)) {
      const results = Object.entries(script({ branch, read: (path) => readAt(commit, path) }));
      runs.set(
        commit,
        results.map(([name, result]) => ({ name, result, databaseId: ++lastId })),
      );
    }
    return runs.get(commit).map((run) => nodeOf(run, looks >= 2));
  };
}

export const isGreen = ({ conclusion, state }) => (conclusion ?? state) === "SUCCESS";
