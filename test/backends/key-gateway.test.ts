// The gateway that holds an added agent's key, before a provider that repeats what it is sent.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { diagnosis } from "../../src/agent/acp/custom-faults.ts";
import { openKeyGateway } from "../../src/agent/acp/key-gateway.ts";

const KEY = "dummy-$&-key-0123456789";

async function provider(answer = (_request, response) => response.end("fine")) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, requests, origin: `http://127.0.0.1:${server.address().port}` };
}

async function gatewayTo({ origin }) {
  const gateway = await openKeyGateway({ url: `${origin}/v1/`, variable: "URL" }, { KEY });
  onTestFinished(gateway.close);
  return { ...gateway, url: gateway.variables.URL, standIn: gateway.variables.KEY };
}

test("the key takes the stand-in's place in a header that signs in, and nowhere else", async () => {
  const real = await provider();
  const { url, standIn } = await gatewayTo(real);

  const headers = { authorization: `Bearer ${standIn}`, "x-request-id": standIn };
  await fetch(`${url}/chat/${standIn}?key=${standIn}`, { method: "POST", headers, body: standIn });

  expect(real.requests).toMatchObject([
    {
      url: `/v1/chat/${standIn}?key=${standIn}`,
      headers: { authorization: `Bearer ${KEY}`, "x-request-id": standIn },
      body: standIn,
    },
  ]);
});

test("a refusal keeps its status and its wait, and does not quote the key", async () => {
  const real = await provider(({ headers }, response) => {
    response.writeHead(429, { "retry-after": "7", "content-encoding": "gzip", "x-refused": headers["x-api-key"] });
    response.end(gzipSync(`Too many for ${headers["x-api-key"]}`));
  });
  const { url, standIn } = await gatewayTo(real);

  const answer = await fetch(url, { headers: { "x-api-key": standIn } });

  expect([answer.status, await answer.text()]).toEqual([429, `Too many for ${standIn}`]);
  expect(Object.fromEntries(answer.headers)).toMatchObject({ "retry-after": "7", "x-refused": standIn });
});

test("an answer arrives while it is still being written", async () => {
  const real = await provider((_request, response) => response.write("first"));
  const { url } = await gatewayTo(real);

  const { value } = await (await fetch(url)).body.getReader().read();

  expect(Buffer.from(value).toString()).toBe("first");
});

test("neither a redirect nor a request's own address takes the key to another host", async () => {
  const other = await provider();
  const real = await provider((_request, response) => response.writeHead(307, { location: other.origin }).end());
  const { port, standIn } = await gatewayTo(real);

  for (const path of ["/", `${other.origin}/`, `${other.origin.replace("http:", "")}/`]) {
    const headers = { "x-api-key": standIn, host: new URL(other.origin).host };
    const [answer] = await once(request({ host: "127.0.0.1", port, path, headers }).end(), "response");
    expect(answer.resume().statusCode).toBe(307);
  }

  expect([real.requests.length, other.requests.length]).toEqual([3, 0]);
});

test("a provider that is down is named", async () => {
  const real = await provider();
  const { url } = await gatewayTo(real);
  real.server.close();

  const answer = await fetch(url);

  expect([answer.status, await answer.text()]).toEqual([502, expect.stringContaining(`${real.origin} could not be`)]);
});

const faulted = (kind) => ({ kind: "fault", fault: { kind, message: "It failed." } });
const CRASHED = { kind: "crash", reason: "exit code 1" };

test("a provider that is down is waited for only if it has answered in some run", async () => {
  const real = await provider();
  const [earlier, later] = [await gatewayTo(real), await gatewayTo(real)];
  await fetch(earlier.url);
  real.server.close().closeAllConnections();
  await fetch(later.url);
  const diagnose = diagnosis("mine");
  const message = expect.stringMatching(/could not be reached: .*ECONNREFUSED.*`provider\.url`/);

  expect(diagnose(faulted("outage"), later.traffic)).toMatchObject({ fault: { kind: "unreachable", message } });
  expect(diagnose(CRASHED, later.traffic)).toEqual({ kind: "crash", reason: message });
  expect(diagnose(CRASHED, earlier.traffic)).toEqual(CRASHED);
  expect(diagnose(faulted("outage"), later.traffic)).toMatchObject({ fault: { kind: "outage", message } });
});

test("a failure points to `variable` if no request came, and to `url` after a 404", async () => {
  const { url, traffic } = await gatewayTo(await provider());
  const told = (end) => JSON.stringify(diagnosis("mine")(end, traffic));

  expect(told(CRASHED)).toMatch(/`variable`.*exit code 1/);
  expect(told(faulted("fatal"))).toMatch(/It failed.*`variable`/);
  await fetch(url);
  expect(told(faulted("fatal"))).toBe(JSON.stringify(faulted("fatal")));
  expect(told(faulted("model"))).toContain("`backends.mine.provider.url`");
});
