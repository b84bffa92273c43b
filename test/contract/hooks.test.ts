// The hooks as the real Claude Code calls them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { install, runsOf, spawnIn } from "../claude-hooks/setup.ts";
import { DUMMY_KEY } from "../support/environment.ts";
import { ENGINEER } from "../support/loop.ts";
import { runs, says, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";

async function hookedProject(options = {}) {
  const project = newProject({ stories: [story("S-001")], claude: true, ...options });
  install(project);
  await project.run("init --hooks");
  project.commit("Add the hooks");
  return project;
}

test("a session started by hand leaves a run folder, and is told at once when it breaks the backlog", async () => {
  const project = await hookedProject();
  const model = await scriptedModel({
    assistant: [
      [
        { ...writes("a.js", DUMMY_KEY), thinking: "One file will do.", text: "Writing it now." },
        runs("git add a.js && git commit -qm Mine"),
        runs(`sed -i s/todo/reviw/ ${BACKLOG}`),
        runs(`sed -i s/reviw/todo/ ${BACKLOG}`),
        says("All done."),
      ],
    ],
  });

  const flags = ["--permission-mode", "default", "--allowedTools", "Write,Bash", "--output-format", "json"];
  const { stdout } = await spawnIn(project, "claude", ["-p", "Role: assistant\nAdd a.js", ...flags], { model });

  const warnings = model.requests().map(({ body }) => JSON.stringify(body.messages).includes("can no longer read"));
  expect(warnings).toEqual([false, false, false, true, true]);
  expect(JSON.stringify(model.requests()[3].body.messages)).toMatch(/backlog\.yaml:\d+:\d+.*Did you mean/);

  const [run, ...others] = runsOf(project);
  const { usage, total_cost_usd } = JSON.parse(stdout);
  expect(others).toEqual([]);
  expect(run.metadata).toMatchObject({
    model: model.requests()[0].body.model,
    status: "idle",
    tokens: { input: usage.input_tokens, output: usage.output_tokens, cache_read: usage.cache_read_input_tokens },
    cost_usd: expect.closeTo(total_cost_usd, 5),
    commits: [project.git("rev-parse", "HEAD")],
    files: ["a.js"],
  });
  expect(run.read("THOUGHTS.md")).toMatch(
    /> Add a\.js.*> One file will do.*> Writing it now.*`Write` `a\.js`.*> All done/s,
  );
  expect(run.read("RESULTS.md")).toContain("> All done.");
  expect(run.read("DECISIONS.md")).toContain("no decisions");
  const calls = Array(4).fill(["PreToolUse", "PostToolUse"]).flat();
  expect(run.log.map(({ event }) => event)).toEqual(["SessionStart", "UserPromptSubmit", ...calls, "Stop"]);
  expect(run.log[2].tool_input.content).toBe("[redacted]");
  expect(project.git("status", "--porcelain")).toBe("");
});

test("under the loop the hooks run, and record nothing twice", async () => {
  const witness = { hooks: { Stop: [{ hooks: [{ type: "command", command: "touch $HOME/hooks-ran" }] }] } };
  const project = await hookedProject({ files: { ".claude/settings.json": JSON.stringify(witness) } });
  const model = await scriptedModel({ [ENGINEER]: [[writes("a.js", "v1"), says("No verdict yet."), runs("ls -A")]] });

  await project.run("--ci --step --backend claude", { model });

  expect(existsSync(join(project.env.HOME, "hooks-ran"))).toBe(true);
  expect(runsOf(project).map(({ metadata }) => metadata.role)).toEqual([ENGINEER]);
  expect(model.toolResults(ENGINEER).at(-1).text).toContain("a.js");
  expect(model.toolResults(ENGINEER).at(-1).text).not.toMatch(/\.ralph(?!-scratch)/);
});
