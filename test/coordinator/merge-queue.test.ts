import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Rivals } from "../../src/coordinator/rivals.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { temporaryFolder } from "../support/environment.ts";
import { branchWith, ENGINEER, gate, QA, startLoop, statusOf } from "../support/loop.ts";
import { blocks, completes, runs, scriptedModel } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { parsedStory } from "../support/stories.ts";

const IDS = ["S-001", "S-002", "S-003", "S-004"];

/**
 * Starts a loop in which the stories reach the queue in order, behind the first, whose commit hook waits for `release`.
 * `checked` lists the stories' files that each run of the checks saw from then on.
 */
async function queued(check = "true") {
  const [log, go] = ["checked", "go"].map((name) => join(temporaryFolder(), name));
  const checks = [`echo $(ls | grep txt | tr -dc 1-9) >> ${log}; ${check}`];
  const stories = IDS.map((id) => story(id, { status: "testing" }));
  const project = newProject({ stories, config: { concurrency: IDS.length, checks } });
  for (const id of IDS) branchWith(project, id, { [`${id}.txt`]: id });
  project.write({ ".git/hooks/pre-commit": `#!/bin/sh\nuntil [ -e ${go} ]; do sleep 0.05; done\n` });
  const gates = IDS.map(() => gate());
  const model = await scriptedModel({
    ...Object.fromEntries(IDS.map((id, at) => [`${QA} ${id}`, [gates[at].step]])),
    [ENGINEER]: [blocks("It cannot be done with the other")],
  });
  const loop = await startLoop(project, { model });
  await loop.send("resume");
  await Promise.all(gates.map(({ reached }) => reached));
  writeFileSync(log, "");
  gates[0].open();
  await expect.poll(() => project.journal("landing.start").length).toBe(1);
  for (const at of [1, 2, 3]) {
    gates[at].open();
    await expect.poll(() => loop.live().queue?.length).toBe(at + 1);
  }
  return {
    project,
    model,
    states: () => expect.poll(() => loop.live().queue.map(({ state }) => state)),
    release: () => writeFileSync(go, ""),
    checked: () => readFileSync(log, "utf8").split("\n").filter(Boolean),
  };
}

test("waiting stories are checked on those ahead of them, and land in order with no further run", async () => {
  const { project, states, release, checked } = await queued();

  await states().toEqual(["landing", "passed", "passed", "passed"]);
  expect((await project.run("status")).stdout).toContain("Merge queue: S-001 landing › S-002 passed › S-003 passed");
  release();

  await statusOf(project, "S-004").toBe("uat");
  await states().toEqual([]);
  expect(project.landed().map((subject) => /S-\d+/.exec(subject)[0])).toEqual(IDS);
  expect(checked().toSorted()).toEqual(["12", "123", "1234"]);
});

test("one that fails with those ahead goes back alone, and those behind are checked again without it", async () => {
  const { project, model, states, release, checked } = await queued("! (test -e S-001.txt && test -e S-002.txt)");

  await states().toEqual(["landing", "failed", "passed", "passed"]);
  expect(checked()).toEqual(expect.arrayContaining(["13", "134"]));
  release();

  await statusOf(project, "S-004").toBe("uat");
  await statusOf(project, "S-002").toBe("blocked");
  expect(project.landed()).toHaveLength(3);
  expect(checked().filter((each) => each.startsWith("13"))).toHaveLength(2);
  expect(model.briefs(ENGINEER)).toEqual([expect.stringContaining("test -e S-001.txt")]);
});

test("a commit of the operator's voids what the queue has found", async () => {
  const { project, states, release, checked } = await queued();
  await states().toEqual(["landing", "passed", "passed", "passed"]);

  project.write({ "9.txt": "mine" });
  project.sh("git add 9.txt; git commit --no-verify --message Mine 9.txt");
  release();

  await statusOf(project, "S-004").toBe("uat");
  expect(checked()).toEqual(expect.arrayContaining(["91", "912", "9123", "91234"]));
});

test("eight stories that append to one file all land, and each resolves one conflict, with no nested markers", async () => {
  const ids = Array.from({ length: 8 }, (_, index) => `S-00${index + 1}`);
  const project = newProject({ stories: ids.map((id) => story(id)), config: { concurrency: 8 } });
  project.commit("A list", { "list.txt": "first\n" });
  const resolves = runs(`grep -c '^<<<<<<<' list.txt; sed -i '/^[<=>]/d' list.txt`);
  const scripts = ids.map((id) => [
    `${ENGINEER} ${id}`,
    [
      [runs(`echo ${id} >> list.txt`), completes()],
      [resolves, completes()],
    ],
  ]);
  const model = await scriptedModel(Object.fromEntries(scripts));

  const { exitCode, all } = await project.run("--ci --yes", { model });

  expect(exitCode, all).toBe(0);
  expect(project.read("list.txt").trim().split("\n").toSorted()).toEqual([...ids, "first"]);
  expect(model.briefs(ENGINEER)).toHaveLength(15);
  const results = model.requests(ENGINEER).map(({ body }) => JSON.stringify(body.messages.at(-1)));
  expect(results.filter((each) => /"content":"1\b/.test(each))).toHaveLength(7);
});

const CONFLICTED = { files: ["a.js"], setbacks: { conflict: 1 } };
const APPROVED = { files: ["a.js"], approved: { qa: [] } };
const PLANNED = { planning: { plan: { files: ["src/a.js"] } } };

test.each([
  ["one that names an active story's file gives way", { A: { files: ["src/a.js"] } }, "Change ./src/a.js.", "C"],
  ["so does one whose plan has it", { A: { files: ["src/a.js"] }, B: PLANNED }, "", "C"],
  ["unless all do", { A: PLANNED, B: PLANNED, C: PLANNED }, "", "B"],
  ["an address is no file", { A: { files: ["x.org/a.js"] } }, "See https://x.org/a.js", "B"],
  ["one that is built goes on", { A: { files: ["a.js"] }, B: { files: ["a.js"] } }, "", "B"],
  ["it is judged, too, beside one that has conflicted", { A: CONFLICTED, B: { files: ["a.js"] } }, "", "B"],
  ["but does not land before that", { A: CONFLICTED, B: APPROVED }, "", "C"],
  ["even if that has yet to start", { B: APPROVED, C: CONFLICTED }, "", "C"],
  ["of two that have conflicted, one waits", { A: CONFLICTED, B: CONFLICTED }, "", "C"],
  ["one that cannot run holds up nobody", { D: CONFLICTED, B: APPROVED }, "", "B"],
])("of the ready stories, %s", (_rule, records, description, chosen) => {
  const store = { read: (id) => ({ progress: { ...NO_PROGRESS, ...records[id] } }) };
  const [a, b, c, d] = [..."ABCD"].map((id) =>
    parsedStory(id, { status: "in_progress", description: id === "B" ? description : "" }),
  );
  const rivals = new Rivals({ store, emit() {} });
  rivals.note(d);

  expect(rivals.choose([b, c], [a], () => true).id).toBe(chosen);
});
