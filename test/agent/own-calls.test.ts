import { expect, test } from "vitest";
import { merged, translated } from "../../src/agent/acp/own-calls.ts";

const WORKTREE = "/home/me/S-001";
const at = (...names) => names.map((name) => ({ path: `${WORKTREE}/${name}` }));
/** What the policy would judge after these messages about one call. */
function judged(...messages) {
  const call = translated(messages.reduce(merged, undefined), WORKTREE);
  return (call.acts ?? [call]).map(({ tool, input, cwd }) =>
    [tool, input.command ?? input.path ?? input.url, cwd].join(" ").trim(),
  );
}

test.each([
  [
    "a command in words",
    [{ kind: "execute", rawInput: { command: ["sh", "-c", "a; b"] } }],
    ["run_command 'sh' '-c' 'a; b'"],
  ],
  [
    "a command whose folder came before the ask",
    [
      { kind: "execute", rawInput: { workdir: "/etc" } },
      { kind: "other", rawInput: { command: "ls" } },
    ],
    ["run_command ls /etc"],
  ],
  [
    "a command that is only a title",
    [{ kind: "execute", title: "git push" }],
    ["agent_execute", "run_command git push"],
  ],
  [
    "an edit of every file that it names",
    [
      {
        kind: "edit",
        locations: at("a.js"),
        content: [{ type: "diff", path: "/etc/hosts" }],
        rawInput: { path: "a.js" },
      },
    ],
    ["edit_file a.js", "edit_file /etc/hosts"],
  ],
  ["a move", [{ kind: "move", locations: at("a b", "c") }], ["run_command rm -r -- 'a b' 'c'"]],
  ["a fetch", [{ kind: "fetch", rawInput: { url: "https://docs.example/" } }], ["web_fetch https://docs.example/"]],
  ["an edit without a path", [{ kind: "edit", title: "Tidy up" }], ["agent_edit"]],
  [
    "a tool of its own that has the name of one of ours",
    [{ title: "read_file", rawInput: "a.js" }],
    ["agent_read_file"],
  ],
])("the policy is shown %s", (_, messages, expected) => {
  expect(judged(...messages)).toEqual(expected);
});
