import { expect, test } from "vitest";
import { writeFiles } from "../../support/environment.ts";
import { calls, fails, together } from "../../support/model.ts";
import { picturesShown, png } from "../../support/pictures.ts";
import { prepare, unpaired } from "./harness.ts";

const reads = (path) => calls("read_file", { path });

async function runWith(files, steps) {
  const prepared = await prepare(steps);
  writeFiles(prepared.request.worktree, files);
  return { ...prepared, result: await prepared.start() };
}

test("read_file shows a picture, which it knows by its content and not by its name", async () => {
  const files = { "mock-up.jpg": png(), "notes.png": "only words" };
  const { model, texts, host } = await runWith(files, [together(...Object.keys(files).map(reads))]);

  expect(texts()).toEqual([expect.stringContaining("[png picture, 1 kB]"), "only words"]);
  expect(picturesShown(model.requests().at(-1))).toEqual([png().toString("base64")]);
  expect(JSON.stringify(host.events)).not.toContain(png().toString("base64"));
});

test("when the provider refuses a picture, the agent is told so and goes on without it", async () => {
  const refuses = fails(400, { message: "image exceeds 5 MB maximum" });
  const { model, result, texts } = await runWith({ "a.png": png() }, [reads("a.png"), refuses, reads("missing")]);

  expect(result.kind).toBe("verdict");
  expect(texts()[0]).toMatch(/You cannot see this picture.*exceeds 5 MB/);
  expect(picturesShown(model.requests().at(-1))).toEqual([]);
});

test("no request carries more pictures than the API takes", async () => {
  const files = Object.fromEntries(Array.from({ length: 24 }, (_, index) => [`${index}.png`, png(index)]));
  const all = Object.keys(files).map(reads);
  const batches = [0, 8, 16].map((start) => together(...all.slice(start, start + 8)));
  const { model, result } = await runWith(files, batches);

  expect(result.kind).toBe("verdict");
  expect(Math.max(...model.requests().map((request) => picturesShown(request).length))).toBe(16);
  expect(model.requests().flatMap(({ body }) => unpaired(body))).toEqual([]);
});
