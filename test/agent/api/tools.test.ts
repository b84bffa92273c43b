import { execFileSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { cleanEnvironment, DUMMY_KEY, temporaryFolder, writeFiles } from "../../support/environment.ts";
import { role } from "../../support/host.ts";
import { calls, runs, together, writes } from "../../support/model.ts";
import { prepare, run, savedWhole, unpaired } from "./harness.ts";

const reads = (path, fields = {}) => calls("read_file", { path, ...fields });
const edits = (path, old_string, new_string, fields = {}) =>
  calls("edit_file", { path, old_string, new_string, ...fields });
const searches = (pattern, fields = {}) => calls("search_files", { pattern, ...fields });
const failure = (text) => ({ isError: true, text: expect.stringContaining(text) });

describe("a call", () => {
  test("that is denied does not run, and the agent reads why", async () => {
    const authorize = ({ tool }) =>
      tool === "write_file" ? { allowed: false, message: "Not here" } : { allowed: true };
    const { results, read, host } = await run(writes("a", "1"), { host: { authorize } });

    expect(results()).toEqual([{ isError: true, text: "Not here" }]);
    expect(() => read("a")).toThrow("ENOENT");
    expect(host.eventsOf("tool.end")[0]).toMatchObject({ ok: false, output: "Not here", ms: 0 });
  });

  test("is shown before permission is asked, and timed from when it is given", async () => {
    const operator = new EventEmitter();
    const answer = once(operator, "answer").then(() => ({ allowed: true }));
    const { start, host } = await prepare(writes("a", "1"), { host: { authorize: () => answer } });
    const running = start();
    await expect.poll(() => host.eventsOf("tool.start")).toHaveLength(1);
    const askedAt = Date.now();
    await expect.poll(() => Date.now() - askedAt).toBeGreaterThan(50);
    const allowedAt = Date.now();
    operator.emit("answer");
    await running;

    expect(host.eventsOf("tool.end")[0].ms).toBeLessThanOrEqual(Date.now() - allowedAt);
  });

  test("that is invalid, unknown or not the role's is an error and never reaches the policy", async () => {
    const step = together(calls("read_file"), reads("a\0b"), calls("teleport"), writes("a", "1"));
    const { results, host } = await run(step, { role: role("code-reviewer", ["read_file"]) });

    expect(results()).toEqual([failure("path"), failure("NUL"), failure("no tool"), failure("no tool write_file")]);
    expect(host.authorized.map(({ tool }) => tool)).toEqual(["submit_verdict"]);
  });

  test("is judged by the path that is then used", async () => {
    const { host, read } = await run(writes("link/../a", "1"));

    expect(host.authorized[0].input.path).toBe("a");
    expect(read("a")).toBe("1");
  });

  test("reaches the home folder by ~, which is how the policy reads that", async () => {
    const home = temporaryFolder();
    vi.stubEnv("HOME", home);
    const steps = [writes("~/notes/a", "1"), reads("~/notes/a"), calls("list_files", { path: "~" })];
    const { texts, read } = await run(steps);

    expect(texts()).toEqual(["Created ~/notes/a.", "1", "~/notes/"]);
    expect(readFileSync(join(home, "notes/a"), "utf8")).toBe("1");
    expect(() => read("~/notes/a")).toThrow("ENOENT");
  });

  test("sees what the calls before it in the same response did", async () => {
    const { texts, bodies } = await run(together(writes("a", "1"), reads("a"), runs("echo 2 >> a"), reads("a")));

    expect(texts()).toEqual(["Created a.", "1", "(no output)", "12\n"]);
    expect(bodies().flatMap(unpaired)).toEqual([]);
  });
});

describe("read_file", () => {
  const long = Array.from({ length: 3000 }, (_, index) => `line ${index + 1} of the file\n`).join("");

  test("pages through a long file in whole lines, losing none", async () => {
    const pages = [];
    const nextPage = ({ body }) => {
      const [, text, offset] = /^([\s\S]*?)(?:\[lines .*?(?:offset (\d+).*)?\])?$/.exec(
        body.messages.at(-1).content[0].content,
      );
      pages.push(text);
      return offset && [reads("long", { offset: Number(offset) }), nextPage];
    };
    const { texts } = await run([reads("long"), nextPage], { files: { long } });

    expect(pages.join("")).toBe(long);
    expect(Math.max(...texts().map((text) => text.length))).toBeLessThanOrEqual(6000);
  });

  test("returns up to 40 KB with a limit", async () => {
    const step = together(reads("long", { limit: 9999 }), reads("long", { offset: 2, limit: 1 }));
    const [large, small] = (await run(step, { files: { long } })).texts();

    expect(large.length).toBeGreaterThan(39_000);
    expect(large.length).toBeLessThanOrEqual(40_000);
    expect(small).toBe("line 2 of the file\n[lines 2-2 of 3000; go on with offset 3]");
  });

  test("says what is wrong with what it cannot show", async () => {
    const files = { "src/a": "1\n", binary: "a\0b", empty: "", wide: `${"😀".repeat(9000)}\nend\n` };
    const paths = ["missing", "src", "binary", "/dev/null", "empty", "wide"];
    const { results } = await run(together(reads("src/a", { offset: 5 }), ...paths.map((path) => reads(path))), {
      files,
    });

    expect(results().slice(0, 5)).toEqual(
      ["only 1 line", "does not exist", "is a folder", "not a text file", "not a regular file"].map(failure),
    );
    const [empty, { text: wide }] = results().slice(5);
    expect(empty.text).toBe("(empty file)");
    expect(wide).toMatch(/line is truncated[\s\S]*offset 2/);
    expect(wide.length).toBeLessThanOrEqual(6000);
    expect(wide.isWellFormed()).toBe(true);
  });
});

describe("edit_file", () => {
  test("replaces text literally, and keeps a file's line ends and byte order mark", async () => {
    const files = { a: "x = 1;\n", crlf: "\ufeffone\r\ntwo\r\n", twice: "a a" };
    const all = edits("twice", "a", "b", { replace_all: true });
    const { read } = await run(together(edits("a", "1", "'$&'"), edits("crlf", "one\ntwo", "1\n2"), all), { files });

    expect(["a", "crlf", "twice"].map(read)).toEqual(["x = '$&';\n", "\ufeff1\r\n2\r\n", "b b"]);
  });

  test("changes nothing when the text is missing or ambiguous, or the file is not UTF-8", async () => {
    const files = { a: "x x", latin: Buffer.from("café x", "latin1") };
    const step = together(edits("a", "y", "z"), edits("a", "x", "z"), edits("latin", "x", "z"));
    const { results, read, request } = await run(step, { files });

    expect(results()).toEqual(["is not in a", "occurs 2 times", "not UTF-8"].map(failure));
    expect(read("a")).toBe("x x");
    expect(readFileSync(join(request.worktree, "latin"))).toEqual(files.latin);
  });
});

describe("finding things", () => {
  const files = {
    ".gitignore": "deps/\n*.log\n",
    "src/café.js": "const total = 12;\n",
    "src/notes.md": "The TOTAL\n",
    "gone.js": "",
    "deps/lib/index.js": "total secret\n",
    "debug.log": "total secret\n",
    ".env": "total=secret\n",
    "src/.env.local": "total=secret\n",
  };

  test("list_files shows what is there now, and only the top of an ignored folder", async () => {
    const lists = (input) => calls("list_files", input);
    const steps = [lists({ pattern: "*.js" }), lists({ path: "src", pattern: "*.md" }), lists({ path: "deps" })];
    const { texts } = await run(together(runs("mv gone.js new.js"), ...steps), { files });

    expect(texts().slice(1)).toEqual(["new.js\nsrc/café.js", "src/notes.md", "deps/lib/"]);
  });

  test("search_files finds lines in new files too", async () => {
    const step = together(
      writes("new.js", "total--\n"),
      searches("total"),
      searches("total", { path: "src", glob: "*.md", ignore_case: true }),
      searches("[0-9]+;", { path: "src/café.js" }),
      searches("--"),
      searches("("),
    );
    const { texts, results } = await run(step, { files });

    const line = "src/café.js:1:const total = 12;";
    expect(texts().slice(1, 5)).toEqual([
      `new.js:1:total--\n${line}`,
      "src/notes.md:1:The TOTAL",
      line,
      "new.js:1:total--",
    ]);
    expect(results()[5].isError).toBe(true);
  });

  test("submodules are listed and searched at any depth, and one that is not checked out is named", async () => {
    const step = together(searches("total"), searches("total", { path: "lib" }), calls("list_files"));
    const agent = await prepare([step], { files: { "a.js": "total\n" } });
    const { worktree: cwd } = agent.request;
    writeFiles(cwd, { "lib/b.js": "total\n", "lib/.env": "total\n", "lib/deep/c.js": "total\n" });
    const script = `for at in lib/deep lib; do git -C $at init; git -C $at add .; git -C $at commit -m Start; done
      git add lib; mkdir absent; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),absent`;
    execFileSync("/bin/sh", ["-ec", script], { cwd, env: cleanEnvironment(), stdio: "pipe" });
    await agent.start();

    const inLib = "lib/b.js:1:total\nlib/deep/c.js:1:total";
    const [all, below, listed] = agent.texts();
    expect(all).toBe(`a.js:1:total\n${inLib}\n[absent/ is a submodule that is not checked out]`);
    expect(below).toBe(inLib);
    expect(listed.split("\n")).toEqual(expect.arrayContaining(["a.js", "lib/b.js", "lib/deep/c.js"]));
  });

  test("search_files shows nothing of .env or ignored files, however it is pointed at them", async () => {
    const paths = [
      ".",
      "src",
      ".env",
      "src/.env.local",
      "link",
      "debug.log",
      "deps",
      "deps/lib",
      "deps/lib/index.js",
      ".git",
    ];
    const { start, texts, request } = await prepare(together(...paths.map((path) => searches("secret", { path }))), {
      files,
    });
    symlinkSync(".env", join(request.worktree, "link"));
    writeFiles(request.worktree, { ".git/note": "secret\n" });
    await start();

    expect(texts()).toHaveLength(paths.length);
    expect(texts().join("\n")).not.toContain("secret");
  });
});

describe("run_command", () => {
  test("runs in the worktree without our key, and reports a failure with its output", async () => {
    const { results, request } = await run(together(runs("pwd; env"), runs("printf '\\033[31mbad\\n' >&2; exit 3")));

    expect(results()[0].text.split("\n")[0]).toBe(request.worktree);
    expect(results()[0].text).not.toContain(DUMMY_KEY);
    expect(results()[1]).toEqual({ isError: true, text: "bad\n[exit code 3]" });
  });

  test("returns what a command printed before it timed out", async () => {
    const { results } = await run(runs("echo started; sleep 600"), { limits: { command: 1000 } });

    expect(results()).toEqual([{ isError: true, text: "started\n[timed out after 1s]" }]);
  });

  test("cuts long output to 6,000 characters with both ends, and saves the whole", async () => {
    const { texts, host } = await run(runs("seq 20000"));

    const [text] = texts();
    expect(text).toHaveLength(6000);
    expect(text).toMatch(/^1\n2\n[\s\S]*\n20000$/);
    expect(savedWhole(text).split("\n")).toHaveLength(20_000);
    expect(host.eventsOf("tool.end")[0]).toMatchObject({ output: text, truncated: true });
  });
});

test("todo_write takes one item in progress at a time", async () => {
  const todos = (...statuses) => statuses.map((status) => ({ content: "Step", status }));
  const steps = [todos("in_progress", "in_progress"), todos("completed", "in_progress")];
  const { results, host } = await run(steps.map((list) => calls("todo_write", { todos: list })));

  expect(results()).toEqual([failure("Only one"), { isError: false, text: "1 of 2 done." }]);
  expect(host.eventsOf("todos.changed")).toMatchObject([{ todos: steps[1] }]);
});
