// A new repository and home for one measurement, with an environment in which only the stand-in can be found.
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const SYSTEM_TOOLS = ["sh", "bash", "env", "git", "cat", "which", "head", "tr", "ps", "mkdir"];
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export function storiesOf(count) {
  return Array.from({ length: count }, (_, index) => ({
    id: `S-${String(index + 1).padStart(6, "0")}`,
    title: `Story number ${index + 1}`,
    description: `What story ${index + 1} is for, and who wants it.`,
    acceptance: ["The usual case works", "Bad input gets a clear message"],
  }));
}

/** `use` gets `{ root, env, git, streamed }`. `files` are committed; `variables` join the environment. */
export async function inPlace(files, variables, use) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "ralph-bench-")));
  const [root, bin, countFile] = ["project", "bin", "streamed"].map((name) => join(home, name));
  const env = {
    HOME: home,
    PATH: bin,
    TMPDIR: home,
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    GIT_CONFIG_NOSYSTEM: "1",
    BENCH_STREAM: here("stream.js"),
    BENCH_COUNT_FILE: countFile,
    ...variables,
  };
  const git = (...args) => execFileSync("git", args, { cwd: root, env, encoding: "utf8" }).trim();
  const streamed = () => (existsSync(countFile) ? Number(readFileSync(countFile, "utf8")) : 0);
  try {
    mkdirSync(bin);
    symlinkSync(here("stand-in.sh"), join(bin, "claude"));
    symlinkSync(process.execPath, join(bin, "node"));
    for (const tool of SYSTEM_TOOLS) {
      const found = process.env.PATH.split(delimiter).find((folder) => existsSync(join(folder, tool)));
      if (found) symlinkSync(join(found, tool), join(bin, tool));
    }
    writeFiles(home, { ".gitconfig": "[user]\nname = bench\nemail = bench@example.com\n" });
    writeFiles(root, files);
    git("init", "--quiet", "--initial-branch=main");
    git("add", "--all");
    git("-c", "gc.auto=0", "commit", "--quiet", "--message=Start");
    return await use({ root, env, git, streamed });
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

function writeFiles(folder, files) {
  const entries = Object.entries(files);
  for (const [path, content] of entries) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    // Flushed, or the tool would pay for that at its own first fsync. A scene with many files syncs them at once.
    writeFileSync(join(folder, path), content, { flush: entries.length < 100 });
  }
}
