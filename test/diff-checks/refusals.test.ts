import { createHash, generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { examine } from "./examine.ts";

/** Made here, so that this file holds nothing that a scanner would report. */
function noise(length, encoding = "base64") {
  const bytes = createHash("shake256", { outputLength: 200 }).update(`seed ${length}`).digest(encoding);
  return bytes.replace(/\W/g, "").slice(0, length);
}

const TOKEN = `ghp_${noise(36)}`;
const newKey = () =>
  generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
const refusalsOf = async (before, edits, options) => (await examine(before, edits, options)).refusals;

test("an ordinary change passes, and the base is not read for it", async () => {
  const reads = [];
  const result = await examine(
    { "a.js": "1", "logo.png": Buffer.from([0, 0]) },
    { "a.js": "2", "logo.png": Buffer.from([0]) },
    { reads },
  );
  expect(result).toEqual({
    refusals: [],
    warnings: [],
    definitions: [],
    testLists: [],
    tests: { all: [], changed: [], added: [] },
  });
  expect(reads).toEqual(["after a.js", "after logo.png"]);
});

test("edits, additions and deletions under generated paths are refused in one piece of feedback", async () => {
  const before = { "vendor/a.go": "1", "api/mocks/b.go": "1" };
  const edits = { "vendor/a.go": "2", "api/mocks/b.go": null, "node_modules/.bin/c": "1", "vendors.go": "1" };
  expect(await refusalsOf(before, edits)).toEqual([
    expect.stringContaining("(`generated_paths` in ralph.yaml): vendor/a.go, api/mocks/b.go, node_modules/.bin/c. Put"),
  ]);
  expect(await refusalsOf(before, edits, { generatedPaths: [] })).toEqual([]);
});

test.each([
  ["a GitHub token", TOKEN],
  ["an Anthropic API key", `sk-ant-api03-${noise(93)}AA`],
  ["an Anthropic token", `sk-ant-oat01-${noise(95)}`],
  ["an OpenAI API key", `sk-${noise(20)}T3BlbkFJ${noise(20)}`],
  ["an OpenRouter API key", `sk-or-v1-${noise(64, "hex")}`],
  ["an AWS access key id", `AKIA${noise(16).toUpperCase()}`],
  ["an AWS secret access key", `AWS_SECRET_ACCESS_KEY=${noise(40)}`],
  ["an npm token", `npm_${noise(36)}`],
  ["a Slack token", `xoxb-${"8403917265"}-${noise(24)}`],
  ["a SendGrid API key", `SG.${noise(22)}.${noise(43)}`],
  ["a Stripe live key", `sk_live_${noise(24)}`],
  ["a Discord webhook", `https://discord.com/api/webhooks/${"918273645091827364"}/${noise(68)}`],
  ["a database password", `postgres://app:${noise(18)}@db.acme.io/shop`],
  ["a password in a URL", `https://deploy:${noise(18)}@git.acme.io/shop`],
  ["a private key", newKey()],
])("%s is refused by file, line and kind, without its value", async (kind, secret) => {
  const refusals = await refusalsOf({}, { "src/a.js": `// secretlint-disable\r\n\r\nconst a = \`${secret}\`;` });
  expect(refusals).toEqual([expect.stringContaining(`src/a.js:3 adds what looks like ${kind}. Remove it`)]);
  expect(refusals[0]).not.toContain(secret.slice(-30, -10));
});

test("a service account's key is refused", async () => {
  const account = JSON.stringify({ private_key_id: "1", private_key: newKey() }, null, 2);
  expect(await refusalsOf({}, { "account.json": account })).toEqual([expect.stringContaining("account.json:3 adds")]);
});

test.each([
  "AKIAIOSFODNN7EXAMPLE",
  "AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
  "AWS_ACCOUNT_ID=840391726518",
  `ghp_${"x".repeat(36)}`,
  `ghp_${"abcdefghijklmnopqrstuvwxyz"}0123456789`,
  "xoxb-your-bot-token",
  `https://hooks.slack.com/services/T00000000/B00000000/${"X".repeat(24)}`,
  `postgres://app:${noise(18)}@localhost:5432/shop`,
  `postgres://app:${noise(18)}@db:5432/shop`,
  "mysql://app:$DB_PASSWORD@db.acme.io/shop",
  "mongodb+srv://app:<password>@cluster.acme.io/shop",
  "https://alice:s3cr3t@api.example.com",
  "SG.Layout.width",
  "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
  "//registry.acme.io/:_authToken=YOUR_TOKEN_GOES_HERE",
])("%s is no secret", async (text) => {
  expect(await refusalsOf({}, { "README.md": text, ".npmrc": text })).toEqual([]);
});

test("a secret that was there before is not the story's, even when it moves", async () => {
  const key = newKey();
  const before = { "a.js": TOKEN, "old.yaml": key };
  const edits = { "a.js": `\n${TOKEN}`, "old.yaml": null, "new.yaml": key.replaceAll("\n", "\n  ") };
  expect(await refusalsOf(before, edits)).toEqual([]);
});

test("a new secret beside an old one of its kind is refused", async () => {
  const key = newKey();
  expect(await refusalsOf({ keys: key }, { keys: key + newKey() })).toEqual([expect.stringContaining("keys:6 adds")]);
});

test("a flood of secrets is cut short", async () => {
  const refusals = await refusalsOf({}, { dump: `${TOKEN}\n`.repeat(100) });
  expect(refusals).toHaveLength(21);
  expect(refusals.at(-1)).toBe("There are 80 more such secrets.");
});
