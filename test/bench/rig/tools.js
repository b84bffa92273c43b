// How each tool is installed, given its stories, started and read.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
const RIVAL_PACKAGES = ["ralph-tui@0.11.0", "bun@1.5.0"];

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const ourCommand = [process.execPath, join(REPOSITORY, "bin/ralph-tui.js"), "--backend", "claude"];

const yamlOf = ({ id, title, description, acceptance }) => `  - id: ${id}
    title: ${title}
    status: todo
    description: ${description}
    acceptance:
${acceptance.map((criterion) => `      - ${criterion}\n`).join("")}`;

export const ours = {
  files: (stories) => ({ "agent/backlog.yaml": `project: bench\nstories:\n${stories.map(yamlOf).join("")}` }),
  screen: ourCommand,
  headless: [...ourCommand, "--ci"],
  selected: (text) => /▸.*?(S-\d+)/.exec(text)?.[1],
  finished: ({ git }) => git("log", "--format=%s", "--grep=^Ralph-Story:").split("\n").filter(Boolean).length,
  // The package has no dependencies.
  bytes: () =>
    bytesOf(REPOSITORY, ["package.json", "README.md", "LICENSE", ...readJson(REPOSITORY, "package.json").files]),
};

/** Installs the rival into `folder`, unless it is there. No package's script runs. */
export function rivalIn(folder) {
  const modules = join(folder, "node_modules");
  if (!existsSync(join(modules, "ralph-tui"))) {
    mkdirSync(folder, { recursive: true });
    const options = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    execFileSync("npm", ["install", ...options, ...RIVAL_PACKAGES], { stdio: ["ignore", 2, 2] });
  }
  const bun = join(modules, `@oven/bun-linux-${process.arch === "arm64" ? "aarch64" : process.arch}/bin/bun`);
  const cli = join(modules, "ralph-tui/dist/cli.js");
  const command = [bun, cli, "run", "--prd", "prd.json", "--no-setup", "--iterations", "0"];
  return {
    files: (stories) => ({
      ".ralph-tui/config.toml": 'configVersion = "2.1"\nagent = "claude"\ntracker = "json"\nautoCommit = false\n',
      "prd.json": JSON.stringify({
        name: "bench",
        userStories: stories.map(({ acceptance, ...rest }) => ({
          ...rest,
          acceptanceCriteria: acceptance,
          passes: false,
        })),
      }),
    }),
    screen: command,
    headless: [...command, "--headless"],
    selected: (text) => /(?:ID: |\()(S-\d+)/.exec(text)?.[1],
    finished: ({ root }) => readJson(root, "prd.json").userStories.filter(({ passes }) => passes).length,
  };
}

function bytesOf(folder, names) {
  return names
    .filter((name) => existsSync(join(folder, name)))
    .reduce((total, name) => {
      const path = join(folder, name);
      const stats = lstatSync(path);
      return total + (stats.isDirectory() ? bytesOf(path, readdirSync(path)) : stats.size);
    }, 0);
}
