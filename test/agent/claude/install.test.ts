import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { claudeLogin, findClaude } from "../../../src/agent/claude/install.ts";
import { DUMMY_KEY, temporaryFolder, writeFiles } from "../../support/environment.ts";
import { claudeOptions, subscriptionLogin } from "./setup.ts";

const login = (options) => claudeLogin(claudeOptions(options), temporaryFolder());
const key = { ANTHROPIC_API_KEY: DUMMY_KEY };
const planToken = { CLAUDE_CODE_OAUTH_TOKEN: "dummy" };
const gateway = { ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_AUTH_TOKEN: "dummy" } }) };

test("claude is the first program of that name in an absolute folder of PATH", () => {
  const root = temporaryFolder();
  writeFiles(root, { "text/claude": "no program", "real/claude": "#!/bin/sh\n" });
  mkdirSync(join(root, "folder/claude"), { recursive: true });
  const PATH = ["missing", "text", "folder", "real"].map((name) => join(root, name)).join(":");

  expect(findClaude({ PATH })).toBe(join(root, "real/claude"));
  expect(findClaude({ PATH: relative(".", join(root, "real")) })).toBeUndefined();
  expect(findClaude({})).toBeUndefined();
});

test.each([
  ["a key", key, {}, "API key", undefined],
  ["a login", {}, subscriptionLogin, "subscription", undefined],
  ["a subscription's token", planToken, {}, "subscription", undefined],
  ["a key beside a login", key, subscriptionLogin, "API key", "ANTHROPIC_API_KEY"],
  [
    "a gateway's token beside a login",
    { ANTHROPIC_AUTH_TOKEN: "x" },
    subscriptionLogin,
    "API key",
    "ANTHROPIC_AUTH_TOKEN",
  ],
  ["a gateway's token in the user's settings", {}, { ...gateway, ...subscriptionLogin }, "API key", undefined],
])("who pays with %s", async (_, credentials, home, billing, warnedOf) => {
  const notice = warnedOf && expect.stringContaining(`${warnedOf} will be billed, not your Claude subscription`);

  expect(await login({ credentials, home })).toEqual({ billing, notice });
});

test.each([
  [{ credentials: {} }, /not logged in.*claude auth login/],
  [{ standIn: "#!/bin/sh\necho unknown command >&2\nexit 1\n" }, /auth status` failed: unknown command.*update/],
  [{ standIn: "not a program" }, /EACCES.*Reinstall/],
])("a Claude Code that cannot work is named with its remedy (%#)", async (options, message) => {
  await expect(login(options)).rejects.toMatchObject({ exit: 1, message: expect.stringMatching(message) });
});
