import { expect, test } from "vitest";
import { openRemote, Unreachable } from "../../src/git/remote.ts";
import { openRepository } from "../../src/git/repository.ts";
import { Outage } from "../../src/github/gh.ts";
import { GitHubConnection } from "../../src/landing/github/connection.ts";
import { Shell } from "../../src/process/shell.ts";
import { newProject } from "../support/project.ts";

test("one request's outage is given up on, though looks at another get through", async () => {
  const config = { pr: { poll: 1 }, limits: { stage: 5 } };
  const github = new GitHubConnection({ emit() {}, config: () => config });
  async function round() {
    await github.retryOnOutage("S-001", async () => {});
    return github.retryOnOutage("S-002", () => Promise.reject(new Outage("Down.")));
  }

  expect(await round()).toMatchObject({ kind: "remote" });
  await expect.poll(round).toMatchObject({ kind: "person", reason: "Down." });
});

test("a pre-push hook that speaks of a connection is a refusal, and no outage", async () => {
  const project = newProject();
  project.write({ ".git/hooks/pre-push": "#!/bin/sh\necho 'db.test: connection refused'\nexit 1\n" });
  project.git("remote", "add", "origin", ".");
  const remote = await openRemote(await openRepository(new Shell(project.env), project.root), "main", {});
  const push = () => remote.push("ralph/records", "main", "", {});

  expect(await push()).toContain("db.test: connection refused");
  project.git("remote", "set-url", "origin", "git://127.0.0.1:1/shop.git");
  await expect(push()).rejects.toThrow(Unreachable);
});
