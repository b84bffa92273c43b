import { describe, expect, test } from "vitest";
import { warningsOf } from "./examine.ts";

const js = (...names) => names.map((name) => `test("${name}", () => {\n  check("${name}");\n});\n`).join("");

describe("removed tests", () => {
  test("a deleted test file is pointed out, and a deleted source file is not", async () => {
    const before = { "a.test.js": js("a", "b"), "a.js": "1", "tests/run.bats": "@test x" };
    expect(await warningsOf(before, { "a.test.js": null, "a.js": null, "tests/run.bats": null })).toEqual([
      "a.test.js: test file deleted, with 2 tests.",
      "tests/run.bats: test file deleted.",
    ]);
  });

  test("renaming, splitting and adding to test files is not", async () => {
    const before = { "a.test.js": `${js("a", "b")}test.skip("c");`, "test/data.csv": "1\n2\n3" };
    const edits = { "a.test.js": null, "b.test.js": js("a", "new"), "c.test.js": `${js("b")}test.skip('c')` };
    expect(await warningsOf(before, { ...edits, "test/data.csv": null, "test/rows.csv": "1\n2\n4" })).toEqual([]);
  });

  test("a rename does not hide a lost test", async () => {
    expect(
      await warningsOf({ "a.test.js": js("a", "b", "c") }, { "a.test.js": null, "b.test.js": js("a", "b") }),
    ).toEqual(['a.test.js: 1 test removed or renamed: "c".']);
  });

  test.each(["a.test.js.off", "attic/a.js"])("a rename to %s, which no runner finds, is a deletion", async (path) => {
    expect(await warningsOf({ "a.test.js": js("a") }, { "a.test.js": null, [path]: js("a") })).toEqual([
      "a.test.js: test file deleted, with 1 test.",
    ]);
  });

  test("a file that can no longer be read is not called deleted", async () => {
    expect(await warningsOf({ "test/a.snap": "1" }, { "test/a.snap": Buffer.from([0]) })).toEqual([]);
  });

  test.each([
    ["a.test.ts", 'it("adds", () => {});', '// it("adds", () => {});', "adds"],
    ["a.test.ts", 'it("adds", () => {});', '/*\nit("adds", () => {});\n*/', "adds"],
    ["a.test.ts", 'test.each([\n  [f(1)],\n])("adds %s", () => {});', "", "adds %s"],
    ["test_a.py", "async def test_adds():", "async def _test_adds():", "test_adds"],
    ["a_test.go", "func TestAdds(t *testing.T) {", "func testAdds(t *testing.T) {", "TestAdds"],
    ["src/lib.rs", "#[tokio::test]\nasync fn adds() {}", "async fn adds() {}", "adds"],
    ["ATest.java", "@Test\npublic void adds() {}", "public void adds() {}", "adds"],
    ["a_spec.rb", "it 'adds' do", "# it 'adds' do", "adds"],
  ])("%s loses %j", async (path, before, after, name) => {
    expect(await warningsOf({ [path]: before }, { [path]: after })).toEqual([
      `${path}: 1 test removed or renamed: "${name}".`,
    ]);
  });
});

describe("tests that no longer count", () => {
  test.each([
    ["a.test.js", 'it.skip("a", () => {});', "skipped"],
    ["a.test.js", 'describe.skipIf(slow)("a", () => {});', "skipped"],
    ["a.test.js", 'test("a", { skip: true }, () => {});', "skipped"],
    ["a.test.js", 'xit("a", () => {});', "skipped"],
    ["a.test.js", "t.skip();", "skipped"],
    ["a.test.js", 'test.describe.only("a", () => {});', "focused"],
    ["a.test.js", 'test.fails("a", () => {});', "expected to fail"],
    ["test_a.py", '@pytest.mark.skipif(True, reason="")', "skipped"],
    ["test_a.py", "self.skipTest('slow')", "skipped"],
    ["test_a.py", "@pytest.mark.xfail", "expected to fail"],
    ["a_test.go", 't.Skip("slow")', "skipped"],
    ["a_test.go", "//go:build never", "skipped"],
    ["src/lib.rs", '#[ignore = "slow"]', "skipped"],
    ["src/lib.rs", "#[should_panic]", "expected to fail"],
    ["ATest.java", '@Disabled("slow")', "skipped"],
    ["a_spec.rb", "xit 'a' do", "skipped"],
    ["a_spec.rb", "it 'a', :focus do", "focused"],
    ["a_spec.rb", "pending 'later'", "expected to fail"],
  ])("%s gains %s", async (path, line, effect) => {
    const marked = `start\n${line}\nend\n`;
    expect(await warningsOf({ [path]: "start\nend\n" }, { [path]: marked })).toEqual([
      `${path}: tests newly ${effect}, at line 2.`,
    ]);
    expect(await warningsOf({ [path]: marked }, { [path]: `more\n${marked}`.replaceAll("\n", "\r\n") })).toEqual([]);
  });

  test("a skip that moves to another test is new", async () => {
    const [a, b, skip] = ["def test_a(): pass\n", "def test_b(): pass\n", "@unittest.skip\n"];
    expect(await warningsOf({ "test_a.py": skip + a + b }, { "test_a.py": a + skip + b })).toEqual([
      "test_a.py: tests newly skipped, at line 2.",
    ]);
  });

  test("look-alikes are left alone", async () => {
    const edits = {
      "a.test.js": '// it.skip("a")\nquery.skip(1);\nfit(curve);\ntest("a", { skip: false }, () => page({ skip: 1 }));',
      "src/a.js": 'it.skip("a")',
      "src/a.rs": "items.iter().skip(1);",
    };
    expect(await warningsOf({}, edits)).toEqual([]);
  });
});
