import { EXIT } from "../../domain/problem.ts";
import { plain } from "../../domain/text.ts";
import { examine } from "../../loop/doctor.ts";
import { interruptSignal } from "../interrupt.ts";
import type { LoopFlags, Run } from "../invocation.ts";

const MARKS = { ok: "✓", warning: "!", failed: "✗" };

export const run: Run<LoopFlags> = async (place, _args, { backend }) => {
  const signal = interruptSignal();
  let exit: number = EXIT.ok;
  for await (const finding of examine(place, process.env, backend, signal)) {
    console.log(`${MARKS[finding.result]} ${finding.subject}: ${plain(finding.text).replaceAll("\n", "\n    ")}`);
    exit ||= finding.exit ?? EXIT.ok;
  }
  return signal.reason?.exit ?? exit;
};
