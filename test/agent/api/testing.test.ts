import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { resultsOf } from "../../../src/agent/tools/testing/results.ts";
import { runTests } from "../../../src/agent/tools/testing/run-tests.ts";
import { cleanEnvironment, temporaryFolder, writeFiles } from "../../support/environment.ts";
import { role } from "../../support/host.ts";
import { calls, together } from "../../support/model.ts";
import { prepare, run } from "./harness.ts";

const tests = (input = {}) => calls("run_tests", input);
const failure = (text) => ({ isError: true, text: expect.stringContaining(text) });
const PYTHON = "/usr/bin/python3";

const CART = `export function total(prices) {
  if (prices.length === 0) {
    return 0;
  }
  return prices.reduce((sum, price) => sum + price);
}
export function unused() {
  return 1;
}
`;
const cartTests = (runner) => `import assert from "node:assert";
import { describe, test } from "${runner}";
import { total } from "../cart.mjs";
test("adds", () => assert.equal(total([1, 2]), 3));
describe("cart", () => {
  test("is wrong", () => assert.equal(total([1, 2]), 4));
});
test.skip("later", () => {});
`;

describe("with a real runner", () => {
  const files = { "cart.mjs": CART, "test/cart.test.mjs": cartTests("node:test") };

  test.each(["tap", "spec"])("node --test as %s gives counts, failures and the log's path", async (reporter) => {
    const { results } = await run(tests(), { files, checks: ["exit 9", `node --test --test-reporter=${reporter}`] });
    const [{ isError, text }] = results();

    expect(isError).toBe(true);
    expect(text).toMatch(/^Failed: 1 passed, 1 failed, 1 skipped \(exit code 1\).*is wrong.*3 == 4.*cart.test.mjs:6/s);
    expect(text).not.toMatch(/adds|node:internal|subtests failed/);
    expect(readFileSync(/The log is in (\S+)/.exec(text)[1], "utf8")).toContain("adds");
  });

  test("node --test measures coverage, outside the worktree", async () => {
    const agent = await prepare(
      [
        calls("get_coverage"),
        () => calls("analyze_coverage_gaps", { report: /Report: (\S+)/.exec(agent.texts()[0])[1] }),
      ],
      { files, checks: ["node --test test/cart.test.mjs"] },
    );
    await agent.start();

    expect(agent.texts()[0]).toMatch(/^Tests: Failed: 1 passed.*Coverage of 1 file: lines .*\ncart.mjs: \d/s);
    expect(agent.texts()[1]).toMatch(/cart.mjs:\n {2}lines 3-4, [78]-9\n {2}functions unused \(line 7\)/);
    const options = { cwd: agent.request.worktree, env: cleanEnvironment() };
    expect(String(execFileSync("git", ["status", "--porcelain"], options))).toBe("");
  });

  test("vitest gives counts and failures", async () => {
    const { start, request, texts } = await prepare(tests(), {
      files: { ...files, "test/cart.test.mjs": cartTests("vitest"), "test/broken.test.mjs": 'import "./gone.mjs";' },
      checks: ["vitest run --pool=threads --no-cache"],
    });
    symlinkSync(resolve("node_modules"), join(request.worktree, "node_modules"));
    await start();

    expect(texts()[0]).toMatch(/^Failed: 1 passed, 1 failed, 1 skipped.*gone.mjs.*cart > is wrong.*3 == 4/s);
  });

  test.runIf(existsSync(PYTHON))("unittest runs all, or one test of one file", async () => {
    const source = `import unittest
class Sums(unittest.TestCase):
    def test_adds(self): self.assertEqual(1 + 2, 3)
    def test_wrong(self): self.assertEqual(1 + 2, 4)
`;
    const { texts } = await run(together(tests(), tests({ paths: ["tests/test_a.py"], name: "adds" })), {
      files: { "tests/test_a.py": source, "tests/test_b.py": source },
      checks: [`${PYTHON} -B -m unittest discover -s tests`],
    });

    expect(texts()[0]).toMatch(/^Failed: 2 passed, 2 failed.*FAIL: test_wrong.*3 != 4/s);
    expect(texts()[1]).toMatch(/^Passed: 1 passed, 0 failed/);
  });
});

test("a pass needs both the exit code and the counts", async () => {
  const printing = (summary, code) => tests({ command: `echo 'The cause'; echo '${summary} in 1s'; exit ${code}` });
  const step = together(
    printing("2 passed", 3),
    printing("1 failed", 0),
    printing("1 skipped", 0),
    tests({ command: "true" }),
    tests(),
  );
  const { results } = await run(step, { checks: ["npm run lint"] });

  expect(results()).toMatchObject([
    { isError: true, text: expect.stringMatching(/^Failed: 2 passed.*exit code 3.*\n\nThe cause/s) },
    failure("Failed: 0 passed, 1 failed"),
    failure("No test ran"),
    { isError: false, text: expect.stringContaining("Passed: the runner printed no counts") },
    failure("None of the project's checks runs tests"),
  ]);
});

test("a role without run_command cannot choose the command, and nobody can pass an option as a path", async () => {
  const step = together(tests({ command: "touch x" }), tests({ paths: ["./--require=x"] }));
  const { results } = await run(step, { role: role("qa-expert", ["run_tests"]), checks: ["node --test"] });

  expect(results()).toEqual([failure("leave out `command`"), failure("Must not start with -")]);
});

describe("the command that is judged and run", () => {
  const linesFor = (checks, scripts, choice) => {
    const worktree = temporaryFolder();
    writeFiles(worktree, { "package.json": JSON.stringify({ scripts }), "tests/setup.js": "" });
    const context = JSON.parse(JSON.stringify({ request: { worktree, checks } }));
    return runTests.prepare(choice, context).acts.map(({ input }) => input.command);
  };
  const paths = ["a.test.js"];

  test.each([
    [["npm run lint", "npm test"], { lint: "eslint .", test: "vitest" }, {}, ["npm test"]],
    [["npm test"], { test: "tsc && vitest run" }, { paths }, ["npm test -- a.test.js"]],
    [["pnpm test"], { test: "pnpm run unit", unit: "jest" }, { paths }, ["pnpm test a.test.js"]],
    [["jest"], {}, { name: "it's $(x); y" }, ["jest '--testNamePattern=it'\\''s $(x); y'"]],
    [["node --test"], {}, { name: "$& `x`" }, ["node --test '--test-name-pattern=$& `x`'"]],
    [
      ["npm test"],
      { pretest: "tsc", test: "node --test --import tests/setup.js tests/*.js" },
      { paths },
      ["npm run pretest && node --test --import tests/setup.js a.test.js"],
    ],
    [["jest", "pytest -q tests"], {}, { paths: ["b c.py"] }, ["pytest -q 'b c.py'"]],
    [["go test ./..."], {}, { paths: ["cart/a_test.go"], name: "Sum" }, ["go test ./cart -run=Sum -v"]],
    [["cargo test"], {}, { paths: ["tests/cart.rs"], name: "sum" }, ["cargo test --test=cart -- sum"]],
  ])("for %j with %j and %j is %j", (checks, scripts, choice, wanted) =>
    expect(linesFor(checks, scripts, choice)).toEqual(wanted),
  );

  test.each(["make test", "vitest run | tee log"])("cannot be narrowed for %s", (check) =>
    expect(() => linesFor([check], {}, { paths })).toThrow("not known how to choose"),
  );
});

test.each(["jest", "mocha", "pytest", "cargo", "go"])("a recorded log of %s gives counts and failures", (runner) => {
  const { counts, failures } = resultsOf(readFileSync(new URL(`logs/${runner}.txt`, import.meta.url), "utf8"));
  const failed = ["cargo", "go"].includes(runner) ? 1 : 2;

  expect(counts).toEqual({ passed: 1, failed, skipped: 1 });
  expect(failures).toHaveLength(failed);
  expect(failures.join("\n")).toMatch(/wrong.*(Received: 3|3 == 4|3 != 4|right: 4|got 2)/is);
});

test("tape's summary, which lines its figures up, gives counts", () => {
  const { counts, failures } = resultsOf(
    "TAP version 13\nok 1 a\nnot ok 2 b\n\n1..2\n# tests 2\n# pass  1\n# fail  1\n",
  );

  expect([counts, failures]).toEqual([{ passed: 1, failed: 1, skipped: 0 }, [expect.stringContaining("not ok 2 b")]]);
});

describe("a coverage report", () => {
  const cobertura = `<?xml version="1.0" ?><coverage line-rate="0.5"><sources><source>src</source></sources>
    <packages><package><classes><class filename="cart.py">
      <methods><method name="unused"><lines><line number="7" hits="0"/></lines></method></methods>
      <lines><line number="2" hits="1" condition-coverage="50% (1/2)"/><line number="3" hits="0"/><line number="7" hits="0"/></lines>
    </class><class filename="empty.py"><methods/><lines/></class></classes></package></packages></coverage>`;
  const files = {
    "src/cart.py": "",
    "src/cart.go": "",
    "coverage.xml": cobertura,
    "cut.xml": cobertura.slice(0, 300),
    "two.info": "SF:/ci/src/cart.py\r\nDA:1,0\r\nDA:2,0\r\nend_of_record\r\nSF:src/cart.py\nDA:1,3\nend_of_record\n",
    "cover.out": "mode: set\nexample.com/shop/src/cart.go:2.1,3.9 1 1\nexample.com/shop/src/cart.go:3.9,5.2 1 0\n",
  };
  const gaps = (input) => calls("analyze_coverage_gaps", input);

  test("is read as Cobertura, lcov or a Go profile, with paths from the worktree's root", async () => {
    const reports = ["coverage.xml", "two.info", "cover.out", "cut.xml", "src/cart.py"];
    const { texts, host } = await run(together(...reports.map((report) => gaps({ report }))), { files });

    expect(texts()[0]).toContain(`lines 33.3% (1/3), branches 50% (1/2), functions 0% (0/1)
src/cart.py:\n  lines 3-7\n  functions unused (line 7)\n  branches at lines 2`);
    expect(texts()[1]).toContain("lines 50% (1/2)\nsrc/cart.py:\n  lines 2");
    expect(texts()[2]).toContain("src/cart.go:\n  lines 4-5");
    expect(texts().slice(3)).toEqual([expect.stringContaining("not a Cobertura"), expect.stringContaining("is empty")]);
    expect(host.authorized[0].acts).toEqual([{ tool: "read_file", input: { path: "coverage.xml" } }]);
  });

  test("counts only if the command wrote it", async () => {
    const { results } = await run(together(gaps({ command: "true" }), gaps({ command: "cp two.info lcov.info" })), {
      files,
    });

    expect(results()).toMatchObject([
      failure("No coverage report was written"),
      { text: expect.stringContaining("50%") },
    ]);
  });

  test("comes with the command and its output if that failed", async () => {
    const command = "cp two.info lcov.info; ls absent";
    const { texts } = await run(together(gaps({ command })), { files });

    expect(texts()[0]).toMatch(/Failed.*\$ cp two\.info.*No such file.*delete that before you finish.*50%/s);
  });
});
