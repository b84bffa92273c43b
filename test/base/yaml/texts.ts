// Backlogs in many styles, with the slips of a careless hand.
import fc from "fast-check";

const VALUES = [
  ...["word", "two words", "", "~", "null", "007", "é😀", "a:b", "a #c", "a#b", "-x", "http://x/?y", "it's", "50%"],
  ...[
    "'a ''b'''",
    '"a\\n\\u00e9\\"\\\\"',
    '""',
    "'a\n  b'",
    '"a\n\n  b"',
    '"a \\\n  b"',
    "a\n  b",
    "a\n\n  b",
    "\n  a",
  ],
  ...[
    "|\n  a\n   b\n\n  c",
    "|-\n  a\n  # b\n  - c",
    "|+\n  a\n",
    ">\n  a\n  b\n\n   c\n  d",
    ">- # c\n  a",
    "|2\n   a",
    "|",
  ],
  ...["[]", "[a, 'b', [c]]", "[\n  a,\n  b\n]", "[a: b]", "{}", "{ a: b, c }", '{"a":"b"}', "[a, # c\n  b,]"],
  ...["\n- a\n- b", "\n  - a: b\n    c: d\n  -\n  - - e", "\n  a: b\n  'c': d", "# c\n\n  - a"],
];
const RARE_VALUES = ["&x a", "*x", "&y { a: b }", "\n  <<: *y", "!!str a", "\n  ? a\n  : b", "\n  __proto__: a"];
const SLIPS = [
  ...[..." \n\t:-#'\"\\,[]{}|>?&*!%@`.+1x", "  ", "\n\n", "\n ", "\n  ", "\n    ", ": ", "- ", " #", "\n#", "? "],
  ...["\n- ", "\n  - ", "\n---\n", "\n...\n", "\nstories:\n", "\x85", "\xa0", "\u2028", "\ufeff", "\x1b", "\x7f"],
];

const value = fc.oneof({ weight: 30, arbitrary: fc.constantFrom(...VALUES) }, fc.constantFrom(...RARE_VALUES));
const between = fc.constantFrom("", "", "\n", "# note\n", "     # note\n", "  \n");
const item = fc.tuple(fc.array(value, { minLength: 1, maxLength: 3 }), between).map(([values, after]) => {
  const lines = values.map((each, index) => `key${index}: ${each}`).join("\n");
  return `- ${lines.replace(/\n(?=.)/g, "\n  ")}\n${after}`;
});

export const tidyText = fc
  .record({
    head: fc.constantFrom("", "project: shop\n", "# note\n---\n", "about: |\n  stories:\n  - a\n"),
    items: fc.array(item, { minLength: 1, maxLength: 4 }),
    indent: fc.constantFrom("", "  "),
    tail: fc.constantFrom("", "", "other:\n- a\n", "last: word"),
  })
  .map(({ head, items, indent, tail }) => `${head}stories:\n${items.join("").replace(/^(?=.)/gm, indent)}${tail}`);

export const slips = fc.array(
  fc.record({ at: fc.noBias(fc.nat(9999)), cut: fc.constantFrom(0, 0, 1, 2, 7), put: fc.constantFrom("", ...SLIPS) }),
  { maxLength: 3 },
);

export function withSlips(text, slips) {
  return slips.reduce((each, { at, cut, put }) => {
    const place = at % (each.length + 1);
    return each.slice(0, place) + put + each.slice(place + cut);
  }, text);
}
