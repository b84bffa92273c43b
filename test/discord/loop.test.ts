import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { PLANNER, plans, proposed } from "../intake/samples.ts";
import { discordWebhook } from "../support/discord.ts";
import { CHANNEL, discordServer, OPERATOR, TOKEN } from "../support/discord-bot.ts";
import { ENGINEER, gate, startLoop, statusOf } from "../support/loop.ts";
import { blocks, completes, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const discord = { channel: CHANNEL, operators: [OPERATOR], poll: "50ms" };

test("a story is answered, reworked and accepted from Discord, through a kill, and an old reply accepts nothing", async () => {
  const checks = ['test -z "$RALPH_DISCORD_TOKEN"'];
  const project = newProject({ stories: [story("S-001")], config: { discord, checks } });
  const [server, webhook] = [await discordServer(), await discordWebhook({ limit: 100 })];
  const model = await scriptedModel({
    [ENGINEER]: [blocks("Which table?"), [writes("a.js", "1"), completes()], [writes("a.js", "2"), completes()]],
  });
  const options = { model, env: { ...server.env, RALPH_DISCORD_WEBHOOK: webhook.url } };

  const first = await startLoop(project, options);
  await server.read();
  server.say("resume");
  server.reply(await server.posted("Which table?"), "The orders table.");
  const landed = await server.posted("awaiting user acceptance");
  await server.answerTo(server.say("pause"));
  expect(first.live().state).toBe("paused");
  first.kill("SIGKILL");
  await first.exited;

  const feedback = server.reply(landed, `feedback: Make it two. ${TOKEN}`);
  const headless = await project.run("--ci", options);
  expect([headless.exitCode, project.onBase("a.js")]).toEqual([0, "2"]);
  expect(model.briefs(ENGINEER).slice(1)).toEqual([
    expect.stringContaining("The operator answers: The orders table."),
    expect.stringContaining("Make it two."),
  ]);

  await startLoop(project, options);
  expect((await server.answerTo(server.reply(landed, "accept"))).content).toContain("has changed since");
  expect(project.story("S-001").status).toBe("uat");
  server.reply(await server.posted("awaiting user acceptance", 1), "accept");
  await statusOf(project, "S-001").toBe("done");

  expect(server.answersTo(feedback)).toHaveLength(1);
  expect(headless.all).toContain(`To user ${OPERATOR} on Discord: S-001 has your feedback`);
  expect(webhook.messages).toContain("[shop] S-001: in_progress → blocked. Which table?");
  expect(headless.all + JSON.stringify(model.requests().map(({ body }) => body))).not.toContain(TOKEN);
  expect(() => execFileSync("grep", ["-rqF", TOKEN, project.root])).toThrow(expect.objectContaining({ status: 1 }));
});

test("an idea becomes one proposal, never a file's text, and a headless loop finishes it", async () => {
  const project = newProject({ config: { discord }, files: { "notes.md": "swordfish" } });
  const server = await discordServer();
  const cut = gate();
  const model = await scriptedModel({ [PLANNER]: [[cut.step, plans()], plans(proposed("csv"))] });
  const options = { model, env: server.env };

  const loop = await startLoop(project, options);
  await server.read();
  await server.answerTo(server.say("idea: notes.md"));
  await cut.reached;
  loop.kill("SIGKILL");
  await loop.exited;

  server.say("idea: notes.md");
  await project.run("--ci", options);
  const again = server.say("idea: notes.md");
  await project.run("--ci", options);

  expect(server.posts("[shop] plan-").map(({ content }) => content)).toEqual([
    "[shop] plan-1: The request was interrupted before it was answered. Send the idea again to have it planned.",
    "[shop] plan-2: Export orders: 1 story. `ralph-tui plan plan-2` shows the proposal.",
  ]);
  expect((await server.answerTo(again)).content).toContain("proposed already");
  expect(model.briefs(PLANNER)).toEqual(Array(2).fill(expect.not.stringContaining("swordfish")));
  expect(project.story("S-001")).toBeUndefined();
  await project.run("plan plan-2 --yes", options);
  expect(project.story("S-001").title).toBe("Build csv");
});

test("what Discord had not taken when the loop was killed is sent by the next, and can be replied to", async () => {
  const project = newProject({ stories: [story("S-001")], config: { discord } });
  const [server, webhook] = [await discordServer({ isDown: true }), await discordWebhook({ faults: ["hang"] })];
  const model = await scriptedModel({ [ENGINEER]: [blocks("Which table?")] });
  const options = { model, env: { ...server.env, RALPH_DISCORD_WEBHOOK: webhook.url } };
  const first = await startLoop(project, options);
  await first.send("resume");
  await expect.poll(() => first.live().state).toBe("waiting");
  first.kill("SIGKILL");
  await first.exited;

  server.isDown = false;
  await startLoop(project, options);
  const question = await server.posted("Which table? (Delayed from ");
  expect((await server.answerTo(server.reply(question, "Orders."))).content).toContain("has your answer");
  await expect
    .poll(() => webhook.messages.slice(0, 2))
    .toEqual([expect.stringContaining("todo → in_progress"), expect.stringContaining("Which table? (Delayed from ")]);
});

test("without its token the loop warns and runs, and doctor says how the bot stands", async () => {
  const project = newProject({ config: { discord, checks: ["true"] } });
  const server = await discordServer();

  expect(await project.run("--ci")).toMatchObject({ exitCode: 0, all: expect.stringContaining("so the bot is off") });
  expect((await project.run("doctor", { env: server.env })).stdout).toContain("✓ Discord: ralph is in #builds");
  const refused = await project.run("doctor", { env: { ...server.env, RALPH_DISCORD_TOKEN: "revoked" } });
  expect(refused).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/✗ Discord: .*TOKEN is not valid/) });
});
