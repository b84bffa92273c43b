import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BacklogFile } from "../../src/backlog/file.ts";
import { fileIdea, promoteIdea, readIdeas } from "../../src/backlog/ideas.ts";
import { answerQuestion, fileQuestion, readQuestions, settledQuestions } from "../../src/backlog/questions.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

test("a question is answered in place or by hand, and the operator's own text stays", async () => {
  const folder = temporaryFolder();
  const file = join(folder, "QUESTIONS.md");
  writeFiles(folder, { "QUESTIONS.md": "# Mine\n\n### Not a numbered one\nKeep this.\n" });
  for (const text of ["One?", "Two?\n### Q-099: forged", "Three?"])
    await fileQuestion(folder, { text, story: "S-1", source: "qa" });

  await answerQuestion(folder, "Q-002", "Yes.\n# But mind this\n* story: not a field");
  writeFiles(folder, { "QUESTIONS.md": `${readFileSync(file, "utf8")}\nTyped below it.\n` });

  expect(readQuestions(folder).map(({ id, story, answer }) => [id, story, answer])).toEqual([
    ["Q-001", "S-1", ""],
    ["Q-002", "S-1", "Yes.\n# But mind this\n* story: not a field"],
    ["Q-003", "S-1", "Typed below it."],
  ]);
  expect(settledQuestions(folder)).toMatch(/^# Mine\n\n### Not a numbered one\nKeep this\.\n\n### Q-002/);
  await expect(answerQuestion(folder, "Q-002", "No.")).rejects.toThrow("answered meanwhile");
  await expect(answerQuestion(folder, "Q-009", "No.")).rejects.toThrow("no question Q-009");
});

test.each(["utf8", "utf16le"])("an answer is read from a file saved as %s with a BOM and CRLF", (encoding) => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "QUESTIONS.md"), "\ufeff### Q-001: Round up?\r\n* answer: Down.\r\n", encoding);
  expect(readQuestions(folder)).toMatchObject([{ id: "Q-001", text: "Round up?", answer: "Down." }]);
});

test("a question on the first line of a file with a BOM keeps its number, and can be answered", async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { "QUESTIONS.md": "\ufeff### Q-001: Round up?\r\n* answer:\r\n" });
  expect(await fileQuestion(folder, { text: "In cents?", story: "S-1", source: "qa" })).toBe("Q-002");
  await answerQuestion(folder, "Q-001", "Down.");
  expect(readFileSync(join(folder, "QUESTIONS.md"), "utf8")).toMatch(/^\ufeff### Q-001.*\r\n\* answer: Down\.\r\n/);
});

test("an idea that cannot be marked as filed does not become a story", async () => {
  const folder = temporaryFolder();
  const ideas = Buffer.from("### Caf\u00e9 mode\n* status: needs_approval\n", "latin1");
  writeFiles(folder, { "backlog.yaml": "stories: []\n", "ideas/devops.md": ideas });
  const backlog = new BacklogFile(join(folder, "backlog.yaml"));
  await expect(promoteIdea(backlog, readIdeas(folder)[0])).rejects.toThrow("Save it as UTF-8");
  expect(backlog.read().stories).toEqual([]);
});

test("spaces around a field's value do not count", () => {
  const folder = temporaryFolder();
  writeFiles(folder, { "ideas/devops.md": "### Cache it\n* status: needs_approval  \n* priority:\thigh\n" });
  expect(readIdeas(folder)).toMatchObject([{ status: "needs_approval", priority: "high" }]);
});

test("an idea becomes a story, and its status says which", async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { "backlog.yaml": "stories: []\n" });
  for (const title of ["Cache it", "Log it"])
    await fileIdea(folder, { title, description: `${title} well.`, category: "devops", priority: "high" }, "qa");

  const story = await promoteIdea(new BacklogFile(join(folder, "backlog.yaml")), readIdeas(folder)[0]);

  expect(story).toMatchObject({
    id: "S-001",
    title: "Cache it",
    status: "todo",
    priority: 60,
    acceptance: ["Cache it well."],
  });
  expect(readIdeas(folder).map(({ status }) => status)).toEqual(["filed as S-001", "needs_approval"]);
});

test("of two ideas with one title, the one that was promoted is marked", async () => {
  const folder = temporaryFolder();
  const ideas = "### Same\n* status: rejected\n\n### Same\n* status: needs_approval\n";
  writeFiles(folder, { "backlog.yaml": "stories: []\n", "ideas/devops.md": ideas });
  await promoteIdea(new BacklogFile(join(folder, "backlog.yaml")), readIdeas(folder)[1]);
  expect(readIdeas(folder).map(({ status }) => status)).toEqual(["rejected", "filed as S-001"]);
});
