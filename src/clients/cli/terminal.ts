// Hands the terminal to the operator's own programs: their editor and their shell.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../base/errors.ts";
import type { Environment } from "../../process/shell.ts";

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** Gives the terminal to the operator's editor until they leave it. */
export async function editFile(file: string, env: Environment): Promise<void> {
  const { execa } = await import("execa");
  const editor = env.EDITOR || env.VISUAL || "vi";
  // EDITOR may hold arguments, as in "code --wait", so a shell reads it, as it does for git.
  const options = { env, extendEnv: false, stdio: "inherit", reject: false } as const;
  const { failed } = await execa("sh", ["-c", `${editor} "$1"`, "sh", file], options);
  if (failed) throw new UserError(`The editor \`${editor}\` failed, so the text is as it was. Check $EDITOR.`);
}

/** Returns a text as the operator has changed it in their editor. */
export async function editText(text: string, env: Environment): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "ralph-tui-"));
  const file = join(folder, "message.md");
  try {
    writeFileSync(file, text);
    await editFile(file, env);
    return readFileSync(file, "utf8");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs the operator's own shell in a folder, on this terminal, until they leave it. */
export async function openShell(cwd: string, env: Environment): Promise<void> {
  const { execa } = await import("execa");
  const shell = env.SHELL || "sh";
  const { code } = await execa(shell, { cwd, env, extendEnv: false, stdio: "inherit", reject: false });
  // Its exit code is only that of the operator's last command.
  if (code) throw new UserError(`The shell \`${shell}\` could not be started (${code}). Check $SHELL.`);
}
