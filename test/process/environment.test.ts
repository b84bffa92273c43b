import { expect, test } from "vitest";
import { redactor } from "../../src/base/secrets.ts";
import { childEnvironment, secretVariables } from "../../src/process/environment.ts";

const inherited = (env) => Object.keys(childEnvironment(env, "KEY")).filter((name) => name in env);

test.each([
  "AWS_BEARER_TOKEN_BEDROCK",
  "ANTHROPIC_AWS_API_KEY",
  "ANTHROPIC_FOUNDRY_API_KEY",
  "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
  "ANTHROPIC_CUSTOM_HEADERS",
  "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
  "RALPH_DISCORD_TOKEN",
  "RALPH_HIVE_KEY",
  "TEMPORAL_API_KEY",
  "TEMPORAL_TLS_CLIENT_KEY_DATA",
])("%s reaches no child and no log", (name) => {
  const env = { PATH: "/bin", [name]: "a-long-secret" };

  expect(inherited(env)).toEqual(["PATH"]);
  expect(secretVariables(env, "KEY")).toContain(name);
});

test("Temporal's address reaches no child, but may stand in a log", () => {
  const env = { TEMPORAL_ADDRESS: "localhost:7233" };

  expect(inherited(env)).toEqual([]);
  expect(secretVariables(env, "KEY")).not.toContain("TEMPORAL_ADDRESS");
});

test.each([
  ["CLAUDE_CODE_USE_BEDROCK", "AWS_SECRET_ACCESS_KEY"],
  ["CLAUDE_CODE_USE_FOUNDRY", "AZURE_CLIENT_SECRET"],
  ["CLAUDE_CODE_USE_VERTEX", "CLOUDSDK_AUTH_ACCESS_TOKEN"],
])("with %s, and only then, %s is the model's key", (cloud, key) => {
  expect(inherited({ [cloud]: "1", [key]: "secret" })).toEqual([cloud]);
  expect(inherited({ [cloud]: "0", [key]: "secret" })).toEqual([cloud, key]);
});

test.each(["ABSK", "bedrock-api-key-"])("a Bedrock key that starts with %s is known by its form", (start) => {
  expect(redactor([])(`key ${start}${"QmVk".repeat(30)}= end`)).toBe("key [redacted] end");
});
