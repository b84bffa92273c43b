#!/usr/bin/env node
const [command, event = "-", ...rest] = process.argv.slice(2);

// Claude Code waits for a hook around every tool call, so a hook has a bundle of its own, without the parser.
if (command === "hook" && !event.startsWith("-") && rest.length === 0) {
  const { run } = await import("../dist/hook.js");
  process.exitCode = await run({ cwd: process.cwd() }, [event], {});
} else {
  const { launch } = await import("./launch.js");
  const first = process.argv.includes("--ci") ? "ci" : (command ?? "");
  const name = /^(?:--(?=version|help))?([a-z]+)$/.exec(first)?.[1] ?? "screen";
  const { main } = await launch(new URL("../dist/main.js", import.meta.url), name);
  await main();
}
