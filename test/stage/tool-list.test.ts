// Which tools a role is shown. The list is paid for with every request.
import { describe, expect, test } from "vitest";
import { ENGINEER, REVIEWER } from "../support/loop.ts";
import { calls, writes } from "../support/model.ts";
import { stagedStory } from "./setup.ts";

describe("the tools", () => {
  async function offered(steps, options = {}) {
    const { model, run } = await stagedStory({ [ENGINEER]: [[steps, writes("a.js", "one\n")]] }, options);
    await run("implement");
    const toolsOf = (role) => model.requests(role)[0].body.tools;
    return { model, run, toolsOf, names: toolsOf(ENGINEER).map(({ name }) => name) };
  }

  test("of the engineer are each there once, in two thirds of 11,465 bytes; a verdict has only the role's fields", async () => {
    const { names, toolsOf, run, model } = await offered(calls("bulk_file_operations", { read: ["ralph.md"] }), {
      files: { "ralph.md": "Still served" },
    });
    await run("review");

    expect(names.join(" ")).toBe(
      "read_file write_file edit_file scaffold list_files search_files run_command run_tests analyze_coverage_gaps todo_write delegate submit_verdict",
    );
    expect(Buffer.byteLength(JSON.stringify(toolsOf(ENGINEER)))).toBeLessThan((11_465 * 2) / 3);
    expect(model.toolResults(ENGINEER)[0].text).toContain("Still served");
    expect(Object.keys(toolsOf(REVIEWER).at(-1).input_schema.properties).sort().join(" ")).toBe(
      "bugs feedback ideas learnings not_checked questions summary verdict",
    );
  });

  test.each([
    ["its list", "---\ntools: Read, Write, Edit, Agent, patch_file, generate_tests\n---\nBuild it."],
    ["its prompt", "Prefer `patch_file`, and end with generate_tests."],
  ])("that a role's file names in %s are offered", async (_, file) => {
    const { names } = await offered([], { files: { [`.claude/agents/${ENGINEER}.md`]: file } });

    expect(names).toEqual(expect.arrayContaining(["edit_file", "patch_file", "delegate", "generate_tests"]));
    expect(names).not.toContain("bulk_file_operations");
  });

  test("that a rule denies are not offered, and one that does the same work takes the place", async () => {
    const { names } = await offered([], { config: { permissions: { deny: ["scaffold", "analyze_coverage_gaps"] } } });

    expect(names.filter((name) => /scaffold|coverage/.test(name))).toEqual(["get_coverage"]);
  });

  test.each([
    [{}, 591],
    [{ max_tool_output: 6000 }, 158],
  ])("with %j, one read_file gives %i of a source file's 591 lines", async (context, lines) => {
    const files = { "a.ts": `${"const total = price * amount; //".padEnd(36)}\n`.repeat(591) };
    const { model } = await offered(calls("read_file", { path: "a.ts" }), { files, config: { context } });

    expect(model.toolResults(ENGINEER)[0].text.match(/const total/g)).toHaveLength(lines);
  });
});
