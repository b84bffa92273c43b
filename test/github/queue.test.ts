import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Gh } from "../../src/github/gh.ts";
import { createRequest, enableAutoMerge } from "../../src/github/pulls.ts";
import { readRequest } from "../../src/github/read.ts";
import { withdraw } from "../../src/landing/github/merging.ts";
import { Shell } from "../../src/process/shell.ts";
import { GH } from "../support/github.ts";
import { ENGINEER, startLoop, statusOf } from "../support/loop.ts";
import { scriptedModel, writes } from "../support/model.ts";
import { BACKLOG } from "../support/project.ts";
import { NO_RECORDS, projectOnGitHub } from "./setup.ts";

const GREEN = () => ({ test: true });
const queued = (rules, files = NO_RECORDS) =>
  projectOnGitHub({
    approved: { "S-001": { "a.js": "v1" } },
    files,
    rules: { ci: GREEN, queue: GREEN, required: true, ...rules },
  });
const reasonsOf = ({ removals }) => removals.map(({ reason }) => reason);

describe.skipIf(!GH)("a merge queue", { timeout: 120_000 }, () => {
  test("with no auto-merge the loop queues a story, its records and its revert, though the queue drops their trailers", async () => {
    const { project, github } = await queued({ autoMerge: false, squash: false }, {});

    const { exitCode, all } = await project.run("--ci", { model: await scriptedModel() });

    expect(exitCode, all).toBe(0);
    expect(github.pulls.map(({ mergedBy }) => mergedBy)).toEqual(["queue", "queue"]);
    expect(github.git("show", `main:${BACKLOG}`)).toContain("status: uat");
    expect(project.git("status", "--porcelain")).toBe("");

    await project.run("revert S-001");
    await project.run("--ci", { model: await scriptedModel() });
    expect(github.pulls[2]).toMatchObject({ branch: "ralph/revert/S-001", mergedBy: "queue" });
    expect([project.story("S-001").status, project.has("a.js")]).toEqual(["blocked", false]);
  });

  test("what fails or conflicts in the queue goes to the engineer, with the queue's own log", async () => {
    const queue = ({ read }) => ({ test: read("a.js") !== "v1" || "✗ fails with the others" });
    const { project, github } = await queued({ queue });
    github.onLook = (pull) => {
      if (pull.heads.length === 2 && pull.looks === pull.queuedAt + 2) github.push("main", { "a.js": "theirs" });
    };
    const model = await scriptedModel({ [ENGINEER]: [writes("a.js", "v2"), writes("a.js", "both")] });

    const { exitCode, all } = await project.run("--ci", { model });

    expect(exitCode, all).toBe(0);
    expect(reasonsOf(github.pulls[0])).toEqual(["failed_checks", "merge_conflict", "merged"]);
    expect(model.briefs(ENGINEER)[0]).toContain("✗ fails with the others");
    expect(project.read("a.js")).toBe("both");
  });

  test("a request is not queued before its checks have shown up, nor again once a person has taken it out", async () => {
    const { project, github } = await queued({ required: undefined });
    const checksWhenQueued = [];
    github.onLook = (pull) => {
      if (pull.queuedAt === undefined) return;
      checksWhenQueued.push(pull.checks.map(({ conclusion }) => conclusion));
      pull.leaveQueue("manual");
    };

    const { exitCode, all } = await project.run("--ci", { model: await scriptedModel() });

    expect(exitCode, all).toBe(3);
    expect(all).toContain("It left the merge queue (manual), so it is yours to queue again");
    expect(checksWhenQueued).toEqual([["SUCCESS"]]);
  });

  test("a new thread takes the request out of the queue, and so does blocking its story", async () => {
    const { project, github } = await queued({ queueStands: true });
    const model = await scriptedModel({ [ENGINEER]: [writes("a.js", "v2")] });
    github.onLook = (pull) => {
      if (pull.queuedAt !== undefined && pull.threads.length === 0) pull.thread("a.js", ["Wait"]);
    };
    const loop = await startLoop(project, { model });
    await loop.send("resume");
    const isQueuedAgain = ([pull]) => pull?.heads.length === 2 && pull.queuedAt !== undefined;
    await expect.poll(() => isQueuedAgain(github.pulls), { timeout: 60_000 }).toBe(true);
    expect(reasonsOf(github.pulls[0])).toEqual(["manual"]);

    project.write({ [BACKLOG]: project.read(BACKLOG).replace("status: testing", "status: blocked") });

    await expect.poll(() => reasonsOf(github.pulls[0])).toEqual(["manual", "manual"]);
    await statusOf(project, "S-001").toBe("blocked");
  });

  test("a queued branch takes no push, so a request is taken out before its commit is replaced", async () => {
    const { project, github } = await queued({ queueStands: true });
    const model = await scriptedModel();
    await project.run("--ci --step", { model });
    github.pulls[0].joinQueue();
    rmSync(project.path(".git/ralph-tui/sent"), { recursive: true });

    const { exitCode, all } = await project.run("--ci --step", { model });

    expect(exitCode, all).toBe(0);
    expect(reasonsOf(github.pulls[0])).toEqual(["manual"]);
  });

  test("a request that moves into the queue just as its automatic merge is withdrawn is taken out too", async () => {
    const { project, github } = await queued({ queueStands: true });
    github.git("branch", "work", "main");
    const access = { shell: new Shell(project.env), cwd: project.root, env: {} };
    const gh = new Gh(access, { host: "github.com", owner: "acme", name: "shop" });
    const names = { repositoryId: "R_shop", baseRefName: "main", headRefName: "work", title: "", body: "" };
    const request = await createRequest(gh, names);
    await enableAutoMerge(gh, request, { commit: github.tipOf("work"), message: "" });
    const seen = await readRequest(gh, request.id);
    github.pulls[0].looks = 2;
    expect(await readRequest(gh, request.id)).toMatchObject({ isQueued: true, hasAutoMerge: false });

    await withdraw(gh, seen);

    expect(reasonsOf(github.pulls[0])).toEqual(["manual"]);
  });
});
