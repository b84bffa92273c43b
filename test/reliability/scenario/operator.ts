// An operator who keeps working while the loop does.
import { rmSync } from "node:fs";
import { parse, stringify } from "yaml";
import { BACKLOG, COMMIT, editStories } from "../../support/project.ts";
import { filesIn, MODULES, SHARED, worktreeFor } from "./world.ts";

const NO_TODO = "! grep -rq TODO src";
const COMMIT_ONLY = `git add -- "$1"; ${COMMIT} Mine --no-verify --only`;

const storiesOf = ({ project }) => parse(project.read(BACKLOG)).stories;
const editStory = ({ project }, { id }, change) =>
  editStories(project, (stories) =>
    change(
      stories,
      stories.findIndex((each) => each.id === id),
    ),
  );

function commit(world, path, change, flags = "") {
  filesIn(world.project.root).edit(path, change);
  world.project.sh(`${COMMIT_ONLY} ${flags} -- "$1"`, path);
  world.known.add(world.project.git("rev-parse", "main"));
}

const adding = (line) => (text) => `${text}${line}\n`;
const hasTodo = ({ project }) => MODULES.some((name) => project.read(`src/${name}.sh`).includes("TODO"));

/** What the operator may do at any moment. A move that returns false did not apply. */
const ANY_TIME = {
  rewords(world, story) {
    const part = world.pick(["title", "description", "acceptance", "testing"]);
    const text = world.mark(part);
    editStory(world, story, (stories, at) => {
      stories[at][part] = part === "title" || part === "description" ? text : [text];
    });
  },
  async "deletes and adds anew"(world, story) {
    editStory(world, story, (stories, at) => stories.splice(at, 1));
    const { title, acceptance } = world.newStory();
    const { stdout } = await world.run(["add", title, "--acceptance", acceptance[0]]);
    world.births.set(/^Added (\S+):/.exec(stdout)[1], title);
  },
  "types another story over"(world, story) {
    const entry = world.newStory(story.id);
    if (story.status !== "uat" && world.chance(0.3)) entry.status = story.status;
    editStory(world, story, (stories, at) => stories.splice(at, 1, entry));
    world.births.set(story.id, entry.title);
  },
  "commits to a shared file": (world) => commit(world, world.pick(SHARED), adding(world.mark("mine"))),
  "commits to the file that git cannot merge": (world) => commit(world, SHARED[1], adding(world.mark("mine"))),
  "commits to a module": (world) => commit(world, `src/${world.pick(MODULES)}.sh`, adding(`# ${world.mark("mine")}`)),
  "commits a stricter test": (world) =>
    !hasTodo(world) && commit(world, "test/tidy.test.sh", adding(`${NO_TODO} # ${world.mark("mine")}`)),
  "commits another check"(world) {
    const config = parse(world.project.read("ralph.yaml"));
    if (hasTodo(world) || config.checks.includes(NO_TODO)) return false;
    return commit(world, "ralph.yaml", () => stringify({ ...config, checks: [...config.checks, NO_TODO] }));
  },
  "amends the base"(world) {
    const path = world.pick(SHARED);
    const dropped = /^mine-.*\n/m.exec(world.project.read(path))?.[0];
    if (dropped) world.withdrawn.push(dropped.trim());
    commit(world, path, (text) => `${world.mark("mine")}\n${text.replace(dropped ?? "", "")}`, "--amend");
  },
};

/** What the operator does only while no loop runs. */
const BETWEEN_RUNS = {
  ...ANY_TIME,
  "commits to the branch of"(world, { id }) {
    const folder = worktreeFor(world, id);
    if (!folder) return false;
    const mark = world.mark("mine");
    filesIn(folder).write(`${mark}.txt`, `${mark}\n`);
    world.project.sh(`cd "$2"; ${COMMIT_ONLY} -- "$1"`, `${mark}.txt`, folder);
    return world.branchCommits.push(world.project.git("rev-parse", id));
  },
  "deletes the worktree of"(world, { id }) {
    const folder = worktreeFor(world, id);
    return folder !== undefined && rmSync(folder, { recursive: true });
  },
};

/** Makes one move, about one of the stories where it needs one. */
export async function playOperator(world, when) {
  const moves = when === "between runs" ? BETWEEN_RUNS : ANY_TIME;
  const move = world.pick(["rewords", ...Object.keys(moves)]);
  const story = world.pick(storiesOf(world));
  if ((await moves[move](world, story)) !== false) world.diary.push(`${when}, the operator ${move} (${story.id})`);
}

/** Answers what a run has left: most changes to the checks are approved as they stand, and some stories are unblocked. */
export async function answerHolds(world, events) {
  for (const { id, status } of storiesOf(world))
    if (status === "blocked" && world.chance(0.5)) await world.run(["unblock", id]);
  const held = events.filter(({ type, kind }) => type === "story.held" && kind === "checks").map(({ story }) => story);
  for (const id of new Set(held)) {
    if (!world.chance(0.8) || (await world.run(["approve", id])).exitCode !== 0) continue;
    const texts = world.definitionFiles.map((path) => world.project.git("show", `${id}:${path}`));
    world.approvedChecks.push({ birth: world.births.get(id), texts });
    world.diary.push(`the operator approves the checks of ${id}`);
  }
}

export function hasWorkLeft(world) {
  return storiesOf(world).some(({ status }) => status !== "uat" && status !== "blocked");
}
