// A stand-in for GitHub on a Unix socket, for the real gh, with a bare repository as the project's remote.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { refuseInQuickRun, temporaryFolder, writeFiles } from "./environment.ts";
import { issueTracker } from "./github-issues.ts";
import { PAGE, pullRequests, refuse } from "./github-pulls.ts";

/** Tests that need it say `test.skipIf(!GH)`. */
export const GH = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "gh"))
  .find(existsSync);
export const GITHUB_TOKEN = "dummy-token-of-the-stand-in";
export const SITE = "https://github.com/acme/shop";
const REFUSES_LOCKED =
  '#!/bin/sh\ntest ! -f "locked/$1" || { echo "GH006: Protected branch update failed for $1."; exit 1; }\n';

/**
 * Gives `project` a logged-in gh and the remote `origin`, which is acme/shop. `issues` are `{ title, body }`, numbered
 * from 1. `github.faults` are answered first, one for each request: `{ status, headers, body }`. `rules` are
 * the repository's (see github-pulls.ts), and `github.onLook(pull)` is called whenever a pull request is read. `rules.lacks`
 * lists the permissions that the token was not given, and with `rules.protected` main takes no push. `github.intercept(request,
 * carryOut)` answers in the stand-in's place, and github-issues.ts has what people can do to an issue.
 */
export async function standInGitHub(project, { issues = [], ...rules } = {}) {
  refuseInQuickRun("gh");
  const folder = temporaryFolder();
  const bare = join(folder, "shop.git");
  const socket = join(folder, "socket");
  const git = (args, input = "") =>
    execFileSync("git", args, { cwd: bare, env: project.env, input, encoding: "utf8", stdio: "pipe" }).trimEnd();

  project.git("clone", "--quiet", "--bare", "--template=", "--config=receive.autogc=false", ".", bare);
  project.git("remote", "add", "origin", `${SITE}.git`);
  project.git("config", `url.${bare}.insteadOf`, `${SITE}.git`);
  writeFiles(folder, { "gh/config.yml": `version: "1"\nhttp_unix_socket: ${socket}\n` });
  symlinkSync(GH, join(project.env.PATH, "gh"));
  // Without Go's collector and spare threads, a start of gh costs a quarter less.
  Object.assign(project.env, {
    GH_CONFIG_DIR: join(folder, "gh"),
    GH_TOKEN: GITHUB_TOKEN,
    GOGC: "off",
    GOMAXPROCS: "1",
  });

  const github = {
    rules: { autoMerge: true, permission: "WRITE", lacks: [], ...rules },
    bare,
    ...{ issues: [], pulls: [], logs: {}, faults: [], requests: [], lastNumber: 0 },
    onLook(_pull) {},
    /** Makes a branch refuse pushes, or take them again. */
    lock(branch, isLocked) {
      const mark = `locked/refs/heads/${branch}`;
      if (isLocked) writeFiles(bare, { [mark]: "", "hooks/update": REFUSES_LOCKED });
      else rmSync(join(bare, mark), { force: true });
    },
    git: (...args) => git(args),
    tipOf(branch) {
      const loose = join(bare, "refs/heads", branch);
      return existsSync(loose) ? readFileSync(loose, "utf8").trim() : git(["rev-parse", branch]);
    },
    /** The subjects of the commits on main since the start, oldest first. */
    landed: () => git(["log", "--reverse", "--format=%s", "main"]).split("\n").slice(1),
    /** As someone else would. */
    push(branch, files, message = "Someone else's change") {
      git(["read-tree", branch]);
      for (const [path, content] of Object.entries(files))
        git([
          "update-index",
          "--add",
          "--cacheinfo",
          `100644,${git(["hash-object", "-w", "--stdin"], content)},${path}`,
        ]);
      git(["update-ref", `refs/heads/${branch}`, git(["commit-tree", "-p", branch, git(["write-tree"])], message)]);
    },
  };
  if (rules.protected) github.lock("main", true);
  const { graphql, queries, mutations, listed } = pullRequests(github, git, SITE);
  const tracker = issueTracker(github, { listed, refuse });
  Object.assign(queries, tracker.queries);
  Object.assign(mutations, tracker.mutations);
  function addIssue({ title, body = null, author = "operator", ...more }) {
    const number = ++github.lastNumber;
    github.issues.push({
      number,
      title,
      body,
      state: "open",
      user: { login: author },
      html_url: `${SITE}/issues/${number}`,
      ...more,
    });
    return tracker.enliven(github.issues.at(-1));
  }
  for (const issue of issues) addIssue({ author: "stranger", ...issue });

  const needing = (permission, reply) => () =>
    github.rules.lacks.includes(permission)
      ? { status: 403, body: { message: "Resource not accessible by personal access token" } }
      : reply;
  const routes = {
    "GET /repos/acme/shop/commits/\\w+/check-runs": needing("checks", { body: { check_runs: [] } }),
    "GET /repos/acme/shop/commits/\\w+/status": needing("statuses", { body: { statuses: [] } }),
    "GET /repos/acme/shop/actions/runs": needing("actions", { body: { workflow_runs: [] } }),
    "POST /repos/acme/shop/pulls": needing("pulls", { status: 422, body: { message: "Invalid request." } }),
    "POST /graphql": ({ body }) => ({ body: body && graphql(body) }),
    "GET /repos/acme/shop/actions/jobs/(\\d+)/logs": ({ match }) => ({
      status: 302,
      headers: { location: `https://api.github.com/stored-logs/${match[1]}` },
      body: " ",
    }),
    "GET /stored-logs/(\\d+)": ({ match }) => ({ body: jobLog(github.logs[match[1]]) }),
    "GET /repos/acme/shop/issues/(\\d+)": ({ match }) => ({
      body: github.issues.find(({ number }) => number === Number(match[1])),
    }),
    "POST /repos/acme/shop/issues": ({ body }) =>
      needing(
        "issues",
        body.title ? { status: 201, body: addIssue(body) } : { status: 422, body: { message: "Invalid request." } },
      )(),
    "GET /repos/acme/shop/collaborators/([^/]+)/permission": ({ match }) => tracker.permissionOf(match[1]),
    "GET /repos/acme/shop/issues": ({ url }) => {
      const [creator, wanted] = ["creator", "state"].map((name) => url.searchParams.get(name));
      const all = github.issues.filter(({ user, state }) => user.login === creator && state === wanted);
      const page = Number(url.searchParams.get("page"));
      const headers =
        page * PAGE < all.length ? { link: `<${url.origin}${url.pathname}?page=${page + 1}>; rel="next"` } : {};
      return { headers, body: all.slice((page - 1) * PAGE, page * PAGE) };
    },
  };

  function answer(request, body) {
    const url = new URL(request.url, "https://api.github.com");
    const line = `${request.method} ${url.pathname}`;
    github.requests.push({ line, body, at: Date.now() });
    if (request.headers.authorization !== `token ${GITHUB_TOKEN}`)
      return { status: 401, body: { message: "Bad credentials" } };
    if (github.faults.length > 0) return github.faults.shift();
    const carryOut = () => routed(line, url, body);
    return github.intercept ? github.intercept({ line, body }, carryOut) : carryOut();
  }

  function routed(line, url, body) {
    for (const [pattern, route] of Object.entries(routes)) {
      const match = new RegExp(`^${pattern}$`).exec(line);
      const reply = match && route({ match, url, body });
      if (reply?.body) return reply;
    }
    return { status: 404, body: { message: "Not Found" } };
  }

  const server = createServer(async (request, response) => {
    const sent = await text(request).catch(() => "");
    const { status = 200, headers = {}, body = {} } = answer(request, sent && JSON.parse(sent));
    const isText = typeof body === "string";
    response.writeHead(status, {
      "content-type": isText ? "text/plain" : "application/json; charset=utf-8",
      ...headers,
    });
    response.end(isText ? body : JSON.stringify(body));
  });
  await once(server.listen(socket), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return github;
}

function jobLog(output) {
  const lines = [
    ...["##[group]Run actions/checkout@v4", "##[endgroup]", "Syncing repository"],
    ...[
      "##[group]Run npm test",
      "\u001b[36;1mnpm test\u001b[0m",
      "shell: /usr/bin/bash -e {0}",
      "##[endgroup]",
      output,
    ],
    ...["##[error]Process completed with exit code 1.", "Post job cleanup."],
  ];
  return lines.map((line) => `2026-01-01T09:30:00.1234567Z ${line}\n`).join("");
}
