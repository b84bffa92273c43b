// Runs the api back end on the real SDK, against a scripted model.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { apiBackend } from "../../../src/agent/api/backend.ts";
import { textOf } from "../../../src/clients/demo/model-server.ts";
import { childEnvironment } from "../../../src/process/environment.ts";
import { Shell } from "../../../src/process/shell.ts";
import { DEFAULT_MODELS } from "../../../src/workflow/models.ts";
import { cleanEnvironment, DUMMY_KEY } from "../../support/environment.ts";
import { recordingHost, runRequest } from "../../support/host.ts";
import { scriptedModel } from "../../support/model.ts";

export const ENGINEER = "fullstack-developer";

/** `steps` is the one run of the request's role; `script` is for the others. What is not named here goes to the request. */
export async function prepare(steps, options = {}) {
  const { script, host: overrides, limits, context, fallback = [], apiKey = DUMMY_KEY, baseUrl, ...fields } = options;
  const request = runRequest(fields);
  const model = await scriptedModel({ [request.role.name]: [steps], ...script });
  const host = recordingHost(overrides);
  const config = {
    models: { ...DEFAULT_MODELS, fallback },
    api: { keyEnv: "MY_KEY" },
    maxResponseTokens: 64_000,
    limits: { request: 30_000, command: 30_000, ...limits },
    context: { maxMessages: 40, minTokens: 0, maxToolOutput: 6000, maxFileOutput: 6000, ...context },
  };
  const shell = new Shell(childEnvironment(cleanEnvironment(), "MY_KEY"));
  const backend = apiBackend({ apiKey, baseUrl: baseUrl ?? model.url, shell, config });
  return {
    request,
    model,
    host,
    shell,
    start: () => backend.run(request, host),
    read: (path) => readFileSync(join(request.worktree, path), "utf8"),
    results: () => model.toolResults(request.role.name),
    texts: () => model.toolResults(request.role.name).map(({ text }) => text),
    bodies: () => model.requests(request.role.name).map(({ body }) => body),
    /** The text of the newest message in the last request. */
    lastTold: () => textOf(model.requests(request.role.name).at(-1).body.messages.at(-1).content),
  };
}

export async function run(steps, options = {}) {
  const prepared = await prepare(steps, options);
  return { ...prepared, result: await prepared.start() };
}

/** The file that a truncated text names. */
export const savedWhole = (text) => readFileSync(/the whole is in (\S+)/.exec(text)[1], "utf8");

/** The ids of calls whose result does not open the next message, and of results without a call. */
export function unpaired({ messages }) {
  const blocks = (index) => (Array.isArray(messages[index]?.content) ? messages[index].content : []);
  return [undefined, ...messages].flatMap((_, next) => {
    const called = blocks(next - 1).flatMap((block) => (block.type === "tool_use" ? block.id : []));
    const strays = blocks(next).flatMap(({ tool_use_id: id }) => (id && !called.includes(id) ? id : []));
    return [...called.filter((id, index) => blocks(next)[index]?.tool_use_id !== id), ...strays];
  });
}
