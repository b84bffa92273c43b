// A real agent under another name, which then keeps its own tools.
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { HAS_BUBBLEWRAP, withBubblewrap } from "../sandbox/world.ts";
import { GEMINI, GEMINI_KEY } from "../support/agents.ts";
import { ENGINEER } from "../support/loop.ts";
import { calls, scriptedModel } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

test.skipIf(!HAS_BUBBLEWRAP || !GEMINI.program)(
  "Gemini CLI's own shell finds only a stand-in for its key",
  async () => {
    const command = "echo $GEMINI_API_KEY > a.js; cat /proc/[0-9]*/environ";
    const model = await scriptedModel({ [ENGINEER]: [[calls("run_shell_command", { command })]] });
    const project = withBubblewrap(newProject({ stories: [story("S-001")] }));
    const { GOOGLE_GEMINI_BASE_URL: url, ...env } = await GEMINI.setUp(project, model);
    const mine = {
      command: [GEMINI.program, "--acp", "--yolo", "--skip-trust"],
      env: ["GEMINI_API_KEY"],
      provider: { url, variable: "GOOGLE_GEMINI_BASE_URL" },
    };
    const read = [join(dirname(GEMINI.program), ".."), "~/.gemini/settings.json"];
    const config = { backends: { mine }, roles: { "fullstack-developer": { backend: "mine" } } };
    project.write({
      "ralph.yaml": JSON.stringify({ ...config, sandbox: { mode: "required", network: "none", read } }),
    });

    const { exitCode, all } = await project.run("--ci", { model, env });

    expect(exitCode, all).toBe(0);
    expect(project.onBase("a.js")).toMatch(/^[\w-]{36}$/);
    const [{ text }] = model.toolResults(ENGINEER);
    expect(text).toContain(`GEMINI_API_KEY=${project.onBase("a.js")}`);
    expect(text).not.toContain(GEMINI_KEY);
  },
  120_000,
);
