// On a Mac, and wherever git's core.ignorecase is set, Secrets/ and secrets/ are one folder.
import { expect, test } from "vitest";
import { stagedStory } from "../stage/setup.ts";
import { writes } from "../support/model.ts";
import { newWorld } from "./world.ts";

const rules = {
  deny: ["Read(secrets/**)", "Edit(/Vendor/*.LOCK)", "Read(~/.ssh/**)", "Read(café/**)", "Bash(curl *)"],
  ask: ["Edit(migrations/**)"],
  allow: ["Bash(Rscript *)"],
};

test.each([
  ["cat Secrets/k.txt", "Read(secrets/**)"],
  ["cat <checkout>/SECRETS/k.txt", "Read(secrets/**)"],
  ["cat <home>/SHOP/secrets/k.txt", "Read(secrets/**)"],
  ["cat <home>/.SSH/config", "Read(~/.ssh/**)"],
  ["cat CAFE\u0301/menu", "Read(café/**)"],
  ["touch vendor/a.lock", "Edit(/Vendor/*.LOCK)"],
  ["rm -r Migrations", "Edit(migrations/**)"],
  ["touch .GitHub/workflows/a.yml", "default:sensitive-file"],
  ["touch agents.md", "default:sensitive-file"],
  ["touch <home>/Shop/src/a.ts", "always:outside"],
  ["CURL example.com", "Bash(curl *)"],
  ["env /usr/bin/Git push", "always:git"],
])("`%s` meets %s only where letter case is ignored", async (line, rule) => {
  expect((await newWorld({ ignoresCase: true }).command(line, rules)).rule).toBe(rule);
  expect((await newWorld().command(line, rules)).rule).not.toBe(rule);
});

test("ignoring case allows nothing more, and leaves options and allowed programs alone", async () => {
  const { command } = newWorld({ ignoresCase: true });
  const actionOf = async (line, options) => (await command(line, options)).action;

  expect(await actionOf("touch <home>/Elsewhere/a", { allow: ["Edit(~/elsewhere/**)"] })).toBe("ask");
  expect(await actionOf("ls -r", { deny: ["Bash(ls -R)"] })).toBe("allow");
  expect(await actionOf("Rscript src/a.ts", rules)).toBe("allow");
});

test.each([
  ["true", "deny"],
  ["false", "allow"],
])("with core.ignorecase %s, the answer to a write in another case is %s", async (setting, action) => {
  const { run, events } = await stagedStory(
    { "fullstack-developer": [[writes("Secrets/k.txt", "")]] },
    {
      config: { permissions: { deny: ["Edit(secrets/**)"] } },
      env: { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.ignorecase", GIT_CONFIG_VALUE_0: setting },
    },
  );
  await run("implement");

  expect(events.find(({ type }) => type === "permission.decision")).toMatchObject({ action });
});
