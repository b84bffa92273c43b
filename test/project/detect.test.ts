import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { readConfig } from "../../src/project/config.ts";
import { commandsFor, detectCommands } from "../../src/project/detect.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { newProject } from "../support/project.ts";

const node = (scripts, more = {}) => ({ "package.json": JSON.stringify({ scripts, ...more }) });
const installed = (lock, more) => ({
  ...node({ test: "jest" }, { devDependencies: { jest: "1" }, ...more }),
  ".gitignore": "/node_modules/\r\n",
  [lock]: "",
});
const PYTEST = { "tests/test_a.py": "def test_a(): pass", ".gitignore": "__pycache__/\n.venv\n*.egg-info/" };

function folderWith(files) {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  return folder;
}

test.each([
  ["nothing", {}, {}],
  ["a broken package.json", { "package.json": "{" }, {}],
  ["npm's placeholder", node({ test: 'echo "Error: no test specified" && exit 1' }), {}],
  ["scripts that never end or only complain", node({ test: "jest --watchAll", format: "prettier --check ." }), {}],
  ["a comment among the scripts", node({ "//": ["Run them all"], test: "jest" }), { checks: ["npm test"] }],
  ["a test script that watches outside CI", node({ test: "react-scripts test" }), { checks: ["CI=true npm test"] }],
  [
    "Node without dependencies",
    node({ test: "jest --watch=false", lint: "eslint .", format: "prettier -w ." }),
    { format: "npm run format", checks: ["npm run lint", "npm test"] },
  ],
  ["npm", installed("package-lock.json"), { setup: "npm ci", checks: ["npm test"] }],
  ["npm without a lock", installed("x"), { setup: "npm install --no-package-lock", checks: ["npm test"] }],
  ["pnpm", installed("pnpm-lock.yaml"), { setup: "pnpm install --frozen-lockfile", checks: ["pnpm test"] }],
  ["yarn 1", installed("yarn.lock"), { setup: "yarn install --frozen-lockfile", checks: ["yarn test"] }],
  [
    "yarn 4",
    installed("yarn.lock", { packageManager: "yarn@4.1.0" }),
    { setup: "yarn install --immutable", checks: ["yarn test"] },
  ],
  ["bun", installed("bun.lock"), { setup: "bun install --frozen-lockfile", checks: ["bun run test"] }],
  [
    "uv",
    { ...PYTEST, "uv.lock": "", "pyproject.toml": '[dependency-groups]\ndev = ["pytest", "black"]' },
    {
      setup: "uv sync --frozen",
      format: "uv run --no-sync python -m black .",
      checks: ["uv run --no-sync python -m pytest"],
    },
  ],
  [
    "poetry",
    { ...PYTEST, "poetry.lock": "", "pyproject.toml": 'pytest = "^8"' },
    { setup: "poetry install --no-interaction", checks: ["poetry run python -m pytest"] },
  ],
  [
    "pip",
    { ...PYTEST, "pyproject.toml": '[project]\n[project.optional-dependencies]\ntest = ["httpx"]' },
    {
      setup: "python3 -m venv .venv && .venv/bin/pip install -e '.[test]' pytest",
      checks: [".venv/bin/python -m pytest"],
    },
  ],
  [
    "unittest alone",
    { "tests/test_a.py": "class A(unittest.TestCase): pass" },
    { checks: ["python3 -B -m unittest discover -s tests"] },
  ],
  [
    "Go",
    { "go.mod": "", "go.sum": "" },
    { setup: "go mod download", format: "go fmt ./...", checks: ["go test ./..."] },
  ],
  [
    "Rust",
    { "Cargo.toml": "", "Cargo.lock": "", ".gitignore": "/target" },
    { setup: "cargo fetch --locked", checks: ["cargo test"] },
  ],
  [
    "Make",
    { Makefile: "lint := x\n.PHONY: check\nfmt:\n\tx\nall test: fmt\n\tx\n" },
    { format: "make fmt", checks: ["make test"] },
  ],
])("detects %s", (_, files, commands) => {
  expect(detectCommands(folderWith(files))).toEqual({ checks: [], ...commands });
});

test("ralph.yaml wins key by key, and can say that there is none", () => {
  const folder = folderWith({ "go.mod": "", "go.sum": "", "ralph.yaml": 'format: ""\nchecks: [make e2e]' });
  expect(commandsFor(readConfig(folder), folder)).toEqual({ setup: "go mod download", checks: ["make e2e"] });
});

test("the detected setup works, and leaves nothing for git where no file is ignored", () => {
  const files = { ...node({}, { dependencies: { dep: "file:dep" } }), "dep/package.json": '{"version": "1.0.0"}' };
  const project = newProject({ files });
  execSync(detectCommands(project.root).setup, { cwd: project.root, env: project.env, stdio: "pipe" });
  expect([project.has("node_modules/dep"), project.git("status", "--porcelain")]).toEqual([true, ""]);
});
