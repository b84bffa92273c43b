import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { entriesFor } from "../../src/backlog/draft.ts";
import { appended, patched, versionOf } from "../../src/backlog/rewrite.ts";
import { STATUSES } from "../../src/workflow/story.ts";
import { SAVED_AS } from "./sample.ts";

const SETTINGS = { seed: 20_260, numRuns: 300 };
const KEYS = { reviewFeedback: "review_feedback", uatFeedback: "uat_feedback", blockedReason: "blocked_reason" };

const pieces = (...extra) =>
  fc.constantFrom(
    ..."a |b|é|😀|: | #|\n|\n\n|  |\t|- |---|'|\"|\\|[|}|,|&x|*x|>|$(ls)|null|1".split("|"),
    "|",
    ...extra,
  );
const filled = (unit) => fc.string({ unit, minLength: 1, maxLength: 8 }).filter((text) => text.trim() !== "");
const anyText = fc.oneof(filled(pieces()), filled(pieces("\r", "\x1b[2J", "\0", "\x85", "\u2028", "\ufeff", "\ud800")));
const savedText = filled(pieces()).map((text) => `x${text}x`);
const status = fc.constantFrom(...STATUSES);
const ids = fc.array(fc.constantFrom("S-1", "007", "no", "a.b"), { maxLength: 3 });

const story = fc.record({
  fields: fc
    .record(
      {
        title: savedText,
        status,
        requires: ids,
        blocked: fc.boolean(),
        blocked_reason: savedText,
        review_feedback: fc.oneof(savedText, fc.constant(null)),
        uat_feedback: fc.oneof(savedText, fc.array(savedText, { maxLength: 2 })),
        mine: fc.record({ status: savedText }),
      },
      { requiredKeys: ["title"] },
    )
    .chain((fields) => {
      const entries = Object.entries({ id: "ID", ...fields });
      return fc.shuffledSubarray(entries, { minLength: entries.length });
    }),
  style: fc.record({
    collectionStyle: fc.constantFrom("any", "any", "any", "flow"),
    defaultStringType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE"),
    defaultKeyType: fc.constantFrom("PLAIN", "PLAIN", "QUOTE_DOUBLE"),
    indentSeq: fc.boolean(),
  }),
  after: fc.constantFrom("", "\n", "# note\n", "   # note\n", "\n  # note\n\n"),
});

/** Three stories, each in a style of its own, as the texts before, of and after the target. */
const backlog = fc
  .record({
    stories: fc.array(story, { minLength: 3, maxLength: 3 }),
    target: fc.nat(2),
    indent: fc.constantFrom("", "  "),
    endsLine: fc.boolean(),
    form: fc.constantFrom(...Object.keys(SAVED_AS)),
  })
  .map(({ stories, target, indent, endsLine, form }) => {
    const parts = stories.flatMap(({ fields, style, after }, index) => {
      const body = stringify({ ...Object.fromEntries(fields), id: `S-${index}` }, { ...style, lineWidth: 0 });
      return [`${indent}- ${body.trimEnd().replace(/\n(?=.)/g, `\n${indent}  `)}`, `\n${after}`];
    });
    const tail = parts.slice(target * 2 + 1).join("");
    const [before, after] = [`stories:\n${parts.slice(0, target * 2).join("")}`, endsLine ? tail : tail.trimEnd()];
    return { before, own: parts[target * 2], after, target, form };
  });

const text = fc.oneof(anyText, fc.constant(""));
const patch = fc.record(
  { status, requires: ids, blocked: fc.boolean(), blockedReason: text, reviewFeedback: text, uatFeedback: text },
  { requiredKeys: [] },
);

test("a splice changes only its target and reads back as the value written", () => {
  const property = fc.property(backlog, patch, ({ before, own, after, target, form }, patch) => {
    const version = versionOf("backlog.yaml", SAVED_AS[form](before + own + after));
    const next = patched(version, version.stories[target], patch);
    const written = next.document.source.text;

    expect(next.bytes.equals(SAVED_AS[form](written))).toBe(true);
    expect([written.slice(0, before.length), written.slice(written.length - after.length)]).toEqual([before, after]);
    expect(next.stories[target]).toEqual({ ...version.stories[target], ...patch });

    // The library's ordinary reader must agree, and find the story's other keys as they were.
    const [old, now] = [before + own + after, written].map((each) => parse(each).stories[target]);
    for (const [field, value] of Object.entries(patch)) {
      const key = KEYS[field] ?? field;
      if (String(version.stories[target][field]) !== String(value)) expect(now[key] ?? "").toEqual(value);
      delete old[key];
      delete now[key];
    }
    expect(now).toEqual(old);
  });
  fc.assert(property, SETTINGS);
});

test("added stories read back as drafted, and all that was there stays", () => {
  const draft = fc.record({ acceptance: fc.array(anyText, { maxLength: 2 }), notes: text, requires: ids });
  const drafts = fc.array(draft, { minLength: 1, maxLength: 3 });
  const property = fc.property(backlog, drafts, ({ before, own, after, form }, drafts) => {
    const version = versionOf("backlog.yaml", SAVED_AS[form](before + own + after));
    const next = appended(
      version,
      drafts.map((draft, index) => entriesFor(`N-${index}`, { title: "New", ...draft })),
    );
    const written = next.document.source.text;

    expect(next.stories.slice(-drafts.length)).toMatchObject(drafts);
    expect(written.startsWith(before + own)).toBe(true);
    expect(parse(written).stories.slice(0, -drafts.length)).toEqual(parse(before + own + after).stories);
  });
  fc.assert(property, { ...SETTINGS, numRuns: SETTINGS.numRuns / 3 });
});
