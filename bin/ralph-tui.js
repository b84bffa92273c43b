#!/usr/bin/env node
const [command, event = "-", ...rest] = process.argv.slice(2);

// Claude Code waits for a hook around every tool call, so a hook has a bundle of its own, without the parser.
if (command === "hook" && !event.startsWith("-") && rest.length === 0) {
  const { run } = await import("../dist/hook.js");
  process.exitCode = await run({ cwd: process.cwd() }, [event], {});
} else {
  const { launch } = await import("./launch.js");
  // Three code caches serve all commands, since each takes megabytes.
  const isLoop = process.argv.includes("--ci") || /^(serve|worker|doctor|demo|mcp)$/.test(command);
  const name = isLoop ? "loop" : /^(--version|--help|[a-z]+)$/.test(command ?? "") ? "command" : "screen";
  const { main } = await launch(new URL("../dist/main.js", import.meta.url), name);
  await main();
}
