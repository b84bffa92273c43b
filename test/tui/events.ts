// Events as a loop would write them.
import { NO_USAGE } from "../../src/workflow/cost.ts";

export const SESSION = {
  pid: 1,
  project: "shop",
  base: "main",
  mode: "screen",
  backend: "api",
  billing: "API key",
  socket: "",
  setup: "npm ci",
  checks: ["npm test"],
  limits: { attempts: 4, maxMessages: 40, storyCost: 25, runCost: 200 },
};

export const event = (body) => ({ v: 1, ts: new Date().toISOString(), ...body });
export const about = (story, ...bodies) => bodies.flat().map((body) => ({ story, ...body }));

export const started = (stage = "implement", role = "fullstack-developer", attempt = 1) => ({
  type: "stage.start",
  stage,
  role,
  model: "claude-sonnet-5",
  attempt,
  storyCost: 0,
});

export const ended = (verdict, stage = "implement") => ({
  type: "stage.end",
  stage,
  role: "fullstack-developer",
  result: verdict.verdict,
  verdict,
  cost: 0.12,
  usage: NO_USAGE,
  ms: 61_000,
});

export const text = (words, more = {}) => ({ type: "agent.text", text: words, ...more });

let calls = 0;

export function call(tool, input, { output = "", ok = true, id = `call-${++calls}`, ...more } = {}) {
  return [
    { type: "tool.start", id, tool, input, ...more },
    { type: "tool.end", id, ok, output, ms: 2100, ...more },
  ];
}

export const asks = (id, input, more = {}) => ({
  type: "permission.ask",
  id,
  role: "fullstack-developer",
  tool: "run_command",
  input,
  rule: "inline code",
  reason: "It runs code that no rule covers.",
  suggestions: ["Bash(node -e *)"],
  ...more,
});

/** One finished call for each number, which takes one line of the stream. */
export const numbered = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, index) => call("read_file", { path: `file-${from + index}.js` })).flat();
