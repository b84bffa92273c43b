// QA in a real browser: Playwright's MCP server and Chromium, on an app that Vite serves.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { readConfig } from "../../src/project/config.ts";
import { findChromium, PLAYWRIGHT_MCP } from "../../src/project/discovery/browser.ts";
import { HAS_BUBBLEWRAP, withBubblewrap } from "../sandbox/world.ts";
import { REPOSITORY, writeFiles } from "../support/environment.ts";
import { branchWith, gate, QA } from "../support/loop.ts";
import { calls, scriptedModel } from "../support/model.ts";
import { picturesShown } from "../support/pictures.ts";
import { putOnPath } from "../support/programs.ts";
import { newProject, story } from "../support/project.ts";

const CHROMIUM = findChromium(process.env.PATH);
const PACKAGES = join(REPOSITORY, "node_modules");
const APP = {
  "package.json": JSON.stringify({ scripts: { dev: "vite" } }),
  ".gitignore": "node_modules\n",
  "index.html":
    '<!doctype html><link rel="icon" href="data:,"><button>Show</button><h1></h1><form><input name="email" type="email"><input name="password" type="password"></form><script type="module" src="/main.ts"></script>',
  "main.ts": `const names: string[] = Object.values(import.meta.glob("./S-*.ts", { eager: true, import: "default" }));
document.querySelector("button").onclick = () => {
  document.querySelector("h1").textContent = "Made by " + names.join();
  console.warn("clicked");
};
`,
};
const browser = (tool, input = {}) => calls(`mcp__browser__browser_${tool}`, input);

test("two stories at once in the sandbox: each QA clicks through its own page, and its screenshot is the evidence", async ({
  skip,
}) => {
  skip(!CHROMIUM || !HAS_BUBBLEWRAP, "Chromium or bubblewrap is missing");
  const ids = ["S-001", "S-002"];
  const project = withBubblewrap(
    newProject({ stories: ids.map((id) => story(id, { status: "testing" })), files: APP }),
  );
  putOnPath(project.env, { chromium: CHROMIUM, vite: join(PACKAGES, "vite/bin/vite.js") });

  // The settings are those that init writes, except that the server comes from our packages and not from a registry.
  await project.run("init");
  const written = parse(project.read("ralph.yaml"));
  const [, wanted, ...flags] = written.mcp.browser.args;
  const installed = JSON.parse(readFileSync(join(PACKAGES, "@playwright/mcp/package.json"), "utf8"));
  expect(wanted).toBe(`${installed.name}@${installed.version}`);
  Object.assign(written.mcp.browser, { command: "node", args: [join(PACKAGES, "@playwright/mcp/cli.js"), ...flags] });
  const sandbox = { mode: "required", read: [PACKAGES] };
  project.commit("Set up", { "ralph.yaml": stringify({ ...written, setup: "", concurrency: 2, sandbox }) });
  for (const id of ids) branchWith(project, id, { [`${id}.ts`]: `export default "${id}";\n` });

  const opened = ids.map(gate);
  const clicksThrough = (id, index) => [
    ({ brief }) => browser("navigate", { url: /^App: (\S+)/m.exec(brief)[1] }),
    opened[index].step,
    browser("snapshot"),
    () => browser("click", { target: /button "Show".*ref=(\w+)/.exec(model.toolResults(QA, id).at(-1).text)[1] }),
    browser("snapshot"),
    browser("console_messages", { level: "warning" }),
    browser("take_screenshot"),
  ];
  const model = await scriptedModel(Object.fromEntries(ids.map((id, at) => [`${QA} ${id}`, [clicksThrough(id, at)]])));
  const running = project.run("--ci", { model });
  await Promise.race([running, Promise.all(opened.map(({ reached }) => reached))]);
  for (const { open } of opened) open();
  const run = await running;

  expect(run.exitCode, run.all).toBe(0);
  const shots = [];
  for (const id of ids) {
    const { steps, pictures } = JSON.parse((await project.run(`show ${id} --json`)).stdout).qa_run;
    expect(steps.map(({ ok }) => ok)).toEqual(Array(6).fill(true));
    expect([steps[3].output, steps[4].output]).toEqual([
      expect.stringContaining(`heading "Made by ${id}"`),
      expect.stringContaining("clicked"),
    ]);
    const kept = pictures.map(({ path }) => readFileSync(path, "base64"));
    expect(kept).toEqual(picturesShown(model.requests(QA, id).at(-1)));
    shots.push(...kept);
  }
  expect(new Set(shots).size).toBe(2);
  expect(project.git("ls-files")).not.toMatch(/playwright|\.png/);
  // Nobody was asked about the hosts that Chromium calls of its own accord.
  expect(project.journal("permission.decision").filter(({ action }) => action !== "allow")).toEqual([]);
}, 180_000);

test("init gives QA the user's Chromium, and where ralph.yaml exists it only offers the lines", async () => {
  const [fresh, older] = [{}, { "ralph.yaml": "concurrency: 2\n" }].map((more) => {
    const project = newProject({ files: { ...APP, ...more } });
    writeFiles(project.env.PATH, { chromium: "#!/bin/sh\n" });
    return project;
  });

  expect((await fresh.run("init")).stdout).toContain("browser QA has the MCP server browser");
  expect(readConfig(fresh.root).mcp.browser.args).toEqual(
    expect.arrayContaining([PLAYWRIGHT_MCP, join(fresh.env.PATH, "chromium")]),
  );
  const [offer] = /^mcp:\n(.+\n)+/m.exec((await older.run("init")).stdout);
  expect(older.read("ralph.yaml")).toBe("concurrency: 2\n");
  older.write({ "ralph.yaml": offer });
  expect(readConfig(older.root).roles).toEqual({ [QA]: { mcp: ["browser"] } });
});
