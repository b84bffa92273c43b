// Lets a script written with our tools' names drive the real Claude Code.
import { resolve } from "node:path";
import { textOf, toolResultsOf } from "../../src/clients/demo/model-server.ts";
import { JOBS } from "../../src/workflow/delegation.ts";
import { claudeNameOf } from "../../src/workflow/tool.ts";
import { reportOf } from "../../src/workflow/verdict.ts";

const withFilePath = ({ path, ...rest }, cwd) => ({ file_path: resolve(cwd, path ?? ""), ...rest });
const same = (input) => input;

const INPUTS = {
  read_file: withFilePath,
  write_file: withFilePath,
  edit_file: withFilePath,
  list_files: (input) => ({ pattern: "**/*", ...input }),
  search_files: (input) => ({ output_mode: "content", ...input }),
  run_command: same,
  todo_write: ({ todos }) => ({ todos: todos.map((todo) => ({ activeForm: todo.content, ...todo })) }),
  explore_codebase: ({ task }) => ({ subagent_type: "explore", description: "Explore the code", prompt: task }),
  delegate: ({ role, task, topic }) => ({ subagent_type: role, description: topic ?? "A task", prompt: task }),
  ...Object.fromEntries(
    Object.keys(JOBS)
      .filter((job) => job !== "explore_codebase")
      .map((job) => [job, ({ task }) => ({ subagent_type: job, description: "A task", prompt: task })]),
  ),
  web_search: same,
  web_fetch: same,
  submit_verdict: same,
};

/** Undefined for a request from any other client. */
export const claudeSession = ({ headers }) => headers["x-claude-code-session-id"];
export const claudeSubagent = ({ headers }) => headers["x-claude-code-agent-id"];

export const asksClaudeSearch = (request) => claudeSession(request) && request.body.tools?.[0]?.name === "web_search";

export function asksClaudeSummary({ body }) {
  const last = body.messages.findLast(({ role }) => role === "user");
  return textOf(last.content).includes("Your task is to create a detailed summary");
}

/** Claude Code may ask once more after it has taken a verdict. That is no step of the script. */
export function followsClaudeVerdict({ body }) {
  const position = body.messages.findLastIndex(({ role }) => role === "assistant");
  const content = body.messages[position]?.content;
  const verdict = Array.isArray(content) && content.find(({ name }) => name === claudeNameOf("submit_verdict"));
  const later = body.messages.slice(position + 1).filter(({ role }) => role === "user");
  const accepted = verdict && toolResultsOf(later).some(({ id, isError }) => id === verdict.id && !isError);
  return Boolean(accepted) && later.every((message) => textOf(message.content).trim() === "");
}

export function inClaudeDialect(reply, request) {
  const verdict = reply.calls?.find(({ tool }) => tool === "submit_verdict");
  // A sub-agent has no verdict tool: its last words are its answer.
  if (verdict && claudeSubagent(request)) return { ...reply, calls: [], text: reportOf(verdict.input) };

  const prompt = [request.body.system ?? "", ...request.body.messages.map(({ content }) => content)].map(textOf);
  const cwd = /working directory: (.+)/i.exec(prompt.join("\n"))?.[1] ?? "/";
  const calls = reply.calls?.map(({ tool, input }) =>
    tool in INPUTS ? { tool: claudeNameOf(tool), input: INPUTS[tool](input, cwd) } : { tool, input },
  );
  return { ...reply, calls };
}
