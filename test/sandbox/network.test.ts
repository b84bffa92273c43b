// Every server here is the test's own, on loopback. Names are never resolved: the sandbox is given its look-up.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { proxyServer } from "../../src/process/sandbox/proxy.ts";
import { cleanEnvironment, temporaryFolder, writeFiles } from "../support/environment.ts";
import { HAS_BUBBLEWRAP, newWorld } from "./world.ts";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** A server that answers with what it was asked. As a user's proxy, it also plays the far end of every tunnel. */
async function echoServer() {
  const seen = [];
  const server = createServer(async (incoming, response) => {
    seen.push(incoming.headers["proxy-authorization"]);
    response.end(
      `${incoming.method} ${incoming.url} ${incoming.headers.host} ${(await incoming.toArray()).join("")}`.trim(),
    );
  }).on("connect", (incoming, client) => {
    seen.push(incoming.headers["proxy-authorization"]);
    client.end(`HTTP/1.1 200 OK\r\n\r\ntunnel to ${incoming.url}`);
  });
  return { port: await listening(server), seen };
}

describe("the proxy", () => {
  it("passes requests and tunnels on to the address that was decided", async () => {
    const { port } = await echoServer();
    const proxy = await listening(proxyServer(async () => ({ addresses: ["127.0.0.1"] })));
    const posted = request({
      host: "127.0.0.1",
      port: proxy,
      method: "POST",
      path: `http://npm.test:${port}/a?b`,
      agent: false,
    });
    const [answer] = await once(posted.end("body"), "response");
    expect((await answer.toArray()).join("")).toBe(`POST /a?b npm.test:${port} body`);

    const client = connect(proxy, "127.0.0.1");
    client.write(`CONNECT npm.test:${port} HTTP/1.1\r\n\r\nGET /inside HTTP/1.0\r\nhost: h\r\n\r\n`);
    expect((await client.toArray()).join("")).toMatch(/^HTTP\/1.1 200 .*GET \/inside h$/s);
  });

  it.each([
    ["GET /no-host HTTP/1.0", { refused: "not allowed" }, "400"],
    ["CONNECT : HTTP/1.1", { refused: "not allowed" }, "400"],
    ["CONNECT a.test:443 HTTP/1.1", { refused: "not allowed" }, "403.*a.test \\(sandbox.hosts\\)"],
    ["GET http://a.test/ HTTP/1.0", { refused: "unknown" }, "502.*cannot be resolved"],
    ["CONNECT a.test:443 HTTP/1.1", { proxy: new URL("socks5://proxy.test") }, "502.*socks5"],
  ])("answers %s with an error", async (line, route, expected) => {
    const client = connect(await listening(proxyServer(async () => route)), "127.0.0.1");
    client.write(`${line}\r\n\r\n`);
    expect((await client.toArray()).join("")).toMatch(new RegExp(`^HTTP/1.1 ${expected}`, "s"));
  });
});

it("npm gives up on a refused host, and does not connect again until it is killed", async () => {
  let requests = 0;
  const proxy = await listening(
    proxyServer(
      async () => ({ refused: "not allowed" }),
      () => requests++,
    ),
  );
  // It takes more packages than npm has sockets.
  const names = Array.from({ length: 20 }, (_, index) => `pad-${index}`);
  const flags = `--no-offline --no-audit --no-update-notifier --fetch-retries=0 --maxsockets=2 --registry=https://npm.test/ --https-proxy=http://127.0.0.1:${proxy}`;
  const cwd = temporaryFolder();
  const dependencies = Object.fromEntries(names.map((name) => [name, "1.0.0"]));
  const packages = Object.fromEntries(names.map((name) => [`node_modules/${name}`, { version: "1.0.0" }]));
  writeFiles(cwd, {
    "package.json": JSON.stringify({ dependencies }),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { "": { dependencies }, ...packages } }),
  });
  const options = { cwd, env: cleanEnvironment(), extendEnv: false, reject: false, timeout: 30_000 };
  const { exitCode } = await execa("npm", ["ci", ...flags.split(" ")], options);
  expect(exitCode).toBe(1);
  expect(requests).toBeGreaterThan(0);
  expect(requests).toBeLessThanOrEqual(names.length);
});

describe.skipIf(!HAS_BUBBLEWRAP)("a command's network", () => {
  /** Sends a request by hand, and prints the last line of the answer. */
  const sends = (port, line) =>
    `exec 3<>/dev/tcp/127.0.0.1/${port} && printf '${line} HTTP/1.0\\r\\n\\r\\n' >&3 && sed -n '$p' <&3`;
  const viaProxy = (line) => sends("$(echo $HTTPS_PROXY | sed 's/.*://')", line);

  async function behindProxy(config, { env = {}, ...rest } = {}) {
    const proxy = await echoServer();
    const address = `http://me:p%40ss@127.0.0.1:${proxy.port}`;
    const variables = { HTTP_PROXY: address, HTTPS_PROXY: address, ...env };
    return {
      proxy,
      ...newWorld(temporaryFolder(), { config: { network: "registries", ...config }, env: variables, ...rest }),
    };
  }

  it("has a loopback of its own, so that two stories serve one port at once", async () => {
    const { port } = await echoServer();
    const world = newWorld(temporaryFolder(), { config: { write: ["~/met"] } });
    const serves = (story, other) =>
      world.run(
        `node -e 'require("http").createServer((_, r) => r.end("${story}")).listen(${port}, () => fs.writeFileSync(os.homedir() + "/met/${story}", ""))' &
        until [ -e ~/met/${story} -a -e ~/met/${other} ]; do sleep 0.01; done; ${sends(port, "GET /")}`,
        { story, timeout: 20_000 },
      );
    const results = await Promise.all([serves("S-1", "S-2"), serves("S-2", "S-1")]);
    expect(results.map(({ output }) => output)).toEqual(["S-1", "S-2"]);
  });

  it("does not reach the host's ports, and is told of the key", async () => {
    const { port, seen } = await echoServer();
    const { ok, hint } = await newWorld(temporaryFolder()).run(sends(port, "GET /"));
    expect({ ok, seen }).toEqual({ ok: false, seen: [] });
    expect(hint).toContain(`\`sandbox.host_ports: [${port}]\``);
  });

  it("reaches listed hosts through the user's proxy, whose login it never sees", async () => {
    const home = { ".npmrc": "registry=http://npm.shop.test/\n" };
    const { runAll, proxy } = await behindProxy({ hosts: ["*.cdn.test"] }, { home });
    const requests = ["CONNECT registry.npmjs.org:443", "GET http://npm.shop.test/pad", "CONNECT a.cdn.test:443"];
    const results = await runAll([...requests.map(viaProxy), "env"]);
    expect(results.map(({ output }) => output)).toEqual([
      "tunnel to registry.npmjs.org:443",
      "GET http://npm.shop.test/pad npm.shop.test",
      "tunnel to a.cdn.test:443",
      expect.not.stringContaining("p%40ss"),
    ]);
    expect(proxy.seen).toEqual(Array(3).fill(`Basic ${btoa("me:p@ss")}`));
  });

  it("asks once about each new host, and keeps a yes for the story", async () => {
    const { run } = await behindProxy({});
    const asked = [];
    const place = { ask: async (host) => asked.push(host) && host === "yes.test" };
    const [yes, no] = ["yes", "no"].map((name) => `(${viaProxy(`CONNECT ${name}.test:443`)}) | grep tunnel`);
    const first = await run(`${yes}; ${yes}; ${no}; ${no}`, { place });
    expect(asked).toEqual(["yes.test", "no.test"]);
    expect(first.output).toMatch(/^(tunnel to yes.test:443\n){2}\nThe sandbox .*`sandbox.hosts: \[no.test\]`/);
    expect([(await run(yes)).ok, (await run(yes, { story: "S-2" })).ok]).toEqual([true, false]);
  });

  it("with `all`, reaches any host but those that a rule denies", async () => {
    const ruleOn = (host) => (host === "denied.test" ? "deny" : undefined);
    const { runAll } = await behindProxy({ network: "all" }, { ruleOn });
    const results = await runAll(["any", "denied"].map((name) => viaProxy(`CONNECT ${name}.test:443`)));
    expect(results.map(({ output }) => output)).toEqual([
      "tunnel to any.test:443",
      expect.stringContaining("does not allow"),
    ]);
  });

  it("leaves the command's output blocking, or cargo would die of a full pipe after a download", async () => {
    const { run } = await behindProxy({});
    const flags = "grep flags /proc/self/fdinfo/2";
    const request = `(${viaProxy("CONNECT crates.io:443")}) >/dev/null`;
    const [before, after] = (await run(`${flags}; ${request}; ${request}; ${flags}`)).output.split("\n");
    expect([before, after]).toEqual([expect.stringContaining("flags"), before]);
  });

  it("is told when this machine cannot reach an allowed host", async () => {
    const { run } = newWorld(temporaryFolder(), { config: { network: "registries", hosts: ["cdn.test"] } });
    const { hint } = await run(`(${viaProxy("CONNECT cdn.test:443")}) | grep tunnel`);
    expect(hint).toContain("cdn.test is allowed, but this machine did not reach it (cdn.test cannot be resolved).");
  });

  it("reaches a registry that the user runs on this machine", async () => {
    const { port } = await echoServer();
    const { run } = await behindProxy({}, { env: { npm_config_registry: `http://localhost:${port}/` } });
    expect((await run(sends(port, "GET /pad"))).output).toMatch(/^GET \/pad/);
  });
});
