// What an engineer's long run costs on the api back end, cache included: `npm run bench:context`.
// It needs nothing of src/, so a copy of this file in a checkout of another version measures that version.
import { expect, test } from "vitest";
import { calls, completes, runs, says, scriptedModel } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const ENGINEER = "fullstack-developer";
const TURNS = 60;
/** What this file measures at release 0.1.0. */
const RELEASE = { dollars: 1.32, tools: 19, toolBytes: 11_465 };
/** Opus 5.6 in dollars per million tokens, fixed so that a change of list prices moves no figure. */
const PRICE = { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 };
/** The lengths of the source files, in lines. */
const LINES = [591, 120, 260, 85, 410, 180, 330, 150, 220, 480, 95, 300, 140, 370, 200];

const tokensIn = (value) => Math.ceil(JSON.stringify(value).length / 4);
const pathOf = (file) => `src/module-${file}.js`;
const marker = (file, part) => `const rate${file}x${part} = "old";`;

/** A source file of about 37 characters a line, in functions of ten lines, each with one line that is its own. */
function source(file) {
  const parts = Array.from({ length: LINES[file] / 10 }, (_, part) => [
    `/** Totals the orders of region ${part} in shop ${file}. */`,
    `export function total${file}x${part}(orders, options = {}) {`,
    `  ${marker(file, part)}`,
    "  const open = orders.filter((order) => !order.closedAt);",
    "  if (open.length === 0) return options.fallback ?? 0;",
    "  let sum = 0;",
    "  for (const { price, amount } of open) sum += price * amount;",
    "  return Math.round(sum * 100) / 100;",
    "}",
    "",
  ]);
  return parts.flat().join("\n");
}

const thinks = (step) => ({ ...step, thinking: "I weigh what that showed, and what comes next. ".repeat(16) });

/** Reads a file to its end, going on wherever a result says that there is more. */
function reads(file, offset = undefined) {
  const step = calls("read_file", { path: pathOf(file), ...(offset && { offset, limit: 2000 }) });
  const goOn = ({ body }) => {
    const [, next] = /go on with offset (\d+)/.exec(JSON.stringify(body.messages.at(-1))) ?? [];
    return next ? reads(file, Number(next)) : undefined;
  };
  return [thinks(step), goOn];
}

/** Edits one line. If a compaction has taken that line out of the context, the file is read again first. */
const edits =
  (file, part) =>
  ({ body }) => {
    const line = marker(file, part);
    const isInView = JSON.stringify(body.messages).includes(JSON.stringify(line).slice(1, -1));
    const edit = calls("edit_file", { path: pathOf(file), old_string: line, new_string: line.replace("old", "new") });
    return [isInView ? [] : reads(file), thinks(edit)];
  };

/** For each file: a search or a test run, a reading, an edit of it, and another of the file before. Then the verdict. */
function work() {
  const rounds = LINES.flatMap((_, file) => [
    thinks(file % 2 ? runs("./test.sh") : calls("search_files", { pattern: `total${file}x[1-4]\\(` })),
    reads(file),
    edits(file, 2),
    edits(Math.max(0, file - 1), file === 0 ? 5 : 7),
  ]);
  return [...rounds.slice(0, TURNS - 1), thinks(completes())];
}

/**
 * Bills requests as the provider does. The longest prefix that an earlier request marked is read from the cache, the
 * rest up to the last mark is written to it, and what follows is plain input. Nothing expires.
 */
function bill(requests, summary) {
  const cached = new Set();
  const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const unmarked = (part) => JSON.stringify(part, (key, value) => (key === "cache_control" ? undefined : value));
  for (const { body, isSummary } of requests) {
    const parts = [body.tools ?? [], body.system, ...body.messages];
    const texts = parts.map(unmarked);
    const prefixes = texts.map((_, at) => body.model + texts.slice(0, at + 1).join(""));
    const isMarked = (at) => JSON.stringify(parts[at]) !== texts[at] || (body.cache_control && at === parts.length - 1);
    const marks = [...parts.keys()].filter(isMarked);
    const read = marks.length > 0 ? prefixes.findLastIndex((prefix) => cached.has(prefix)) : -1;
    for (const [at, text] of texts.entries())
      usage[at <= read ? "cacheRead" : at <= marks.at(-1) ? "cacheWrite" : "input"] += Math.ceil(text.length / 4);
    for (const at of marks) cached.add(prefixes[at]);
    if (isSummary) usage.output += tokensIn(summary);
  }
  // A step's output is its thinking and its call, whichever tool that is.
  usage.output +=
    requests.filter(({ isSummary }) => !isSummary).length * tokensIn(thinks(edits(0, 0)(requests[0]).at(-1)));
  return { ...usage, dollars: Object.keys(PRICE).reduce((sum, kind) => sum + (usage[kind] * PRICE[kind]) / 1e6, 0) };
}

test("sixty turns' work costs no more than at release 0.1.0, with a tool list a third smaller", async () => {
  const project = newProject({
    stories: [story("S-001")],
    config: { checks: ["./test.sh"] },
    files: {
      "test.sh": '#!/bin/sh\nfor n in $(seq 40); do echo "ok $n - totals the orders of a region"; done\n',
      ...Object.fromEntries(LINES.map((_, file) => [pathOf(file), source(file)])),
    },
  });
  const summary = "One more file is changed as planned, and its tests pass. ".repeat(70);
  const model = await scriptedModel({ [ENGINEER]: [work()], summary: [says(summary)] });
  expect((await project.run("--ci", { model })).exitCode).toBe(0);

  // A low price means nothing unless the work was done.
  expect(model.toolResults(ENGINEER).filter(({ isError }) => isError)).toEqual([]);
  const edited = LINES.flatMap((_, file) => project.read(pathOf(file)).match(/"new"/g));
  expect(edited).toHaveLength(2 * LINES.length - 1);

  const requests = model.requests(ENGINEER);
  const { tools } = requests[0].body;
  const measured = {
    turns: requests.filter(({ isSummary }) => !isSummary).length,
    compactions: requests.filter(({ isSummary }) => isSummary).length,
    ...bill(requests, summary),
    tools: tools.length,
    toolBytes: Buffer.byteLength(JSON.stringify(tools)),
  };
  console.table({ measured, "release 0.1.0": RELEASE });
  expect(measured.turns).toBeGreaterThanOrEqual(TURNS);
  expect(measured.dollars).toBeLessThanOrEqual(RELEASE.dollars);
  expect(measured.tools).toBeLessThanOrEqual((RELEASE.tools * 2) / 3);
  expect(measured.toolBytes).toBeLessThanOrEqual((RELEASE.toolBytes * 2) / 3);
}, 300_000);
