import { rmSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BacklogFile } from "../../src/backlog/file.ts";
import { fileQuestion, readQuestions } from "../../src/backlog/questions.ts";
import { redactor } from "../../src/base/secrets.ts";
import { Bot } from "../../src/clients/discord/bot.ts";
import { openChannel } from "../../src/clients/discord/channel.ts";
import { examineDiscord } from "../../src/clients/discord/inspect.ts";
import { readConfig } from "../../src/project/config.ts";
import { recordPaths } from "../../src/record/paths.ts";
import { moved, notifying } from "../notify/notifying.ts";
import { BOT, CHANNEL, discordServer, OPERATOR, STRANGER, TOKEN } from "../support/discord-bot.ts";
import { BACKLOG, editStories, newProject, story } from "../support/project.ts";

const CONFIG = { channel: CHANNEL, operators: [OPERATOR], poll: 40 };
const PLACE = ".ralph/discord.json";
const never = new AbortController().signal;
/** Faults that use up a request's four tries at once. */
const outage = () => Array(4).fill({ retryAfter: 0.01, scope: "shared" });

/** A bot beside a real backlog. The commands that it would give a loop are collected in `orders`. */
async function withBot(options = {}, stories = [story("S-001", { status: "uat" })]) {
  const project = newProject({ stories, git: false });
  const discord = await discordServer(options);
  const [orders, warnings] = [[], []];
  async function start() {
    const bot = new Bot(openChannel(CHANNEL, discord.env), {
      config: CONFIG,
      project: "shop",
      backlog: new BacklogFile(project.path(BACKLOG)),
      agentFolder: project.path("agent"),
      paths: recordPaths(project.root),
      emit() {},
      redact: redactor([TOKEN]),
      warn: (text) => warnings.push(text),
    });
    const { emit, close } = notifying({ bot });
    const stopping = new AbortController();
    const stop = async () => {
      stopping.abort();
      await bot.settled();
      await close();
    };
    onTestFinished(stop);
    await bot.listen(
      async (order) => ({ ok: true, message: "Done.", id: `plan-${orders.push(order)}` }),
      stopping.signal,
    );
    return { emit, stop, settled: () => bot.settled() };
  }
  const landed = ({ emit }) => {
    emit(moved("testing", "uat"));
    return discord.posted("awaiting user acceptance");
  };
  const answer = async (...reply) => (await discord.answerTo(discord.reply(...reply))).content;
  return { project, discord, orders, warnings, start, landed, answer };
}

describe("who is heard", () => {
  test("only an operator's own typed orders, however they are written", async () => {
    const { discord, orders, start, landed, project } = await withBot();
    const notification = await landed(await start());
    discord.say("pause", { from: STRANGER });
    discord.reply(notification, "accept", { from: STRANGER });
    discord.reply(discord.say("Shall we go on?", { from: STRANGER }), "resume");
    discord.say("pause for lunch?");
    discord.say("pause", { type: 18 });
    const forward = { message_reference: { type: 1 }, message_snapshots: [{ message: { content: "pause" } }] };
    discord.say("", forward);
    for (const order of [" Pause. ", `<@${BOT}> RESUME`, "Idea : package.json\r\nand more"]) discord.say(order);
    await discord.posted("plan-3");

    const idea = { type: "propose", source: "package.json\nand more", from: "discord" };
    expect(orders).toEqual([{ type: "pause" }, { type: "resume" }, idea]);
    expect([discord.posts().length, project.story("S-001").status]).toEqual([4, "uat"]);
  });

  test("a notification that is copied, or is another project's, settles nothing", async () => {
    const { discord, start, landed, project, answer } = await withBot();
    const { content } = await landed(await start());
    discord.reply(discord.say(content, { from: STRANGER }), "accept");
    discord.reply(discord.say(content.replace("[shop]", "[blog]"), { from: BOT }), "accept");

    expect(await answer(discord.say(content, { from: "9", webhook_id: "9" }), "accept")).toContain("Send `idea: TEXT`");
    expect([discord.posts("[shop]").length, project.story("S-001").status]).toEqual([2, "uat"]);
  });

  test("a permission ask takes no answer", async () => {
    const { discord, orders, start, answer } = await withBot();
    (await start()).emit({ type: "permission.ask", waits: true, id: "1" });
    const ask = await discord.posted("Input needed");
    for (const word of ["approve", "accept"]) expect(await answer(ask, word)).toContain("approved on the screen");
    expect(orders).toEqual([]);
  });
});

describe("a reply", () => {
  test("accepts or gives feedback only when it says so", async () => {
    const { project, start, landed, answer } = await withBot();
    const notification = await landed(await start());
    for (const unclear of ["thanks", "accept, but make it red", "feedback:"])
      expect(await answer(notification, unclear)).toContain("nothing was done");
    expect(await answer(notification, "feedback: see", { attachments: [{}] })).toContain("Only text is read");
    expect(project.story("S-001")).toEqual(story("S-001", { status: "uat" }));

    await answer(notification, `Feedback: Make it red.\nThe token is ${TOKEN}`);
    expect(project.story("S-001").uat_feedback).toBe("Make it red.\nThe token is [redacted]");
    expect(await answer(notification, "Accept!")).toBe("[shop] S-001 is accepted.");
    expect(project.story("S-001").status).toBe("done");
  });

  test("does not answer another block than the one it saw, but the bot's answer takes one", async () => {
    const blocked = story("S-001", { status: "blocked", blocked_reason: "Which table?" });
    const { project, discord, start, answer } = await withBot({}, [blocked]);
    (await start()).emit(moved("in_progress", "blocked", "Which table?"));
    const notification = await discord.posted("Which table?");
    editStories(project, ([first]) => Object.assign(first, { blocked_reason: "Pause or drop it?" }));

    const refusal = await discord.answerTo(discord.reply(notification, "orders"));
    expect([refusal.content, project.story("S-001").status]).toEqual([expect.stringContaining("drop it?"), "blocked"]);
    await answer(refusal, "pause");
    expect(project.story("S-001")).toMatchObject({
      status: "todo",
      review_feedback: "The story was blocked: Pause or drop it?\n\nThe operator answers: pause",
    });
  });

  test("answers the one question that it replies to, once", async () => {
    const { project, discord, start, answer } = await withBot();
    const questions = [];
    for (const text of ["Which currency?", "Which font?"])
      questions.push({ text, id: await fileQuestion(project.path("agent"), { text, story: "S-001", source: "qa" }) });
    (await start()).emit({ type: "questions.filed", role: "qa-expert", questions });
    const second = await discord.posted("Q-002");

    await answer(second, "Inter");
    expect(await answer(second, "Arial")).toContain("has been answered");
    expect(readQuestions(project.path("agent")).map((each) => each.answer)).toEqual(["", "Inter"]);
  });

  test("is told of a broken backlog without a path, and the bot goes on", async () => {
    const { project, start, landed, answer } = await withBot();
    const notification = await landed(await start());
    const whole = project.read(BACKLOG);
    project.write({ [BACKLOG]: "stories: [" });
    expect(await answer(notification, "accept")).toMatch(/^\[shop\] That was not done: [^/]+$/);
    project.write({ [BACKLOG]: whole });
    expect(await answer(notification, "accept")).toContain("is accepted");
  });

  test("is understood when Discord leaves out what it replies to, unless that was deleted", async () => {
    const { discord, start, landed, answer, warnings } = await withBot({ resolvesReplies: false });
    const notification = await landed(await start());
    const gone = discord.say("oops");
    discord.delete(gone);
    discord.reply(gone, "accept");
    expect([await answer(notification, "accept"), warnings]).toEqual(["[shop] S-001 is accepted.", []]);
  });

  test("needs its ping if the bot lacks the message content intent", async () => {
    const { start, landed, answer, warnings } = await withBot({ intent: false });
    const notification = await landed(await start());
    expect(await answer(notification, "accept", { ping: false })).toContain("Turn on Message Content Intent");
    expect(warnings).toEqual([expect.stringContaining("Turn on Message Content Intent")]);
    expect(await answer(notification, "accept")).toContain("is accepted");
  });
});

describe("across restarts", () => {
  test("history is skipped, and what came meanwhile is read once, in order and over pages", async () => {
    const { discord, orders, start } = await withBot();
    discord.say("idea: old");
    await (await start()).stop();
    for (let n = 0; n < 250; n++) discord.say(`idea: ${n}`, { from: n % 99 < 2 ? OPERATOR : STRANGER });
    const late = discord.say("resume");
    await (await start()).stop();
    await (await start()).stop();

    expect(orders.map(({ source }) => source)).toEqual(["0", "1", "99", "100", "198", "199"]);
    expect((await discord.answerTo(late)).content).toContain("Send `resume` again");
  });

  test("replies that were acted on just before a kill do nothing more", async () => {
    const stories = [story("S-001", { status: "uat" }), story("S-002", { status: "blocked", blocked_reason: "Why?" })];
    const { project, discord, start, landed, answer } = await withBot({}, stories);
    const bot = await start();
    bot.emit(moved("in_progress", "blocked", "Why?", "S-002"));
    const [notification, place] = [await landed(bot), project.read(PLACE)];
    await answer(notification, "feedback: Make it red.\n\nAnd big.");
    await answer(await discord.posted("Why?"), "Because.");
    await bot.stop();
    const backlog = project.read(BACKLOG);

    project.write({ [PLACE]: place });
    await (await start()).stop();
    expect([discord.posts().length, project.read(BACKLOG)]).toEqual([6, backlog]);
  });

  test.each([["lost"], ["torn"]])("a place that is %s repeats nothing", async (fault) => {
    const { project, discord, orders, start } = await withBot();
    const bot = await start();
    await discord.answerTo(discord.say("idea: one"));
    await bot.stop();
    if (fault === "lost") rmSync(project.path(PLACE));
    else project.write({ [PLACE]: '{"v":1,"chan' });
    await start();
    await discord.answerTo(discord.say("idea: two"));
    expect(orders.map(({ source }) => source)).toEqual(["one", "two"]);
  });
});

describe("Discord's limits", () => {
  test("a burst goes out once each and in order, through announced and sudden limits and a lost answer", async () => {
    const sudden = ["user", "shared"].map((scope) => ({ retryAfter: 0.2, scope }));
    const faults = { POST: ["unanswered", ...sudden], GET: [502, ...sudden] };
    const { discord, start, warnings } = await withBot({ limit: 2, faults });
    (await start()).emit(...[0, 1, 2, 3, 4].map((n) => moved("todo", "in_progress", `Story ${n}`)));
    await discord.posted("Story 4");
    expect([discord.posts().map(({ content }) => content.at(-2)), warnings]).toEqual([[..."01234"], []]);
  });

  test("the global limit holds every route", async () => {
    const limits = [0.01, 0.01, 0.01, 0.5].map((retryAfter) => ({ retryAfter, scope: "global" }));
    const discord = await discordServer({ faults: { GET: limits } });
    const channel = openChannel(CHANNEL, discord.env);
    await expect(channel.pagesAfter("0", never).next()).rejects.toThrow("status 429");
    await channel.post({ message: "hello" }, never);
    expect(discord.requests).toHaveLength(5);
  });

  test("a long text is cut to leave room for its footer", async () => {
    const discord = await discordServer();
    await openChannel(CHANNEL, discord.env).post({ message: "😀".repeat(3000), footer: "the end" }, never);
    expect(discord.posts()[0].content).toMatch(/^😀{990,}…\n-# the end$/u);
  });

  test("an outage is warned of once, and loses no message", async () => {
    const { discord, start, warnings } = await withBot();
    await start();
    discord.faults.GET.push(...outage(), ...outage(), 400);
    await discord.answerTo(discord.say("pause"));
    expect(warnings).toEqual([expect.stringContaining("status 429. The loop keeps trying")]);
  });

  test("a notification outlasts an outage, so that it can be replied to", async () => {
    const { discord, start, landed, answer, warnings } = await withBot({
      faults: { POST: [...outage(), ...outage()] },
    });
    expect(await answer(await landed(await start()), "accept")).toContain("is accepted");
    expect([discord.posts().length, warnings]).toEqual([2, []]);
  });

  test("a permission that is granted later is tried again after a minute, and what came meanwhile counts", async () => {
    const { discord, orders, start, warnings } = await withBot({ permissions: [] });
    vi.setSystemTime(Date.now() - 1000);
    discord.say("idea: old");
    vi.useRealTimers();
    await start();
    const pause = discord.say("pause");
    discord.permissions = ["view", "send", "history"];
    expect([discord.requests.length, warnings]).toEqual([1, [expect.stringMatching(/View Channel.*keeps trying/)]]);

    const now = performance.now.bind(performance);
    const later = vi.spyOn(performance, "now").mockImplementation(() => now() + 60_000);
    onTestFinished(() => later.mockRestore());
    await discord.answerTo(pause);
    expect(orders).toEqual([{ type: "pause" }]);
  });

  test("a token that is refused is not tried again", async () => {
    const { discord, start, warnings } = await withBot();
    discord.env.RALPH_DISCORD_TOKEN = "revoked";
    const bot = await start();
    await bot.settled();
    bot.emit(moved("testing", "uat"));
    await bot.stop();
    expect(discord.requests).toHaveLength(1);
    expect(warnings).toEqual(Array(2).fill(expect.stringContaining("RALPH_DISCORD_TOKEN is not valid")));
  });
});

describe("setting up", () => {
  const read = (yaml) => readConfig(newProject({ files: { "ralph.yaml": yaml }, git: false }).root).discord;

  test.each([
    `discord: { channel: ${CHANNEL}, operators: [${OPERATOR}] }`,
    `discord: { channel: "${CHANNEL}", operators: ['${OPERATOR}'] }`,
    `\ufeffDiscord:\r\n  Channel: &id ${CHANNEL}\r\n\r\n  operators: ${OPERATOR} # me\r\n`,
  ])("ids keep every digit in %j", (yaml) => {
    expect(read(yaml)).toEqual({ ...CONFIG, poll: 3000 });
  });

  test.each([
    ["discord: { channel: 1.29e+18 }", "the channel's id"],
    [`discord: { channel: ${CHANNEL}, operators: [ada] }`, "the user's id"],
    [`discord: { operators: [${OPERATOR}] }`, "Give `channel` too"],
  ])("%s is refused", (yaml, remedy) => {
    expect(() => read(yaml)).toThrow(remedy);
  });

  test.each([
    [{ RALPH_DISCORD_TOKEN: "Bot hunter2" }, /^RALPH_DISCORD_TOKEN (?!.*hunter2)/],
    [{ RALPH_DISCORD_TOKEN: "hunter2", RALPH_DISCORD_API: "http://relay.example" }, /^RALPH_DISCORD_API /],
  ])("%j is refused", (env, error) => {
    expect(() => openChannel(CHANNEL, env)).toThrow(error);
  });

  test.each([
    [{}, {}, /^ralph is in #builds, and obeys 1 operator; posting is not tried $/],
    [{ intent: false }, {}, /Turn on Message Content Intent/],
    [{ permissions: ["view"] }, {}, /Give it Read Message History/],
    [{ permissions: [] }, {}, /^The bot cannot .* View Channel/],
    [{ channelType: 15 }, {}, /^The bot cannot .* Give a text channel's id/],
    [{}, { channel: OPERATOR }, /^The bot cannot .* Check discord.channel/],
    [{}, { operators: [] }, /List your user's id/],
  ])("doctor, with %j and %j", async (server, config, said) => {
    const discord = await discordServer(server);
    discord.say("hello");
    const report = await examineDiscord({ ...CONFIG, ...config }, discord.env, never).then(
      ({ text, warning }) => `${text} ${warning}`,
      (error) => error.message,
    );
    expect([report, discord.posts()]).toEqual([expect.stringMatching(said), []]);
  });
});
