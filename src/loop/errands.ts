// The operator's own requests: one agent run in a worktree of its own, outside any story.
import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import type { Emit, Errand } from "../domain/event.ts";
import { EXIT, messageOf, Problem } from "../domain/problem.ts";
import { NO_PROGRESS } from "../domain/progress.ts";
import { oneLine } from "../domain/text.ts";
import { branchRef } from "../git/git.ts";
import type { RecordPaths } from "../record/paths.ts";
import { writeDurably, writeState } from "../record/progress.ts";
import { readJson } from "../record/read.ts";
import { errandBrief } from "./brief.ts";
import { type Crew, stop } from "./crew.ts";
import { guardFor } from "./guard.ts";
import { newRunId, requestFor } from "./run-request.ts";
import { type Supervised, Supervisor } from "./supervisor.ts";
import { prepare } from "./verify.ts";
import type { Workshop } from "./workshop.ts";
import { enter, filesOf, leave } from "./workspace.ts";

export interface ErrandRecord extends Errand {
  /** `open`: it changed files, which wait to be filed or dropped. */
  state: "running" | "open" | "closed";
  /** Whether the agent got as far as an answer. */
  answered: boolean;
}

const LONGEST_TITLE = 72;
const INTERRUPTED = "The request was interrupted before it was answered.";

export function readErrand(paths: RecordPaths, id: string): ErrandRecord | undefined {
  return readJson<ErrandRecord>(paths.errand(basename(id)));
}

/** Takes the next free id, which no story and no branch has. */
export async function newErrand(shop: Workshop, request: string): Promise<ErrandRecord> {
  const stories = new Set(shop.backlog.read().stories.map(({ id }) => id));
  for (let number = errandIds(shop).length + 1; ; number++) {
    const id = `ask-${number}`;
    if (stories.has(id) || (await shop.repository.git.resolve(branchRef(id))) || readErrand(shop.paths, id)) continue;
    return save(shop, { id, request: shop.redact(request), answer: "", files: [], state: "running", answered: false });
  }
}

/** Never rejects: whatever goes wrong becomes the answer. */
export async function runErrand(
  crew: Crew,
  errand: ErrandRecord,
  request: string,
  signal: AbortSignal,
): Promise<ErrandRecord> {
  const result = await consult(crew, errand.id, request, signal).then(
    (supervised) => ({
      answer: answerOf(crew, supervised),
      answered: supervised.kind === "verdict" || supervised.kind === "silent",
    }),
    (error) => ({ answer: signal.aborted ? INTERRUPTED : messageOf(error), answered: false }),
  );
  return conclude(crew.shop, { ...errand, ...result }).catch((error) => ({ ...errand, answer: messageOf(error) }));
}

/** At a start: brings back the errands whose changes still wait, those of a killed loop too. */
export async function recallErrands(shop: Workshop): Promise<void> {
  for (const errand of errandIds(shop).flatMap((id) => readErrand(shop.paths, id) ?? [])) {
    if (errand.state === "running") await conclude(shop, { ...errand, answer: INTERRUPTED });
    else if (errand.state === "open") announce(shop, errand);
  }
}

/** Makes its changes a story that goes through review and QA like any other. */
export async function fileErrand(shop: Workshop, id: string, title?: string): Promise<{ id: string; message: string }> {
  const errand = openErrand(shop, id);
  const [request = ""] = errand.request.split("\n\n");
  // Blocked until its branch exists, or a running loop would find no work and start the engineer.
  const draft = {
    title: oneLine(title || request, LONGEST_TITLE),
    acceptance: [request],
    blockedReason: `Being filed from ${id}`,
  };
  const story = await shop.backlog.add({ ...draft, status: "blocked" });
  await shop.repository.git.run(["branch", "--no-track", story.id, branchRef(id)]);
  const engineer = { verdict: "complete" as const, summary: errand.answer };
  writeState(shop.paths, story.id, { progress: { ...NO_PROGRESS, base: shop.base, files: errand.files, engineer } });
  await shop.backlog.update(story.id, () => ({ status: "review", blockedReason: "" }));
  await close(shop, errand, story.id);
  return { id: story.id, message: `Filed as ${story.id}, to be reviewed.` };
}

export async function dropErrand(shop: Workshop, id: string): Promise<string> {
  await close(shop, openErrand(shop, id));
  return `Dropped the changes of ${id}.`;
}

async function consult(crew: Crew, id: string, text: string, signal: AbortSignal): Promise<Supervised> {
  const { shop } = crew;
  const [stage, role] = ["errand", "assistant"] as const;
  const run = newRunId(id, role);
  const emit: Emit = (event) => shop.emit({ ...event, story: id, run });
  const worktree = await enter(shop, id, stage);
  const request = requestFor(shop, worktree, role);
  const guard = guardFor(shop, worktree, emit);
  const supervisor = new Supervisor(crew, { id, run, emit, guard, signal, heedsPause: false, spentBefore: 0 });
  const startedAt = Date.now();
  let result: Supervised | undefined;

  emit({ type: "stage.start", stage, role, model: request.model, attempt: 1, storyCost: 0 });
  try {
    await prepare({ shop, worktree, signal });
    result = await supervisor.run({ ...request, brief: errandBrief(text, request.scratch) });
    return result;
  } finally {
    const { cost, usage } = supervisor;
    const verdict = result?.kind === "verdict" ? result.verdict : undefined;
    emit({
      type: "stage.end",
      stage,
      role,
      result: verdict?.verdict ?? "no verdict",
      verdict,
      cost,
      usage,
      ms: Date.now() - startedAt,
    });
  }
}

function answerOf(crew: Crew, result: Supervised): string {
  switch (result.kind) {
    case "verdict":
      return [result.verdict.summary, result.verdict.blocked_reason, result.verdict.report]
        .filter(Boolean)
        .join("\n\n");
    case "silent":
      return result.text;
    case "refused":
      return `The model declined. ${result.text}`;
    case "limited":
      return `The run was stopped, as ${result.outcome.type === "cut_short" ? result.outcome.reason : "it reached limits.story_cost"}.`;
    case "unavailable":
      stop(crew, { reason: result.reason, exit: EXIT.failed });
      return result.reason;
  }
}

async function conclude(shop: Workshop, errand: ErrandRecord): Promise<ErrandRecord> {
  await enter(shop, errand.id, "errand");
  const files = await filesOf(shop, errand.id);
  if (files.length === 0) await leave(shop, errand.id);
  announce(shop, { ...errand, files });
  return save(shop, { ...errand, files, state: files.length > 0 ? "open" : "closed" });
}

async function close(shop: Workshop, errand: ErrandRecord, filedAs?: string): Promise<void> {
  await leave(shop, errand.id);
  save(shop, { ...errand, state: "closed" });
  shop.emit({ type: "errand.closed", story: errand.id, id: errand.id, filedAs });
}

function announce(shop: Workshop, { id, request, answer, files }: Errand): void {
  shop.emit({ type: "errand.answered", story: id, id, request, answer, files });
}

function openErrand(shop: Workshop, id: string): ErrandRecord {
  const errand = readErrand(shop.paths, id);
  if (errand?.state === "open") return errand;
  const open = errandIds(shop).filter((each) => readErrand(shop.paths, each)?.state === "open");
  throw new Problem(
    `${id} has no changes waiting. ${open.length > 0 ? `These have: ${open.join(", ")}.` : "No request has."}`,
  );
}

function errandIds({ paths }: Workshop): string[] {
  const names = existsSync(paths.errands) ? readdirSync(paths.errands) : [];
  return names.filter((name) => name.endsWith(".json")).map((name) => basename(name, ".json"));
}

function save({ paths }: Workshop, errand: ErrandRecord): ErrandRecord {
  writeDurably(paths, paths.errand(errand.id), { v: 1, ...errand });
  return errand;
}
