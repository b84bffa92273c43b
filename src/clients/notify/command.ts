// Hands each notification to the user's own command.

import { jsonLine, oneLine } from "../../base/text.ts";
import { formatDuration } from "../../base/time.ts";
import type { Shell } from "../../process/shell.ts";
import type { Receiver } from "./outbox.ts";

const TIMEOUT_MS = 10_000;
const COMPLAINT_KEPT = 200;

export function commandReceiver(command: string, root: string, shell: Shell, timeoutMs = TIMEOUT_MS): Receiver {
  return {
    name: "notify.command",
    async deliver(notification, signal) {
      const child = shell.start("sh", ["-c", command], { cwd: root });
      let complaint = "";
      child.stdout.resume();
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        if (complaint.length < COMPLAINT_KEPT) complaint += text;
      });
      // A command need not read its input.
      child.stdin.on("error", () => {}).end(`${jsonLine(notification)}\n`);

      let wasEnded = false;
      const end = () => {
        wasEnded = true;
        void child.end();
      };
      const timer = setTimeout(end, timeoutMs);
      signal.addEventListener("abort", end);
      const { code, error } = await child.exited;
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      await child.end();
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();

      if (wasEnded) throw new Error(`it was stopped after ${formatDuration(timeoutMs)}`);
      if (code === 0) return;
      const detail = oneLine(complaint || (error ?? ""), COMPLAINT_KEPT);
      throw new Error(`it failed${code ? ` with exit code ${code}` : ""}${detail && ` (${detail})`}`);
    },
  };
}
