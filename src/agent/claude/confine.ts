// Puts Claude Code's commands and command hooks in the story's sandbox. Claude Code itself stays outside, with its login.

import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { unlessItFails } from "../../base/errors.ts";
import { tryReadText } from "../../base/files.ts";
import { parseJson } from "../../base/text.ts";
import type { Confinement } from "../../process/sandbox/story-shell.ts";
import type { Environment } from "../../process/shell.ts";

/** What commands and hooks load from Claude Code's own folder, which also holds the login and every transcript. */
const LOADED = ["shell-snapshots", "hooks", "plugins", "skills"];
const PATH_IN_COMMAND = /(?:~|\$HOME|\$\{HOME\}|(?<=[\s"']))\/[^\s"'\\;|&<>)]+/g;
const SCRIPT = /\.(sh|bash|py|rb|[cm]?[jt]s)$/;

/** The variables that confine Claude Code's commands. `ownFiles` is a folder of ours that each command reads. */
export function confiningVariables(
  confinement: Confinement,
  { executable, env, ownFiles }: { executable: string; env: Environment; ownFiles: string },
): Record<string, string> {
  const home = env.HOME ?? homedir();
  const folder = env.CLAUDE_CONFIG_DIR || join(home, ".claude");
  const readable = [
    ...LOADED.map((name) => join(folder, name)),
    ...hookScripts(join(folder, "settings.json"), home),
    ...(env.CLAUDE_ENV_FILE ? [env.CLAUDE_ENV_FILE] : []),
    // Its `grep` and `find` are shell functions that call it.
    realpathSync(executable),
    ownFiles,
  ];
  return {
    // Claude Code takes whatever follows the last " -" for options, and a path may hold that too.
    CLAUDE_CODE_SHELL_PREFIX: `${confinement.wrapper(readable)} --`,
    // A command leaves its last folder in a file there, which is how `cd` lasts.
    CLAUDE_CODE_TMPDIR: confinement.tmp,
  };
}

/** The scripts that the user's own hooks name. Claude Code passes over a hook that is not found, even one that guards. */
function hookScripts(settingsFile: string, home: string): string[] {
  const { hooks = {} } = Object(parseJson(tryReadText(settingsFile) ?? ""));
  const named = JSON.stringify(hooks).match(PATH_IN_COMMAND) ?? [];
  return named
    .map((path) => path.replace(/^[^/]+/, () => home))
    .filter((path) => {
      const stats = unlessItFails(() => statSync(path));
      return path.startsWith(`${home}/`) && stats?.isFile() && (SCRIPT.test(path) || stats.mode & 0o100);
    });
}
