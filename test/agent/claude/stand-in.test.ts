// Faults that the real Claude Code cannot be made to show.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { processInfo } from "../../../src/process/processes.ts";
import { recordingHost } from "../../support/host.ts";
import { finishRun, startRun } from "./setup.ts";

const VERDICT = { verdict: "complete", summary: "Café 語" };
const RESULT = { type: "result", is_error: false, terminal_reason: "completed", structured_output: VERDICT };
const READY = { type: "control_response", response: { subtype: "success", request_id: "initialize" } };

const prints = (message) => `printf '%s\\n' '${JSON.stringify(message)}'`;
/** Answers the opening request, reads the brief, and then runs `lines`. */
const standIn = (...lines) => ["#!/bin/sh", "read -r line", prints(READY), "read -r line", ...lines].join("\n");
const isRunning = ({ worktree }) => processInfo(Number(readFileSync(join(worktree, "pid"), "utf8"))) !== undefined;

test.each([
  ["never exits", ["echo $$ > pid", prints(RESULT), "exec sleep 50"]],
  ["exits while a child holds its output", ["setsid sleep 50 &", "echo $! > pid", prints(RESULT)]],
])("the result of a CLI that %s is kept, and nothing is left running", async (_, lines) => {
  const { result, request } = await finishRun([], { standIn: standIn(...lines) });

  expect(result).toEqual({ kind: "verdict", verdict: VERDICT });
  expect(isRunning(request)).toBe(false);
});

test("a silent CLI gives no sign of life, and is ended when the host aborts", async () => {
  const { result, host, request } = await startRun([], {
    standIn: standIn("echo $$ > pid", prints({ type: "last" }), "exec sleep 50"),
  });
  await expect.poll(() => host.transcript.at(-1)?.message.type).toBe("last");
  const signs = host.signsOfLife;
  host.abort();

  await expect(result).rejects.toThrow("aborted by the test");
  expect([signs > 0, host.signsOfLife, isRunning(request)]).toEqual([true, signs, false]);
});

test("lines and characters split across writes are whole, and what we do not know is ignored", async () => {
  const noise = `Warning: not JSON\n{"type":"novel"}\nnull\n{"type":"assistant"}\n{"type":"system","subtype":"novel"}\n`;
  const dribble = `
    const bytes = Buffer.from(${JSON.stringify(noise + JSON.stringify(RESULT))});
    const next = (at) => at < bytes.length && process.stdout.write(bytes.subarray(at, at + 1), () => setTimeout(next, 1, at + 1));
    next(0);`;
  const { result } = await finishRun([], { standIn: standIn("node ~/dribble.js"), home: { "dribble.js": dribble } });

  expect(result).toEqual({ kind: "verdict", verdict: VERDICT });
});

test("a CLI that keeps crashing is unavailable, with its last words", async () => {
  const { result, host } = await finishRun([], { standIn: "#!/bin/sh\necho out of memory >&2\nexit 134\n" });

  expect(result).toEqual({ kind: "unavailable", reason: expect.stringMatching(/out of memory.*claude doctor/) });
  expect(host.waits).toHaveLength(2);
});

test("a verdict in a failed result is no verdict, and a provider that never answers is given up", async () => {
  const failed = { ...RESULT, subtype: "success", is_error: true, terminal_reason: "api_error" };
  const { result, host } = await finishRun([], { standIn: standIn(prints(failed)), fallback: ["spare-model"] });

  expect(result).toEqual({ kind: "unavailable", reason: expect.stringContaining("ANTHROPIC_BASE_URL") });
  expect(host.waits).toHaveLength(4);
});

test("a CLI that refuses our hooks, or runs a tool past them, is not used", async () => {
  const refusal = { ...READY, response: { ...READY.response, subtype: "error", error: "no hooks" } };
  const unasked = { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "1", content: "ran" }] } };
  const refusing = await finishRun([], { standIn: `#!/bin/sh\n${prints(refusal)}\ncat > heard\n` });
  const ignoring = await finishRun([], { standIn: standIn(prints(unasked), prints(RESULT)) });

  expect(refusing.result).toEqual({ kind: "unavailable", reason: expect.stringMatching(/no hooks.*claude update/) });
  expect(readFileSync(join(refusing.request.worktree, "heard"), "utf8")).not.toContain("Make it work");
  expect(ignoring.result).toEqual({ kind: "unavailable", reason: expect.stringContaining("without asking") });
});

test("an ask that passed no hook is judged, a withdrawn one is dropped, and an unknown request is refused", async () => {
  const request = (request_id, fields) => prints({ type: "control_request", request_id, request: fields });
  const ask = (id) => request(id, { subtype: "can_use_tool", tool_name: "WebFetch", input: { url: id } });
  const authorize = ({ input }, withdrawn) =>
    input.url === "answered"
      ? { allowed: false, message: "No." }
      : new Promise((_, reject) => withdrawn.addEventListener("abort", reject));
  const cancel = prints({ type: "control_cancel_request", request_id: "withdrawn" });
  const lines = [ask("withdrawn"), cancel, ask("answered"), "read -r line", request("novel", { subtype: "novel" })];
  const { result, host } = await finishRun([], {
    host: recordingHost({ authorize }),
    standIn: standIn(...lines, "read -r line", prints(RESULT)),
  });

  expect(result.kind).toBe("verdict");
  expect(host.transcript.flatMap(({ from, message }) => (from === "host" && message.response) || [])).toMatchObject([
    { request_id: "answered", response: { behavior: "deny", message: "No." } },
    { request_id: "novel", subtype: "error" },
  ]);
});
