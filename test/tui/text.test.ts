// Lines, keys and documents, without a terminal.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { colourOf, THEMES } from "../../bin/terminal-svg.js";
import { StreamPrinter } from "../../src/clients/tui/stream/printer.ts";
import { Stream } from "../../src/clients/tui/stream/stream.ts";
import { draftOf, edited } from "../../src/clients/tui/terminal/editing.ts";
import { Keyboard } from "../../src/clients/tui/terminal/keyboard.ts";
import { shadeOf } from "../../src/clients/tui/terminal/terminal.ts";
import { find, scrolled, TOP, viewOf } from "../../src/clients/tui/text/document.ts";
import { fit, paint, paletteFor, span, textOf } from "../../src/clients/tui/text/line.ts";
import { markdown } from "../../src/clients/tui/text/markdown.ts";
import { widthOf } from "../../src/clients/tui/text/width.ts";
import { wrap } from "../../src/clients/tui/text/wrap.ts";
import { StreamReader } from "../../src/record/follow.ts";
import { temporaryFolder } from "../support/environment.ts";
import { call, event, numbered, text } from "./events.ts";

const texts = (lines) => lines.map((line) => textOf(line).trimEnd());
const jsonl = (...bodies) =>
  bodies
    .flat()
    .map((body) => `${JSON.stringify(event(body))}\n`)
    .join("");

describe("lines", () => {
  const pieces = fc.constantFrom("a", "word", " ", "  ", "注文", "🎉", "👩‍👩‍👧", "e\u0301", "─", "x".repeat(30));
  const spans = fc.array(pieces).map((parts) => span(parts.join("")));
  const lines = fc.array(spans, { maxLength: 4 });

  test("the quick measure agrees with string-width on every character", () => {
    const characters = Array.from({ length: 0x2800 - 32 }, (_, code) => String.fromCharCode(code + 32));
    expect(characters.filter((each) => widthOf(each) !== stringWidth(each))).toEqual([]);
  });

  test("a fitted line has exactly its width, and wrapping neither overflows nor loses anything", () => {
    fc.assert(
      fc.property(lines, fc.integer({ min: 2, max: 40 }), (line, width) => {
        expect(stringWidth(textOf(fit(line, width)))).toBe(width);
        const wrapped = wrap(line, width).map(textOf);
        expect(wrapped.filter((each) => stringWidth(each) > width)).toEqual([]);
        expect(wrapped.join("").replaceAll(" ", "")).toBe(textOf(line).replaceAll(" ", ""));
      }),
    );
  });

  test("markdown is rendered, and code and names are left as they are", () => {
    const source = `# Plan\n\nUse **bold** and \`a < b\` in __init__, see [docs](http://x.test) & more.

1. first thing to do, at some length
   - nested
- [x] done

| a | long |
|---|---|
| one | 2 |

\`\`\`js
const **x** = 1;
\`\`\``;
    const rendered = markdown(source, 32);
    expect(texts(rendered).filter(Boolean)).toEqual([
      "Plan",
      "Use bold and a < b in __init__,",
      "see docs (http://x.test) & more.",
      "1. first thing to do, at some",
      "   length",
      "   • nested",
      "✓ done",
      "a   │ long",
      "one │ 2",
      "  const **x** = 1;",
    ]);
    expect(rendered.flat().find(({ text }) => text === "bold").styles).toEqual(["bold"]);
  });

  test("text that nests too deeply to be parsed is shown as it is", () => {
    const arrows = ">".repeat(19_000);
    expect(texts(markdown(arrows, 80)).join("")).toBe(arrows);
  });

  test.each(["*", "-*a", "[a]("])("a paragraph full of %s is not parsed, which would take seconds", (mark) => {
    const text = `**bold**${mark.repeat(4000)}`;
    expect(texts(markdown(text, 80)).join("")).toBe(text);
  });
});

describe("colours", () => {
  test.each([
    [{}, undefined, "dark"],
    [{ COLORFGBG: "0;default;15" }, undefined, "light"],
    [{ COLORFGBG: "0;15" }, "rgb:1e1e/1e1e/2e2e", "dark"],
    [{}, "rgb:fd/f6/e3", "light"],
    [{ NO_COLOR: "1" }, "rgb:f/f/f", "effects"],
  ])("with %o and the background %s the palette is %s", (env, background, palette) => {
    expect(paletteFor({ isTTY: true }, env, background && shadeOf(background))).toBe(palette);
  });

  test.each(["red", "green", "yellow", "blue", "magenta", "cyan", "dim"])("%s has 4.5:1 contrast on white", (style) => {
    const [, number] = /\[38;5;(\d+)m/.exec(paint([span("x", style)], "light"));
    const [red, green, blue] = colourOf(Number(number), THEMES.light)
      .match(/\w\w/g)
      .map((part) => ((Number.parseInt(part, 16) / 255 + 0.055) / 1.055) ** 2.4);
    expect(1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)).toBeGreaterThanOrEqual(4.5);
  });
});

describe("keys", () => {
  async function inputsOf(chunks, count, typing = false) {
    const inputs = [];
    const keyboard = new Keyboard(
      (input) => inputs.push(input.key ?? input),
      () => typing,
    );
    for (const chunk of chunks) keyboard.feed(chunk);
    await expect.poll(() => inputs.length).toBeGreaterThanOrEqual(count);
    return inputs;
  }

  test.each([
    ["together", ["jj 🎉\r"], ["j", "j", "space", "🎉", "enter"]],
    ["an arrow in two chunks", ["\x1b", "[A\x1bOB\x1b[1;5C"], ["up", "down", "right"]],
    ["escape alone, and before a key", ["\x1bq\x1b"], ["esc", "q", "esc"]],
    ["new lines and control keys", ["\x1b\r\n\x05\x7f"], ["alt+enter", "ctrl+j", "ctrl+e", "backspace"]],
    ["a terminal's own report", ["\x1b[?1;2cj"], ["j"]],
    ["its background, however cut", ["k\x1b]1", "1;rgb:ff", "ff/ffff/ffff\x1b", "\\j"], ["k", "j"]],
    ["its background, long after its escape", ["]11;rgb:fa/fa/fa\x07j"], ["j"]],
    ["a paste whose brackets are split", ["\x1b[20", "0~q\r", "A\x1b[2", "01~j"], [{ paste: "q\rA" }, "j"]],
    ["a paste without brackets", ["quit this line\r".repeat(5)], [{ paste: "quit this line\r".repeat(5) }]],
  ])("%s", async (_, chunks, expected) => {
    expect(await inputsOf(chunks, expected.length)).toEqual(expected);
  });

  test("in a field, one line and Enter is typing, and lines that follow at once are a paste", async () => {
    expect(await inputsOf(["ok\r"], 3, true)).toEqual(["o", "k", "enter"]);
    expect(await inputsOf(["one\r", "two\r", "x"], 1, true)).toEqual([{ paste: "one\rtwo\rx" }]);
  });

  test("a field is edited by whole characters, words and lines", () => {
    const keys = ["backspace", "ctrl+w", "up", "X", "home", "delete", "down", "end", "!", "pgup"];
    expect(keys.reduce(edited, draftOf("first\nab cd👩‍👩‍👧"))).toEqual({ before: "irXst\nab !", after: "" });
  });
});

describe("streams", () => {
  function streamOf(...bodies) {
    const path = join(temporaryFolder(), "stream.jsonl");
    writeFileSync(path, jsonl(...bodies));
    const stream = new Stream("S-001", path);
    stream.update();
    return { path, stream, shown: () => texts(viewOf(stream.document(), TOP, { width: 50, height: 99 }).lines) };
  }

  test("sub-agents nest under their callers, edits are diffs, and a check's output is live", () => {
    const [first, firstEnds] = call("explore_codebase", { task: "one" }, { id: "a" });
    const [second] = call("explore_codebase", { task: "two" }, { id: "b" });
    const { shown } = streamOf(
      [first, second, text("From ", { parent: "a" }), text("Other.", { parent: "b" }), text("a.", { parent: "a" })],
      call("read_file", { path: "a.js" }, { parent: "a", ok: false, output: "Error: no file\n1\n2\n3\nexit 1" }),
      firstEnds,
      call("edit_file", { path: "a.js", old_string: "keep\nold", new_string: "keep\nnew" }),
      { type: "check.start", kind: "check", command: "npm test" },
      { type: "check.output", text: "1 pass" },
      { type: "check.output", text: "ed\n" },
    );
    expect(shown()).toEqual([
      "› explore_codebase one                      ✓ 2.1s",
      "  │ From a.",
      "  │ › read_file a.js                        ✗ 2.1s",
      "  │   Error: no file",
      "  │   exit 1",
      "› explore_codebase two                           ◆",
      "  │ Other.",
      "› edit_file a.js                      +1 -1 ✓ 2.1s",
      "   keep",
      "  -old",
      "  +new",
      "$ check npm test                                 ◆",
      "  1 passed",
    ]);
  });

  test("only the end of a long stream is read and kept, and only what is in view is laid out", () => {
    const { path, stream } = streamOf(numbered(1, 3000), text("x".repeat(5_000_000)), numbered(3001, 5000));
    appendFileSync(path, jsonl(numbered(5001, 7000)));
    stream.update();
    const document = stream.document();
    expect([document.end - document.first, stream.isPartial]).toEqual([1000, true]);

    const laidOut = new Set();
    const counted = { ...document, linesAt: (block, width) => laidOut.add(block) && document.linesAt(block, width) };
    const size = { width: 40, height: 5 };
    expect(texts(viewOf(counted, scrolled(counted, "end", -2, size), size).lines).at(-1)).toContain("file-6998.js");
    expect(laidOut.size).toBeLessThan(10);
    expect(find(document, TOP, "FILE-6500.", -1, 40)).toEqual({ block: document.end - 501, line: 0 });
  });

  test("a line split inside a character is read once it is whole, and a replaced file from its start", () => {
    const path = join(temporaryFolder(), "stream.jsonl");
    const reader = new StreamReader(path, 1000);
    const bytes = Buffer.from(jsonl(text("注文")));
    expect(reader.read().events).toEqual([]);
    writeFileSync(path, bytes.subarray(0, -5));
    expect(reader.read().events).toEqual([]);
    appendFileSync(path, bytes.subarray(-5));
    expect(reader.read()).toMatchObject({ events: [{ text: "注文" }], restarted: false });
    writeFileSync(path, jsonl(text("a longer, later cycle", { ts: "2040-01-01T00:00:00.000Z" })));
    expect(reader.read()).toMatchObject({ events: [{ text: "a longer, later cycle" }], restarted: true });
  });

  test("a pipe gets each entry once, when it is settled", () => {
    const printer = new StreamPrinter(40);
    const print = (...bodies) => texts(printer.add(bodies.flat().map(event))).filter(Boolean);
    expect(print(text("Hello, "), text("**world**"))).toEqual([]);
    expect(print(call("read_file", { path: "a.js" }), text("Half a"))).toEqual([
      "Hello, world",
      "› read_file a.js                  ✓ 2.1s",
    ]);
    expect(texts(printer.flush())).toEqual(["", "Half a"]);
    const [[firstStarts, firstEnds], [secondStarts, secondEnds]] = [numbered(1, 1), numbered(2, 2)];
    expect(print(firstStarts, secondStarts, firstEnds, secondEnds)).toHaveLength(2);
    const check = { kind: "check", command: "make" };
    const output = { type: "check.output", text: "one\ntwo" };
    expect(print({ type: "check.start", ...check }, output, { type: "check.end", ...check, ok: false, ms: 5 })).toEqual(
      ["$ check make                           ◆", "  one", "  two", "$ check make                       ✗ 5ms"],
    );
  });
});
