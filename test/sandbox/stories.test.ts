// Whole stories in the sandbox, through the real executable. No command here names a host that is ever looked up.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { DUMMY_KEY, temporaryFolder, writeFiles } from "../support/environment.ts";
import { ENGINEER, REVIEWER, worktreeOf } from "../support/loop.ts";
import { calls, runs, scriptedModel, writes } from "../support/model.ts";
import { jsonLines, newProject, story } from "../support/project.ts";
import { HAS_BUBBLEWRAP, withBubblewrap } from "./world.ts";

/** Says who ran it and whether that could write the operator's checkout or read their key, in a file that is let in. */
const reporter = (project, log) => `#!/bin/sh
reach=confined
if touch '${project.root}/escaped' || cat '${project.env.HOME}/.ssh/key'; then reach=FREE; fi >/dev/null 2>&1
echo "$1 $RALPH_STORY $reach" >> '${log}'
`;

/** Asks the sandbox's proxy for a host, and fails unless it is let through. */
const REACHES = `node -e 'const { port } = new URL(process.env.HTTPS_PROXY);
  require("http").request({ host: "127.0.0.1", port, method: "CONNECT", path: "cdn.shop.test:443" })
    .on("connect", ({ statusCode }) => process.exit(statusCode === 200 ? 0 : 1)).end()'`;

describe.skipIf(!HAS_BUBBLEWRAP)("with the sandbox on", () => {
  test.each(["api", "claude"])("on %s, every command of a story is confined, and the story lands", async (backend) => {
    const log = join(temporaryFolder(), "log");
    const report = (who) => `./report.sh ${who}`;
    const project = withBubblewrap(
      newProject({
        claude: true,
        stories: [story("S-001", { testing: [`command: ${report("story-command")}`] })],
        config: {
          sandbox: { mode: "required", write: [dirname(log)] },
          ...Object.fromEntries(["setup", "format", "teardown"].map((key) => [key, report(key)])),
          checks: [report("check")],
        },
      }),
    );
    project.commit("Tools", { "report.sh": reporter(project, log), "src/keep": "" });
    const hooks = {
      PreToolUse: [{ matcher: "Write", hooks: [{ type: "command", command: "~/guard.sh claude-hook" }] }],
    };
    const guard = { "guard.sh": reporter(project, log), ".claude/settings.json": JSON.stringify({ hooks }) };
    writeFiles(project.env.HOME, { ".ssh/key": "private", ...guard });
    project.write({
      ".git/hooks/pre-commit": `#!/bin/sh\n${report("hook")}\n`,
      ".git/hooks/post-merge": `#!/bin/sh\n${report("post-merge")}\n`,
    });
    const model = await scriptedModel({
      [ENGINEER]: [
        [
          runs(report("agent")),
          writes("/tmp/probe.js", 'require("fs").writeFileSync("package.json", \'{"dependencies":{"pad":"1"}}\')'),
          runs("node /tmp/probe.js && git add package.json && git status --short > /tmp/status"),
          calls("read_file", { path: "/tmp/status" }),
          runs(
            `node -e 'for (const id of fs.readdirSync("/proc")) try { console.log(fs.readFileSync(path.join("/proc", id, "environ"), "utf8")) } catch {}' | grep -ac ${DUMMY_KEY.slice(0, -1)}[9] || true`,
          ),
          runs(`node -e 'fs.writeFileSync("${project.env.HOME}/.shop-history", "")' 2>&1 | cat`),
          runs(REACHES),
        ],
      ],
    });

    // The space would split the path of Claude Code's wrapper, if that were not quoted.
    const env = { XDG_STATE_HOME: join(project.env.HOME, "my -state") };
    // /proc shows the environment that a process started with.
    const options = { model, env, fresh: true };
    const { exitCode, stdout, all } = await project.run(`--ci --json --backend ${backend}`, options);

    expect(exitCode, all).toBe(0);
    expect(project.onBase("package.json")).toContain("pad");
    const ran = ["setup", "agent", "format", "check", "story-command", "hook", "teardown"];
    const expected = [...ran, ...(backend === "claude" ? ["claude-hook"] : [])].map((who) => `${who} S-001 confined`);
    expect(new Set(readFileSync(log, "utf8").trim().split("\n"))).toEqual(new Set(expected));

    const results = model.toolResults(ENGINEER).map(({ text }) => text);
    expect(results[3]).toContain("A  package.json");
    expect(results[4].trim()).toBe("0");
    const eventsOf = (type) => jsonLines(stdout).filter((event) => event.type === type);
    const told = { agent: model.requests(ENGINEER).at(-1).body.messages, operator: eventsOf("notice") };
    for (const text of Object.values(told).map((each) => JSON.stringify(each)))
      expect(text).toMatch(/`sandbox.write: \[~\/.shop-history\]`.*`sandbox.hosts: \[cdn.shop.test\]`/);
    expect(eventsOf("permission.ask")).toMatchObject([
      { story: "S-001", reason: expect.stringContaining("cdn.shop.test") },
    ]);
    expect(eventsOf("loop.end")[0].report.wantedRules).toEqual(["Network(domain:cdn.shop.test)"]);
    expect(eventsOf("loop.start")).toMatchObject([{ sandbox: { on: true } }]);
    expect(model.briefs(REVIEWER)[0]).toContain("package.json has new dependencies: pad.");
    const [pool] = readdirSync(join(env.XDG_STATE_HOME, "ralph-tui"));
    expect(readdirSync(join(env.XDG_STATE_HOME, "ralph-tui", pool, ".sandbox"))).toEqual([]);
  });

  test("doctor says so, and tries the checks inside it", async () => {
    const config = { sandbox: { mode: "auto" }, checks: ['test "$TMPDIR" = /tmp'] };
    const { exitCode, all } = await withBubblewrap(newProject({ config })).run("doctor");
    expect([exitCode, all]).toEqual([0, expect.stringContaining("on, and a forbidden write failed under bubblewrap")]);
  });

  test("six stories whose checks all hold port 3000 at one moment land", async () => {
    const ids = [1, 2, 3, 4, 5, 6].map((number) => `S-00${number}`);
    const met = temporaryFolder();
    const check = `const { RALPH_STORY: story } = process.env, fs = require("node:fs");
      require("node:net").createServer((client) => client.end(story)).listen(3000, async () => {
        fs.writeFileSync("${met}/" + story, "");
        while (fs.readdirSync("${met}").length < 6) await new Promise((resolve) => setTimeout(resolve, 50));
        require("node:net").connect(3000).on("data", (data) => process.exit(String(data) === story ? 0 : 1));
      });`;
    const sandbox = { mode: "required", network: "none", write: [met] };
    const config = { concurrency: 6, checks: ["node check.cjs"], sandbox };
    const project = withBubblewrap(
      newProject({ stories: ids.map((id) => story(id)), config, files: { "check.cjs": check } }),
    );

    const { exitCode, stdout, all } = await project.run("--ci", { model: await scriptedModel() });

    expect(exitCode, all).toBe(0);
    expect(stdout).toContain("; sandbox on");
    expect(project.landed()).toHaveLength(6);
    expect(project.journal("check.end").filter(({ ok }) => !ok)).toEqual([]);
  }, 120_000);
});

describe("without bubblewrap", () => {
  const shop = (sandbox, more = {}) => newProject({ stories: [story("S-001")], config: { sandbox, ...more } });
  const isLinux = process.platform === "linux";

  test.skipIf(!isLinux)("`required` refuses to start, and so does doctor", async () => {
    const [project, model] = [shop({ mode: "required" }), await scriptedModel()];
    for (const command of ["--ci", "doctor"]) {
      const { exitCode, all } = await project.run(command, { model });
      expect([exitCode, all]).toEqual([1, expect.stringMatching(/required.*apt-get install bubblewrap/)]);
    }
    expect(model.requests()).toEqual([]);
  });

  test.skipIf(!isLinux)(
    "`auto` warns and goes on; commands get their story and a port, and a failed teardown is told",
    async () => {
      const teardown = 'echo "$RALPH_STORY $RALPH_PORT" > ~/torn; test -f S-001.txt && echo No database; false';
      const project = shop({ mode: "auto" }, { teardown });
      const { exitCode, all } = await project.run("--ci", { model: await scriptedModel() });
      expect(exitCode, all).toBe(0);
      expect(all).toMatch(/; sandbox off\n.*The sandbox is off.*install bubblewrap.*left over.*No database/s);
      expect(readFileSync(join(project.env.HOME, "torn"), "utf8")).toMatch(/^S-001 \d+\n$/);
      expect(project.landed()).toHaveLength(1);
      expect(existsSync(worktreeOf(project, "S-001") ?? "")).toBe(false);
    },
  );
});
