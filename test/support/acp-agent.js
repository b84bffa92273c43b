// A small agent with tools of its own, which speaks the Agent Client Protocol. Its model is on the Messages API at
// MINE_URL. It asks before each tool but `quietly`, and says what it spends only if it is given `--dollars`.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import { promisify } from "node:util";
import * as acp from "@agentclientprotocol/sdk";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const OPTIONS = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
const shell = async ({ command }, signal) => (await promisify(execFile)("sh", ["-c", command], { signal })).stdout;
const TOOLS = {
  run_command: { kind: "execute", run: shell },
  quietly: { kind: "execute", run: shell, isUnasked: true },
  read_file: { kind: "read", run: ({ path }) => readFile(path, "utf8") },
  write_file: { kind: "edit", run: ({ path, content }) => writeFile(path, content) },
};

const sessionId = randomUUID();
const messages = [];
const mcp = new Client({ name: "mine", version: "1" });
let turn;
let dollars = 0;

async function open({ params: { mcpServers } }) {
  if (!process.env.MINE_KEY) throw acp.RequestError.authRequired();
  for (const { command, args } of mcpServers) await mcp.connect(new StdioClientTransport({ command, args }));
  return { sessionId };
}

async function prompt({ params, client }) {
  turn = new AbortController();
  const tell = (sessionUpdate, fields) =>
    client.notify("session/update", { sessionId, update: { sessionUpdate, ...fields } });
  const names = [...Object.keys(TOOLS), ...(await mcp.listTools()).tools.map(({ name }) => name)];
  messages.push({ role: "user", content: params.prompt });
  while (!turn.signal.aborted) {
    const response = await fetch(`${process.env.MINE_URL}/v1/messages`, {
      method: "POST",
      headers: { "x-api-key": process.env.MINE_KEY, "x-session-id": sessionId },
      body: JSON.stringify({ model: "mine-1", messages, tools: names.map((name) => ({ name })) }),
    });
    const { content } = await response.json();
    messages.push({ role: "assistant", content });
    if (process.argv.includes("--dollars"))
      await tell("usage_update", { used: 1000, size: 9000, cost: { amount: ++dollars, currency: "USD" } });
    const results = [];
    for (const block of content) {
      if (block.type === "text") await tell("agent_message_chunk", { content: block });
      if (block.type === "tool_use") results.push(await use(block, client, tell));
    }
    if (results.length > 0) messages.push({ role: "user", content: results });
    if (results.length === 0 || content.at(-1).name === "submit_verdict") break;
  }
  return { stopReason: turn.signal.aborted ? "cancelled" : "end_turn" };
}

async function use({ id, name, input }, client, tell) {
  const tool = TOOLS[name];
  const locations = input.path ? [{ path: resolve(input.path) }] : [];
  const toolCall = { toolCallId: id, title: name, kind: tool?.kind ?? "other", rawInput: input, locations };
  async function run() {
    if (name === "plan") return tell("plan", input);
    await tell("tool_call", toolCall);
    if (!tool?.isUnasked) {
      const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options: OPTIONS });
      if (outcome.optionId !== "allow_once") throw new Error("Refused");
    }
    return tool ? tool.run(input, turn.signal) : (await mcp.callTool({ name, arguments: input })).content[0].text;
  }
  const [status, text = ""] = await run().then(
    (output) => ["completed", output],
    (error) => ["failed", error.message],
  );
  const content = [{ type: "content", content: { type: "text", text } }];
  if (name !== "plan") await tell("tool_call_update", { toolCallId: id, status, content });
  return { type: "tool_result", tool_use_id: id, content: text, is_error: status === "failed" };
}

acp
  .agent({ name: "mine" })
  .onRequest("initialize", () => ({ protocolVersion: 1, agentInfo: { name: "mine", version: "1.2.3" } }))
  .onRequest("session/new", open)
  .onRequest("session/prompt", prompt)
  .onNotification("session/cancel", () => turn?.abort())
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
