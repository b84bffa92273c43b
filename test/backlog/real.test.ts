import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { diffLines } from "diff";
import { describe, expect, test } from "vitest";
import { BacklogFile } from "../../src/backlog/file.ts";
import { survey } from "../../src/workflow/selection.ts";
import { TEST_DATA } from "../support/environment.ts";
import { backlogWith } from "./sample.ts";

const FOLDER = join(TEST_DATA ?? "", "backlogs");
const hasData = Boolean(TEST_DATA) && existsSync(FOLDER);

describe.skipIf(!hasData)("real backlogs", () => {
  const samples = hasData ? JSON.parse(readFileSync(join(FOLDER, "expected.json"), "utf8")) : [{ folder: "each" }];

  test.each(samples)("$folder selects as expected, and a status change is one line", async ({ folder, expected }) => {
    const path = join(FOLDER, folder, "backlog.yaml");
    const backlog = new BacklogFile(path).read();
    const [next] = survey(backlog).ready;
    expect({ id: next?.story.id ?? null, queue: next?.queue ?? "none" }).toEqual(expected);

    const original = readFileSync(path, "utf8");
    const { file, text } = backlogWith(original);
    await file.update(expected.id ?? backlog.stories[0].id, () => ({ status: "blocked" }));
    const changes = diffLines(original, text());
    expect(changes.filter(({ added }) => added).map(({ value }) => value.trim())).toEqual(["status: blocked"]);
    for (const { value } of changes.filter(({ removed }) => removed)) expect(value).toMatch(/^ +status: \w+\n$/);
  });
});
