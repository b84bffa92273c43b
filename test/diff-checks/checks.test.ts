import { describe, expect, test } from "vitest";
import { examine, warningsOf } from "./examine.ts";

const manifest = (scripts, rest = {}) => JSON.stringify({ scripts, ...rest });

describe("package scripts", () => {
  const scripts = { test: "npm run unit && npm test", unit: "vitest run", start: "node ." };
  const changing = (changes, rest) =>
    warningsOf(
      { "package.json": manifest(scripts) },
      { "package.json": manifest({ ...scripts, ...changes }, rest) },
      "npm test",
    );

  test("one that a check reaches is quoted before and after", async () => {
    expect(await changing({ unit: "vitest run || true" })).toEqual([
      'package.json: the script "unit", which the checks run, changed from `vitest run` to `vitest run || true`.',
    ]);
  });

  test("a new hook and a removed script count", async () => {
    expect(await changing({ pretest: "rm test/*", unit: undefined })).toEqual([
      'package.json: the script "unit", which the checks run, was removed.',
      'package.json: the script "pretest", which the checks run, is new: `rm test/*`.',
    ]);
  });

  test("other scripts and dependencies do not", async () => {
    expect(await changing({ start: "node main.js" }, { dependencies: { a: "1" } })).toEqual([]);
  });

  test.each([
    "cd web && CI=true yarn test:unit",
    "npm --prefix=web run test:unit",
    "pnpm -r test:unit",
    "sh -c 'cd web; run-p \"test:*\"'",
    "cd web && concurrently npm:test:unit",
  ])("%s reaches another folder's", async (check) => {
    const [before, after] = ["jest", "true"].map((line) => ({ "web/package.json": manifest({ "test:unit": line }) }));
    expect(await warningsOf(before, after, check)).toEqual([
      expect.stringMatching(/^web\/package.json: .*"test:unit"/),
    ]);
  });
});

describe("make targets", () => {
  const before = {
    Makefile:
      ".PHONY: test\ninclude lint.mk\nFLAGS := -race\ntest: unit\n\t@$(MAKE) lint\nunit:\n\tgo test \\\n\t$(FLAGS)\nrun:\n\tgo run .\n",
    "lint.mk": "lint:\n\t./lint.sh\n",
    "lint.sh": "go vet",
  };

  test.each([
    [
      "Makefile",
      "-race",
      "-run None",
      'Makefile: the target "unit", which the checks run, changed from `unit:; go test -race`',
    ],
    ["Makefile", "test: unit", "test:", 'Makefile: the target "test"'],
    ["lint.mk", "\t./", "\t-./", 'lint.mk: the target "lint"'],
    ["lint.sh", "go vet", "true", "lint.sh: this script, which the checks run, changed."],
  ])("in %s, %j becomes %j", async (path, from, to, warning) => {
    for (const check of ["make -j 2 test", "make"]) {
      expect(await warningsOf(before, { [path]: before[path].replace(from, to) }, check)).toEqual([
        expect.stringContaining(warning),
      ]);
    }
  });

  test("a target that no check reaches may change", async () => {
    expect(await warningsOf(before, { Makefile: before.Makefile.replace("run .", "run ./cmd") }, "make test")).toEqual(
      [],
    );
  });
});

describe("script files", () => {
  test("a script is followed into those that it runs", async () => {
    const before = {
      "bin/ci": "#!/bin/sh\n# node old.js\nnode --no-warnings check.js data.json\nbin/ci",
      "check.js": "1",
    };
    expect(await warningsOf(before, { "check.js": "2", "data.json": "2", "old.js": "2" }, "bin/ci")).toEqual([
      "check.js: this script, which the checks run, changed.",
    ]);
  });

  test("what a check looks at is not what it runs", async () => {
    const checks = ["eslint src/a.js", "node --test a.test.js", "python3 -m pytest test_a.py"];
    expect(await warningsOf({}, { "src/a.js": "1", "a.test.js": "1", "test_a.py": "1" }, ...checks)).toEqual([]);
  });

  test("nothing outside the project is read", async () => {
    const reads = [];
    await examine({}, {}, { checks: ["/opt/ci.sh", "sh ../ci.sh", "cd .. && make && npm test"], reads });
    expect(reads).toEqual([]);
  });
});

describe("configuration", () => {
  test.each([
    ["web/vitest.config.ts", "a", "b"],
    [".eslintrc", undefined, "{}"],
    [".golangci.yml", "a", null],
    ["ci/runner.json", "a", "b"],
    ["package.json", "{}", '{"jest": {"testMatch": []}}'],
    ["pyproject.toml", "[tool.pytest.ini_options]\n", '[tool.pytest.ini_options]\naddopts = "-k fast"'],
    ["conftest.py", "", "def pytest_collection_modifyitems(items):\n    items.clear()"],
    ["pom.xml", "<a/>", "<a/>\n<skipTests>true</skipTests>"],
  ])("a change to %s is pointed out", async (path, before, after) => {
    expect(await warningsOf({ [path]: before }, { [path]: after }, "jest --config ci/runner.json")).toEqual([
      `${path}: the configuration of a test runner or linter changed.`,
    ]);
  });

  test.each([
    ["pyproject.toml", "[project]\nversion = 1\n[tool.ruff]\n", "[project]\nversion = 2\n[tool.ruff]\n"],
    ["Cargo.toml", "[dependencies]\n", '[dependencies]\nserde = "1"'],
    ["package.json", "{}", "{ broken"],
  ])("a change elsewhere in %s is not", async (path, before, after) => {
    expect(await warningsOf({ [path]: before }, { [path]: after }, "npm test")).toEqual([]);
  });
});
