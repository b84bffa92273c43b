// An MCP server for tests, on the official SDK. Its first argument is the folder of packages.
const { appendFileSync, readFileSync, writeFileSync } = require("node:fs");
const sdk = (path) => require(`${process.argv[2]}/@modelcontextprotocol/sdk/dist/cjs/${path}.js`);
const { CallToolRequestSchema, ListToolsRequestSchema } = sdk("types");

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
let count = 0;

const TOOLS = {
  count: () => text(++count),
  "read.variable": ({ name }) => text(`${name}=${process.env[name]}`),
  write: ({ path }) => text(writeFileSync(path, "written") ?? "done"),
  get: async ({ url }) => text(await (await fetch(url)).text()),
  picture: ({ path }) => ({ content: [{ type: "image", mimeType: "image/png", data: readFileSync(path, "base64") }] }),
  flood: () => text("word ".repeat(50_000)),
  hang: () => new Promise(() => {}),
  die() {
    console.error("out of cheese");
    process.exit(3);
  },
};

if (process.env.PIDS) appendFileSync(process.env.PIDS, `${process.pid}\n`);
console.log("A banner, which is no message");
const server = new (sdk("server/index").Server)(
  { name: "kit", version: "1" },
  { capabilities: { tools: {} }, instructions: "Count before you write." },
);
server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const tools = Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: "object" } }));
  return params?.cursor ? { tools: tools.slice(3) } : { tools: tools.slice(0, 3), nextCursor: "more" };
});
server.setRequestHandler(CallToolRequestSchema, ({ params }) => TOOLS[params.name](params.arguments));
server.connect(new (sdk("server/stdio").StdioServerTransport)());
