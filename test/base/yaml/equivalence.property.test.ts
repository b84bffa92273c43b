// The quick ways to read and write must never differ from the full parse. RALPH_YAML_RUNS makes the search longer.
import fc from "fast-check";
import { expect, test } from "vitest";
import { Lexer } from "yaml";
import { entriesFor } from "../../../src/backlog/draft.ts";
import { parseBacklog } from "../../../src/backlog/parse.ts";
import { appended, patched, versionOf } from "../../../src/backlog/rewrite.ts";
import { mostTokensIn, parseDocument, parseFully } from "../../../src/base/yaml/document.ts";
import { parseList } from "../../../src/base/yaml/list.ts";
import { quickValueOf } from "../../../src/base/yaml/quick.ts";
import { decode } from "../../../src/base/yaml/source.ts";
import { slips, tidyText, withSlips } from "./texts.ts";

const { RALPH_YAML_RUNS } = process.env;
const SETTINGS = RALPH_YAML_RUNS ? { numRuns: Number(RALPH_YAML_RUNS) } : { numRuns: 200, seed: 7 };

const sourceOf = (text) => decode("f.yaml", Buffer.from(text));
function resultOf(attempt) {
  try {
    return attempt();
  } catch (error) {
    return error.message;
  }
}
const readBy = (parse, text) => resultOf(() => parse(sourceOf(text)).value);

test("a text gives the same value or the same fault, quickly or fully", () => {
  const disputed = ['y: "\\\n\n "', "y:\n#:\n a\n2:", "s:\n-\n#a\n b\n-", "...\n0:", "\t---\no:", "0:\n\t"].map(
    (text) => [text, []],
  );
  const property = fc.property(tidyText, slips, (tidy, slips) => {
    const text = withSlips(tidy, slips);
    expect(readBy(parseDocument, text)).toEqual(readBy(parseFully, text));
    expect(mostTokensIn(text)).toBeGreaterThanOrEqual([...new Lexer().lex(text)].length);
  });
  fc.assert(property, { ...SETTINGS, examples: disputed });
  expect(fc.sample(tidyText, { numRuns: 100, seed: 7 }).filter(quickValueOf).length).toBeGreaterThan(60);
});

test("reading only what changed gives the same as reading it all", () => {
  const property = fc.property(tidyText, slips, slips, (tidy, first, second) => {
    const texts = [tidy, withSlips(tidy, first), withSlips(withSlips(tidy, first), second), tidy];
    const fully = new Map([...new Set(texts)].map((text) => [text, readBy(parseFully, text)]));
    let earlier;
    for (const text of texts)
      expect(readBy((source) => (earlier = parseList(source, "stories", earlier)), text)).toEqual(fully.get(text));
  });
  fc.assert(property, SETTINGS);
});

test("writing in an excerpt gives the same bytes as writing in the whole", () => {
  const property = fc.property(tidyText, slips, fc.nat(), (tidy, slips, pick) => {
    let count = 0;
    const named = tidy.replace(
      /( *)- key0/g,
      (_, indent) => `${indent}- id: S-${++count}\n${indent}  title: A\n${indent}  notes`,
    );
    const bytes = Buffer.from(withSlips(named.replaceAll("key1", "review_feedback"), slips.slice(2)));
    const version = resultOf(() => versionOf("f.yaml", bytes));
    if (!version.stories?.length) return;
    const document = parseFully(version.document.source);
    const whole = { bytes, document, ...parseBacklog(document) };

    const writes = [
      (each) =>
        patched(each, each.stories[pick % each.stories.length], {
          status: "uat",
          reviewFeedback: pick % 3 ? "a\nb" : "",
        }),
      (each) => appended(each, [entriesFor("N-1", { title: "New", notes: "a\nb" })]),
    ];
    for (const write of writes)
      expect(resultOf(() => String(write(version).bytes))).toBe(resultOf(() => String(write(whole).bytes)));
  });
  fc.assert(property, { ...SETTINGS, numRuns: SETTINGS.numRuns / 2 });
});

test("a write and a reload keep the stories that did not change, and so do not parse them", () => {
  const text = `stories:\n${["A", "B", "C", "D"].map((id) => `  - id: ${id}\n    title: ${id}\n`).join("")}`;
  const first = versionOf("f.yaml", Buffer.from(text));
  const keptIn = ({ stories }) => stories.filter((story) => first.stories.includes(story)).map(({ id }) => id);

  expect(keptIn(patched(first, first.stories[1], { status: "uat" }))).toEqual(["A", "C"]);
  expect(keptIn(versionOf("f.yaml", Buffer.from(text.replace("title: A", "title: Z")), first))).toEqual(["B", "C"]);
});
