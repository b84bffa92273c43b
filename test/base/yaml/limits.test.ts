import { expect, test } from "vitest";
import { parseDocument } from "../../../src/base/yaml/document.ts";
import { decode, MAX_BYTES } from "../../../src/base/yaml/source.ts";

const parse = (content) => parseDocument(decode("f.yaml", Buffer.from(content))).value;
const bomb = ["a0: &a0 [x, x]", ...Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)].join(
  "\n",
);

test.each([
  ["a file over 20 MB", Buffer.alloc(MAX_BYTES + 1, "a"), /over the limit of 20 MB/],
  ["too many tokens", `[${",".repeat(4_100_000)}]`, /four million YAML tokens/],
  ["deep brackets", "[".repeat(1_000_000), /f.yaml:1:\d+ This is nested over 100 levels/],
  ["deep dashes", "- ".repeat(100_000), /nested over 100 levels/],
  ["aliases that multiply", bomb, /f.yaml:\d+:\d+ Aliases expand to over 20 MB/],
  ["an alias inside its own anchor", "a: &a [*a]", /1:8 \*a names no anchor/],
  ["a repeated key", "a: 1\na: 2", /2:1 The key "a" is given twice/],
  ["two documents", "a: 1\n---\nb: 2", /2:1 A second YAML document/],
  ["tabs", "a:\n\tb: 1", /2:1 .*Indent with spaces/],
  ["an unquoted colon", "title: Fix: the totals", /1:8 .*put it in quotes/],
  ["a Markdown fence", "```yaml\na: 1\n```", /1:1 .*Markdown fence/],
  ["conflict markers", "a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", /2:1 .*conflict markers/],
  ["a no-break space", "a:\u00a01\nb: 2", /1:1 .*no-break/],
  ["Latin-1", Buffer.from("a: 1\nb: caf\xe9", "latin1"), /2:7 This is not UTF-8/],
])("%s is refused with the cause", (_, content, message) => {
  expect(() => parse(content)).toThrow(message);
});

test("scalars stay as they were typed", () => {
  expect(parse("[007, 1.10, 0x1F, no, ~, 'null']")).toEqual(["007", "1.10", "0x1F", "no", null, "null"]);
});

test("document markers around the only document are fine", () => {
  expect(parse("%YAML 1.1\n---\na: b\n---\n")).toEqual({ a: "b" });
});

test("a key called __proto__ is only a key", () => {
  const value = parse("__proto__: { status: done }");
  expect([Object.keys(value), value.status]).toEqual([["__proto__"], undefined]);
});
