import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readConfig } from "../../src/project/config.ts";
import { detectDevCommand } from "../../src/project/discovery/dev-command.ts";
import { folderAt } from "../../src/project/folder.ts";
import { HAS_BUBBLEWRAP, withBubblewrap } from "../sandbox/world.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { branchWith, ENGINEER, gate, QA, REVIEWER } from "../support/loop.ts";
import { runs, scriptedModel, writes } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";
import { openTerminal } from "../support/terminal.ts";
import { stagedStory } from "./setup.ts";

const SERVER = `const { readFileSync } = require("node:fs");
require("node:http").createServer((request, response) => {
  console.log("asked for", request.url);
  if (request.url === "/quit") process.exit(7);
  response.end(readFileSync("page.txt"));
}).listen(process.env.PORT, "localhost");
`;
const FETCH =
  "fetch(process.argv[2]).then((response) => response.text()).then((text) => console.log('page:', text), () => console.log('no answer'))";
const FILES = { "server.js": SERVER, "fetch.js": FETCH, "page.txt": "old" };
const DEV = { dev: "node server.js" };
const addressIn = (text) => /^App: (\S+)/m.exec(text)?.[1];
const visits =
  (path = "/") =>
  ({ brief }) =>
    runs(`node fetch.js ${addressIn(brief)}${path}`);
const pageAt = (address) =>
  fetch(address).then(
    (response) => response.text(),
    () => undefined,
  );

async function upToQa(script, options = {}) {
  const staged = await stagedStory(script, { files: FILES, config: DEV, ...options });
  for (const stage of ["implement", "review"]) await staged.run(stage);
  return { ...staged, outcome: await staged.run("qa") };
}

describe("dev", () => {
  test("QA uses the story's app and reads its log; no other role starts it, and it ends with the stage", async () => {
    const readsLog = ({ brief }) => runs(`cat ${/Its log is (\S+):/.exec(brief)[1]}`);
    const { model, outcome, ran } = await upToQa({
      [ENGINEER]: [writes("page.txt", "new")],
      [QA]: [[visits("/orders"), readsLog]],
    });

    expect(outcome.type).toBe("judged");
    expect(JSON.stringify(model.toolResults(QA))).toMatch(/page: new.*asked for \/orders/);
    expect([addressIn(model.briefs(REVIEWER)[0]), ran("dev")]).toEqual([undefined, ["node server.js"]]);
    expect(await pageAt(addressIn(model.briefs(QA)[0]))).toBeUndefined();
  });

  test("the engineer is told how the app starts, and that QA will use it", async () => {
    const { model } = await upToQa({});

    expect(model.briefs(ENGINEER)[0]).toContain("The app must still start with `node server.js`. QA will use it");
  });

  test.each([
    ["ends at once", "throw new Error('no database')", /ended with exit code 1 before it answered[\s\S]*no database/],
    [
      "never listens",
      "console.log('thinking'); setInterval(() => {}, 1000)",
      /did not answer at .* must listen on \$PORT[\s\S]*thinking/,
    ],
    ["answers with an error", SERVER.replace("response.end", "response.writeHead(503).end"), /only the status 503/],
  ])("an app that %s returns the story with its log, and QA is not paid", async (_name, server, said) => {
    const { outcome, model, progress } = await upToQa(
      { [ENGINEER]: [writes("server.js", server)] },
      { config: { dev: { command: "node server.js", timeout: "4s" } } },
    );

    expect(outcome).toMatchObject({ type: "checks_failed", feedback: expect.stringMatching(said) });
    expect([model.briefs(QA), progress().failedAttempts]).toEqual([[], 1]);
  });

  test("one that fails on the base too costs the story nothing, and the evidence says that nobody saw it", async () => {
    const { outcome, model, progress } = await upToQa({}, { config: { dev: "echo no database; false" } });

    expect(outcome.type).toBe("judged");
    expect(model.briefs(QA)[0]).toMatch(/The app is not running[\s\S]*on main either[\s\S]*no database/);
    expect(progress().warnings).toEqual([expect.stringContaining("nobody has seen this story in it")]);
  });

  test("the evidence says if the app ended while QA used it", async () => {
    const { progress } = await upToQa({ [QA]: [[visits("/quit"), visits()]] });
    expect(progress().warnings).toEqual([expect.stringContaining("ended by itself, with exit code 7")]);
  });

  test.for(["off", "required"])(
    "with the sandbox %s, two stories' QA at once each reach their own app",
    async (mode, { skip }) => {
      skip(mode === "required" && !HAS_BUBBLEWRAP, "bubblewrap is missing");
      const ids = ["S-001", "S-002"];
      const project = newProject({
        stories: ids.map((id) => story(id, { status: "testing" })),
        files: {
          ...FILES,
          "server.js": SERVER.replace(
            'readFileSync("page.txt")',
            'require("node:fs").readdirSync(".").find((name) => name.startsWith("S-"))',
          ),
        },
        config: { ...DEV, concurrency: 2, sandbox: { mode } },
      });
      if (HAS_BUBBLEWRAP) withBubblewrap(project);
      for (const id of ids) branchWith(project, id, { [id]: "" });
      const gates = ids.map(gate);
      const others = (id) => () =>
        runs(
          `node fetch.js ${addressIn(
            model.briefs(
              QA,
              ids.find((each) => each !== id),
            )[0],
          )}`,
        );
      const last = ids.map(gate);
      const model = await scriptedModel(
        Object.fromEntries(
          ids.map((id, index) => [`${QA} ${id}`, [[gates[index].step, visits(), others(id), last[index].step]]]),
        ),
      );

      const run = project.run("--ci", { model });
      for (const both of [gates, last]) {
        await Promise.all(both.map(({ reached }) => reached));
        for (const { open } of both) open();
      }

      expect((await run).exitCode).toBe(0);
      for (const id of ids) {
        const [own, other] = model.toolResults(QA, id).map((result) => JSON.stringify(result));
        expect(own).toContain(`page: ${id}`);
        expect(other).toContain(mode === "off" ? "page: S-" : "no answer");
        const told = mode === "off" ? "on $RALPH_PORT" : "Every command reaches the running app";
        expect(model.briefs(QA, id)[0].split("\n## Where you work\n")[1]).toContain(told);
      }
    },
  );

  const scripts = (each) => ({ "package.json": JSON.stringify({ scripts: each }) });
  test.each([
    [scripts({ dev: "vite" }), "npm run dev -- --port $PORT --strictPort"],
    [{ ...scripts({ dev: "next dev --turbopack" }), "pnpm-lock.yaml": "" }, "pnpm run dev --port $PORT"],
    [scripts({ start: "react-scripts start" }), "npm run start"],
    [
      { ...scripts({ dev: "tsc --watch", start: "node src/app.js" }), "src/app.js": "listen(process.env.PORT)" },
      "npm run start",
    ],
    [{ "manage.py": "import django", "uv.lock": "" }, "uv run python manage.py runserver $PORT"],
    [
      { "manage.py": "import django", "pyproject.toml": '[project]\ndependencies = ["django"]' },
      ".venv/bin/python manage.py runserver $PORT",
    ],
    [{ ...scripts({ start: "node cli.js" }), "cli.js": "" }, undefined],
    [scripts({ dev: "vite build --watch" }), undefined],
    [scripts({ dev: "vitest" }), undefined],
  ])("init finds the command in %j", (files, command) => {
    const folder = temporaryFolder();
    writeFiles(folder, files);
    expect(detectDevCommand(folderAt(folder))).toBe(command);
  });

  test("init writes it, and doctor tries it", async () => {
    const project = newProject({ files: { ...FILES, ...scripts({ start: "node server.js" }) } });

    expect((await project.run("init")).stdout).toContain("dev     npm run start");
    expect(readConfig(project.root).dev).toMatchObject({ command: "npm run start", ready: "/" });
    project.commit("Break it", { "server.js": "throw 1", "ralph.yaml": "dev: node server.js" });

    expect(await project.run("doctor")).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("The app does not start"),
    });
  });
});

describe("try", () => {
  async function served(project) {
    const child = project.run("try S-001");
    let said = "";
    child.stdout.on("data", (text) => (said += text));
    await expect.poll(() => addressIn(said)).toBeDefined();
    const page = await pageAt(addressIn(said));
    child.kill("SIGINT");
    expect([(await child).exitCode, await pageAt(addressIn(said))]).toEqual([0, undefined]);
    return page;
  }

  test("serves a story's code before and after it lands, and leaves nothing behind", async () => {
    const { project, land } = await upToQa({ [ENGINEER]: [writes("page.txt", "new")] });

    expect([await served(project), project.read("page.txt")]).toEqual(["new", "old"]);
    await land();
    project.commit("Later", { "page.txt": "later" });

    expect(await served(project)).toBe("new");
    expect([
      project.git("branch", "--format=%(refname:short)"),
      project.git("worktree", "list").split("\n").length,
    ]).toEqual(["main", 1]);
  });

  test("says so if a story has no code yet", async () => {
    const project = newProject({ stories: [story("S-001")] });
    expect(await project.run("try S-001")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("no code to try yet"),
    });
  });

  test("with no dev, T on the screen opens a shell there, and what the operator leaves in it is kept", async () => {
    const project = newProject({ stories: [story("S-001", { status: "review" })] });
    branchWith(project, "S-001", { "a.txt": "the story's" });
    const screen = openTerminal(project);
    await screen.sees("S-001");

    screen.press("T");
    await screen.sees("here is a shell");
    screen.press("cat a.txt; echo mine > b.txt; pwd > $HOME/where; exit\r");
    await screen.sees("Queues");

    const folder = readFileSync(`${project.env.HOME}/where`, "utf8").trim();
    expect([existsSync(folder), project.has("b.txt")]).toEqual([false, false]);
    project.sh('test "$(cat "$1".unsaved-*/a.txt "$1".unsaved-*/b.txt)" = "the story\'smine"', folder);
  });
});
