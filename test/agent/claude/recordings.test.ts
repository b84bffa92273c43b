import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { faultOfResult } from "../../../src/agent/claude/faults.ts";
import { Narrator } from "../../../src/agent/claude/narrator.ts";
import { parseMessage } from "../../../src/agent/claude/protocol.ts";
import { costOf } from "../../../src/workflow/cost.ts";
import { TEST_DATA } from "../../support/environment.ts";
import { recordingHost } from "../../support/host.ts";
import { jsonLines } from "../../support/project.ts";

const FOLDER = join(TEST_DATA ?? "", "claude-transcripts");

function replay(file) {
  const lines = jsonLines(readFileSync(join(FOLDER, file), "utf8")).flatMap(({ from, message }) =>
    from === "cli" ? message : [],
  );
  const messages = lines.flatMap((line) => parseMessage(line) ?? []);
  const host = recordingHost();
  const narrator = new Narrator(host, "/project", 6000);
  for (const message of messages) narrator.read(message);
  return { lines, messages, host };
}

const ofType = (list, type) => list.filter((each) => each.type === type);

describe.skipIf(!TEST_DATA)("recordings of the real Claude Code", () => {
  test.each(TEST_DATA ? readdirSync(FOLDER) : [])("%s: every call ends, and the cost is Claude Code's own", (file) => {
    const { lines, messages, host } = replay(file);

    const calls = ofType(lines, "assistant").flatMap(({ message }) => ofType(message.content, "tool_use"));
    const ids = (list) => list.map(({ id }) => id).sort();
    expect(ids(host.eventsOf("tool.start"))).toEqual(ids(calls));
    expect(ids(host.eventsOf("tool.end"))).toEqual(ids(calls));
    expect(ofType(messages, "control_request").filter(({ request }) => request)).toHaveLength(
      ofType(lines, "control_request").length,
    );
    const cost = host.spent.reduce((sum, { model, usage }) => sum + costOf(model, usage, {}).cost, 0);
    expect(cost).toBeCloseTo(ofType(lines, "result").at(-1).total_cost_usd, 8);
  });

  test("streamed text is shown once", () => {
    const { host } = replay("partial-messages.jsonl");

    expect(host.eventsOf("agent.text").map(({ text }) => text)).toEqual(["Read", "ing.", "It says", " hello."]);
    expect(host.eventsOf("tool.start")).toMatchObject([{ tool: "read_file", input: { path: "a.txt" } }]);
  });

  test.each([
    ["rate-limit.jsonl", "limit"],
    ["not-logged-in.jsonl", "fatal"],
  ])("%s is a fault of the kind %s", (file, kind) => {
    const { messages } = replay(file);
    const { error } = ofType(messages, "assistant").at(-1);

    expect(faultOfResult(messages.at(-1), { error, reached: false }).kind).toBe(kind);
  });
});
