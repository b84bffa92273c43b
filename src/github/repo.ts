// Which repository on GitHub a checkout belongs to.

import { EXIT, UserError } from "../base/errors.ts";
import type { Access, Repo } from "./gh.ts";

const ADDRESS =
  /^(?:(\w+):\/\/(?:[^@/]+@)?([\w.-]+)(?::\d+)?\/|(?:[^@/]+@)?([\w.-]+):\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

/** Returns the repository that a git remote names. Throws a UserError if there is no such remote, or its address names none. */
export async function repoOf({ shell, cwd }: Access, remote = "origin"): Promise<Repo> {
  const ask = async (program: string, ...args: string[]) => {
    const { ok, output } = await shell.runProgram(program, args, { cwd, timeout: 10_000 });
    return ok ? output.trim() : "";
  };
  const written = await ask("git", "config", "--get", `remote.${remote}.url`);
  if (!written) {
    throw new UserError(
      `This repository has no remote "${remote}". Run \`git remote add ${remote} URL\`.`,
      EXIT.failed,
    );
  }
  // `insteadOf` may turn a shorthand into an address, or an address into a mirror's.
  const address = /^\w+:\/\/|@/.test(written) ? written : await ask("git", "remote", "get-url", "--", remote);
  const [, scheme = "ssh", urlHost, scpHost, owner, name] = ADDRESS.exec(address) ?? [];
  const alias = urlHost ?? scpHost;
  if (!alias || !owner || !name) {
    const remedy = `Run \`git remote set-url ${remote} https://github.com/OWNER/NAME.git\`.`;
    throw new UserError(`The remote "${remote}" is not a repository on GitHub. ${remedy}`, EXIT.failed);
  }

  const mayBeAlias = scheme === "ssh" && alias !== "github.com";
  const host = (mayBeAlias && /^hostname (\S+)/m.exec(await ask("ssh", "-G", "--", alias))?.[1]) || alias;
  return { host: host.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, ""), owner, name };
}
