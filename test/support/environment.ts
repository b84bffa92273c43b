// Every child's environment is built from nothing, so that no test can find a real key, login or agent.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
const IS_QUICK_RUN = process.env.MODE === "quick";
/** The quick run builds nothing, so there this names no file, and a stale build cannot be tested by mistake. */
export const EXECUTABLE = join(REPOSITORY, IS_QUICK_RUN ? "not-in-the-quick-run" : "bin", "ralph-tui.js");
/** They make a run that talks to a model cheaper. Any other command is quickest without them. */
export const NODE_FLAGS = ["--min-semi-space-size=16", "--require", join(REPOSITORY, "test/support/quick-start.cjs")];
/** Whether this is a test's second run, in which neither it nor the executable can read /proc. */
export const WITHOUT_PROC = Boolean(process.env.RALPH_TEST_WITHOUT_PROC);
export const DUMMY_KEY = "sk-ant-dummy-key-for-tests-0123456789";

/** Other people's sample files, which are not part of this repository. Tests that need them skip without. */
export const TEST_DATA = process.env.RALPH_TEST_DATA;

const SYSTEM_TOOLS =
  `sh bash env git cat ls head tail grep sed awk sort uniq wc tr cut tee find xargs echo printf test true
  false sleep mkdir rmdir touch rm mv cp ln chmod basename dirname readlink uname id pwd seq yes diff make setsid nohup
  ps which date mktemp tar gzip`.split(/\s+/);

/** Fails the test under `npm run test:quick`. Call it before starting a program that the quick run must not. */
export function refuseInQuickRun(program) {
  if (IS_QUICK_RUN)
    throw new Error(`This test starts ${program}, so its file must be listed in test/support/slow-files.ts.`);
}

/** Removed when the test ends. */
export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ralph-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    const isScript = typeof content === "string" && content.startsWith("#!");
    writeFileSync(join(folder, path), content, { mode: isScript ? 0o755 : 0o644 });
  }
}

/** PATH is one folder, `$HOME/bin`, that links to the listed tools alone. `claude: true` adds the real Claude Code. */
export function cleanEnvironment({ claude = false } = {}) {
  if (claude) refuseInQuickRun("Claude Code");
  const home = temporaryFolder();
  const bin = join(home, "bin");
  mkdirSync(bin);
  mkdirSync(join(home, "tmp"));
  symlinkSync(process.execPath, join(bin, "node"));
  for (const tool of ["npm", "npx", ...SYSTEM_TOOLS]) {
    const found = [dirname(process.execPath), "/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin"]
      .map((folder) => join(folder, tool))
      .find(existsSync);
    if (found) symlinkSync(found, join(bin, tool));
  }
  if (claude)
    symlinkSync(join(REPOSITORY, "node_modules/@anthropic-ai/claude-code/bin/claude.exe"), join(bin, "claude"));
  writeFiles(home, { ".gitconfig": "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n" });

  return {
    HOME: home,
    PATH: bin,
    TMPDIR: join(home, "tmp"),
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    GIT_CONFIG_NOSYSTEM: "1",
    ANTHROPIC_API_KEY: DUMMY_KEY,
    // Nothing listens here: a test that wants answers passes its scripted model's address.
    ANTHROPIC_BASE_URL: "http://127.0.0.1:1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    ...(WITHOUT_PROC && { NODE_OPTIONS: `--require "${join(REPOSITORY, "test/support/no-proc.cjs")}"` }),
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
  };
}
