import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { newWorld } from "./world.ts";

const table = readFileSync(new URL("command-lines.txt", import.meta.url), "utf8");
const sections = table
  .split(/^(?=\[\w+ \w+\]$)/m)
  .slice(1)
  .map((section) => {
    const [heading, ...lines] = section.trim().split("\n");
    const [kind, action] = heading.slice(1, -1).split(" ");
    return { kind, action, lines: lines.map((line) => line.replaceAll("⏎", "\n")) };
  });

test("the table is read whole", () => {
  expect(sections).toHaveLength(15);
  expect(sections.flatMap(({ lines }) => lines).length).toBeGreaterThan(450);
});

const labelled = (label) => sections.filter(({ action }) => action === label);

test.each(sections)("$kind projects: the lines labelled $action get it", async ({ kind, action, lines }) => {
  const world = newWorld({ kind });
  const wrong = [];
  for (const line of lines) {
    const decision = await world.command(line);
    if (decision.action !== action) wrong.push(`${line} → ${decision.action}: ${decision.reason}`);
  }
  expect(wrong).toEqual([]);
});

test.each(labelled("ask"))(
  "$kind projects: an ask suggests rules that allow that line and no other",
  async ({ kind, lines }) => {
    const world = newWorld({ kind });
    const suggested = new Map();
    for (const line of lines) suggested.set(line, (await world.command(line)).suggestions);

    for (const [line, allow] of suggested) {
      expect.soft((await world.command(line, { allow })).action, `${line} with ${allow}`).toBe("allow");
      expect.soft(allow.join(), line).not.toMatch(/(?<!\\)\*|[\uE000-\uE002]/);
      // A rule for a file rightly allows every command that uses that file.
      const allowOthers = [...suggested.values()]
        .flat()
        .filter((rule) => rule.startsWith("Bash") && !allow.includes(rule));
      expect.soft((await world.command(line, { allow: allowOthers })).action, line).toBe("ask");
    }
  },
);

test.each(labelled("deny"))(
  "$kind projects: no allow rule or trusted command lifts a deny",
  async ({ kind, lines }) => {
    const world = newWorld({ kind, storyCommands: lines, commands: { checks: lines } });
    for (const line of lines) {
      const allow = ["Bash", "Edit", "Read", "Edit(//**)", `Bash(${line})`];
      expect.soft(await world.command(line, { allow }), line).toMatchObject({ action: "deny", suggestions: [] });
    }
  },
);
