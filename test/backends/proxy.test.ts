// A company's network, as a proxy on loopback that wants a login and notes where each request is bound.
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { run } from "../agent/api/harness.ts";
import { discordWebhook } from "../support/discord.ts";
import { completes, fails, scriptedModel } from "../support/model.ts";
import { newProject, story } from "../support/project.ts";

const LOGIN = "someone:a-long-password";

/** It passes plain requests on, and refuses every tunnel. */
async function startProxy() {
  const seen = [];
  const server = createServer((request, response) => {
    const { method, headers } = request;
    if (headers["proxy-authorization"] !== `Basic ${btoa(LOGIN)}`) return response.writeHead(407).end();
    seen.push(new URL(request.url).host);
    const answer = (upstream) => upstream.pipe(response.writeHead(upstream.statusCode, upstream.headers));
    request.pipe(forward(request.url, { method, headers, agent: false }, answer).on("error", () => response.destroy()));
  });
  server.on("connect", (request, socket) => {
    seen.push(`tunnel to ${request.url}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { seen, host, url: `http://${LOGIN}@${host}` };
}

const hostOf = ({ url }) => new URL(url).host;

test("the model's requests and Discord's go through the proxy", async () => {
  const [proxy, discord, model] = await Promise.all([startProxy(), discordWebhook(), scriptedModel()]);
  const project = newProject({ stories: [story("S-001")] });
  const env = { HTTP_PROXY: proxy.url, RALPH_DISCORD_WEBHOOK: discord.url };

  const { exitCode, all } = await project.run("--ci --step", { model, env });

  expect(exitCode, all).toBe(0);
  expect(discord.messages).not.toEqual([]);
  expect(proxy.seen.filter((host) => host === hostOf(model))).toHaveLength(model.requests().length);
  expect(proxy.seen.filter((host) => host === hostOf(discord))).toHaveLength(discord.requests);
});

test("a host in NO_PROXY is reached directly", async () => {
  const proxy = await startProxy();
  vi.stubEnv("http_proxy", proxy.url);
  vi.stubEnv("NO_PROXY", "example.com,127.0.0.1");

  expect([(await run([completes()])).result.kind, proxy.seen]).toEqual(["verdict", []]);
});

test("https goes through HTTPS_PROXY, and a refusal there blames the proxy", async () => {
  const [proxy, model] = await Promise.all([startProxy(), scriptedModel()]);
  vi.stubEnv("HTTPS_PROXY", proxy.url);

  const { result } = await run([], { baseUrl: `https://${hostOf(model)}` });

  expect(new Set(proxy.seen)).toEqual(new Set([`tunnel to ${hostOf(model)}`]));
  expect(result.reason).toMatch(/Proxy response \(403\).*HTTPS_PROXY/);
});

test("a proxy that wants a login, or has no usable address, is named without its password", async () => {
  const proxy = await startProxy();
  for (const address of [`http://someone:wrong-password@${proxy.host}`, `${LOGIN}@${proxy.host}`, "http://"]) {
    vi.stubEnv("HTTP_PROXY", address);
    const { result } = await run([completes()]);

    expect(result).toEqual({ kind: "unavailable", reason: expect.stringMatching(/407|no usable address/) });
    expect(result.reason).toContain("HTTPS_PROXY");
    expect(result.reason).not.toContain("-password");
  }
});

test.each([
  ["a blocked region", fails(403, { type: "forbidden", message: "Request not allowed" })],
  ["a firewall's page", { fault: (response) => response.writeHead(403).end("<h1>Blocked</h1>") }],
])("the 403 of %s is not put down to the key alone", async (_, fault) => {
  expect((await run([fault])).result.reason).toMatch(/^The network or a gateway refused.*HTTPS_PROXY/);
});
