import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { ignoreAll, ignoreOurs } from "./ignoring.ts";

/** Where the record of the project at `root` lies: .ralph/ is durable, .ralph-temp/ live and disposable. */
export function recordPaths(root: string) {
  const durable = join(root, ".ralph");
  const live = join(root, ".ralph-temp");
  return {
    durable,
    journal: join(durable, "journal.jsonl"),
    /** The rules that the operator added by answering "always". */
    permissions: join(durable, "permissions.json"),
    /** The commit that is being fast-forwarded to, while that is unfinished. */
    landing: join(durable, "landing.json"),
    /** The issues that the sync still follows. */
    tracker: join(durable, "tracker.json"),
    promptHistory: join(durable, "prompt-history.json"),
    /** How far the Discord channel has been read. */
    discord: join(durable, "discord.json"),
    /** The notifications that have yet to reach a receiver. */
    unsent: (receiver: string) => join(durable, "unsent", receiver),
    requirements: (hash: string) => join(durable, "requirements", `${hash}.json`),
    /** A story as the operator is editing it. */
    editForm: (story: string) => join(durable, "edits", `${story}.yaml`),
    errands: join(durable, "errands"),
    errand: (id: string) => join(durable, "errands", `${id}.json`),
    proposals: join(durable, "proposals"),
    runs: join(durable, "runs"),
    run: (run: string) => join(durable, "runs", run),
    transcript: (run: string) => join(durable, "runs", run, "transcript.jsonl"),
    /** An empty file for each of the loop's runs that has not ended. */
    openRuns: join(durable, "open-runs"),
    /** A file for each run started by hand that is in the middle of a turn. */
    openTurns: join(durable, "hooks", "open"),
    /** The size of each transcript that is kept, oldest first. */
    transcriptSizes: join(durable, "transcripts.log"),
    /** What the hooks remember between calls. */
    hooks: join(durable, "hooks"),
    /** The task folders of stories whose id another has taken. */
    replaced: join(durable, "replaced"),
    tasks: join(durable, "tasks"),
    task: (story: string) => join(durable, "tasks", story),
    state: (story: string) => join(durable, "tasks", story, "state.json"),
    plan: (story: string) => join(durable, "tasks", story, "PLAN.md"),
    /** The operator's comments on a story's diff, until they are sent. */
    comments: (story: string) => join(durable, "tasks", story, "comments.json"),
    /** The story's change as the operator last looked at it, and the version that they saw before that. */
    looked: (story: string, when: "last" | "before") => join(durable, "tasks", story, `looked-${when}.patch`),
    timeline: (story: string) => join(durable, "tasks", story, "TIMELINE.md"),
    /** What a hive's worker keeps in its clone. */
    worker: join(durable, "worker"),
    live,
    snapshot: join(live, "loop.json"),
    /** What a loop without a terminal prints, such as the reason that it could not start. */
    log: join(live, "loop.log"),
    story: (story: string) => join(live, story),
    stream: (story: string) => join(live, story, "stream.jsonl"),
  };
}

export type RecordPaths = ReturnType<typeof recordPaths>;

/** Creates `folder`, which lies in one of the two record folders, and keeps the record out of git. */
export function ensureFolder(paths: RecordPaths, folder: string): string {
  mkdirSync(folder, { recursive: true });
  if (`${folder}/`.startsWith(`${paths.live}/`)) ignoreAll(paths.live);
  else ignoreOurs(paths.durable, () => topNamesOf(paths));
  return folder;
}

/** The names that the record has, or may get, at the top of .ralph/. */
function topNamesOf(paths: RecordPaths): string[] {
  const places = Object.values(paths).map((path) => (typeof path === "string" ? path : path("any", "last")));
  return places.flatMap((place) => /^[^./][^/]*/.exec(relative(paths.durable, place))?.[0] ?? []);
}
