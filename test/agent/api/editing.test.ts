import { chmodSync, existsSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyHunks, parseDiff } from "../../../src/agent/tools/patch.ts";
import { subjectOf } from "../../../src/workflow/tool-call.ts";
import { writeFiles } from "../../support/environment.ts";
import { role } from "../../support/host.ts";
import { calls, runs, together, writes } from "../../support/model.ts";
import { prepare, run } from "./harness.ts";

const reads = (path) => calls("read_file", { path });
const edit = (path, old_string, new_string) => ({ path, old_string, new_string });
const bulk = (input) => calls("bulk_file_operations", input);
const patches = (...parts) => calls("patch_file", { patch: parts.join("") });
const diff = (from, to, ...lines) => `--- ${from}\n+++ ${to}\n@@ -1 +1 @@\n${lines.join("\n")}\n`;
const change = (path, ...lines) => diff(`a/${path}`, `b/${path}`, ...lines);
const creation = (path, ...lines) => diff("/dev/null", `b/${path}`, ...lines);
const failure = (text) => ({ isError: true, text: expect.stringContaining(text) });
const actsOf = ({ acts }) => acts.map(({ tool, input }) => `${tool} ${input.path}`);

describe("a hunk", () => {
  const applied = (text, hunks) => applyHunks(text, parseDiff(`--- a/f\n+++ b/f\n${hunks}`)[0].hunks, "f");

  test.each([
    ["with wrong numbers", "a\nb\nc\n", "@@ -40,9 +7,1 @@\n a\n-b\n+B\n c\n", "a\nB\nc\n"],
    ["with no numbers", "a\nb\n", "@@ function b @@\n-b\n+B", "a\nB\n"],
    ["with a blank line that lost its space", "a\n\nb\n", "@@\n a\n\n-b\n+B\n\n", "a\n\nB\n"],
    ["that misses space at a line's end", "a  \nb\n", "@@\n a\n-b\n+B\n", "a  \nB\n"],
    ["in a CRLF file", "a\r\nb\r\n", "@@\n a\n-b\n+B\n+C\n", "a\r\nB\r\nC\r\n"],
    ["that is itself CRLF", "a\nb\n", "@@\r\n a\r\n-b\r\n+B\r\n", "a\nB\n"],
    ["among mixed endings", "a\nb\r\nc\n", "@@\n a\n b\n-c\n+C\n", "a\nb\r\nC\n"],
    ["after a byte-order mark", "\ufeffa\n", "@@\n-a\n+A\n", "\ufeffA\n"],
    ["that does not say that the last line is open", "a\nb", "@@\n b\n+c\n", "a\nb\nc"],
    ["out of order", "a\nx\nb\nx\n", "@@ -4 +4 @@\n-x\n+y\n+z\n@@ -1 +1 @@\n-a\n+A\n", "A\nx\nb\ny\nz\n"],
    ["that removes an SQL comment", "-- a\nb\n", "@@\n--- a\n+++ c\n b\n", "++ c\nb\n"],
  ])("%s applies", (_, text, hunks, wanted) => expect(applied(text, hunks)).toBe(wanted));

  test.each([
    ["@@ -9 +9 @@\n-x\n+y\n", "fits in 2 places"],
    ["@@\n a\n-q\n", 'there is no line "q"'],
    ["@@\n+y\n", "no context"],
    ["@@\n-a\n+A\nx\n+more\n", "Line 6 of the patch"],
    ["-a\n+A\n", "Line 3 of the patch"],
  ])("%j is refused", (hunks, why) => expect(() => applied("a\nx\nx\n", hunks)).toThrow(why));

  test("of any true diff gives the new text", () => {
    const text = fc
      .tuple(fc.array(fc.constantFrom("a", "b", "", " ", "- ", "@@", "\\"), { maxLength: 25 }), fc.boolean())
      .map(([lines, isClosed]) => lines.join("\n") + (isClosed ? "\n" : ""));
    const property = fc.property(text, text, fc.nat(3), (old, wanted, context) => {
      fc.pre(old !== wanted);
      const [{ hunks }] = parseDiff(createTwoFilesPatch("f", "f", old, wanted, undefined, undefined, { context }));
      expect(applyHunks(old, hunks, "f")).toBe(wanted);
    });
    fc.assert(property, { numRuns: 500 });
  });
});

describe("patch_file", () => {
  test("changes, creates, deletes and moves files, and has each judged", async () => {
    const move = "diff --git a/run b/bin/run\nrename from run\nrename to bin/run\n";
    const step = patches(change("a", "-1", "+2"), creation("new/b", "+b"), diff("a/c", "/dev/null", "-c"), move);
    const { start, request, host, read, texts } = await prepare(step, { files: { a: "1\n", c: "c\n", run: "go\n" } });
    chmodSync(join(request.worktree, "run"), 0o755);
    await start();

    expect(texts()).toEqual(["Patched a.\nCreated new/b.\nDeleted c.\nMoved run to bin/run."]);
    expect(["a", "new/b", "bin/run"].map(read)).toEqual(["2\n", "b\n", "go\n"]);
    expect(["c", "run"].filter((path) => existsSync(join(request.worktree, path)))).toEqual([]);
    expect(statSync(join(request.worktree, "bin/run")).mode & 0o777).toBe(0o755);
    expect(actsOf(host.authorized[0])).toEqual([
      ...["edit_file a", "write_file new/b", "write_file c"],
      ...["read_file run", "write_file run", "write_file bin/run"],
    ]);
    expect(subjectOf(host.authorized[0])).toBe("a new/b c");
  });

  test("changes nothing if any part fails, even while writing", async () => {
    const faults = {
      "Hunk 1 of b does not fit": change("b", "-9", "+8"),
      "b already exists": creation("b", "+8"),
      "b holds more than the patch removes": diff("a/b", "/dev/null", "-1"),
      "gone does not exist": change("gone", "-1", "+2"),
      "link is a link": "--- a/link\n+++ /dev/null\n",
      "is not for a text file": "diff --git a/x b/x\nBinary files a/x and b/x differ\n",
      "Nothing was changed": creation("new/deep/file/below", "+x"),
    };
    const sound = change("a", "-1", "+2") + creation("new/deep/file", "+x");
    const steps = together(...Object.values(faults).map((fault) => patches(sound, fault)), patches("Change a to 2"));
    const { start, request, results, read } = await prepare(steps, { files: { a: "1\n", b: "1\n2\n" } });
    symlinkSync("b", join(request.worktree, "link"));
    await start();

    expect(results()).toEqual([...Object.keys(faults), "not a unified diff"].map(failure));
    expect(["a", "b"].map(read)).toEqual(["1\n", "1\n2\n"]);
    expect(existsSync(join(request.worktree, "new"))).toBe(false);
  });
});

describe("bulk_file_operations", () => {
  test("reads many files, and a long or missing one spoils no other", async () => {
    const files = { long: "line\n".repeat(30_000), a: "A\n" };
    const { texts, host } = await run(bulk({ read: ["long", "gone", "a"] }), { files });

    expect(texts()[0]).toMatch(/of 30000; go on with offset.*gone does not exist.*<file path="a">\nA\n<\/file>$/s);
    expect(texts()[0].length).toBeLessThan(60_000);
    expect(actsOf(host.authorized[0])).toEqual(["read_file long", "read_file gone", "read_file a"]);
  });

  test("makes edits in order, and all or none", async () => {
    const edits = [edit("a", "1", "2"), edit("./a", "2", "3"), edit("b", "1", "4")];
    const steps = together(bulk({ edits: [...edits, edit("b", "1", "5")] }), bulk({ edits }), bulk({}));
    const { results, read, host } = await run(steps, { files: { a: "1", b: "1" } });

    expect(results()).toMatchObject([failure("Edit 4 of 4 failed"), { isError: false }, failure("either read or")]);
    expect(["a", "b"].map(read)).toEqual(["3", "4"]);
    expect(actsOf(host.authorized[1])).toEqual(["edit_file a", "edit_file a", "edit_file b"]);
  });

  test("does not let a role that only reads edit", async () => {
    const reader = role("code-reviewer", ["read_file", "bulk_file_operations"]);
    const { results, read } = await run(bulk({ edits: [edit("a", "1", "2")] }), { role: reader, files: { a: "1" } });

    expect([results(), read("a")]).toEqual([[failure("lacks edit_file")], "1"]);
  });
});

describe("an edit to a file that changed since it was read", () => {
  const attempts = [
    calls("edit_file", edit("a", "1", "2")),
    writes("a", "2\n"),
    patches(change("a", "-1", "+2")),
    bulk({ edits: [edit("a", "1", "2")] }),
  ];

  test("is refused by every tool, until the file is read again", async () => {
    const operatorEdits = () => {
      writeFiles(agent.request.worktree, { a: "1\nmine\n" });
      return together(...attempts);
    };
    const steps = [
      bulk({ read: ["a"] }),
      operatorEdits,
      reads("a"),
      together(attempts[0], patches(change("a", "-2", "+3"))),
    ];
    const agent = await prepare(steps, { files: { a: "1\n" } });
    await agent.start();

    expect(agent.results().slice(1, 5)).toEqual(attempts.map(() => failure("a has changed since you read it")));
    expect(agent.read("a")).toBe("3\nmine\n");
  });

  test("goes through if only the time stamp changed, or a compaction has shown the new text", async () => {
    const steps = [together(reads("a"), reads("b")), runs("touch a; echo 1 again > b"), attempts[0], writes("b", "2")];
    const { read } = await run(steps, { files: { a: "1", b: "1" }, context: { maxMessages: 6 } });

    expect(["a", "b"].map(read)).toEqual(["2", "2"]);
  });
});

test("a role without write_file cannot create or delete a file with a patch", async () => {
  const editor = role("fullstack-developer", ["edit_file", "patch_file"]);
  const all = [creation("new", "+x"), change("new", "+x"), diff("a/a", "/dev/null", "-1"), change("a", "-1", "+2")];
  const { results } = await run(together(...all.map((each) => patches(each))), { role: editor, files: { a: "1\n" } });

  expect(results().map(({ isError }) => isError)).toEqual([true, true, true, false]);
});

test("a read that shows nothing of a changed file leaves it stale", async () => {
  const steps = [reads("a"), runs("echo 2 > a"), calls("read_file", { path: "a", offset: 9 }), writes("a", "3")];
  const { results, read } = await run(steps, { files: { a: "1" } });

  expect([results().at(-1), read("a")]).toEqual([failure("stale"), "2\n"]);
});

test("neighbouring reads run side by side and answer in order, and an edit waits for them", async () => {
  const held = [];
  const authorize = ({ input }) =>
    new Promise((resolve) => {
      if (input.path !== "a" && !input.read) return resolve({ allowed: true });
      held.unshift(resolve);
      // Neither may go on until both are under way, and then the later goes first.
      if (held.length === 2) for (const release of held) release({ allowed: true });
    });
  const step = together(reads("a"), bulk({ read: ["b"] }), bulk({ edits: [edit("b", "B", "C")] }), reads("b"));
  const { texts } = await run(step, { files: { a: "A", b: "B" }, host: { authorize } });

  expect(texts()).toEqual(["A", '<file path="b">\nB\n</file>', "Edited b in 1 place.", "C"]);
});

describe("scaffold", () => {
  const scaffolds = (template, variables, path = "src") => calls("scaffold", { template, variables, path });
  const files = {
    "agent/templates/route/{{name.kebab}}.txt.tpl":
      "{{name}} {{name.snake}} {{name.constant}} {{name.camel}} {{name.pascal}} {{verb}} \\{{kept}} {{ kept }}",
    "agent/templates/route/{{name}}/index": "",
    "src/taken/index": "mine",
  };

  test("refuses a name that would leave a file with none", async () => {
    expect((await run(scaffolds("node-module", { name: "?" }))).results()).toEqual([failure("needs a letter")]);
  });

  test("fills the project's templates and the built-in ones, and lists them", async () => {
    const step = together(
      scaffolds("route", { name: "HTTPOrder line", verb: "$& {{name}}" }),
      scaffolds("node-module", { name: "price list" }),
      calls("scaffold"),
    );
    const { read, texts, host } = await run(step, { files });

    expect(read("src/http-order-line.txt")).toBe(
      "HTTPOrder line http_order_line HTTP_ORDER_LINE httpOrderLine HttpOrderLine $& {{name}} {{kept}} {{ kept }}",
    );
    expect(read("src/price-list.test.mjs")).toContain('import { priceList } from "./price-list.mjs"');
    expect(texts()[2]).toMatch(/^route \(the project's\): .* Variables: name, verb\n.*python-module/s);
    expect(host.authorized[0].acts.map(({ tool }) => tool)).toEqual([
      "read_file",
      "read_file",
      "write_file",
      "write_file",
    ]);
    expect(actsOf(host.authorized[1])).toEqual(["write_file src/price-list.mjs", "write_file src/price-list.test.mjs"]);
  });

  test("creates nothing if a file is there or the input is wanting", async () => {
    const step = together(
      scaffolds("route", { name: "taken", verb: "get" }),
      scaffolds("route", { name: "taken" }),
      scaffolds("route", { name: "../../out", verb: "get" }),
      scaffolds("../route", {}),
    );
    const { results, read } = await run(step, { files });

    expect(results()).toEqual(["already exists", "to give verb", "leads out", "There are route, "].map(failure));
    expect(read("src/taken/index")).toBe("mine");
    expect(() => read("src/taken.txt")).toThrow("ENOENT");
  });
});
