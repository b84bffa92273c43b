// A story's surroundings in real folders: the operator's checkout, a worktree, and the loop's state.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { judge } from "../../src/permissions/policy.ts";
import { loadRules } from "../../src/permissions/rules.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

const empty = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, ""]));

const COMMON = empty(`README.md CHANGELOG.md CLAUDE.md ralph.yaml agent/backlog.yaml agent/PRD.md .env .env.example
  .github/workflows/ci.yml docs/guide.md scripts/check.sh scripts/deploy.sh src/a.ts src/b.ts src/old.js`);

const PROJECTS = {
  plain: {},
  node: {
    "package.json": JSON.stringify({
      scripts: {
        test: "vitest run",
        build: "tsc",
        e2e: "playwright test",
        ship: "npm run build && git push",
        up: "npm publish",
        again: "npm test || npm run again",
      },
      devDependencies: { typescript: "5", vitest: "4" },
    }),
    ...empty("web/package.json web/src/app.ts test/a.test.ts scripts/seed.js dist/index.js"),
    ...empty(
      "vitest eslint biome prettier tsx prisma playwright semantic-release".replace(/\S+/g, "node_modules/.bin/$&"),
    ),
  },
  python: empty(`pyproject.toml requirements.txt manage.py shop/__init__.py tests/test_cart.py tests/test_migrate.py
    .venv/bin/activate .venv/bin/python .venv/bin/pip .venv/bin/uvicorn`),
  go: empty("go.mod main.go cmd/server/main.go cmd/migrate/main.go internal/cart/cart.go"),
  rust: empty("Cargo.toml src/main.rs target/debug/shop"),
  make: empty("Makefile backend/Makefile src/main.c configure"),
};

export function newWorld({ kind = "plain", worktreeAt = "state/worktrees/S-001", ...overrides } = {}) {
  const home = temporaryFolder();
  const checkout = join(home, "shop");
  const worktree = join(home, worktreeAt);
  const scratch = join(worktree, ".ralph-scratch");
  const localFile = join(checkout, ".ralph/permissions.json");
  writeFiles(checkout, empty("package.json shop src/a.ts agent/PRD.md .ralph/tasks/S-001/plan.md"));
  writeFiles(worktree, { ...COMMON, ...PROJECTS[kind], ".git": `gitdir: ${checkout}/.git/worktrees/S-001\n` });
  writeFiles(home, empty("notes.txt .ssh/config elsewhere/tool.sh"));
  mkdirSync(scratch, { recursive: true });
  mkdirSync(join(worktree, "links"));
  symlinkSync(checkout, join(worktree, "links/checkout"));
  symlinkSync("../agent/backlog.yaml", join(worktree, "links/backlog"));
  symlinkSync(join(checkout, "new.txt"), join(worktree, "links/dangling"));

  const scope = {
    worktree,
    checkout,
    scratch,
    home,
    readable: [join(checkout, "agent/PRD.md"), join(checkout, ".ralph/tasks/S-001")],
    protectedPaths: "agent/backlog.yaml agent/ideas agent/PRD.md CHANGELOG.md ralph.yaml .ralph .ralph-temp".split(" "),
    state: [join(checkout, ".git"), join(worktree, "..")],
    commands: { checks: [] },
    storyCommands: [],
    ...overrides,
  };
  const call = (tool, input, { cwd = undefined, acts = undefined, role = undefined, ...rules } = {}) =>
    judge(
      { tool, input, cwd, acts, role },
      loadRules({ root: checkout, localFile, config: { allow: [], ask: [], deny: [], ...rules } }),
      scope,
    );
  /** `<checkout>` and the like stand for the scope's folders. */
  const filled = (text) => text.replace(/<(worktree|checkout|scratch|home)>/g, (_, folder) => scope[folder]);
  return {
    ...scope,
    localFile,
    call,
    command: (line, options?) => call("run_command", { command: filled(line) }, options),
    file: (tool, path, options?) => call(tool, { path: filled(path) }, options),
  };
}
