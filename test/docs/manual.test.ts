import { expect, test } from "vitest";
import { CHECKS } from "./claims.ts";
import { faultIn, parser, SPECS } from "./command-lines.ts";
import { filesIn, PAGES, pageOf, read } from "./pages.ts";

test.each(Object.keys(CHECKS))("in the manual, %s", (claim) => {
  expect(CHECKS[claim](PAGES)).toEqual([]);
});

/** A page, a text in it, what replaces that text, and what some check must then report. */
const LIES = [
  ["README.md", "ralph-tui doctor", "ralph-tui docter", "docter"],
  ["README.md", "--acceptance", "--accept", "--accept"],
  ["README.md", "npm run demo", "npm run show", "show"],
  ["README.md", "[Backlog](docs/backlog.md)", "Backlog", "docs/backlog.md"],
  ["README.md", "(docs/screen.svg)", "(docs/screen.png)", "screen.png"],
  ["README.md", /$/, "\n[gone](docs/backlog.md#gone)", "#gone"],
  ["README.md", /$/, "\n`status --yaml`", "--yaml"],
  ["README.md", /$/, "\n`ralph-tui --json`", "only with --ci"],
  ["README.md", /$/, "\n`limits.retries`", "limits.retries"],
  ["README.md", /$/, "\n`story.merged`", "story.merged"],
  ["README.md", /$/, "\n`remove_file`", "remove_file"],
  ["README.md", /$/, "\n`src/stage/gone.ts`", "src/stage/gone.ts"],
  ["README.md", /$/, "\n`stage/gone.ts`", "src/stage/gone.ts"],
  ["docs/walkthrough.md", "$ ralph-tui show", "$ ralph-tui shew", "shew"],
  ["docs/ci.md", /--max-time \w+/, "--max-time 5", "--max-time 5"],
  ["docs/commands.md", /^\| `revert.*\n/m, "", "revert"],
  ["docs/commands.md", "`--after-stage`", "", "stop --after-stage"],
  ["docs/headless.md", /^\| `--step.*\n/m, "", "--step"],
  ["docs/headless.md", "| `story.held`", "| `held`", "held"],
  ["docs/headless.md", "`keptBytes`", "`savedBytes`", "savedBytes"],
  ["docs/configuration.md", "| `worktrees`", "| `trees`", "worktrees"],
  ["docs/configuration.md", "| `turns` | 200", "| `turns` | 100", "limits.turns"],
  ["docs/configuration.md", "| `checks` | detected", "| `checks` | `[]`", "checks"],
  ["docs/backlog.md", "| `trusted`", "| `trust`", "trusted"],
  ["docs/workflow.md", "| `qa-expert`", "| `qa-engineer`", "qa-engineer"],
  ["docs/tools.md", "| `scaffold`", "| `generate`", "scaffold"],
  ["docs/architecture.md", "| `stage/`", "| `review/`", "stage/"],
];

test("each of those checks fails when the manual is wrong", () => {
  const idle = new Set(Object.values(CHECKS));
  for (const [path, text, lie, report] of LIES) {
    const wrong = pageOf(path, read(path).replace(text, lie));
    const pages = PAGES.map((page) => (page.path === path ? wrong : page));
    const caught = Object.values(CHECKS).filter((check) => check(pages).join().includes(report));
    expect(caught, `${path} with ${lie}`).not.toEqual([]);
    for (const check of caught) idle.delete(check);
  }
  expect([...idle].map(({ name }) => name)).toEqual([]);
});

function helpOf(...words) {
  let help = "";
  expect(() => parser((text) => (help += text)).parse([...words, "--help"], { from: "user" })).toThrow();
  return help;
}

test("every command's help has an example of it that parses", () => {
  for (const words of [[], ...SPECS.map(({ usage }) => [usage.split(" ")[0]])]) {
    const examples = helpOf(...words)
      .split(/^Examples?:\n/m)[1]
      .trimEnd()
      .split("\n");
    for (const example of examples) {
      expect(example).toContain(["  ralph-tui", ...words].join(" "));
      expect(faultIn(example)).toBeUndefined();
    }
  }
});

test("the list of commands gives each one line of 80 columns", () => {
  const help = helpOf();
  for (const { summary } of SPECS.filter(({ hidden }) => !hidden)) expect(help).toContain(`  ${summary}\n`);
});

test("the commands that messages, prompts and templates recommend parse", () => {
  const texts = ["src", "agents", "templates"].flatMap(filesIn).map(read).join("\n");
  const lines = texts.match(/(?<=`)ralph-tui [^`$\n]+?(?=\\?`)/g);
  expect(lines.length).toBeGreaterThan(10);
  expect(lines.flatMap((line) => faultIn(line) ?? [])).toEqual([]);
});

test("a story's path is at most 15 files and 3,000 lines", () => {
  const { rows } = PAGES.find(({ path }) => path === "docs/architecture.md");
  const files = rows.flatMap(({ File }) => File?.spans ?? []);
  expect(files.length).toBeGreaterThan(0);
  expect(files.length).toBeLessThanOrEqual(15);
  expect(files.flatMap((file) => read(`src/${file}`).split("\n")).length).toBeLessThanOrEqual(3000);
});
