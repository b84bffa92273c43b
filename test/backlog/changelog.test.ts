import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { withEntry, withEntryInStyle, withoutEntry } from "../../src/backlog/changelog.ts";

const ENTRY = { id: "S-1", title: "Search", summary: "Finds orders." };
const TEXT = "### S-1: Search\n\nFinds orders.\n";

test.each([
  ["no file", "", `# Changelog\n\n## Unreleased\n\n${TEXT}`],
  ["no section", "# Log\n\n## 1.0\n- a\n", `# Log\n\n## Unreleased\n\n${TEXT}\n## 1.0\n- a\n`],
  ["releases at the top level", "# 1.0.0\n- a\n", `## Unreleased\n\n${TEXT}\n# 1.0.0\n- a\n`],
  ["underlined releases", "Log\n===\n\n1.0\n---\n", `Log\n===\n\n## Unreleased\n\n${TEXT}\n1.0\n---\n`],
  ["no final line end", "## Unreleased", `## Unreleased\n\n${TEXT}`],
  ["a BOM", "\ufeff## 1.0\n", `\ufeff## Unreleased\n\n${TEXT}\n## 1.0\n`],
  ["a heading in a fence", "```\n## Unreleased\n```\n", `\`\`\`\n## Unreleased\n\`\`\`\n\n## Unreleased\n\n${TEXT}`],
  [
    "an older entry, in a release",
    "## Unreleased\n\n### S-10: Other\n\n## 1.0\n\n### S-1: Old\n\nOld.\n\n### S-0: First\n",
    `## Unreleased\n\n${TEXT}\n### S-10: Other\n\n## 1.0\n\n### S-0: First\n`,
  ],
])("an entry is added to a changelog with %s", (_, before, after) => {
  expect(withEntry(before, { ...ENTRY, hasLandedBefore: true })).toBe(after);
});

test("the entry of another story with the id stays, through a landing, a rework and a revert", () => {
  const original = "## Unreleased\n\n### S-1: Another\n\nIts own.\n";
  const landed = withEntry(original, ENTRY);

  expect(landed).toBe(`## Unreleased\n\n${TEXT}\n### S-1: Another\n\nIts own.\n`);
  expect(withEntry(landed, { ...ENTRY, hasLandedBefore: true })).toBe(landed);
  expect(withoutEntry(landed, ENTRY)).toBe(original);
});

test.each([
  "# Log\n\n## Unreleased\n",
  "# Log\r\n\r\n## [Unreleased]\r\n\r\n### Added\r\n- a\r\n",
  "## Unreleased\n\n- the user's own line\n\n## 1.0\n",
  "## [Unreleased]\n\n[Unreleased]: https://example.com/compare\n",
])("an entry comes first, replaces itself, and leaves no trace in %j", (original) => {
  const added = withEntry(original, ENTRY);
  expect(added).toMatch(/Unreleased\]?\s+### S-1: Search/);
  expect(/[^\r]\n/.test(added)).toBe(!original.includes("\r"));
  expect(withEntry(added, ENTRY)).toBe(added);
  expect(withoutEntry(added, ENTRY)).toBe(original);
});

test("no title or summary can shape the document, or outlive its entry", () => {
  const original = "## Unreleased\n\n### S-0: First\n\nKept.\n";
  const pieces = "a|\n|\r| |# |## 1.0|### S-0: x|---|=|```|~~~|> |- |1. |<h1>|<!--|[a]: b|\x1b[2J|\x07|\u2028".split(
    "|",
  );
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 10 });
  const property = fc.property(text, text, (title, summary) => {
    const added = withEntry(original, { id: "S-1", title, summary });
    expect(marked.parse(added).match(/<h\d|<!--/g)).toEqual(["<h2", "<h3", "<h3"]);
    expect(added).not.toMatch(/[^\P{Cc}\n]/u);
    expect(withoutEntry(added, { id: "S-1", title })).toBe(original);
  });
  fc.assert(property, { seed: 20_260, numRuns: 500 });
});

const ITEM = "Finds orders. (S-1)";

test.each([
  [
    "its category",
    "## [Unreleased]\n\n### Added\n\n- a\n\n### Fixed\n\n- b\n",
    `## [Unreleased]\n\n### Added\n\n- a\n- ${ITEM}\n\n### Fixed\n\n- b\n`,
  ],
  [
    "a category that only a release has",
    "## Unreleased\n\n## 1.0\n\n### Features\n\n* a\n",
    `## Unreleased\n\n### Features\n\n* ${ITEM}\n\n## 1.0\n\n### Features\n\n* a\n`,
  ],
  ["a plain list", "# Unreleased\r\n- a\r\n\r\n# 1.0\r\n", `# Unreleased\r\n- a\r\n- ${ITEM}\r\n\r\n# 1.0\r\n`],
  ["an empty section", "## Unreleased\n\n## 1.0\n- a\n", `## Unreleased\n\n- ${ITEM}\n\n## 1.0\n- a\n`],
])(
  "a changelog in another style gets a list item in %s, which replaces itself and leaves no trace",
  (_, before, after) => {
    expect(withEntryInStyle(before, ENTRY)).toBe(after);
    expect(withEntryInStyle(after, ENTRY)).toBe(after);
    expect(withEntryInStyle(after, { ...ENTRY, summary: "Anew.", hasLandedBefore: true })).toBe(
      after.replace("Finds orders", "Anew"),
    );
    expect(withoutEntry(after, ENTRY)).toBe(before);
  },
);

test("a fix goes under Fixed", () => {
  const before = "## Unreleased\n\n### Added\n\n- a\n";
  expect(withEntryInStyle(before, { ...ENTRY, type: "fix" })).toBe(`${before}\n### Fixed\n\n- ${ITEM}\n`);
});

test("a changelog that a release tool writes is left alone, unless it has our entries already", () => {
  const generated = "# shop\n\n## 1.0.1\n\n### Patch Changes\n\n- a\n";
  expect(withEntryInStyle(generated, ENTRY)).toBe(generated);
  expect(withEntryInStyle(`${generated}\n### S-0: First\n`, ENTRY)).toContain(TEXT);
});
