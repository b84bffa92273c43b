import { UserError } from "../../base/errors.ts";
import type { Environment } from "../../process/child.ts";

/** Runs the operator's own shell in a folder, on this terminal, until they leave it. */
export async function openShell(cwd: string, env: Environment): Promise<void> {
  const { execa } = await import("execa");
  const shell = env.SHELL || "sh";
  const { code } = await execa(shell, { cwd, env, extendEnv: false, stdio: "inherit", reject: false });
  // Its exit code is only that of the operator's last command.
  if (code) throw new UserError(`The shell \`${shell}\` could not be started (${code}). Check $SHELL.`);
}
