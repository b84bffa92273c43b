import { readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { TryoutLog } from "../../src/stage/tryout.ts";
import { writeFiles } from "../support/environment.ts";
import { QA, REVIEWER } from "../support/loop.ts";
import { approves, calls, runs } from "../support/model.ts";
import { png } from "../support/pictures.ts";
import { openTerminal } from "../support/terminal.ts";
import { stagedStory } from "./setup.ts";

const MARKUP = "<img src=x onerror=alert(1)></pre><script>alert(2)</script>";

async function tested(script) {
  const staged = await stagedStory(script, { files: { "shot.png": png(), "page.txt": MARKUP } });
  for (const stage of ["implement", "review", "qa"]) await staged.run(stage);
  return staged;
}

test("the evidence holds what QA really ran and saw: as text, as data, and as a page in which its words stay words", async () => {
  const { project } = await tested({
    [REVIEWER]: [runs("echo only the reviewer")],
    [QA]: [
      [
        runs("cat page.txt"),
        runs("ls nothing"),
        runs("git push"),
        calls("read_file", { path: "shot.png" }),
        approves({ summary: `I ran everything. ${MARKUP}` }),
      ],
    ],
  });

  const { steps, pictures } = JSON.parse((await project.run("show S-001 --json")).stdout).qa_run;
  expect(steps).toMatchObject([
    { command: "cat page.txt", ok: true, output: MARKUP },
    { command: "ls nothing", ok: false, output: expect.stringContaining("exit code 2") },
  ]);
  expect(pictures.map(({ path, source }) => [readFileSync(path), source])).toEqual([[png(), "read_file shot.png"]]);
  expect((await project.run("show S-001")).stdout).toMatch(/QA's pictures[\s\S]*What QA ran\s+✓ cat page.txt/);

  writeFiles(project.env.HOME, { browser: 'echo "$1" > "$HOME/opened"' });
  const screen = openTerminal(project, { env: { BROWSER: `sh ${project.env.HOME}/browser` } });
  await screen.sees("S-001");
  screen.press("O");
  await screen.sees("Opened");
  const file = fileURLToPath(readFileSync(`${project.env.HOME}/opened`, "utf8").trim());
  const page = readFileSync(file, "utf8");
  expect(page.match(/<(?:img|script)[^>]*>/g)).toEqual([
    `<img alt="Picture 1" src="data:image/png;base64,${png().toString("base64")}">`,
  ]);
  expect(page).toMatch(/I ran everything.*&#60;img src=x/);

  rmSync(pictures[0].path);
  expect(await project.run("show S-001 --open", { env: { BROWSER: "false" } })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`open ${file} yourself`),
  });
  expect(readFileSync(file, "utf8")).toContain("is gone from the task folder");
});

test("it says so when QA ran nothing, whatever QA claims", async () => {
  const { project } = await tested({ [QA]: [approves({ summary: "I ran all the tests." })] });
  expect((await project.run("show S-001")).stdout).toContain("its verdict rests on reading alone");
});

test("of a very long run it keeps the latest calls, without secrets, and counts the rest", () => {
  const log = new TryoutLog((value) => value.replaceAll("hunter2", "[redacted]"));
  for (let index = 1; index <= 103; index++) {
    log.allowed({ id: "a", tool: "run_command", input: { command: `try ${index} hunter2` } });
    log.hear({ type: "tool.end", id: "a", ok: true, ms: 1, output: "hunter2 ".repeat(1000) });
  }

  const { steps, omitted } = log.evidence;
  expect([steps.length, omitted, steps[0].command]).toEqual([100, 3, "try 4 [redacted]"]);
  expect(steps[0].output.length).toBeLessThan(1100);
  expect(steps[0].output).not.toContain("hunter2");
});
