import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BacklogFile } from "../../src/backlog/file.ts";
import { TrackerRounds } from "../../src/coordinator/tracker-rounds.ts";
import { openParts } from "../../src/coordinator/wiring.ts";
import { openProject } from "../../src/project/locate.ts";
import { GH, GITHUB_TOKEN, SITE, standInGitHub } from "../support/github.ts";
import { ENGINEER, gate, QA, REVIEWER, startLoop, statusOf } from "../support/loop.ts";
import { approves, blocks, completes, runs, scriptedModel, writes } from "../support/model.ts";
import { BACKLOG, editStories, newProject, story } from "../support/project.ts";

const NEVER = new AbortController().signal;
const CART = {
  title: "Add a cart",
  body: "Shoppers want one.\r\n\r\n- [x] I searched first\r\n- [ ] It holds two items",
};

/** `sync` is a round in this process, by a driver that remembers nothing of the last. */
async function tracked({ issues = [CART], config = {}, poll = "1ms", files = {}, ...rules } = {}) {
  const project = newProject({ config: { tracker: { github: { label: "ralph", poll } }, ...config }, files });
  const github = await standInGitHub(project, { issues, ...rules });
  const [events, backlog] = [[], new BacklogFile(project.path(BACKLOG))];
  let parts;
  async function rounds() {
    parts ??= await openParts(openProject({ cwd: project.root }), project.env, (event) => events.push(event));
    return new TrackerRounds(parts);
  }
  const sync = async () => (await rounds()).onRequest(NEVER);
  /** Changes the first story as the loop or the operator would, and syncs. */
  async function moved(patch) {
    await backlog.update("S-001", () => patch);
    return sync();
  }
  return {
    project,
    github,
    issue: github.issues[0],
    rounds,
    sync,
    moved,
    events,
    stories: () => backlog.read().stories,
  };
}

/** The same, with the issue taken as S-001. */
async function taken(options = {}) {
  const setting = await tracked(options);
  setting.issue.label();
  await setting.sync();
  return setting;
}

/** The same, with an issue for each story, which has been told of it. One round does for all: each request starts gh. */
async function following(...fields) {
  const setting = await tracked({ issues: fields.map(() => CART) });
  const stories = fields.map((each, at) => story(`S-00${at + 1}`, { source: `${SITE}/issues/${at + 1}`, ...each }));
  editStories(setting.project, (all) => all.push(...stories));
  for (const issue of setting.github.issues) issue.label();
  await setting.sync();
  return setting;
}

const nameOf = ({ line, body }) => /^\w+ (\w+)/.exec(body?.query ?? "")?.[1] ?? line;
const statusOn = (issue) => issue.comments.find(({ by }) => by === "operator").body;

describe.skipIf(!GH)("which issues become stories", () => {
  test("only those that a person with write access has labelled", async () => {
    const setters = ["stranger", "triager", "colleague[bot]", null, "gone", "maintainer", "colleague"];
    const { github, sync, stories } = await tracked({ issues: [...setters, "none"].map(() => CART) });
    for (const [index, by] of setters.entries()) github.issues[index].label(by);
    github.issues[0].label("colleague", "bug");
    github.issues[6].label("triager", "bug").label("triager", "web").unlabel().label("triager");

    expect((await sync()).match(/no person with write access set its label/g)).toHaveLength(6);
    expect(stories()).toMatchObject([
      {
        ...{ id: "S-001", title: "Add a cart", trusted: false, source: `${SITE}/issues/6` },
        ...{ description: CART.body.replaceAll("\r", ""), acceptance: ["It holds two items"] },
      },
    ]);
    expect(github.issues.map(({ comments }) => comments.length)).toEqual([0, 0, 0, 0, 0, 1, 0, 0]);
  });

  test("none that a stranger has edited since, until it is labelled anew", async () => {
    const { github, sync, stories } = await tracked({ issues: Array(7).fill(CART) });
    const [body, title, buried, erased, raced, before, mended] = github.issues;
    body.label().edit("EVIL");
    title.label().rename("EVIL");
    buried.label().edit("EVIL").edit("EVIL.", "colleague").edit("EVIL!", "colleague");
    erased.label().edit("EVIL").edits = [];
    before.edit("Clearer").rename("Before").label();
    mended.label().edit("Mended", "colleague").rename("Mended", "colleague");
    raced.edit("EVIL");
    github.step = 5;
    raced.label();

    await sync();
    expect(stories().map(({ description }) => description)).toEqual(["Clearer", "Mended"]);
    expect(statusOn(body)).toContain("remove the label and set it anew");

    github.step = 600;
    body.edit("Harmless").unlabel().label();
    await sync();
    expect(stories().at(-1)).toMatchObject({ id: "S-003", description: "Harmless" });
    expect(body.comments).toMatchObject([{ body: expect.stringContaining("**S-003** is in the backlog") }]);
  });

  test("without what the page hides from whoever set the label", async () => {
    const code = "```html\n<!-- shown -->\n[key: string]: number;\n```";
    const body = `See [it][1].<!-- EVIL\n-->\u{e0045}\u{e0056}\n${code}\n[1]: https://example.com\n[//]: # (EVIL)\n<!-- EVIL`;
    const { stories } = await taken({ issues: [{ title: "Car\u200bt <!-- x -->", body }] });

    expect(stories()).toMatchObject([
      { title: "Cart <!-- x -->", description: `See [it][1].\n${code}\n[1]: https://example.com` },
    ]);
  });

  test("without tooltips, descriptions of pictures and what is inside a tag, but with all that is shown", async () => {
    const hidden = [
      ['<span title="EVIL > EVIL">A</span> <EVIL\nEVIL> <?EVIL?>', "A</span>  "],
      ['<img alt="EVIL" src="https://example.com/a.png" />', "https://example.com/a.png"],
      ['![EVIL](b.png) [B](c "EVIL")', "![](b.png) [B](c)"],
      ['[1]: https://example.com\n  "EVIL"', "[1]: https://example.com"],
    ];
    const shown = 'It chokes on `<a href="x">` and `<!--` in **bold**.\n\n1. Open [it](d)\n```sh\nrun\n```';
    const body = [...hidden.map(([written]) => written), shown, "<!-- EVIL -->"].join("\n\n");
    const { stories } = await taken({ issues: [{ title: "Cart", body }] });

    expect(stories()[0].description).toBe([...hidden.map(([, kept]) => kept), shown].join("\n\n"));
  });

  test("with its open boxes as criteria, but for those in code and those that a form puts to its author", async () => {
    const boxes = ["- [ ] Plain ", "\t* [ ] Nested", "```md", "- [ ] Code", "```", "", "1. [ ] I can pay"];
    const form = ["- [X] Searched", "- [ ] I'd like to help", "- [ ] I am willing to send a PR", "- [ ] Yes, I will"];
    const { stories } = await taken({ issues: [{ title: "Cart", body: [...boxes, ...form].join("\r\n") }] });

    expect(stories()[0].acceptance).toEqual(["Plain", "Nested", "I can pay"]);
  });

  test("once, though the story is archived or the repository renamed", async () => {
    const { project, issue, sync, stories } = await taken();
    const [old, source] = ["https://github.com/acme/old/issues/1", `${SITE}/issues/1`];
    project.write({ [BACKLOG]: project.read(BACKLOG).replace(source, old) });
    issue.comments[0].body = statusOn(issue).replace(source, old);
    await sync();
    expect(stories()).toHaveLength(1);

    project.write({ "agent/backlog_done.yaml": project.read(BACKLOG).replace("todo", "done") });
    editStories(project, (all) => all.pop());
    await sync();
    expect([stories(), issue.state]).toEqual([[], "closed"]);
  });

  test("not again once its story is deleted, until it is labelled anew", async () => {
    const { project, issue, sync, stories } = await taken();
    editStories(project, (all) => all.pop());
    expect(await sync()).toContain("was deleted from the backlog");
    await sync();
    expect([stories(), statusOn(issue)]).toEqual([[], expect.stringContaining("set it anew")]);

    issue.unlabel().label();
    await sync();
    expect([stories().length, issue.comments]).toMatchObject([1, [{ body: expect.stringContaining("is in the") }]]);
  });

  test.each([
    ["in_progress", 1],
    ["uat", 0],
  ])("a checkout that lacks a story last told as %s adds %i", async (status, added) => {
    const { project, issue, sync, stories } = await following({ status });
    editStories(project, (all) => all.pop());
    rmSync(project.path(".ralph"), { recursive: true });
    await sync();

    expect([stories().length, issue.comments.length]).toEqual([added, 1]);
  });

  test("all of them, oldest first, when the list and the comments take several pages", async () => {
    const titles = [..."ABCDE"];
    const { github, issue, sync, stories } = await tracked({ issues: titles.map((title) => ({ title })) });
    for (const each of github.issues.toReversed()) each.label();
    for (const title of titles) issue.comment(title, "stranger");
    await sync();
    await sync();

    expect(stories().map(({ title }) => title)).toEqual(titles);
    expect(github.issues.map(({ comments }) => comments.length)).toEqual([6, 1, 1, 1, 1]);
  });

  test("none while another branch is checked out", async () => {
    const { project, issue, sync, stories } = await tracked({ config: { base: "main" } });
    await sync();
    issue.label();
    project.git("switch", "--create", "other");

    await expect(sync()).rejects.toThrow("other");
    expect(stories()).toEqual([]);
  });
});

describe.skipIf(!GH)("the comment and the replies", () => {
  test("a forged comment is passed over, and that of a loop in CI or a colleague's is kept up", async () => {
    const { github, issue, sync, moved } = await tracked();
    const forged = `<!-- ralph-tui {"source":"${SITE}/issues/1","phase":"finished","turns":0,"lastComment":0,"labelled":0} -->`;
    issue.comment(forged, "stranger").comment(forged, "operator[bot]").label();
    github.rules.login = "github-actions[bot]";
    await sync();
    github.rules.login = "colleague";
    await moved({ status: "review" });

    expect(issue.comments.map(({ body }) => body)).toEqual([forged, forged, expect.stringContaining("is in review")]);
  });

  test("only a writer's own words, written after the question, answer it, and only once", async () => {
    const { project, github, issue, sync, moved, stories } = await taken();
    const asking = { status: "blocked", blockedReason: "Which tax table?", reviewFeedback: "" };
    issue.comment("EVIL, since it came before");
    await moved(asking);
    for (const by of ["stranger", "triager", "colleague[bot]", null]) issue.comment("EVIL", by);
    issue.comment("> EVIL").comment("Fine").editComment(issue.comments.at(-1), "EVIL", "helper[bot]");
    await sync();
    expect(stories()[0].status).toBe("blocked");

    issue.comment("> EVIL\r\n\r\nThe new one.<!-- EVIL -->").comment("Of 2026.", "operator");
    // The comment goes on showing the question, and the story then asks it again.
    github.rules.lacks.push("issues");
    await expect(sync()).rejects.toThrow(/has an answer by operator.*\n.*not accessible/);
    expect(stories()[0]).toMatchObject({
      status: "todo",
      reviewFeedback: expect.stringMatching(/one\.\n\nOf 2026\.$/),
    });
    expect(project.read(BACKLOG)).not.toContain("EVIL");
    await moved(asking);
    expect(stories()[0].status).toBe("blocked");
  });

  test("a checkout without the record takes the reply too", async () => {
    const { project, issue, sync, stories } = await following({ status: "blocked", blocked_reason: "Which?" });
    rmSync(project.path(".ralph"), { recursive: true });
    issue.comment("That.");
    await sync();

    expect(stories()[0].reviewFeedback).toContain("That.");
  });

  test("a reason is shown only on a private issue, as code, without output or secrets", async () => {
    const reason = `Is ${GITHUB_TOKEN} right, @everyone?\nconst output = 1;`;
    const { github, issue, sync } = await following({ status: "blocked", blocked_reason: reason });
    expect(statusOn(issue)).not.toMatch(/everyone|output/);

    github.rules.isPrivate = true;
    await sync();
    expect(statusOn(issue)).toMatch(/\n\n {4}Is \[redacted\] right, @everyone\?$/);
  });
});

describe.skipIf(!GH)("closing", () => {
  test("what becomes of a story depends on its status, and on who closed its issue and how", async () => {
    const cases = [
      ["in_progress", ["colleague"], "closed"],
      ["blocked", ["colleague", "NOT_PLANNED"], "closed"],
      ["todo", ["colleague", "COMPLETED", "PullRequest"], "closed"],
      ["todo", ["stranger"], "todo"],
      ["todo", ["stale[bot]", "NOT_PLANNED"], "todo"],
      ["testing", ["operator", "COMPLETED", "PullRequest"], "testing"],
      ["uat", ["colleague"], "done"],
      ["uat", ["stranger"], "uat"],
      ["uat", ["colleague", "NOT_PLANNED"], "uat"],
      ["uat", ["operator", "COMPLETED", "Commit"], "uat"],
    ] as const;
    const { github, sync, stories } = await following(...cases.map(([status]) => ({ status })));
    for (const [index, [, closing]] of cases.entries()) github.issues[index].close(...closing);
    await sync();

    expect(stories().map(({ status }, index) => cases[index].with(2, status))).toEqual(cases);
    expect(github.issues.map(({ state, comments }) => [state, comments.length])).toEqual(
      cases.map(() => ["closed", 1]),
    );
  });

  test("a closing from before the story landed accepts nothing", async () => {
    const { issue, sync, moved, stories } = await taken();
    issue.close();
    expect(await moved({ status: "uat" })).toContain("has landed, and stays as it is");
    await sync();

    expect(stories()[0].status).toBe("uat");
  });

  test("a story that became an epic follows its stories, and completes its issue", async () => {
    const { project, issue, sync, moved } = await taken();
    editStories(project, (all) => {
      all[0].type = "epic";
      all.push(story("S-002", { epic: "S-001" }));
    });
    issue.close();
    expect(await sync()).toContain("S-001 is an epic");

    issue.reopen();
    editStories(project, ([, member]) => Object.assign(member, { status: "done" }));
    await moved({ status: "closed" });
    expect(issue).toMatchObject({ state: "closed", stateReason: "COMPLETED" });
  });

  test("either side reopens the other, and an issue that a person reopened is left open", async () => {
    const { issue, sync, moved, stories } = await following({ status: "closed" });
    expect(issue).toMatchObject({ state: "closed", stateReason: "NOT_PLANNED" });
    await moved({ status: "todo" });
    expect([issue.state, await sync()]).toEqual(["open", "The backlog and the issues agree."]);

    await moved({ status: "closed" });
    issue.reopen();
    await sync();
    expect(stories()[0].status).toBe("todo");

    issue.unlabel();
    await moved({ status: "done" });
    expect(issue).toMatchObject({ state: "closed", stateReason: "COMPLETED" });
    issue.label().reopen();
    await sync();
    expect([stories().map(({ status }) => status), issue.state]).toEqual([["done"], "open"]);
  });
});

describe.skipIf(!GH)("trouble with GitHub", () => {
  const resetIn = (seconds) => ({
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": `${(Date.now() / 1000 + seconds) | 0}`,
  });
  test.each([
    [
      "secondary",
      () => ({ status: 403, headers: { "retry-after": "120" }, body: { message: "secondary rate limit" } }),
    ],
    ["hourly", () => ({ headers: resetIn(120), body: { errors: [{ type: "RATE_LIMITED", message: "Exceeded" }] } })],
    ["comments'", () => ({ body: { errors: [{ type: "UNPROCESSABLE", message: "was submitted too quickly" }] } })],
  ])("nothing is asked during the %s rate limit", async (_name, limit) => {
    const { github, issue, rounds } = await tracked();
    issue.label();
    const loop = await rounds();
    github.faults.push(limit());
    await loop.once(NEVER);

    await expect(loop.onRequest(NEVER)).rejects.toThrow(/rate limit is reached\. Run `ralph-tui sync` again in [12]m/);
    expect(github.requests).toHaveLength(1);
  });

  test("a loop warns once, and a quiet round is one request that misses no change in the same second", async () => {
    const { github, issue, rounds, events, stories } = await tracked({ issues: [CART, CART] });
    github.step = 0;
    issue.label();
    github.issues[1].label("stranger");
    github.faults.push({ status: 502 }, { status: 503 });
    const loop = await rounds();
    for (let round = 0; round < 4; round++) await loop.once(NEVER);
    github.requests.length = 0;
    await loop.once(NEVER);
    expect(github.requests.map(nameOf)).toEqual(["Labelled"]);

    github.issues[1].unlabel().label();
    await loop.once(NEVER);
    expect(stories()).toHaveLength(2);
    expect(events.map(({ level }) => level)).toEqual(["warning", "info", "warning", "info"]);
  });

  test("writes are a second apart, and a deleted issue holds up no other", async () => {
    const { github, issue, sync, stories } = await tracked({ issues: [CART, CART, CART], poll: "1m" });
    issue.label();
    github.issues[1].label();
    await sync();
    const [first, second] = github.requests.filter((request) => nameOf(request) === "AddComment");
    expect(second.at - first.at).toBeGreaterThan(990);

    github.issues.shift();
    github.issues[1].label();
    await expect(sync()).rejects.toThrow(/issues\/1 cannot be synced.* Could not resolve.* `source` out of S-001/);
    expect(stories()).toHaveLength(3);
  });

  /** Runs `attempt` until it gets through. Each kind of request is cut once at each of its `moments`. */
  async function despite(github, moments, attempt) {
    const cuts = new Set();
    for (let isCut = true; isCut; ) {
      isCut = false;
      await attempt((cut) => {
        github.intercept = (request, carryOut) => {
          const when = moments(request).find((each) => !cuts.has(`${each} ${nameOf(request)}`));
          if (!when) return carryOut();
          cuts.add(`${when} ${nameOf(request)}`);
          if (when === "after") carryOut();
          isCut = true;
          return cut();
        };
      });
    }
    github.intercept = undefined;
  }

  test.each([
    ["an outage", "before and after each request", () => ["before", "after"]],
    ["a kill", "after each write", ({ body }) => (body?.query?.startsWith("mutation") ? ["after"] : [])],
  ])("%s %s repeats and loses nothing", { timeout: 120_000 }, async (what, _when, moments) => {
    const { project, github, issue, sync, stories } = await tracked();
    const set = (fields) => editStories(project, ([story]) => Object.assign(story, fields));
    const settle = () =>
      despite(github, moments, (arm) => {
        const child = what === "a kill" ? project.run("sync") : undefined;
        arm(() => {
          child?.kill("SIGKILL");
          return { status: 502 };
        });
        return child ?? sync().catch((error) => expect(error.message).toContain("status 502"));
      });

    issue.label();
    await settle();
    set({ status: "blocked", blocked_reason: "Which?" });
    await sync();
    issue.comment("That one.");
    await settle();
    expect(stories()[0].reviewFeedback.match(/That one/g)).toHaveLength(1);
    issue.close();
    await settle();
    expect(statusOn(issue)).toContain("is closed");
    set({ status: "todo" });
    await settle();
    set({ status: "done" });
    await settle();

    expect(stories().map(({ status }) => status)).toEqual(["done"]);
    expect(issue.comments.map(({ body }) => body)).toEqual([expect.stringContaining("is accepted"), "That one."]);
    expect(issue.events.map(({ __typename }) => __typename).join()).toBe(
      "LabeledEvent,ClosedEvent,ReopenedEvent,ClosedEvent",
    );
  });
});

describe.skipIf(!GH)("the executable", () => {
  test("an issue goes from its label to a landed story to closed, with a kill on the way and one comment", async () => {
    const { project, github, issue } = await tracked({ poll: "1m", config: { checks: ["test -f cart.js"] } });
    const model = await scriptedModel({
      [ENGINEER]: [
        [
          runs("echo token=$GH_TOKEN."),
          runs("gh issue view 1 --comments"),
          writes("cart.js", "secret code\n"),
          completes({ summary: "Wrote secret code." }),
        ],
      ],
      [REVIEWER]: [approves({ summary: "A secret review." })],
      [QA]: [approves({ summary: "A secret test." })],
    });
    issue.label();
    const first = project.run("--ci --yes", { model });
    github.intercept = (request, carryOut) => {
      if (nameOf(request) === "AddComment") first.kill("SIGKILL");
      return carryOut();
    };
    expect((await first).signal).toBe("SIGKILL");
    github.intercept = undefined;
    issue.edit("EVIL").rename("EVIL").comment("EVIL", "stranger");

    expect((await project.run("--ci --yes", { model })).exitCode).toBe(0);
    expect(project.landed()).toEqual(["story(S-001): Add a cart"]);
    const sent = JSON.stringify(model.requests().map(({ body }) => body));
    for (const text of ["It holds two items", "token=.", "Bash(gh issue *)"]) expect(sent).toContain(text);
    expect(sent).not.toContain("EVIL");
    expect(issue.state).toBe("open");

    await project.run("accept S-001");
    // As a fresh clone would, which has no record.
    rmSync(project.path(".ralph"), { recursive: true });
    expect((await project.run("sync")).stdout).toBe(`${SITE}/issues/1 is closed, as S-001 is done.`);
    expect(issue).toMatchObject({ state: "closed", comments: [{ by: "operator" }, { by: "stranger" }] });
    for (const text of ["is accepted", project.git("rev-parse", "main"), "1 of 1 check passed", "review, QA"])
      expect(statusOn(issue)).toContain(text);
    expect(statusOn(issue)).not.toMatch(/secret|cart\.js/);
  });

  test("a running loop takes an issue and its answer, and stops the work when it is closed", async () => {
    const { project, issue } = await tracked({ poll: "200ms" });
    const working = gate();
    const model = await scriptedModel({ [ENGINEER]: [blocks("Which currency?"), [working.step, completes()]] });
    const loop = await startLoop(project, { model });
    await loop.send("resume");
    issue.label();
    await expect.poll(() => issue.comments[0]?.body ?? "").toContain("is blocked");
    issue.comment("Euros.");
    await working.reached;
    expect(JSON.stringify(model.requests().at(-1).body)).toContain("The operator answers: Euros.");

    issue.close("colleague", "NOT_PLANNED");
    await statusOf(project, "S-001").toBe("closed");
    expect((await project.run("sync")).exitCode).toBe(0);
    expect(statusOn(issue)).toContain("is closed");
    await loop.send("stop", { when: "now" });
    expect([(await loop.exited).exitCode, project.landed()]).toEqual([0, []]);
  });

  test("doctor says what is followed, or what is missing", async () => {
    const { project, github, issue } = await tracked({ config: { checks: ["true"] } });
    issue.label();
    const doctor = async (rules) => {
      Object.assign(github.rules, rules);
      return (await project.run("doctor")).all;
    };

    expect(await doctor({})).toContain('operator follows the label "ralph" on acme/shop, which is on 1 open issue');
    expect(await doctor({ lacks: ["issues"] })).toContain("lacks the permission Issues (write)");
    expect(await doctor({ permission: "TRIAGE" })).toContain("operator may not write to acme/shop");
    expect(await doctor({ labels: [] })).toContain('acme/shop has no label "ralph"');
    expect(await doctor({ hasIssues: false })).toContain("has issues switched off");
    expect(github.issues).toMatchObject([{ comments: [] }]);
    expect(await newProject().run("sync")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("No tracker"),
    });
  });
});
