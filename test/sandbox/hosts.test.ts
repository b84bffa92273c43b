// The deciding function alone: nothing here resolves a name or makes a connection.
import { describe, expect, it } from "vitest";
import { hostOf, matchesHost, routeTo } from "../../src/process/sandbox/hosts.ts";
import { readPackageConfig } from "../../src/process/sandbox/package-config.ts";
import { UserFolders } from "../../src/process/sandbox/user-folders.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

const target = (host, port = 443) => ({ host, port, isTunnel: port !== 80 });
const route = (host, { addresses = ["192.0.2.1"], allowed = true, env = {}, port = 443 } = {}) =>
  routeTo(target(host, port), { allows: async () => allowed, lookup: async () => addresses, env });

describe("the way to a host", () => {
  it.each([
    "127.0.0.1",
    "127.8.8.8",
    "0.0.0.0",
    "::1",
    "::",
    "::ffff:127.0.0.1",
    "169.254.1.1",
    "::ffff:a9fe:101",
    "fe80::1",
  ])(
    "is closed for an allowed name that resolves to %s, also beside a good address or behind a proxy",
    async (address) => {
      expect(await route("cdn.test", { addresses: [address] })).toEqual({ refused: "local" });
      const env = { HTTPS_PROXY: "proxy.test:8080" };
      expect(await route("cdn.test", { addresses: ["192.0.2.1", address], env })).toEqual({ refused: "local" });
    },
  );

  it.each(["localhost", "LOCALHOST.", "app.localhost", "2130706433", "0x7f.1", "[::1]", "[::ffff:127.0.0.1]"])(
    "is closed for %s, without an ask",
    async (written) => {
      const host = hostOf(new URL(`http://${written}`));
      expect(await route(host, { allowed: false })).toEqual({ refused: "local" });
    },
  );

  it("leads to the addresses that were examined, a company's private ones too", async () => {
    expect(await route("npm.test", { addresses: ["10.1.2.3"] })).toEqual({ addresses: ["10.1.2.3"] });
    expect(await route("npm.test", { addresses: [] })).toEqual({ refused: "unknown" });
  });

  it("takes no look-up of a name that is not allowed", async () => {
    const looked = [];
    const rules = { allows: async () => false, lookup: async (host) => [looked.push(host)], env: {} };
    expect(await routeTo(target("data.test"), rules)).toEqual({ refused: "not allowed" });
    expect(looked).toEqual([]);
  });

  it.each([
    [{ HTTPS_PROXY: "http://a.test:1", HTTP_PROXY: "http://b.test:1" }, 443, "a.test:1"],
    [{ HTTPS_PROXY: "http://a.test:1", http_proxy: "b.test:1" }, 80, "b.test:1"],
    [{ ALL_PROXY: "http://a.test:1", NO_PROXY: "op.test,npm.shop.test:80" }, 443, "a.test:1"],
    [{ HTTPS_PROXY: "http://a.test:1", NO_PROXY: "x, .shop.test" }, 443, undefined],
    [{ HTTPS_PROXY: "http://a.test:1", no_proxy: "*" }, 443, undefined],
  ])("obeys the user's proxy in %j", async (env, port, proxy) => {
    expect((await route("npm.shop.test", { env, port })).proxy?.host).toBe(proxy);
  });

  it("leaves a name that only the proxy can resolve to the proxy, and a range in NO_PROXY to itself", async () => {
    const env = { HTTPS_PROXY: "http://a.test:1", NO_PROXY: "10.0.0.0/8" };
    expect(await route("npm.test", { addresses: [], env })).toHaveProperty("proxy");
    expect(await route("10.1.2.3", { env })).toEqual({ addresses: ["10.1.2.3"] });
  });
});

it.each([
  ["Shop.test", "shop.test", true],
  ["shop.test", "a.shop.test", false],
  ["*.shop.test", "a.b.shop.test", true],
  ["*.shop.test", "workshop.test", false],
  ["shop.test:443", "shop.test", true],
  ["shop.test:22", "shop.test", false],
])("the entry %s and the host %s: %s", (pattern, host, matches) => {
  expect(matchesHost(pattern, target(host))).toBe(matches);
});

it("the user's package configuration gives its registries and its proxy, and is copied without logins", () => {
  const [home, checkout] = [temporaryFolder(), temporaryFolder()];
  writeFiles(home, {
    ".npmrc":
      "@shop:registry=https://npm.test/auth/\n//npm.test/:_password=private\nhttps-proxy=http://me:private@proxy.test:8080\n; registry=https://old.test\n",
    ".yarnrc.yml": 'npmRegistryServer: "https://yarn.test"\nnpmAuthToken: private\n',
    ".cargo/config.toml": '[registries.shop]\nindex = "sparse+https://cargo.test/"\ntoken = "private"\n',
    ".config/pip/pip.conf": "[global]\nindex-url = https://me:private@pip.test/simple\ncert = /etc/shop.pem\n",
    ".m2/settings.xml":
      '<settings xmlns="http://schema.test/">\n<servers><server>\n<password>private</password></server></servers>\n<mirrors><mirror><url>https://maven.test/</url></mirror></mirrors></settings>',
  });
  writeFiles(checkout, { ".npmrc": "registry=https://project.test/\n" });
  const env = { HOME: home, GOPROXY: "https://go.test,direct" };
  const { registries, proxies, files, certificates } = readPackageConfig(new UserFolders(env), checkout, env);

  const hosts = registries.map(hostOf).filter((host) => host.endsWith(".test"));
  expect(hosts.sort()).toEqual(["cargo", "go", "maven", "npm", "pip", "project", "yarn"].map((name) => `${name}.test`));
  expect(proxies.all_proxy).toBe("http://me:private@proxy.test:8080");
  expect(certificates).toContain("/etc/shop.pem");
  expect(Object.keys(files)).toHaveLength(5);
  expect(JSON.stringify(files)).not.toMatch(/private|proxy/);
});
