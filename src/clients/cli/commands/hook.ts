import { readSync } from "node:fs";
import { codeOf, EXIT, messageOf } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { secretVariables } from "../../../process/environment.ts";
import { runHook } from "../../claude-hooks/hook.ts";
import { HOOK_EVENTS, parseInput } from "../../claude-hooks/input.ts";
import type { CliCommand } from "../invocation.ts";

const CHUNK_BYTES = 65_536;

/**
 * Handles one of Claude Code's hooks. It never exits 2, with which Claude Code would refuse the user's prompt or tool
 * call.
 */
export const run: CliCommand = async (place, [name]) => {
  const event = HOOK_EVENTS.find((each) => each === name);
  if (!event) {
    console.error(oneLine(`There is no hook "${name}". The hooks are ${HOOK_EVENTS.join(", ")}.`));
    return EXIT.failed;
  }

  const { env } = process;
  try {
    const json = await standardInput();
    // The loop marks all that it starts, and keeps their record itself.
    if (env.RALPH_PROCESS_MARK) return EXIT.ok;
    const reply = await runHook(parseInput(event, json), {
      folder: env.CLAUDE_PROJECT_DIR || place.cwd,
      pid: env.CLAUDE_PID,
      secrets: (keyVariable) => secretVariables(env, keyVariable).map((variable) => env[variable]),
    });
    if (reply) console.log(JSON.stringify(reply));
  } catch (error) {
    const systemMessage = oneLine(`ralph-tui could not record this session: ${messageOf(error)}`);
    console.error(systemMessage);
    // The person hears of it once, not at every call.
    if (event === "SessionStart") console.log(JSON.stringify({ systemMessage }));
  }
  return EXIT.ok;
};

/**
 * Reads all of standard input. `process.stdin` is slow to set up, and `readFileSync` fails on a non-blocking pipe that
 * is empty for a moment.
 */
async function standardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    try {
      const length = readSync(0, chunk);
      if (length === 0) return Buffer.concat(chunks).toString();
      chunks.push(chunk.subarray(0, length));
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") throw error;
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
  }
}
