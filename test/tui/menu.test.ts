// Managing stories from the selected story's menu.
import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { story } from "../support/project.ts";
import { cockpit } from "./driven-screen.ts";
import { about, asks, started } from "./events.ts";

test("a story is added, edited, raised, blocked, closed and reopened from its menu", async () => {
  const { app, project, emit, press, type, status, frame } = await cockpit([story("S-001")]);
  app.suspend = (work) => work();
  app.host.editFile = async (path) => writeFileSync(path, readFileSync(path, "utf8").replace("  - ", "  - It adds up"));
  const after = (keys, said) => type(...keys) && expect.poll(status).toContain(said);

  await after("MaTotals\r", "Added S-002");
  await after("Me", "Changed S-002: acceptance");
  await after("M+", "S-002 is 1 of 2 in todo");
  await after("MbNo data\r", "S-002 is blocked");
  expect(project.story("S-002")).toMatchObject({ acceptance: ["It adds up"], priority: 1, blocked_reason: "No data" });
  press("M", "c", "enter");
  expect(project.story("S-002").status).toBe("blocked");
  await after("Mcy", "S-002 is closed");
  emit({ type: "loop.state", state: "waiting", reason: "1 story waits for a person" });
  expect(status()).toContain("S-002 is closed");
  expect(frame()).toMatch(/0\/1 landed.*CLOSED 1/s);
  await after("Mu", "S-002 is back in todo");
});

test("the menu offers what applies, fits 80×24, and asks before it spends", async () => {
  const { app, loop, press, frame } = await cockpit([
    story("S-001", { status: "in_progress" }),
    story("S-002", { status: "uat" }),
  ]);
  const offered = () => app.get().menu.choices.map(({ key }) => key);
  press("M");
  expect(offered()).toEqual(expect.arrayContaining([..."e+-nbco"]));
  expect(frame()).toMatch(/Edit the story.*Add a story/s);
  press("esc", "j", "M");
  expect(offered().filter((key) => "+bcr".includes(key))).toEqual(["r"]);
  press("d", "enter");
  await app.link.send({ type: "pause" });
  expect(loop.received("consult")).toEqual([]);
});

test("at 80×24 the empty panes give way to an approval", async () => {
  const { emit, frame } = await cockpit([story("S-001")]);
  emit(about("S-001", started()));
  expect(frame()).toContain("No todo list");
  emit(about("S-001", asks("1", { command: "ls" })));
  expect(frame()).not.toContain("No todo list");
  expect(
    frame()
      .split("\n")
      .findIndex((line) => line.includes("Allow")),
  ).toBeGreaterThan(14);
});
