import { EXIT } from "../../../base/errors.ts";
import { plain } from "../../../base/text.ts";
import { examine } from "../../../coordinator/doctor.ts";
import { examineHive } from "../../../hive/inspect.ts";
import { interruptSignal } from "../interrupt.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";

const MARKS = { ok: "✓", warning: "!", failed: "✗" };

export const run: CliCommand<LoopFlags> = async (place, _args, { backend }) => {
  const signal = interruptSignal();
  let exit: number = EXIT.ok;
  for await (const finding of examine(place, process.env, backend, signal, examineHive)) {
    console.log(`${MARKS[finding.result]} ${finding.subject}: ${plain(finding.text).replaceAll("\n", "\n    ")}`);
    exit ||= finding.exit ?? EXIT.ok;
  }
  return signal.reason?.exit ?? exit;
};
