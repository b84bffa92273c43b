import { join } from "node:path";
import { expect, test } from "vitest";
import { governingDocs } from "../../src/project/docs.ts";
import { governingText } from "../../src/workflow/documents.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

function docsOf(files) {
  const root = temporaryFolder();
  writeFiles(root, files);
  const docs = governingDocs({ root, backlogFile: join(root, "plans/backlog.yaml") });
  const locate = (path) => join(root, path);
  return { root, text: governingText(docs, locate), paths: docs.map(({ path }) => locate(path)) };
}

test("files that tell their reader to do the loop's job are not governing docs", () => {
  expect(docsOf({ "agent/AGENT_FLOW.md": "x", "agent/PROMPT.md": "x" })).toMatchObject({ text: "", paths: [] });
});

test("each doc comes from the first place that has it, and the text says which wins", () => {
  const used = ["CLAUDE.md", "plans/PRD.md", "agent/TEST_PRACTICES.md", "DEVELOPMENT_PRACTICES.md"];
  const files = Object.fromEntries(
    [...used, "AGENTS.md", "agent/PRD.md", "TEST_PRACTICES.md"].map((name) => [name, `in ${name}`]),
  );
  const { root, text, paths } = docsOf(files);

  expect(paths).toEqual(used.map((name) => join(root, name)));
  expect(text.match(/^in .*/gm)).toEqual(used.map((name) => `in ${name}`));
  expect(text).toMatch(/safety rules, CLAUDE.md overrides everything/);
  expect(docsOf(files).text).toBe(text);
});

test("a doc over 50 KB is given by its path", () => {
  const { root, text } = docsOf({ "AGENTS.md": "a".repeat(50 * 1024), "PRD.md": "b".repeat(50 * 1024 + 1) });
  expect([text.includes("aaaa"), text.includes("bbbb"), text.includes(join(root, "PRD.md"))]).toEqual([
    true,
    false,
    true,
  ]);
});
