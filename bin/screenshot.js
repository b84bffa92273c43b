// Makes docs/screen.svg from the real screen: runs the demo in a pseudo-terminal, and draws one moment of it.
// Usage: npm run build && node bin/screenshot.js [dark|light] [FILE]
import { writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { svgOf, THEMES } from "./terminal-svg.js";

const SIZE = { cols: 120, rows: 32 };
const PATIENCE_MS = 120_000;
/** The screen ignores an answer that comes at once. */
const READING_MS = 500;

const [shade = "dark", file = new URL("../docs/screen.svg", import.meta.url)] = process.argv.slice(2);
const theme = THEMES[shade];
if (!theme) throw new Error(`There is no theme "${shade}". Choose dark or light.`);

const terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
const { NO_COLOR: _colourless, ...env } = process.env;
const executable = fileURLToPath(new URL("ralph-tui.js", import.meta.url));
const demo = spawn(process.execPath, [executable, "demo"], { ...SIZE, env });
demo.onData((data) => terminal.write(data));
// The screen asks what colour its background is.
terminal.parser.registerOscHandler(11, () => {
  demo.write(`\x1b]11;rgb:${theme.paper.match(/\w\w/g).join("/")}\x07`);
  return true;
});

async function until(pattern) {
  const row = (_, index) => terminal.buffer.active.getLine(index).translateToString();
  const text = () => Array.from({ length: SIZE.rows }, row).join("\n");
  for (const deadline = Date.now() + PATIENCE_MS; !pattern.test(text()); await delay(20))
    if (Date.now() > deadline) throw new Error(`The demo never showed ${pattern}:\n${text()}`);
}

try {
  await until(/paused/);
  demo.write(" ");
  await until(/y once/);
  await delay(READING_MS);
  demo.write("y");
  await until(/1 to accept.*context compacted.*✓ \d.*1 compaction/s);
  writeFileSync(file, svgOf(terminal, theme));
} finally {
  demo.kill("SIGINT");
}
