import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { checkClaude, claudeLogin } from "../../../src/agent/claude/install.ts";
import { programOnPath } from "../../../src/base/files.ts";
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

  expect(programOnPath("claude", PATH)).toBe(join(root, "real/claude"));
  expect(programOnPath("claude", relative(".", join(root, "real")))).toBeUndefined();
  expect(programOnPath("claude")).toBeUndefined();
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

const saying = (version, status = `echo '{"loggedIn":true}'`) =>
  checkClaude(
    claudeOptions({ standIn: `#!/bin/sh\nif [ "$1" = --version ]; then echo "${version}"; else ${status}; fi\n` }),
    temporaryFolder(),
  );

test.each(["2.1.247", "2.1.99", "1.9.300"])(
  "Claude Code %s is refused for its age, whatever else fails",
  async (old) => {
    const refusal = { exit: 1, message: expect.stringMatching(`${old} .* too old.*2.1.248.*claude update`) };

    await expect(saying(`${old} (Claude Code)`)).rejects.toMatchObject(refusal);
    await expect(saying(`${old} (Claude Code)`, "exit 1")).rejects.toMatchObject(refusal);
  },
);

test.each(["2.1.248", "2.1.1000", "2.10.0", "3.0.0"])("Claude Code %s is used", async (version) => {
  expect(await saying(`wrapper 1.0.0\n${version} (Claude Code)`)).toEqual({ version, billing: "API key" });
});

test("the real Claude Code's version is read, and a wrapper that hides it is warned of", async () => {
  expect((await checkClaude(claudeOptions(), temporaryFolder())).version).toMatch(/^2\.\d+\.\d+$/);
  expect((await saying("Company wrapper")).notice).toContain("names no version");
});
