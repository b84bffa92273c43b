import { describe, expect, test } from "vitest";
import { GEMINI, OPENCODE } from "../support/agents.ts";
import { ENGINEER } from "../support/loop.ts";
import { runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

describe.each([
  ["gemini", GEMINI],
  ["opencode", OPENCODE],
])("on %s", (backend, agent) => {
  test.skipIf(!agent.program)("a story is built with our tools alone", async () => {
    const project = newProject({ stories: [story("S-001")], config: { backend } });
    const model = await scriptedModel({ [ENGINEER]: [[runs("env"), writes("a.js", "v1")]] });
    const env = await agent.setUp(project, model);

    const { exitCode, all } = await project.run("--ci --json --step", { model, env });

    expect(exitCode, all).toBe(0);
    expect(project.git("show", "S-001:a.js")).toBe("v1");
    expect(model.requests()[0].body.tools.filter(({ name }) => !name.includes("ralph_"))).toEqual([]);
  });
});
