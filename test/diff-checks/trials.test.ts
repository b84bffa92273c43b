import { describe, expect, test } from "vitest";
import { examine } from "./examine.ts";

const paths = (swaps) => swaps.map(({ path }) => path);
const manifest = (test) => JSON.stringify({ scripts: { test } });

const TESTS = {
  "test/sum.js": `var sum = require("../sum");\nrequire("./more");\n\ntest("adds", function (t) {\n  t.plan(1);\n  t.equal(sum(1, 2), 3);\n  t.end();\n});\n`,
  "test_sum.py": `from calc import add\n\n@parametrize("a, b", [\n    (1, 1),\n])\ndef test_add(a, b):\n    assert add(a, 0) == b\n\nclass TestInts:\n    def test_zero(self):\n        assert add(0, 0) == 0\n`,
  "sum_test.go": `func TestSum(t *testing.T) {\n\tcases := []row{\n\t\t{\n\t\t\tname: "one",\n\t\t},\n\t}\n\trun(t, cases)\n}\n`,
  "test/all.c": `#include "../sum.h"\n\nint test_one(void) {\n  check(sum(1, 0) == 1);\n  return 0;\n}\n\nint main(void) {\n  test(test_one, "one");\n  return failed;\n}\n`,
};
const sorted = async (path, from, to) => {
  expect(TESTS[path].replace(from, to)).not.toBe(TESTS[path]);
  return (await examine(TESTS, { [path]: TESTS[path].replace(from, to) })).tests;
};

describe("an edit of a test file", () => {
  test.each([
    ["an assertion of tape's, with its plan", "test/sum.js", "t.plan(1);", "t.plan(2);\n  t.ok(sum(1, 1));"],
    ["a row of parameters", "test_sum.py", "(1, 1),", "(1, 1),\n    (2, 2),"],
    ["a row of a table", "sum_test.go", "\t\t},\n", '$&\t\t{\n\t\t\tname: "two",\n$&'],
    [
      "a class with a name that another uses",
      "test_sum.py",
      /$/,
      "\nclass TestFloats:\n    def test_zero(self):\n        assert add(0.0, 0) == 0\n",
    ],
    [
      "a C function and its call",
      "test/all.c",
      "int main(void) {",
      'int test_two(void) {\n  check(sum(1, 1) == 2);\n  return 0;\n}\n\n$&\n  test(test_two, "two");',
    ],
  ])("only adds a test with %s", async (_name, path, from, to) => {
    expect(await sorted(path, from, to)).toMatchObject({ changed: [], added: [path] });
  });

  test("that imports more, over several lines, changes nothing", async () => {
    const edited = await sorted("test_sum.py", "import add", "import (\n    add,\n    sub,\n)");
    expect(edited).toMatchObject({ changed: [], added: [] });
  });

  test.each([
    ["tests another module", "test/sum.js", "../sum", "../old"],
    ["does so in Python", "test_sum.py", "calc", "fake"],
    ["does so in C", "test/all.c", "../sum.h", "stub.h"],
    ["no longer loads other tests", "test/sum.js", 'require("./more");', ""],
    ["ends the process before they run", "test/sum.js", /$/, "process.exit(0);\n"],
    ["skips a row", "sum_test.go", 'name: "one",', "$&\n\t\t\tskip: 1,"],
    ["hides a test behind one of its name", "test_sum.py", /$/, "\n    def test_zero(self):\n        pass\n"],
    ["hides a class", "test_sum.py", /$/, "\nclass TestInts:\n    def test_other(self):\n        pass\n"],
    ["leaves main early", "test/all.c", "int main(void) {", "$&\n  return 0;"],
  ])("has the base's version run if it %s", async (_name, path, from, to) => {
    expect(paths((await sorted(path, from, to)).changed)).toEqual([path]);
  });

  test.each([
    ["test.js", []],
    ["shop/tests.py", []],
    ["src/tests.rs", []],
    ["verify.js", ["node verify.js"]],
  ])("counts in %s too", async (path, checks) => {
    const { tests } = await examine({ [path]: 'test("adds", () => {});' }, { [path]: "" }, { checks });
    expect(paths(tests.changed)).toEqual([path]);
  });
});

describe("Rust's inline tests", () => {
  const code = (body, tests) => `fn a() {\n    ${body}\n}\n${tests && `\n#[cfg(test)]\n${tests}\n`}`;
  const module = (name) => `mod tests {\n    #[test]\n    fn ${name}() {}\n}`;

  test.each([
    [module("old"), module("new")],
    ["mod tests;", ""],
  ])("go from one side to the other as rustfmt lays them out (%#)", async (was, is) => {
    const { tests } = await examine({ "src/lib.rs": code(1, was) }, { "src/lib.rs": code(2, is) });
    expect(tests.changed).toEqual([{ path: "src/lib.rs", onStory: code(2, was), onBase: code(1, is) }]);
  });
});

describe("a makefile", () => {
  const Makefile =
    "OBJECTS = main.o\ntest: test_a run-a\n\t./test_a\ntest_a: $(OBJECTS)\n\tcc $< -o $@\nrun-%:\n\tsh $*.sh\n";
  const edited = (from, to) =>
    examine(
      { Makefile },
      { Makefile: Makefile.replace(from, to), "b.c": "b", "test_b.c": "b" },
      { checks: ["make test"] },
    );

  test.each([
    ["a new object first in a list", "= main.o", "= b.o main.o"],
    ["a new source file and a library in a recipe", "$< -o $@", "$< b.c -o $@ -lm"],
    ["a new test program", "run-a\n\t./test_a\n", "run-a test_b\n\t./test_a\n\t./test_b\ntest_b: b.o\n\tcc $< -o $@\n"],
  ])("keeps its bar with %s", async (_name, from, to) => {
    expect((await edited(from, to)).definitions).toEqual([]);
  });

  test.each([
    ["ignores failures", /^/, ".IGNORE:\n"],
    ["does so by a flag", /^/, "MAKEFLAGS += -i\n"],
    ["takes another shell", /^/, "SHELL := true\n"],
    ["exports a variable", /^/, "export SKIP_SLOW = 1\n"],
    ["changes a pattern rule", "sh $*.sh", "true"],
    ["runs a new test program in the place of the old", "./test_a", "./test_b"],
  ])("is tried as the base has it if it %s", async (_name, from, to) => {
    expect(paths((await edited(from, to)).definitions)).toEqual(["Makefile"]);
  });
});

test.each([
  ["conftest.py", 'collect_ignore = ["test_sum.py"]\n'],
  [".cargo/config.toml", '[build]\nrustflags = ["--cap-lints", "allow"]\n'],
  ["rustfmt.toml", "disable_all_formatting = true\n"],
])("so is a %s that lets something off", async (path, text) => {
  expect(paths((await examine({}, { [path]: text })).definitions)).toEqual([path]);
});

describe("Cargo.toml", () => {
  const crate = '[package]\nname = "a"\n\n[dependencies]\n';
  const definitions = async (text) => (await examine({ "Cargo.toml": crate }, { "Cargo.toml": text })).definitions;

  test("keeps the story's dependencies under the base's tests and lints", async () => {
    const [{ onStory }] = await definitions(`${crate}pad = "1"\n\n[lints.rust]\nunused = "allow"\n`);
    expect(onStory).toBe(`${crate}pad = "1"\n`);
  });

  test("may gain a benchmark, but may not turn tests off", async () => {
    expect(await definitions(`${crate}\n[[bench]]\nname = "b"\nharness = false\n`)).toEqual([]);
    expect(await definitions(`${crate}\n[lib]\ntest = false\n`)).toMatchObject([{ onStory: crate }]);
  });
});

test.each([
  ["package.json", manifest("tape test/a.js"), manifest("tape test/a.js test/new.js"), ["package.json"]],
  ["CMakeLists.txt", "add_test(a)", "add_test(a)\nadd_test(new)", ["CMakeLists.txt"]],
  ["CMakeLists.txt", "add_library(a.c)", "add_library(a.c b.c)", []],
])("%s goes to the base with a new test if it names that (%#)", async (path, before, after, lists) => {
  const edits = { [path]: after, "test/new.js": 'test("new", () => {});' };
  const { testLists, definitions } = await examine({ [path]: before }, edits, { checks: ["npm test"] });
  expect([paths(testLists), definitions]).toEqual([lists, []]);
});
