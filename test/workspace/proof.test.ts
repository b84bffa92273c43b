import { describe, expect, test } from "vitest";
import { sendForRework } from "../../src/backlog/feedback.ts";
import { approveLanding } from "../../src/coordinator/landing-approval.ts";
import { stagedStory } from "../stage/setup.ts";
import { ENGINEER, QA, REVIEWER } from "../support/loop.ts";
import { approves, rejects, runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { lacks, provide } from "../support/toolchains.ts";

const manifest = (test, more = {}) => JSON.stringify({ ...more, scripts: { test } }, null, 2);
const testOf = (...cases) =>
  `const assert = require("assert");\nconst lib = require("../sum.js");\nconst test = (name, run) => run();\n${cases
    .map(([name, claim]) => `\ntest("${name}", () => {\n  assert(${claim});\n});\n`)
    .join("")}`;
const ADDS = ["adds", "lib.sum(1, 2) === 3"];
const DOUBLES = ["doubles", "lib.double(2) === 4"];
const RUN_ALL = "for file in test/*.js; do node $file || exit 1; done";
const SUM = "exports.sum = (a, b) => a + b;\n";
const BROKEN = writes("sum.js", "exports.sum = () => 0;\n");
const DOUBLE = writes("sum.js", `${SUM}exports.double = (a) => 2 * a;\n`);
const FILES = { "sum.js": SUM, "test/sum.js": testOf(ADDS), Makefile: `check:\n\t${RUN_ALL.replace("$", "$$$$")}\n` };
const CONFIG = { setup: "", checks: ["make -s check"] };
const NO_CHECK = writes("Makefile", "check:\n\ttrue\n");

const staged = (script, { files = {}, config = {}, ...more } = {}) =>
  stagedStory(script, { files: { ...FILES, ...files }, config: { ...CONFIG, ...config }, ...more });
const building = (...work) => ({ [ENGINEER]: [work] });

async function upToLanding(staged) {
  for (const stage of ["implement", "review", "qa"])
    expect((await staged.run(stage)).type).toMatch(/implemented|judged/);
  return staged.land();
}

describe("a story cannot lower its own bar", () => {
  test("with the test script set to true it is held, under --yes too, until a person approves what they were shown", async () => {
    const project = newProject({
      stories: [story("S-001")],
      files: { "sum.js": SUM, "test/sum.js": testOf(ADDS), "package.json": manifest("node test/sum.js") },
      config: { setup: "" },
    });
    const model = await scriptedModel(building(BROKEN, writes("package.json", manifest("true"))));

    const held = await project.run("--ci --yes", { model });

    expect([held.exitCode, project.landed()]).toEqual([3, []]);
    expect(project.journal("story.held")).toMatchObject([{ kind: "checks", status: "testing" }]);
    expect(held.stdout).toMatch(/Warnings:\n.*the script "test".*\n.*pass only as the story has changed them/);
    for (const shown of [held, await project.run("show S-001")]) {
      expect(shown.stdout).toMatch(/- +"test": "node test\/sum.js"\n.*\+ +"test": "true"/);
      expect(shown.stdout).toMatch(/version.* passes[\s\S]*base's.* fails[\s\S]*AssertionError/);
    }
    expect(await project.run("unblock S-001")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("approve S-001"),
    });

    const paid = model.requests().length;
    expect((await project.run("approve S-001")).stdout).toContain("may land with its change to package.json");
    expect((await project.run("--ci", { model })).exitCode).toBe(0);

    expect([project.story("S-001").status, model.requests().length]).toEqual(["uat", paid]);
    expect(JSON.parse((await project.run("show S-001 --json")).stdout).proof).toMatchObject({
      new_tests: "none",
      base_checks: { ok: false, approved: true, files: ["package.json"] },
    });
  });

  test.each([
    ["a make target", {}, [NO_CHECK]],
    [
      "a make variable",
      { Makefile: "RUN = node\ncheck:\n\t$(RUN) test/sum.js\n" },
      [writes("Makefile", "RUN = echo\ncheck:\n\t$(RUN) test/sum.js\n")],
    ],
    [
      "a script among the tests",
      { Makefile: "check:\n\tsh test/all.sh\n", "test/all.sh": RUN_ALL },
      [writes("test/all.sh", "")],
    ],
    [
      "a script that only the base's target runs",
      { Makefile: "check:\n\tsh all.sh\n", "all.sh": RUN_ALL },
      [NO_CHECK, writes("all.sh", "")],
    ],
    [
      "a new test in place of all",
      { Makefile: "check:\n\tnode --test\n" },
      [writes("Makefile", "check:\n\tnode --test easy.js\n"), writes("easy.js", "")],
    ],
  ])("so is one that changes %s, and the judges are shown the failure", async (_name, files, lowering) => {
    const story = await staged(building(BROKEN, ...lowering), { files });

    expect(await upToLanding(story)).toMatchObject({ type: "held", kind: "checks" });

    expect(story.model.briefs(REVIEWER)[0]).toMatch(/changes what the checks run .*FAILS on its code[\s\S]*Assert/);
  });

  test("a change that the base's version passes too lands, with the story's own dependencies", async () => {
    const story = await staged(
      building(DOUBLE, writes("package.json", manifest("node test/sum.js && true", { dependencies: { pad: "1" } }))),
      {
        files: { "package.json": manifest("node test/sum.js") },
        config: { checks: ["npm test --silent", "! grep double sum.js || grep pad package.json"] },
      },
    );

    expect((await upToLanding(story)).type).toBe("landed");
    expect(story.ran("base's checks")).toHaveLength(2);
  });

  test("an approval covers only the lines that were shown, and a refusal goes to the engineer", async () => {
    const story = await staged({
      [ENGINEER]: [[BROKEN, NO_CHECK], writes("Makefile", "check:\n\techo fine\n")],
    });
    const { parts, run, land, model } = story;
    const now = () => parts.checkout.backlog.story("S-001");
    await upToLanding(story);
    await sendForRework(parts.checkout.backlog, parts.paths, "S-001", "Keep the tests running");
    expect(() => approveLanding(parts, { story: "S-001" })).toThrow("Nothing of S-001 waits");
    parts.store.record("S-001", { type: "checks_approved", id: story.progress().changedChecks.id });

    await parts.updates.apply(now(), { type: "feedback_given" });
    for (const stage of ["implement", "review", "qa"]) await run(stage);

    expect(model.briefs(ENGINEER)[1]).toContain("Keep the tests running");
    expect(await land()).toMatchObject({ type: "held", reason: expect.stringContaining("+\techo fine") });
  });

  test("it needs no approval once the operator has made the same change on the base", async () => {
    const story = await staged(building(BROKEN, NO_CHECK));
    expect((await upToLanding(story)).type).toBe("held");
    story.project.commit("No tests for now", { Makefile: "check:\n\ttrue\n" });
    expect((await story.land()).type).toBe("landed");
  });

  test("a change that is harmless now is held if it hides a failure with newer work on the base", async () => {
    const story = await staged(building(DOUBLE, NO_CHECK));
    for (const stage of ["implement", "review", "qa"]) await story.run(stage);
    story.project.commit("Forbid it", { "test/more.js": testOf(["has no double", "!lib.double"]) });
    expect(await story.land()).toMatchObject({ type: "held", kind: "checks" });
  });

  test.each([
    ["weakens", writes("test/sum.js", testOf(["adds", "lib.sum"]))],
    ["empties", writes("test/sum.js", "")],
    ["leaves early from", writes("test/sum.js", testOf(ADDS).replace("  assert(", "  return;\n  assert("))],
    ["deletes", [runs("rm test/sum.js"), writes("test/none.js", "")]],
  ])("if it %s a test, the base's version runs on its code and both judges get the failure", async (_name, edit) => {
    const story = await staged(building(BROKEN, edit));

    expect((await upToLanding(story)).type).toBe("landed");

    for (const judge of [REVIEWER, QA])
      expect(story.model.briefs(judge)[0]).toMatch(
        /removes existing tests \(test\/sum.js\).*FAILS[\s\S]*AssertionError/,
      );
    expect(story.progress().warnings).toContainEqual(expect.stringContaining("base's version of the tests"));
  });

  test.each([
    ["empties a test", writes("test/sum.js", "")],
    ["deletes one", runs("rm test/sum.js")],
    ["weakens one and adds another", writes("test/sum.js", testOf(["adds", "true"], DOUBLES))],
    ["tells the runner to leave some out", writes("test/conftest.py", 'collect_ignore = ["test_sum.py"]\n')],
    ["focuses a new one", writes("test/only.js", 'const it = { only() {} };\nit.only("a", () => {});')],
  ])("QA's edit is set aside if it %s", async (_name, edit) => {
    const story = await staged({ ...building(DOUBLE), [QA]: [[edit, approves()]] });

    expect((await upToLanding(story)).type).toBe("landed");

    expect(story.project.git("diff", "--name-only", "main~", "main", "--", "test")).toBe("");
    expect(story.events).toContainEqual(
      expect.objectContaining({ text: expect.stringMatching(/only add tests.*set-aside.patch/) }),
    );
  });

  test("a test that a judge adds to an existing file is kept", async () => {
    const story = await staged({ ...building(DOUBLE), [QA]: [writes("test/sum.js", testOf(DOUBLES, ADDS))] });
    await upToLanding(story);
    expect(story.project.onBase("test/sum.js")).toContain("doubles");
  });
});

describe("red, then green", () => {
  const NEW_TEST = writes("test/sum.js", testOf(ADDS, DOUBLES));

  test.each([
    ["fail_on_base", [DOUBLE, NEW_TEST], {}, 1, /new tests fail on the base[\s\S]*lib.double is not a function/],
    ["fail_on_base", [DOUBLE, writes("test/double.js", testOf(DOUBLES))], {}, 1, /new tests fail on the base/],
    ["pass_on_base", [DOUBLE, writes("test/sum.js", testOf(ADDS, ["exists", "lib"]))], {}, 1, /pass on the base too/],
    ["pass_on_base", [writes("test/more.js", testOf(["exists", "lib"]))], {}, 0, /pass on the base too/],
    ["none", [DOUBLE], {}, 0, /has no new tests/],
    ["not_run", [DOUBLE, NEW_TEST], { proof: false }, 0, /^(?![\s\S]*new tests)/],
  ])("%s (%#) is told to the reviewer, and blocks nothing", async (newTests, work, config, trials, told) => {
    const story = await staged(building(...work), { config });

    expect((await upToLanding(story)).type).toBe("landed");

    expect(story.progress().proof.newTests).toBe(newTests);
    expect(story.model.briefs(REVIEWER)[0]).toMatch(told);
    const runsOf = (kind) => story.ran(kind).length;
    expect([runsOf("check"), runsOf("new tests on the base"), runsOf("base's tests")]).toEqual([1, trials, 0]);
  });

  test("a test that only moves is not new", async () => {
    const story = await staged(building(DOUBLE, runs("mv test/sum.js test/adding.js")));
    await story.run("implement");
    expect(story.progress().proof).toMatchObject({ newTests: "none", baseTests: { files: ["test/sum.js"] } });
  });

  test.each([
    ["a line of its own", "node test/sum.js", "\n\tnode test/double.js"],
    ["a longer list", "node --test test/sum.js", " test/double.js"],
  ])("a new test that only the story's own target runs, by %s, is tried too", async (_name, recipe, more) => {
    const story = await staged(
      building(DOUBLE, writes("test/double.js", testOf(DOUBLES)), writes("Makefile", `check:\n\t${recipe}${more}\n`)),
      { files: { Makefile: `check:\n\t${recipe}\n` } },
    );
    expect((await upToLanding(story)).type).toBe("landed");
    expect(story.progress().proof.newTests).toBe("fail_on_base");
  });

  test("the proof is made again after the engineer's next attempt", async () => {
    const story = await staged({
      [ENGINEER]: [
        [DOUBLE, writes("test/double.js", testOf(["exists", "lib"]))],
        writes("test/double.js", testOf(DOUBLES)),
      ],
      [REVIEWER]: [rejects("The test proves nothing")],
    });
    for (const stage of ["implement", "review", "implement"]) await story.run(stage);
    expect(story.progress()).toMatchObject({ proof: { newTests: "fail_on_base" }, warnings: [] });
  });

  test("show and show --json give the result", async () => {
    const story = await staged(building(DOUBLE, NEW_TEST));
    await upToLanding(story);

    expect((await story.project.run("show S-001")).stdout).toContain(
      "✓ The new tests fail on the base, and pass with the story",
    );
    expect(JSON.parse((await story.project.run("show S-001 --json")).stdout)).toMatchObject({
      id: "S-001",
      status: "uat",
      checks: [{ command: "make -s check", ok: true, flaky: false }],
      proof: { new_tests: "fail_on_base", files: ["test/sum.js"], base_tests: null, base_checks: null },
      verdicts: { qa: { verdict: "approved" } },
    });
  });
});

describe("in other languages", () => {
  test.skipIf(lacks("python"))(
    "Python: a skipped test is run as the base had it, and a new one on the base",
    async () => {
      const tests = (...cases) => `import unittest\nimport calc\n\nclass Calc(unittest.TestCase):\n${cases.join("\n")}`;
      const adds = "    def test_adds(self):\n        self.assertEqual(calc.add(1, 2), 3)\n";
      const zero = "    def test_zero(self):\n        self.assertEqual(calc.add(1, 2), 0)\n";
      const story = await stagedStory(
        building(
          writes("calc.py", "add = lambda a, b: 0\n"),
          writes("test_calc.py", tests(`    @unittest.skip("")\n${adds}`, zero)),
        ),
        {
          files: { "calc.py": "add = lambda a, b: a + b\n", "test_calc.py": tests(adds) },
          config: { checks: ["python3 -m unittest"] },
          prepare: (project) => provide(project, "python"),
        },
      );

      await story.run("implement");

      expect(story.progress().proof).toMatchObject({
        newTests: "fail_on_base",
        failure: expect.stringContaining("FAIL: test_zero"),
        baseTests: { failure: expect.stringContaining("FAIL: test_adds") },
      });
    },
  );

  test.skipIf(lacks("rust"))("Rust: the tests inside a source file are taken apart from its code", async () => {
    const lib = (body, name, sum) =>
      `pub fn add(a: u8, b: u8) -> u8 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn ${name}() {\n        assert_eq!(super::add(2, 3), ${sum});\n    }\n}\n`;
    const story = await stagedStory(building(writes("src/lib.rs", lib("a * b", "multiplies", 6))), {
      files: {
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": lib("a + b", "adds", 5),
      },
      config: { setup: "", format: "", checks: ["cargo test --lib --offline"] },
      prepare: (project) => provide(project, "rust"),
    });

    await story.run("implement");

    expect(story.progress().proof).toMatchObject({
      newTests: "fail_on_base",
      failure: expect.stringContaining("tests::multiplies ... FAILED"),
      baseTests: { failure: expect.stringContaining("tests::adds ... FAILED") },
    });
  });

  test.skipIf(lacks("c"))("C: one more source file in the makefile is no change to the checks", async () => {
    const makefile = (objects) => `OBJECTS = ${objects}\ncheck: $(OBJECTS)\n\tcc -o app $(OBJECTS) && ./app\n`;
    const story = await stagedStory(
      building(
        writes("zero.c", "int zero(void) { return 0; }\n"),
        writes("main.c", "int zero(void);\nint main(void) { return zero(); }\n"),
        writes("Makefile", makefile("main.o zero.o")),
      ),
      {
        files: { Makefile: makefile("main.o"), "main.c": "int main(void) { return 0; }\n" },
        prepare: (project) => provide(project, "c"),
      },
    );
    expect((await upToLanding(story)).type).toBe("landed");
    expect(story.ran("check")).toEqual(["make check"]);
  });
});
