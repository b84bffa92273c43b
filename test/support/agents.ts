// The real Gemini CLI and OpenCode, each behind a proxy that lets a script written with our tools' names drive it.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { eventsFor, sendEvent, textOf, toolResultsOf } from "../../src/clients/demo/model-server.ts";
import { usageOf } from "../../src/workflow/cost.ts";
import { DUMMY_KEY, writeFiles } from "./environment.ts";
import { putOnPath } from "./programs.ts";

export const GEMINI_KEY = "gemini-dummy-key-for-tests-0123456789";

export function installed(path) {
  const folder = process.env.RALPH_TEST_PROGRAMS;
  return [folder && join(folder, "agents/node_modules", path)].find((file) => file && existsSync(file));
}

/** Each has its program, if that is installed, and `setUp`, which returns the variables that lead it to a scripted model. */
export const GEMINI = {
  program: installed(".bin/gemini"),
  async setUp({ env }, model, settings = {}) {
    putOnPath(env, { gemini: this.program });
    const own = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      model: { name: "gemini-2.5-pro" },
    };
    writeFiles(env.HOME, { ".gemini/settings.json": JSON.stringify({ ...own, ...settings }) });
    return { GEMINI_API_KEY: GEMINI_KEY, GOOGLE_GEMINI_BASE_URL: await proxy(model, GEMINI_API) };
  },
};

export const OPENCODE = {
  program: installed(`opencode-${process.platform}-${process.arch}/bin/opencode`),
  /** `options` are those of its provider. */
  async setUp({ env }, model, { options = {}, ...settings } = {}) {
    putOnPath(env, { opencode: this.program });
    const baseURL = `${await proxy(model, MESSAGES_API)}/v1`;
    const own = {
      model: "anthropic/claude-sonnet-4-6",
      agent: { title: { disable: true } },
      provider: { anthropic: { options: { baseURL, ...options } } },
    };
    writeFiles(env.HOME, { ".config/opencode/opencode.json": JSON.stringify({ ...own, ...settings }) });
    return { ANTHROPIC_API_KEY: DUMMY_KEY, OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" };
  },
};

const MESSAGES_API = {
  prefix: "ralph_",
  read: (body, { headers }) => ({ body, session: headers["x-session-affinity"] ?? headers["x-session-id"] }),
  write(response, body, reply) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsFor({ body }, reply)) sendEvent(response, event);
    response.end();
  },
  error: (error) => ({ type: "error", error }),
};

const GEMINI_API = {
  prefix: "mcp_ralph_",
  read({ contents, systemInstruction, tools = [] }, { url }) {
    const messages = contents.map(({ role, parts }) => ({
      role: role === "model" ? "assistant" : "user",
      content: parts.map(blockOf),
    }));
    const body = {
      model: /models\/([^:]+)/.exec(url)[1],
      system: systemInstruction?.parts.map(({ text }) => text).join("\n"),
      tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
      messages,
    };
    // It names its conversation nowhere, but each has a folder of its own.
    return { body, session: /temporary directory is: (.*)/.exec(textOf(messages[0].content))?.[1] };
  },
  write(response, _body, { thinking, text, calls = [], usage }) {
    const parts = [
      ...(thinking ? [{ text: thinking, thought: true }] : []),
      ...(text ? [{ text }] : []),
      ...calls.map(({ id, tool, input }) => ({ functionCall: { id, name: tool, args: input } })),
    ];
    const usageMetadata = {
      promptTokenCount: usage.input + usage.cacheRead + usage.cacheWrite,
      cachedContentTokenCount: usage.cacheRead,
      candidatesTokenCount: usage.output,
    };
    const candidates = [{ content: { role: "model", parts }, finishReason: "STOP" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`);
  },
  /** Left to choose its model, it first has a small one rate the task. That is no step of the script. */
  aside({ url }) {
    if (!url.includes(":generateContent")) return undefined;
    const text = JSON.stringify({ complexity_reasoning: "Hard.", complexity_score: 90 });
    return {
      candidates: [{ content: { role: "model", parts: [{ text }] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1 },
    };
  },
  error: ({ message }, code) => ({ error: { code, message } }),
};

function blockOf({ text, functionCall: call, functionResponse: result, inlineData }) {
  if (call) return { type: "tool_use", id: call.id, name: call.name, input: call.args };
  if (inlineData) return { type: "image", source: { media_type: inlineData.mimeType, data: inlineData.data } };
  if (!result) return { type: "text", text };
  const { output, error } = result.response;
  const content = (output ?? error ?? "").replace(/^<untrusted_context>\n|\n<\/untrusted_context>$/g, "");
  return {
    type: "tool_result",
    tool_use_id: result.id,
    content,
    is_error: Boolean(error) || /^MCP tool .* reported tool error/.test(content),
  };
}

/** Starts a server that speaks `api`, and has the scripted model answer. Returns its address. */
export async function proxy(model, api) {
  const server = createServer(async (incoming, response) => {
    const { body, session } = api.read(await json(incoming), incoming);
    const aside = api.aside?.(incoming);
    if (aside) return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(aside));
    const offered = (body.tools ?? []).map(({ name }) => name);
    const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
    // An agent asks once more after its verdict. That is no step of the script.
    const isOver = ({ text }) => text.startsWith("Received. Your run is over");
    if (toolResultsOf(body.messages.slice(-1)).some(isOver)) return api.write(response, body, { text: "Done.", usage });

    const answer = await fetch(`${model.url}/v1/messages`, {
      method: "POST",
      headers: { "x-session-id": session, "x-api-key": incoming.headers["x-api-key"] ?? "" },
      body: JSON.stringify({ ...body, stream: false }),
    }).catch(() => undefined);
    const message = await answer?.json().catch(() => undefined);
    if (!message) return response.destroy();
    if (!answer.ok) {
      const headers = [...answer.headers].filter(([name]) => /^(content-type|retry-after|x-)/.test(name));
      response.writeHead(answer.status, Object.fromEntries(headers));
      return response.end(JSON.stringify(api.error(message.error, answer.status)));
    }
    const of = (kind) => message.content.filter(({ type }) => type === kind);
    const spelled = (name) => (offered.includes(api.prefix + name) ? api.prefix + name : name);
    api.write(response, body, {
      thinking: of("thinking")[0]?.thinking,
      text: of("text")[0]?.text,
      calls: of("tool_use").map(({ id, name, input }) => ({ id, tool: spelled(name), input })),
      stop_reason: message.stop_reason,
      usage: usageOf(message.usage),
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
