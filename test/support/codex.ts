// The real Codex, behind a proxy that turns its Responses API into the scripted model's Messages API.
import { randomUUID } from "node:crypto";
import { sendEvent } from "../../src/clients/demo/model-server.ts";
import { installed, proxy } from "./agents.ts";
import { writeFiles } from "./environment.ts";
import { putOnPath } from "./programs.ts";

export const CODEX_KEY = "codex-dummy-key-for-tests-0123456789";

/** `setUp` writes the user's config.toml, with `top` before its tables and `tables` after them. */
export const CODEX = {
  program: installed(".bin/codex"),
  async setUp({ env }, model, { top = "", tables = "" } = {}) {
    putOnPath(env, { codex: this.program });
    const config = `${top}
model_provider = "scripted"
analytics.enabled = false
otel.metrics_exporter = "none"
[model_providers.scripted]
name = "Scripted"
base_url = "${await proxy(model, RESPONSES_API)}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
${tables}`;
    writeFiles(env.HOME, { ".codex/config.toml": config });
    return { SCRIPTED_KEY: CODEX_KEY };
  },
};

const RESPONSES_API = {
  prefix: "",
  read({ model, instructions, input, tools = [], reasoning }, { headers }) {
    const offered = [...tools, ...input.flatMap((item) => item.tools ?? [])];
    const told = input.filter(({ role }) => role === "developer").flatMap(({ content = [] }) => content);
    const body = {
      model,
      reasoning,
      system: [instructions, ...told.map(({ text }) => text)].join("\n"),
      tools: offered.flatMap((tool) => tool.tools ?? { name: tool.type, ...tool }),
      messages: input.flatMap(messageOf),
    };
    return { body, session: headers["thread-id"] };
  },
  write(response, _body, { thinking, text, calls = [], usage }) {
    const id = () => `item_${randomUUID()}`;
    const items = [
      thinking && { type: "reasoning", id: id(), summary: [{ type: "summary_text", text: thinking }] },
      text && { type: "message", id: id(), role: "assistant", content: [{ type: "output_text", text }] },
      ...calls.map(({ id: call_id, tool, input }) =>
        // A script names one of Codex's own tools as "codex.NAME".
        tool === "codex.exec" || tool === "codex.apply_patch"
          ? { type: "custom_tool_call", call_id, name: tool.slice(6), input: input.text }
          : {
              type: "function_call",
              call_id,
              ...(tool.startsWith("codex.") ? { name: tool.slice(6) } : { name: tool, namespace: "ralph" }),
              arguments: JSON.stringify(input),
            },
      ),
    ].filter(Boolean);
    const send = (type, fields) => sendEvent(response, { type: `response.${type}`, ...fields });
    response.writeHead(200, { "content-type": "text/event-stream" });
    send("created", { response: { id: "response" } });
    for (const item of items) {
      if (item.summary) {
        send("output_item.added", { item: { ...item, summary: [] } });
        send("reasoning_summary_text.delta", { delta: thinking, summary_index: 0 });
      } else if (item.content) {
        send("output_item.added", { item: { ...item, content: [] } });
        send("output_text.delta", { delta: text });
      }
      send("output_item.done", { item });
    }
    const prompt = usage.input + usage.cacheRead + usage.cacheWrite;
    const counts = {
      input_tokens: prompt,
      input_tokens_details: { cached_tokens: usage.cacheRead },
      output_tokens: usage.output,
      total_tokens: prompt + usage.output,
    };
    send("completed", { response: { id: "response", usage: counts } });
    response.end();
  },
  error: (error) => ({ error }),
};

function messageOf({ type, role, content, call_id: id, name, output }) {
  if (type === "message") return role === "developer" ? [] : { role, content: content.map(blockOf) };
  if (type?.endsWith("_call")) return { role: "assistant", content: [{ type: "tool_use", id, name }] };
  if (!type?.endsWith("_call_output")) return [];
  const blocks = typeof output === "string" ? [{ type: "text", text: output }] : output.map(blockOf);
  const isError = /^(Error|unsupported call): /.test(blocks[0]?.text);
  return { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: blocks, is_error: isError }] };
}

const blockOf = ({ text, image_url: url }) => (url ? { type: "image", source: { url } } : { type: "text", text });
