import { EXIT } from "../../../base/errors.ts";
import { oneLine, plain } from "../../../base/text.ts";
import { formatDuration } from "../../../base/time.ts";
import { examine } from "../../../coordinator/doctor.ts";
import { examineHive } from "../../../hive/inspect.ts";
import type { Emit } from "../../../workflow/event.ts";
import { examineDiscord } from "../../discord/inspect.ts";
import { interruptSignal } from "../interrupt.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";

/** How often a running command's time is shown again: in place on a terminal, and otherwise on a new line. */
const TICK_MS = { terminal: 1000, log: 30_000 };
/** On a terminal a command is cut so that its line, with these further columns, does not wrap. */
const BESIDE_COMMAND = 26;
const SHORTEST_COMMAND = 20;
const MARKS = { ok: "✓", warning: "!", failed: "✗" };

export const run: CliCommand<LoopFlags> = async (place, _args, { backend }) => {
  const signal = interruptSignal();
  let exit: number = EXIT.ok;
  const findings = examine(place, process.env, backend, signal, { examineHive, examineDiscord }, showProgress());
  for await (const finding of findings) {
    console.log(`${MARKS[finding.result]} ${finding.subject}: ${plain(finding.text).replaceAll("\n", "\n    ")}`);
    exit ||= finding.exit ?? EXIT.ok;
  }
  return signal.reason?.exit ?? exit;
};

/** Returns a listener that shows the running command with its time, and then how long it took. */
function showProgress(): Emit {
  const { isTTY, columns } = process.stdout;
  const print = (text: string, isLast = false): void =>
    void process.stdout.write(isTTY ? `\r\x1b[K${text}${isLast ? "\n" : ""}` : `${text}\n`);
  let timer: NodeJS.Timeout | undefined;
  return (event) => {
    if (event.type !== "check.start" && event.type !== "check.end") return;
    const command = oneLine(event.command, isTTY ? Math.max(columns - BESIDE_COMMAND, SHORTEST_COMMAND) : undefined);
    clearInterval(timer);
    if (event.type === "check.end")
      return print(`  ${command}: ${event.ok ? "took" : "ended after"} ${formatDuration(event.ms)}`, true);
    const startedAt = Date.now();
    print(`  ${command}: running`);
    const tick = () => print(`  ${command}: running for ${formatDuration(Date.now() - startedAt)}`);
    timer = setInterval(tick, isTTY ? TICK_MS.terminal : TICK_MS.log).unref();
  };
}
