// What `init` finds in projects of the shapes that public ones have.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { commandsFor } from "../../src/project/detect.ts";
import { changelogFor, commitMessageFor } from "../../src/project/discovery/customs.ts";
import { discoverCommands } from "../../src/project/discovery/discover.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

function repository(files, folder = ".") {
  const top = temporaryFolder();
  writeFiles(top, { ".git/HEAD": "", ".gitignore": "node_modules\ntarget\n__pycache__\n.venv\n", ...files });
  return join(top, folder);
}
const found = (files, folder?) => discoverCommands(repository(files, folder));
const checks = (files, folder?) => found(files, folder).checks.map(({ command }) => command);
const manifest = (scripts, fields = {}) => JSON.stringify({ scripts, ...fields });
const stepsOf = (steps) => steps.map((step) => (typeof step === "string" ? { run: step } : step));
const job = (steps, fields = {}) => ({ "runs-on": "ubuntu-latest", steps: stepsOf(steps), ...fields });
const workflow = (jobs, { name = "ci", ...fields } = {}) => ({
  [`.github/workflows/${name}.yml`]: stringify({ on: ["push", "pull_request"], jobs, ...fields }),
});
const ci = (...steps) => workflow({ main: job(steps) });
const expression = (text) => `$\{{ ${text} }}`;

const WORKSPACE = {
  "package.json": manifest({}, { devDependencies: { typescript: "5" } }),
  "pnpm-lock.yaml": "",
  "pnpm-workspace.yaml": "packages:\n  - apps/*\n  - packages/*\n  - '!packages/old'\n",
  "apps/web/package.json": manifest(
    { lint: "eslint . --fix", "check-types": "tsc --noEmit", test: "vitest run" },
    { name: "@shop/web" },
  ),
  "packages/price/package.json": manifest({ lint: "eslint .", build: "tsc", "check-types": "tsc --noEmit" }),
  "packages/old/package.json": manifest({ "test:unit": "ava" }),
};

describe("without CI", () => {
  test("a pnpm workspace is checked through its packages' scripts, but for one that rewrites files", () => {
    expect(found(WORKSPACE)).toMatchObject({
      setup: "pnpm install --frozen-lockfile",
      remarks: ["Left out `cd apps/web && pnpm run lint` of package.json: it rewrites files (eslint . --fix)"],
    });
    expect(checks(WORKSPACE)).toEqual([
      "cd packages/price && pnpm run lint",
      "pnpm -r run build",
      "pnpm -r run check-types",
      "pnpm -r run test",
    ]);
  });

  test("a loop with no `checks` keeps to the simple rules", () => {
    expect(commandsFor({}, repository(WORKSPACE)).checks).toEqual([]);
  });

  test("a workspace's own script is followed into its packages", () => {
    const root = manifest({ lint: "turbo run lint", types: "turbo run check-types", test: "turbo run test" });
    expect(checks({ ...WORKSPACE, "package.json": root })).toEqual([
      "cd packages/price && pnpm run lint",
      "pnpm -r run build",
      "pnpm -r run check-types",
      "pnpm test",
    ]);
  });

  test("code in two subfolders gets each one's setup and checks, and examples get none", () => {
    expect(
      found({
        "backend/pyproject.toml": '[dependency-groups]\ndev = ["pytest"]\n',
        "backend/uv.lock": "",
        "backend/tests/test_api.py": "",
        "frontend/package.json": manifest(
          { build: "vite build", "ts:check": "tsc -b" },
          { devDependencies: { vite: "7" } },
        ),
        "frontend/package-lock.json": "",
        "examples/go/go.mod": "",
      }),
    ).toMatchObject({
      setup: "(cd backend && uv sync --frozen) && (cd frontend && npm ci)",
      checks: [
        { command: "cd backend && uv run --no-sync python -m pytest", source: "backend/pyproject.toml" },
        { command: "cd frontend && npm run build", source: "frontend/package.json" },
        { command: "cd frontend && npm run ts:check", source: "frontend/package.json" },
      ],
    });
  });

  test.each([
    [{ "pom.xml": "", mvnw: "", "core/pom.xml": "", "build.gradle": "" }, ["./mvnw -B verify"]],
    [{ "settings.gradle.kts": "", gradlew: "", "app/build.gradle.kts": "" }, ["./gradlew --no-daemon check"]],
    [
      { "CMakeLists.txt": "include(CTest)", "src/CMakeLists.txt": "", "build/notes.txt": "" },
      ["cmake -S . -B _build && cmake --build _build", "ctest --test-dir _build --output-on-failure"],
    ],
    [{ "Cargo.toml": "[workspace]", "crates/cli/Cargo.toml": "" }, ["cargo test --workspace"]],
    [
      { "services/a/go.mod": "", "services/b/go.mod": "" },
      ["cd services/a && go test ./...", "cd services/b && go test ./..."],
    ],
    [{ "Shop.sln": "", "src/Shop/Shop.csproj": "" }, ["dotnet build", "dotnet test --no-build"]],
    [{ Gemfile: "", "spec/a_spec.rb": "" }, ["bundle exec rspec"]],
    [{ "composer.json": "", "phpunit.xml.dist": "" }, ["vendor/bin/phpunit"]],
    [{ "mix.exs": "" }, ["mix test"]],
    [{ justfile: "lint:\n  ruff check --fix\ntest:\n  prove\n" }, ["just test"]],
    [{ Makefile: "lint: tidy\n\tvet\ntidy:\n\t@gofmt -w .\ntest:\n\t./t\n" }, ["make test"]],
    [
      {
        "package.json": manifest({}, { devDependencies: { typescript: "5" } }),
        "tsconfig.json": '{"compilerOptions":{}}',
      },
      ["npx tsc --noEmit"],
    ],
    [
      { "package.json": manifest({ lint: "npm run x", x: "prettier -w .", "lint:ci": "eslint ." }) },
      ["npm run lint:ci"],
    ],
  ])("%j is checked with %j", (files, expected) => {
    expect(checks(files)).toEqual(expected);
  });
});

describe("from CI", () => {
  const scripts = manifest({
    verify: "tsc --noEmit",
    lint: "eslint --fix .",
    test: "vitest run",
    format: "prettier --write .",
  });

  test("its checks come first, with their job, and nothing that installs, publishes or rewrites", () => {
    const { checks, remarks } = found({
      "package.json": scripts,
      ...workflow({
        quality: job([
          "npm ci",
          "npm run verify\nnpm run lint",
          "npm run format && git diff --exit-code",
          "npx playwright test",
        ]),
        release: job(["npm run build"]),
      }),
    });
    expect(checks).toEqual([
      { command: "npm run verify", source: ".github/workflows/ci.yml, job quality" },
      { command: "npm test", source: "package.json" },
    ]);
    expect(remarks.join("\n")).toMatch(/`npm run lint`.*rewrites files.*\n.*`npm run format`.*rewrites files/);
  });

  test.each([
    ["zig build test"],
    ["dune runtest"],
    ["./scripts/check.sh"],
    ["cargo clippy --all-targets -- -D warnings"],
    ["cargo fmt --all --check"],
    ['test -z "$(gofmt -l .)"'],
    ["mvn -B clean package"],
    ["./gradlew testDebugUnitTest"],
    ["mix format --check-formatted"],
    ["pnpm --filter web run check-types"],
  ])("`%s` is taken as it is", (line) => {
    expect(checks(ci("sudo apt-get install -y build-essential", "echo test", line))).toEqual([line]);
  });

  test.each([
    ["cargo fmt"],
    ["black ."],
    ["ruff check --fix"],
    ["pre-commit run --all-files"],
    ["npx jest -u"],
    ["npm run lint || true"],
    ["cargo install cargo-nextest"],
    ["docker build ."],
    ["mvn package -DskipTests"],
    ["make release"],
    ["./test.sh $API_TOKEN"],
    [`npm test -- --shard ${expression("strategy.job-index")}`],
    ['if [ -n "$X" ]; then\n  make test\nfi'],
    ["cat > x.sh <<EOF\nmake test\nEOF"],
  ])("`%s` is not taken", (line) => {
    expect(checks(ci(line))).toEqual([]);
  });

  test("the shell's `test` is not taken for the project's tests", () => {
    const formatted = 'test -z "$(gofmt -l .)"';
    expect(checks({ "go.mod": "", ...ci(formatted) })).toEqual([formatted, "go test ./..."]);
  });

  test("Maven verifies, and installs nothing for other builds to find", () => {
    expect(checks({ "pom.xml": "", ...ci("./mvnw -B clean install") })).toEqual(["./mvnw -B clean verify"]);
  });

  test("only what runs on Linux for a change counts", () => {
    expect(
      checks({
        ...workflow({ tags: job(["make a-test"]) }, { name: "tags", on: { push: { tags: ["v*"] } } }),
        ...workflow({ weekly: job(["make b-test"]) }, { name: "weekly", on: { schedule: [] } }),
        ...workflow({
          other: job(["make c-test"], { "runs-on": "windows-latest" }),
          optional: job(["make d-test"], { "continue-on-error": true }),
          main: job([
            { run: "make e-test", if: "runner.os == 'macOS'" },
            { run: "make test", if: "runner.os != 'Windows'" },
          ]),
        }),
      }),
    ).toEqual(["make test"]);
  });

  test("a matrix of systems gives one command, with the variables filled in", () => {
    const include = [{ os: "macos-14" }, { os: "ubuntu-latest" }, { os: "ubuntu-latest", target: "arm" }];
    const steps = [
      { run: `${expression("env.TOOL")} test \\\n  --workspace $FLAGS | tee log`, if: "matrix.target == ''" },
      { run: `cargo test --target ${expression("matrix.target")}`, if: "matrix.target != ''" },
      { run: "cargo check", env: { RUSTFLAGS: "-D warnings", TOKEN: expression("secrets.TOKEN") } },
    ];
    const fields = {
      "runs-on": expression("matrix.os"),
      strategy: { matrix: { include } },
      env: { TOOL: "cargo", FLAGS: null },
    };
    expect(checks({ "Cargo.toml": "", ...workflow({ main: job(steps, fields) }) })).toEqual([
      "cargo test --workspace",
      "RUSTFLAGS='-D warnings' cargo check",
    ]);
  });

  test("a matrix of folders gives a command for each, and a part that CI leaves out gets its own", () => {
    const fields = {
      strategy: { matrix: { dir: ["a", "b"], go: [1, 2] } },
      defaults: { run: { "working-directory": expression("matrix.dir") } },
    };
    expect(
      checks({
        "a/go.mod": "",
        "b/go.mod": "",
        "c/go.mod": "",
        ...workflow({ main: job(["go test -race ./..."], fields) }),
      }),
    ).toEqual(["cd a && go test -race ./...", "cd b && go test -race ./...", "cd c && go test ./..."]);
  });

  test("CMake is built in one folder of ours, with CI's options", () => {
    const steps = [
      "mkdir out && cd out\ncmake -DSHOP_TESTS=ON -DCMAKE_CXX_COMPILER=g++-9 ..\nmake -j4",
      { run: "ctest", "working-directory": "out" },
    ];
    expect(found({ "CMakeLists.txt": "", ...ci(...steps) })).toMatchObject({
      setup: "mkdir -p build && echo '*' > build/.gitignore",
      checks: [
        { command: "cmake -S . -B build -DSHOP_TESTS=ON && cmake --build build" },
        { command: "ctest --test-dir build --output-on-failure" },
      ],
    });
  });

  const CMAKE_CHECKS = ["cmake -S . -B build && cmake --build build", "ctest --test-dir build --output-on-failure"];
  test.each([
    [
      "Meson",
      { "meson.build": "", ...ci("meson setup out", "meson compile -C out", "meson test -C out") },
      ["meson setup build && meson test -C build --print-errorlogs"],
    ],
    [
      "Autotools",
      { "configure.ac": "", "Makefile.am": "", ...ci("autoreconf -i\n./configure\nmake -j4", "make check") },
      ["autoreconf -i && ./configure && make check"],
    ],
    [
      "CMake's generators and programs",
      { "CMakeLists.txt": "include(CTest)", ...ci("cmake -B out", "make -C out", "ninja -C out test", "./out/tests") },
      CMAKE_CHECKS,
    ],
    [
      "a build that only this checkout has",
      {
        "CMakeLists.txt": "include(CTest)",
        "out/CMakeCache.txt": "",
        "out/Makefile": "",
        ...ci("cd out\ncmake ..\nmake test"),
      },
      CMAKE_CHECKS,
    ],
    [
      "CMake beside a linter",
      { "CMakeLists.txt": "include(CTest)", ...ci("cpplint src/a.cc", "cmake -B out", "ctest --test-dir out") },
      ["cpplint src/a.cc", ...CMAKE_CHECKS],
    ],
  ])("no check needs a build that none of them configures: %s", (_name, files, expected) => {
    expect(checks(files)).toEqual(expected);
  });

  test("Python's tools run in the project's environment, which gets those that only CI installs", () => {
    const files = {
      "requirements.txt": "pytest\n",
      "tests/test_a.py": "",
      ...ci("pip install mypy", "mypy src", "python -m pytest -q"),
    };
    expect(checks(files)).toEqual([".venv/bin/python -m mypy src", ".venv/bin/python -m pytest -q"]);
    expect(found(files).setup).toMatch(/-r requirements.txt pytest && .venv\/bin\/pip install mypy$/);
  });

  test("a check that needs a server is kept, and that is said", () => {
    const { checks, remarks } = found(workflow({ main: job(["make test"], { services: { postgres: {} } }) }));
    expect([checks.length, remarks]).toEqual([1, [expect.stringContaining("CI starts postgres for `make test`")]]);
  });

  test("GitLab's jobs are read through `extends` and `!reference`", () => {
    const text = `.web:\n  before_script: [cd web]\n.steps:\n  script: [npm run lint]\nlint:\n  extends: .web\n  script:\n    - !reference [.steps, script]\n    - npm test\nship:\n  stage: deploy\n  script: make build\n`;
    expect(checks({ ".gitlab-ci.yml": text, "web/a": "" })).toEqual(["cd web && npm run lint", "cd web && npm test"]);
  });

  test("CircleCI's steps are read in both forms", () => {
    const steps = ["checkout", { run: "make lint" }, { run: { name: "Run tests", command: "prove -l" } }];
    expect(checks({ ".circleci/config.yml": stringify({ jobs: { build: { steps } } }) })).toEqual([
      "make lint",
      "prove -l",
    ]);
  });

  test("a file from Windows is read, and a broken one is named", () => {
    const [[name, text]] = Object.entries(ci("go vet ./...\ngo test \\\n  -race ./..."));
    expect(found({ [name]: `\ufeff${text.replaceAll("\n", "\r\n")}`, ".gitlab-ci.yml": "a: [" })).toMatchObject({
      checks: [{ command: "go vet ./..." }, { command: "go test -race ./..." }],
      remarks: [expect.stringMatching(/^\.gitlab-ci\.yml could not be read: .*line 1/)],
    });
  });

  test("a folder of a larger repository takes the steps that are about it, and installs from the workspace", () => {
    const steps = [
      "pnpm -r build",
      "pnpm --filter @shop/web check-types",
      { run: "pnpm test", "working-directory": "apps/web" },
    ];
    expect(found({ ...WORKSPACE, ...ci(...steps) }, "apps/web")).toMatchObject({
      setup: "(cd ../.. && pnpm install --frozen-lockfile)",
      checks: [{ command: "cd ../.. && pnpm --filter @shop/web check-types" }, { command: "pnpm test" }],
    });
  });
});

test.each([
  [{ "commitlint.config.mjs": "" }, "{type}: {title.lower}"],
  [{ ".pre-commit-config.yaml": "- id: conventional-pre-commit" }, "{type}: {title.lower}"],
  [{ "package.json": "{}" }, undefined],
])("with %j the commit message is %s", (files, message) => {
  expect(commitMessageFor(repository({ ...files, "web/a": "" }, "web"))?.value).toBe(message);
});

test.each([
  [{}, undefined],
  [{ "CHANGELOG.md": "## [Unreleased]\n\n## 1.0\n- a\n" }, undefined],
  [{ "CHANGELOG.md": "## 1.0\n\n### S-001: Ours\n" }, undefined],
  [{ "CHANGELOG.md": "# Log\n\n## 1.0\n- a\n" }, false],
  [{ ".changeset/config.json": "" }, false],
  [{ "CHANGES.rst": "Unreleased\n----------\n" }, false],
  [{ "History.md": "Unreleased\n==========\n\n1.0\n===\n" }, "History.md"],
])("with %j the changelog is %s", (files, changelog) => {
  expect(changelogFor(repository(files))?.value).toBe(changelog);
});
