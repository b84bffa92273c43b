// The real executable in a real pseudo-terminal, read as a terminal would show it.
import { setTimeout as delay } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { expect, onTestFinished } from "vitest";
import { connectToLoop } from "../../src/clients/cli/running-loop.ts";
import { EXECUTABLE, NODE_FLAGS, refuseInQuickRun } from "./environment.ts";

export const KEY = {
  enter: "\r",
  altEnter: "\x1b\r",
  esc: "\x1b",
  tab: "\t",
  up: "\x1b[A",
  down: "\x1b[B",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  ctrlC: "\x03",
  ctrlE: "\x05",
};

export const pasted = (text) => `\x1b[200~${text}\x1b[201~`;

/** `options` are those of `project.run`, with `args` and `size: [columns, rows]`. `shell` opens a shell instead. */
export function openTerminal(project, { args = [], shell = false, size: [cols, rows] = [80, 24], ...options } = {}) {
  refuseInQuickRun("a terminal");
  const emulator = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const [program, ...words] = shell ? ["/bin/sh", "-i"] : [process.execPath, ...NODE_FLAGS, EXECUTABLE, ...args];
  const child = spawn(program, words, {
    cols,
    rows,
    cwd: options.cwd ?? project.root,
    env: project.envFor(options),
  });
  const linesOf = (buffer) =>
    Array.from(
      { length: emulator.rows },
      (_, row) => buffer.getLine(buffer.baseY + row)?.translateToString(true, 0, emulator.cols) ?? "",
    );

  const terminal = {
    pid: child.pid,
    /** Every byte that the program wrote. */
    raw: "",
    title: "",
    bells: 0,
    /** Resolves with the exit code once all output is shown. */
    exited: new Promise((resolve) =>
      child.onExit(({ exitCode, signal }) => emulator.write("", () => resolve(signal ? 128 + signal : exitCode))),
    ),
    lines: () => linesOf(emulator.buffer.active),
    text: () => terminal.lines().join("\n"),
    /** The id in the row that is marked as selected. */
    selected: () => /▸. (\S+)/.exec(terminal.text())?.[1],
    press: (keys) => child.write(keys),
    /** Answers the ask in view, as a person would: after the moment in which the screen ignores answers. */
    async answer(key) {
      await terminal.sees(/Allow \S+\?/);
      await delay(350);
      child.write(key);
    },
    resize(columns, lines) {
      emulator.resize(columns, lines);
      child.resize(columns, lines);
    },
    /** Waits until all of these strings or patterns are on the screen at once. */
    async sees(...wanted) {
      const missing = (text) =>
        wanted.filter((each) => (each instanceof RegExp ? !each.test(text) : !text.includes(each)));
      const report = (text) => (missing(text).length > 0 ? `${missing(text).join(", ")} is not in:\n${text}` : "");
      await expect.poll(() => report(terminal.text())).toBe("");
    },
    lacks: (text) => expect.poll(terminal.text).not.toContain(text),
    /** Whether the terminal is as a shell would want it: the normal screen, a cursor, wrapping, and no paste brackets. */
    isRestored: () =>
      emulator.buffer.active.type === "normal" &&
      emulator.modes.wraparoundMode &&
      !emulator.modes.bracketedPasteMode &&
      terminal.raw.lastIndexOf("\x1b[?25h") >= terminal.raw.lastIndexOf("\x1b[?25l"),
    /** The rows of boxes whose right border is not in the last column, or whose left is not in the first. */
    brokenRows() {
      const cell = (row, column) => emulator.buffer.active.getLine(row).getCell(column).getChars();
      const isEdge = (character) => /[╭╮╰╯│┏┓┗┛┃]/.test(character);
      return terminal.lines().filter((_, row) => isEdge(cell(row, 0)) !== isEdge(cell(row, emulator.cols - 1)));
    },
  };

  // A frame may arrive in pieces. Like a terminal with synchronised output, this shows it only once it is whole.
  let held = "";
  child.onData((data) => {
    terminal.raw += data;
    held += data;
    const begun = held.lastIndexOf("\x1b[?2026h");
    const whole = begun > held.lastIndexOf("\x1b[?2026l") ? begun : held.length;
    emulator.write(held.slice(0, whole));
    held = held.slice(whole);
  });
  emulator.onTitleChange((title) => (terminal.title = title));
  emulator.onBell(() => terminal.bells++);
  let isRunning = true;
  child.onExit(() => (isRunning = false));
  onTestFinished(async () => {
    if (isRunning) child.kill(shell ? "SIGHUP" : "SIGTERM");
    await terminal.exited;
    // A loop that the screen left running, or was killed over, must not outlive the test.
    const loop = await connectToLoop(project.root);
    await loop?.send({ type: "stop", when: "now" });
    await loop?.closed;
  });
  return terminal;
}
