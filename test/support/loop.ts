// A running loop, and the means to hold a scripted agent at a chosen moment.

import { expect, onTestFinished } from "vitest";
import { sendForRework } from "../../src/backlog/feedback.ts";
import { BacklogFile } from "../../src/backlog/file.ts";
import { connectToLoop } from "../../src/clients/cli/running-loop.ts";
import { AS_THE_LOOP } from "../../src/git/ownership.ts";
import { processInfo } from "../../src/process/processes.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { BACKLOG, COMMIT, newProject, story } from "./project.ts";

export const ENGINEER = "fullstack-developer";
export const REVIEWER = "code-reviewer";
export const QA = "qa-expert";

/** Commits to a story's branch as the loop does, so that the commit is not kept as the operator's. */
export const CHECKPOINT = [...Object.entries(AS_THE_LOOP).map((pair) => pair.join("=")), COMMIT].join(" ");

/** Starts the process that stands behind a screen, or with `args` another one, and connects to it. */
export async function startLoop(project, options, args = "serve") {
  const child = project.run(args, options);
  let connection;
  await expect.poll(async () => (connection = await connectToLoop(project.root))).toBeDefined();
  onTestFinished(connection.close);
  return {
    pid: child.pid,
    kill: (signal) => child.kill(signal),
    exited: child.then((result) => result),
    send: (type, fields = {}) => connection.send({ type, ...fields }),
    close: connection.close,
    live: () => JSON.parse(project.read(".ralph-temp/loop.json")),
  };
}

/** `step` goes in a script: the model's answer waits there, `reached` resolves, and `open` lets it go on. */
export function gate() {
  let arrive;
  let open;
  const reached = new Promise((resolve) => (arrive = resolve));
  const opened = new Promise((resolve) => (open = resolve));
  const step = () => {
    arrive();
    return opened;
  };
  return { step, reached, open: () => open() };
}

export const isRunning = (pid) => processInfo(Number(pid)) !== undefined;

export const worktreeOf = (project, id) => JSON.parse(project.read(`.ralph/tasks/${id}/state.json`)).progress.worktree;

export const transitions = (project, id) =>
  project
    .journal("story.transition")
    .filter((event) => event.story === id)
    .map(({ from, to }) => `${from} → ${to}`);

export const statusOf = (project, id) => expect.poll(() => project.story(id).status);

/** Gives a story a branch on which the loop has saved `files`, so that a test can start at review or testing. */
export function branchWith(project, id, files) {
  project.write(files);
  const script = `git switch --create "$1"; shift; git add --all -- "$@"; ${CHECKPOINT} Work; git switch main`;
  project.sh(script, id, ...Object.keys(files));
}

/** A project with one story, S-001, that only QA's approval separates from landing. `work` is on its branch. */
export function nearlyLanded(options = {}, work = { "a.js": "good\n" }) {
  const project = newProject({ stories: [story("S-001", { status: "testing" })], ...options });
  branchWith(project, "S-001", work);
  return project;
}

/** What the `feedback` command does, for tests that are about what follows. */
export async function sendBack(project, id, text) {
  await sendForRework(new BacklogFile(project.path(BACKLOG)), recordPaths(project.root), id, text);
}
