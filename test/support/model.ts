// A scripted model on loopback, for the SDK and the real Claude Code alike.
//
// A script maps "role" or "role S-001" (which wins) to a list of runs; the last run repeats. A run is a step or an array
// of steps, and a step is one response:
//
//   "fullstack-developer": [[fails(529), writes("a.js", "v1"), runs("npm test")], blocks("Which table?")]
//
// A run that is out of steps gives its role's default verdict after a tool call, and otherwise repeats its last step.
// A step is plain data, so spreading sets `text`, `thinking`, `stop_reason`, `usage` (input, output, cacheRead,
// cacheWrite) or `delay` (ms a chunk): `{ ...completes(), usage: { output: 1e6 } }`. A step may also be an async function
// of the request that returns steps, or nothing to go on to the next. The key "summary" lists the answers to requests for
// a compaction summary.
import { onTestFinished } from "vitest";
import {
  eventsFor,
  sendError,
  sendEvent,
  startModelServer,
  toolResultsOf,
} from "../../src/clients/demo/model-server.ts";
import { ROLES } from "../../src/workflow/role.ts";
import {
  asksClaudeSearch,
  asksClaudeSummary,
  claudeSession,
  claudeSubagent,
  followsClaudeVerdict,
  inClaudeDialect,
} from "./claude-dialect.ts";

export const calls = (tool, input = {}) => ({ calls: [{ tool, input }] });
export const together = (...steps) => ({ calls: steps.flatMap((step) => step.calls) });
export const says = (text) => ({ text });
export const writes = (path, content) => calls("write_file", { path, content });
/** The provider's own web search, which finds one page that holds `text`. Without `text` it has not run yet. */
export function searches(query, text?) {
  const id = `srvtoolu_${query.replace(/\W/g, "")}`;
  const page = { type: "web_search_result", url: "https://docs.example/", title: query, encrypted_content: text };
  const found = text ? [{ type: "web_search_tool_result", tool_use_id: id, content: [page] }] : [];
  return { served: [{ type: "server_tool_use", id, name: "web_search", input: { query } }, ...found] };
}
export const runs = (command) => calls("run_command", { command });

const verdict = (fields) => calls("submit_verdict", fields);
export const completes = (fields = {}) => verdict({ verdict: "complete", summary: "Did the work.", ...fields });
export const blocks = (reason, fields = {}) =>
  verdict({ verdict: "blocked", summary: "Cannot go on.", blocked_reason: reason, ...fields });
export const approves = (fields = {}) => verdict({ verdict: "approved", summary: "Looks right.", ...fields });
export const rejects = (feedback, fields = {}) =>
  verdict({ verdict: "rejected", summary: "Needs changes.", feedback, ...fields });

const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/** An HTTP error. With status 200, an error event in the middle of a stream. */
export function fails(status, { headers = {}, type = ERROR_TYPES[status] ?? "api_error", message = "Scripted" } = {}) {
  if (status === 200) {
    return breaksOff((response) => {
      sendEvent(response, { type: "error", error: { type, message } });
      response.end();
    });
  }
  const fault = (response) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    sendError(response, status, type, message);
  };
  return { status, fault };
}

/** Resets the connection in the middle of a response, or with `cleanly` just ends it there. */
export const cuts = ({ cleanly = false } = {}) =>
  breaksOff((response) => (cleanly ? response.end() : response.write("\n", () => response.destroy())));

/** Goes silent in the middle of a response, or before its headers. */
export const stalls = ({ beforeHeaders = false } = {}) => (beforeHeaders ? { fault() {} } : breaksOff(() => {}));

/** `step` as another server would send it: with more `headers`, and each event as `change` leaves it, if it does. */
export const altered = (step, { headers = {}, change = (event) => event }) => ({
  ...step,
  fault(response, request, reply) {
    response.writeHead(200, { "content-type": "text/event-stream", ...headers });
    for (const event of [...eventsFor(request, reply)].flatMap((each) => change(each) ?? []))
      sendEvent(response, event);
    response.end();
  },
});

function breaksOff(finish) {
  return {
    text: "Let me start by",
    fault(response, request, reply) {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const event of [...eventsFor(request, reply)].slice(0, -3)) sendEvent(response, event);
      finish(response);
    },
  };
}

export async function scriptedModel(script = {}) {
  const requests = [];
  const started = [];
  const conversations = new Map();
  let summaries = 0;

  function startRun({ role, story, brief }) {
    const key = `${role} ${story}` in script ? `${role} ${story}` : role;
    const earlier = started.filter((run) => run.key === key).length;
    const steps = nth(script[key] ?? [], earlier) ?? unscripted(role, story);
    started.push({ key, role, story, brief, steps: [steps].flat(Number.POSITIVE_INFINITY) });
    return started.at(-1);
  }

  /** Both clients name each conversation in a header, so a retry or a restart after compaction is no new run. */
  function runOf(request) {
    const session = claudeSession(request) ?? request.headers["x-session-id"];
    const id = claudeSubagent(request) ?? session;
    // Claude Code's WebSearch makes a request of its own, which the key "search" scripts.
    if (asksClaudeSearch(request)) return startRun({ ...request, role: "search" });
    if (conversations.has(id)) return conversations.get(id);
    // Claude Code may be started afresh to get past provider trouble.
    const latest = started.findLast(({ role, story }) => role === request.role && story === request.story);
    const goesOn = claudeSession(request) && latest?.reply?.status > 403;
    conversations.set(id, goesOn ? latest : startRun(request));
    return conversations.get(id);
  }

  async function replyTo(request, run) {
    if (request.isSummary) {
      const step = nth(script.summary ?? [], summaries++) ?? says("<summary>The work so far.</summary>");
      return typeof step === "function" ? step(request) : step;
    }
    if (claudeSession(request) && followsClaudeVerdict(request)) return says("Done.");
    run.reply = await nextReply(run, request);
    return run.reply;
  }

  const server = await startModelServer(async (incoming) => {
    const run = runOf(incoming);
    const isSummary = claudeSession(incoming) ? asksClaudeSummary(incoming) : !incoming.body.tools?.length;
    const request = { ...incoming, role: run.role, story: run.story, isSummary };
    requests.push(request);
    const scripted = await replyTo(request, run);
    const reply = claudeSession(request) ? inClaudeDialect(scripted, request) : scripted;
    return reply.fault ? (response) => reply.fault(response, request, reply) : reply;
  });
  onTestFinished(server.close);

  const of = (list, role, story) =>
    list.filter((each) => (!role || each.role === role) && (!story || each.story === story));
  return {
    url: server.url,
    /** The first user message of each run. */
    briefs: (role, story?) => of(started, role, story).map(({ brief }) => brief),
    /** Each is `{ role, story, headers, body, brief, isSummary }`. */
    requests: (role?, story?) => of(requests, role, story),
    toolResults(role, story?) {
      const shown = of(requests, role, story).flatMap(({ body }) => toolResultsOf(body.messages));
      return [...new Map(shown.map(({ id, ...result }) => [id, result])).values()];
    },
  };
}

async function nextReply(run, request) {
  const afterToolCall = run.reply?.calls?.every(({ tool }) => tool !== "submit_verdict");
  if (run.steps.length === 0) run.steps.push((!afterToolCall && run.last) || defaultVerdict(run.role));
  run.last = run.steps.at(-1);
  for (;;) {
    const step = run.steps.shift() ?? defaultVerdict(run.role);
    if (typeof step !== "function") return step;
    const result = await step(request);
    // A side effect may return anything, such as the output of git.
    run.steps.unshift(...[result].flat(Number.POSITIVE_INFINITY).filter(isStep));
  }
}

const isStep = (value) =>
  typeof value === "function" ||
  ["calls", "served", "text", "thinking", "fault", "stop_reason"].some((key) => value?.[key] !== undefined);
const nth = (list, index) => list[Math.min(index, list.length - 1)];
const defaultVerdict = (role) => (ROLES[role] === "judgement" ? approves() : completes());
const unscripted = (role, story) => (role === "fullstack-developer" ? writes(`${story}.txt`, `${story}\n`) : []);
