import { UserError } from "../../base/errors.ts";
import type { Environment } from "../../process/shell.ts";

/** Gives the terminal to the operator's editor until they leave it. */
export async function editFile(file: string, env: Environment): Promise<void> {
  const { execa } = await import("execa");
  const editor = env.EDITOR || env.VISUAL || "vi";
  // EDITOR may hold arguments, as in "code --wait", so a shell reads it, as it does for git.
  const options = { env, extendEnv: false, stdio: "inherit", reject: false } as const;
  const { failed } = await execa("sh", ["-c", `${editor} "$1"`, "sh", file], options);
  if (failed) throw new UserError(`The editor \`${editor}\` failed, so the text is as it was. Check $EDITOR.`);
}
