import { expect, test } from "vitest";
import { parse } from "yaml";
import { BacklogFile } from "../../src/backlog/file.ts";
import { unblock } from "../../src/workflow/edits.ts";
import { branchWith, ENGINEER, gate, QA, REVIEWER, startLoop, statusOf } from "../support/loop.ts";
import { blocks, completes, fails, runs, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, newProject, story } from "../support/project.ts";

const IDS = ["S-001", "S-002", "S-003"];

/** A step that lets nobody go on until `count` agents have reached it. */
function meeting(count) {
  const all = gate();
  let arrived = 0;
  return () => {
    if (++arrived === count) all.open();
    return all.step();
  };
}

test("independent stories run at once and land one at a time, each commit with the statuses as they then stand", async () => {
  const project = newProject({ stories: [...IDS.map((id) => story(id)), story("S-004", { requires: IDS })] });
  const together = meeting(3);
  const model = await scriptedModel(Object.fromEntries(IDS.map((id) => [`${QA} ${id}`, [together]])));

  const { exitCode, all } = await project.run("--ci --concurrency 4", { model });

  expect(exitCode, all).toBe(0);
  expect(project.landed().at(-1)).toContain("S-004");
  const landedIn = (commit) =>
    parse(project.git("show", `${commit}:${BACKLOG}`)).stories.filter(({ status }) => status === "uat").length;
  expect(["main~3", "main~2", "main~1", "main"].map(landedIn)).toEqual([1, 2, 3, 4]);
  expect([model.briefs(REVIEWER).length, model.briefs(QA).length]).toEqual([4, 4]);
  expect(project.git("status", "--porcelain")).toBe("");
});

test("two stories that fail only together never break the base", async () => {
  const project = newProject({
    stories: [story("S-001", { status: "testing" }), story("S-002", { status: "testing" })],
    config: { concurrency: 2, checks: ["! (test -e S-001.txt && test -e S-002.txt)"] },
  });
  branchWith(project, "S-001", { "S-001.txt": "a" });
  branchWith(project, "S-002", { "S-002.txt": "b" });
  const model = await scriptedModel({
    [ENGINEER]: [blocks("It cannot be done with the other")],
    [QA]: [meeting(2)],
  });

  const { exitCode } = await project.run("--ci", { model });

  expect([exitCode, project.landed().length]).toEqual([3, 1]);
  expect([project.has("S-001.txt"), project.has("S-002.txt")].toSorted()).toEqual([false, true]);
  expect(model.briefs(ENGINEER)[0]).toContain("test -e S-001.txt");
});

test("--max-stories begins no more than it may finish, and the run's cost limit counts every story", async () => {
  const project = newProject({ stories: IDS.map((id) => story(id)), config: { concurrency: 3 } });
  const counted = await scriptedModel({ [ENGINEER]: [[meeting(2), blocks("Which one?")]] });
  expect((await project.run("--ci --max-stories 2", { model: counted })).exitCode).toBe(3);
  expect([counted.briefs(ENGINEER).length, project.story("S-003").status]).toEqual([2, "todo"]);

  await new BacklogFile(project.path(BACKLOG)).update("S-001", (blocked) => unblock(blocked));
  const dear = { ...runs("true"), usage: { output: 1e6 } };
  const paid = await scriptedModel({ [ENGINEER]: [[meeting(2), dear, meeting(2), completes()]] });
  const price = { input: 0, output: 6 };
  project.commit("Price", {
    "ralph.yaml": JSON.stringify({ concurrency: 2, models: { sonnet: "m" }, prices: { m: price } }),
  });
  expect((await project.run("--ci --max-cost 10", { model: paid })).exitCode).toBe(4);
  expect(paid.requests().length).toBeLessThan(4);
});

test("one story's wait for the provider holds the others, and steer and abort must name their story", async () => {
  const project = newProject({ stories: [story("S-001"), story("S-002")], config: { concurrency: 2 } });
  const [limited, other] = [gate(), gate()];
  const model = await scriptedModel({
    [`${ENGINEER} S-001`]: [[limited.step, fails(429, { headers: { "retry-after": "3600" } }), writes("a.txt", "a")]],
    [`${ENGINEER} S-002`]: [[other.step, writes("b.txt", "b")]],
  });
  const loop = await startLoop(project, { model });
  await loop.send("resume");
  await Promise.all([limited.reached, other.reached]);

  for (const reply of [await loop.send("steer", { text: "Hurry" }), await loop.send("abort")])
    expect(reply).toMatchObject({ ok: false, message: expect.stringContaining("--story S-00") });
  expect((await project.run("steer Hurry --story S-002")).exitCode).toBe(0);

  limited.open();
  await expect.poll(() => loop.live().wait).toBeDefined();
  other.open();
  await expect.poll(() => project.read(".ralph-temp/S-002/stream.jsonl")).toContain("tool.end");
  await project.run("status");
  expect(model.requests(ENGINEER, "S-002")).toHaveLength(1);

  await loop.send("resume");
  await statusOf(project, "S-001").toBe("uat");
  await statusOf(project, "S-002").toBe("uat");
  expect(JSON.stringify(model.requests(ENGINEER, "S-002").at(-1).body)).toContain("Hurry");
});
