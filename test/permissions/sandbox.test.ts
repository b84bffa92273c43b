import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { hostCall } from "../../src/permissions/web-rules.ts";
import { temporaryFolder } from "../support/environment.ts";
import { newWorld } from "./world.ts";

const confined = (fields = {}) =>
  newWorld({ kind: "node", sandbox: { tmp: temporaryFolder(), hasOwnTmp: true, guardsNetwork: true, ...fields } });

describe("inside a working sandbox", () => {
  it.each([
    "node -e 'console.log(1)'",
    "python3 - <<< 'print(1)'",
    "frobnicate src/a.ts | wc -l",
    "npx cowsay hello",
    "npm test > /tmp/out.log; tail /tmp/out.log",
    "mkdir /tmp/try && cd /tmp/try && node probe.js",
    "npm install left-pad",
    "pip install requests",
    "cargo add serde",
    "curl https://example.com/data.json",
  ])("%s needs no approval, which it does without", async (line) => {
    expect(await confined().command(line)).toMatchObject({ action: "allow", rule: "default:sandboxed" });
    expect((await newWorld({ kind: "node" }).command(line)).action).toBe("ask");
  });

  it.each([
    ["cat .env", "ask", "default:env-file"],
    ["frobnicate .env", "ask", "default:env-file"],
    ["node -e 'console.log(1)' > .github/workflows/ci.yml", "ask", "default:sensitive-file"],
    ["npm publish", "ask", "default:publishing"],
    ["npm run deploy", "ask", "default:shipping"],
    ["frobnicate deploy", "ask", "default:unlisted"],
    ["npx vercel --prod", "ask", "default:publishing"],
    ["terraform plan", "ask", "default:unlisted"],
    ["docker push shop", "ask", "default:unlisted"],
    ["cat <home>/notes.txt", "ask", "default:outside"],
    ["$PROGRAM push", "ask", "default:unclear"],
    ["git commit -m x", "deny", "always:git"],
    ["node -e 1 > CHANGELOG.md", "deny", "always:protected"],
    ["touch <checkout>/new.txt", "deny", "always:outside"],
  ])("%s still gets %s by %s", async (line, action, rule) => {
    expect(await confined().command(line)).toMatchObject({ action, rule });
  });

  it("the user's own rules hold", async () => {
    const { command } = confined();
    expect((await command("node -e 1", { ask: ["Bash(node *)"] })).action).toBe("ask");
    expect((await command("frobnicate src/a.ts", { deny: ["Read(src/**)"] })).action).toBe("deny");
  });

  it("what the sandbox does not bound is still asked about", async () => {
    const { command } = confined({ hasOwnTmp: false, guardsNetwork: false });
    expect((await command("touch /tmp/x")).rule).toBe("default:outside");
    expect((await command("curl https://example.com")).rule).toBe("default:network");
  });

  it("file tools, which run outside, may use the commands' temporary folder and not the machine's", async () => {
    const { file, sandbox } = confined();
    expect((await file("write_file", join(sandbox.tmp, "probe.js"))).action).toBe("allow");
    expect((await file("write_file", "/tmp/probe.js")).action).toBe("ask");
  });

  it("a new host is asked about by name, and a rule for its domain decides", async () => {
    const { tool, input } = hostCall("cdn.test");
    const judged = (rules?) => confined().call(tool, input, rules);
    expect(await judged()).toMatchObject({
      action: "ask",
      reason: expect.stringContaining("cdn.test"),
      suggestions: ["Network(domain:cdn.test)"],
    });
    expect((await judged({ allow: ["Network(domain:cdn.test)"] })).action).toBe("allow");
    expect((await judged({ allow: ["WebFetch", "Bash"] })).action).toBe("ask");
    expect((await judged({ deny: ["WebFetch(domain:*.test)"] })).action).toBe("deny");
  });
});
