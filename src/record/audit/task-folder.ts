// One story's folder. It holds its own copy of each run's facts, so that it can be read without the run folders.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Delegated } from "../../workflow/event.ts";
import { addDelegated } from "../../workflow/event.ts";
import { appendLine } from "../append.ts";
import type { RecordPaths } from "../paths.ts";
import { readJson } from "../read.ts";
import { page, section, verbatim } from "./markdown.ts";
import { FACTS, writePages } from "./pages.ts";
import type { RunFacts } from "./run-facts.ts";
import { type Entry, type Landmark, runHeading, type StoryGoal, type Task, taskPages } from "./task-pages.ts";

/** Adds a run to its story's history, or updates it there, and rewrites the story's pages. */
export function noteRun(paths: RecordPaths, facts: RunFacts, goal?: StoryGoal): void {
  if (!facts.story || facts.stage === "errand") return;
  const task = readTask(paths, facts.story);
  const entry: Entry = { type: "run", ...facts };
  const known = task.history.findIndex((each) => each.type === "run" && each.run === facts.run);
  task.history[known < 0 ? task.history.length : known] = entry;
  writeTask(paths, { ...task, goal: goal ?? task.goal });
}

/** Adds a change of status, a hold, a landing or a revert to a story's history. */
export function noteLandmark(paths: RecordPaths, story: string, landmark: Landmark): void {
  const task = readTask(paths, story);
  const last = task.history.at(-1);
  // A held story is tried again and again.
  if (landmark.type === "story.held" && last?.type === "story.held" && last.reason === landmark.reason) return;
  writeTask(paths, { ...task, history: [...task.history, landmark] });
}

export function noteDelegated(paths: RecordPaths, story: string, more: Delegated): void {
  const task = readTask(paths, story);
  writeTask(paths, { ...task, delegated: addDelegated(task.delegated, more) });
}

/** Returns the story as its latest brief gave it. */
export function readGoal(paths: RecordPaths, story: string): StoryGoal | undefined {
  return readTask(paths, story).goal;
}

export function readDelegated(paths: RecordPaths, story: string): Delegated | undefined {
  return readTask(paths, story).delegated;
}

/** Keeps each of the engineer's briefs. A story that starts further on keeps its first brief, whoever got it. */
export function noteBrief(paths: RecordPaths, story: string, facts: RunFacts, brief: string): void {
  const file = join(paths.task(story), "TASK-CONTEXT.md");
  if (!existsSync(file)) appendLine(paths, file, page(`Task context: ${story}`, "The briefs as given, oldest first."));
  else if (facts.stage !== "implement") return;
  appendLine(paths, file, `${section(runHeading(facts), verbatim(brief))}\n`);
}

function readTask(paths: RecordPaths, id: string): Task {
  return readJson<Task>(join(paths.task(id), FACTS)) ?? { id, history: [] };
}

function writeTask(paths: RecordPaths, task: Task): void {
  writePages(paths, paths.task(task.id), {
    [FACTS]: JSON.stringify(task),
    ...(task.goal && taskPages(task, task.goal)),
  });
}
