import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Gh, Outage } from "../../src/github/gh.ts";
import { openIssue, readIssue } from "../../src/github/issues.ts";
import { createRequest } from "../../src/github/pulls.ts";
import { readRequest } from "../../src/github/read.ts";
import { repoOf } from "../../src/github/repo.ts";
import { Shell } from "../../src/process/shell.ts";
import { GH, SITE, standInGitHub } from "../support/github.ts";
import { newProject } from "../support/project.ts";

const accessTo = (project, env = {}) => ({ shell: new Shell(project.env), cwd: project.root, env });
const SHOP = { host: "github.com", owner: "acme", name: "shop" };

test("the remote's address names the repository", async () => {
  const project = newProject();
  const repoAt = (address) => {
    project.git("config", "remote.origin.url", address);
    return repoOf(accessTo(project));
  };
  await expect(repoOf(accessTo(project))).rejects.toThrow('no remote "origin". Run `git remote add');
  project.git("config", "url.git@github.com:.insteadOf", "hub:");

  for (const address of [
    "git@github.com:acme/shop.git",
    "https://me:pw@github.com/acme/shop/",
    "ssh://git@ssh.github.com:443/acme/shop",
    "hub:acme/shop",
  ])
    expect(await repoAt(address), address).toEqual(SHOP);
  expect(await repoAt("https://git.example.com/acme/shop.js.git")).toEqual({
    ...SHOP,
    host: "git.example.com",
    name: "shop.js",
  });
  await expect(repoAt("/srv/git/shop.git")).rejects.toThrow("not a repository on GitHub");
});

describe.skipIf(!GH)("with the real gh", () => {
  test("an issue is read by its number or its address", async () => {
    const project = newProject();
    await standInGitHub(project, {
      issues: [
        { title: "Add a cart", body: "Please" },
        { title: "Code", pull_request: {} },
      ],
    });
    const read = (reference) => readIssue(accessTo(project), reference);

    for (const reference of ["#1", "acme/shop#1", `${SITE}/issues/1#issuecomment-5`])
      expect(await read(reference)).toEqual({
        number: 1,
        url: `${SITE}/issues/1`,
        title: "Add a cart",
        body: "Please",
        author: "stranger",
      });
    await expect(read("2")).rejects.toThrow("acme/shop#2 is a pull request");
    await expect(read("#3")).rejects.toThrow("Cannot read acme/shop#3. GitHub says: Not Found");
    await expect(read("fix #1 quickly")).rejects.toThrow("names no issue");
  });

  test("a pull request is read to the end of each list, but for the operator's unsent review", async () => {
    const project = newProject();
    const github = await standInGitHub(project, { ci: () => ({ lint: true, types: true, test: "1 failed" }) });
    github.git("branch", "work", "main");
    const gh = new Gh(accessTo(project), SHOP);
    const { id } = await createRequest(gh, {
      repositoryId: "R_shop",
      baseRefName: "main",
      headRefName: "work",
      title: "",
      body: "",
    });
    const [pull] = github.pulls;
    pull.looks = 2;
    pull.thread("a.js", ["First"]);
    pull.thread("b.js", ["Unsent", { state: "PENDING" }]);
    pull.thread("c.js", ["One"], ["Two", { by: "stranger" }], ["Three", { by: "helper[bot]" }]);
    pull.review("No", { by: "stranger", state: "CHANGES_REQUESTED" });
    pull.review("Not yet", { state: "CHANGES_REQUESTED" });
    pull.review("Yes after all", { by: "stranger", state: "APPROVED" });

    const { checks, threads, objections } = await readRequest(gh, id);

    expect(checks.map(({ name, state }) => `${name} ${state}`)).toEqual([
      "CI / lint passed",
      "CI / types passed",
      "CI / test failed",
    ]);
    expect(threads.map(({ remarks }) => remarks.map(({ author }) => author))).toEqual([
      ["colleague"],
      [],
      ["colleague", "stranger", "helper[bot]"],
    ]);
    expect(objections).toMatchObject([{ text: "Not yet", isCollaborator: true }]);
  });

  test("a missing, logged-out or refused gh says what to do", async () => {
    const project = newProject();
    await standInGitHub(project);
    const read = (env = {}) => readIssue(accessTo(project, env), "acme/shop#1");

    await expect(read({ GH_TOKEN: undefined })).rejects.toThrow("not logged in to github.com. Run `gh auth login`");
    await expect(read({ GH_TOKEN: "expired" })).rejects.toThrow("not logged in");
    rmSync(join(project.env.PATH, "gh"));
    await expect(read()).rejects.toThrow("gh was not found on PATH");
  });

  test("a long list is paged through, and a rate limit keeps further requests from being sent", async () => {
    const project = newProject();
    const github = await standInGitHub(project, {
      // GitHub lists pull requests among the issues.
      issues: [{ pull_request: {} }, { title: "b" }, {}, { state: "closed" }].map((issue) => ({
        title: "c",
        author: "operator",
        ...issue,
      })),
    });
    const gh = new Gh(accessTo(project), SHOP);
    const open = () => openIssue(gh, { title: "c: renamed", body: "", author: "operator" }).catch((error) => error);
    expect(await open()).toMatchObject({ number: 3 });

    const reset = Math.ceil(Date.now() / 1000) + 600;
    const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset };
    github.faults.push(
      { status: 502, body: "<html>" },
      { status: 403, headers, body: { message: "API rate limit exceeded" } },
    );
    expect(await open()).toBeInstanceOf(Outage);
    expect((await open()).after).toBeGreaterThan(500_000);
    expect((await open()).after).toBeGreaterThan(500_000);
    expect(github.requests).toHaveLength(4);
  });
});
