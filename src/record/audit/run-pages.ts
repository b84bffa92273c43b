// The pages of a run folder that are made from its facts. THOUGHTS.md is streamed instead.

import { dollars, jsonLine, paragraphs, plain } from "../../base/text.ts";
import { formatDuration } from "../../base/time.ts";
import { describedChanges } from "../../workflow/describe.ts";
import { bullets, code, inline, labelled, list, page, quote, section, verbatim } from "./markdown.ts";
import type { RunFacts } from "./run-facts.ts";

export function runPages(facts: RunFacts): Record<string, string> {
  return { "RESULTS.md": results(facts), "DECISIONS.md": decisions(facts), "metadata.yaml": metadata(facts) };
}

export function nameOf({ role, story }: RunFacts): string {
  return inline(story ? `${role} on ${story}` : role);
}

/**
 * How a run ended, as Markdown. Each wording stays true if the process that writes it is killed straight afterwards.
 */
export function outcomeOf({ status, result = "", activeSince, ms, cost, costUnknown, commands }: RunFacts): string {
  if (status === "running") return `No result yet: at work since ${activeSince}, or killed since then.`;
  const [, headline = result, why = ""] = /^([a-z ]+): ([\s\S]+)/.exec(result) ?? [];
  // `failuresOf` shows such a command's output more fully.
  const isOfCommand = commands.some(({ command, ok }) => !ok && why.startsWith(`\`${command}\``));
  return paragraphs(
    `Result: ${inline(headline)} (${formatDuration(ms)}, ${dollars(cost, costUnknown)}).`,
    !isOfCommand && quote(why),
  );
}

export function endToEndOf({ verdict }: RunFacts): string {
  return verdict?.e2e ? `The agent reports ${verdict.e2e.passed} passed, ${verdict.e2e.failed} failed.` : "";
}

export function failuresOf({ commands }: RunFacts): string {
  const failed = commands.filter(({ ok }) => !ok);
  return paragraphs(
    ...failed.map(({ kind, command, output }) => paragraphs(`Failed (${kind}): ${code(command)}`, verbatim(output))),
  );
}

/**
 * The list of the files that a run changed. It comes from the checkpoints; the agent's descriptions only annotate it.
 */
export function changesOf({ files, verdict }: RunFacts): string {
  const described = describedChanges(verdict);
  return list(files.map((path) => [code(path), inline(described.get(path) ?? "")].filter(Boolean).join(": ")));
}

function results(facts: RunFacts): string {
  const { verdict, commands } = facts;
  return page(
    `Results: ${nameOf(facts)}`,
    outcomeOf(facts),
    section("Summary", quote(verdict?.summary ?? facts.answer)),
    section("Feedback", quote(verdict?.feedback)),
    section("Why it is blocked", quote(verdict?.blocked_reason)),
    section("Report", quote(verdict?.report)),
    section("Files changed", changesOf(facts), labelled("Commits", list(facts.commits.map((commit) => code(commit))))),
    section(
      "Commands that the loop ran",
      list(commands.map(({ kind, command, ok }) => ok && `Passed (${kind}): ${code(command)}`)),
      failuresOf(facts),
    ),
    section("End-to-end tests", endToEndOf(facts)),
    section("Not checked", bullets(verdict?.not_checked)),
    section("Bugs reported", ...(verdict?.bugs ?? []).map(({ title, notes }) => finding(title, notes))),
    section("Ideas", ...(verdict?.ideas ?? []).map(({ title, description }) => finding(title, description))),
    section("Questions", bullets(verdict?.questions)),
    section("Warnings", bullets(facts.warnings)),
  );
}

/** A bug or an idea with its evidence, which is nowhere else if it was not filed. */
function finding(title: string, evidence?: string): string {
  return paragraphs(`### ${inline(title)}`, quote(evidence));
}

function decisions(facts: RunFacts): string {
  const { verdict } = facts;
  const why = verdict?.feedback ?? verdict?.blocked_reason ?? verdict?.summary;
  const body = paragraphs(
    section(`Verdict: ${verdict?.verdict}`, quote(why)),
    section("The agent's choices", bullets(verdict?.decisions)),
    section("Its assumptions", bullets(verdict?.assumptions)),
    section("By the operator and the permission policy", bullets(facts.rulings)),
  );
  return page(
    `Decisions: ${nameOf(facts)}`,
    body || "The agent has given no verdict, so it has reported no decisions.",
  );
}

function metadata(facts: RunFacts): string {
  const { usage, verdict } = facts;
  const isOver = facts.status !== "running";
  const fields = {
    run: facts.run,
    story: facts.story,
    stage: facts.stage,
    role: facts.role,
    model: facts.model,
    attempt: facts.attempt,
    status: facts.status,
    result: facts.result,
    verdict: verdict?.verdict,
    started: facts.startedAt,
    ended: isOver ? facts.lastSeen : undefined,
    duration_ms: isOver ? facts.ms : undefined,
    tokens: { input: usage.input, output: usage.output, cache_read: usage.cacheRead, cache_write: usage.cacheWrite },
    cost_usd: Number(facts.cost.toFixed(6)),
    cost_unknown: facts.costUnknown,
    commits: facts.commits,
    files: facts.files,
    learnings: verdict?.learnings ?? [],
    assumptions: verdict?.assumptions ?? [],
  };
  return Object.entries(fields)
    .map(([key, value]) => `${key}:${yamlOf(value)}\n`)
    .join("");
}

type Scalar = boolean | string | number | undefined;

/**
 * A value as YAML, to follow its key's colon. Every scalar is written as JSON, which is YAML too, since a hook has no
 * time to load a YAML library.
 */
function yamlOf(value: Scalar | string[] | Record<string, Scalar>): string {
  if (typeof value !== "object") return ` ${jsonLine(typeof value === "string" ? plain(value) : (value ?? null))}`;
  if (Array.isArray(value)) return value.map((item) => `\n  -${yamlOf(item)}`).join("") || " []";
  return Object.entries(value)
    .map(([key, item]) => `\n  ${key}:${yamlOf(item)}`)
    .join("");
}
