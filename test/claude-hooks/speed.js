// Times each hook against a bare start of node. The runs alternate, so that a busy machine slows both alike.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROUNDS = 25;
const EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
const executable = fileURLToPath(new URL("../../bin/ralph-tui.js", import.meta.url));

const project = mkdtempSync(join(tmpdir(), "ralph-speed-"));
const transcript = join(project, "claude.jsonl");
writeFileSync(join(project, "backlog.yaml"), "stories: []\n");
const call = { session_id: "one", transcript_path: transcript, tool_name: "Bash", tool_input: { command: "ls" } };

function time(args, input) {
  const start = performance.now();
  execFileSync(process.execPath, args, { cwd: project, env: {}, input });
  return performance.now() - start;
}

function timeHook(event, id) {
  const message = { id, model: "a-model", usage: { output_tokens: 9 }, content: [{ type: "text", text: "Looking." }] };
  appendFileSync(transcript, `${JSON.stringify({ type: "assistant", message })}\n`);
  return time([executable, "hook", event], JSON.stringify({ ...call, prompt: "Go on" }));
}

const rounds = Array.from({ length: ROUNDS }, (_, round) => [
  time(["-e", "0"]),
  ...EVENTS.map((event) => timeHook(event, `${event}-${round}`)),
]);
rmSync(project, { recursive: true });

const median = (column) => rounds.map((round) => round[column]).sort((a, b) => a - b)[Math.floor(ROUNDS / 2)];
for (const [column, name] of ["node -e 0", ...EVENTS].entries()) {
  console.log(`${name.padEnd(18)}${median(column).toFixed(1)} ms  ${(median(column) / median(0)).toFixed(2)}x`);
}
