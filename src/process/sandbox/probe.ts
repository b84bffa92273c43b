// Finds out whether the sandbox works on this machine, by running the real recipe and seeing a forbidden write fail.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { programOnPath, tryReadText } from "../../base/files.ts";
import { oneLine } from "../../base/text.ts";
import type { Environment } from "../child.ts";
import { INTERPRETER, type Shell } from "../shell.ts";
import { bubblewrap } from "./bubblewrap.ts";
import type { Confiner } from "./confiner.ts";
import { seatbelt } from "./seatbelt.ts";
import { discard, discardAbandoned, makeShellFolder } from "./shell-folders.ts";

export type Probed = { confiner: Confiner } | { problem: string };

const PATIENCE_MS = 30_000;
const TRIAL = "echo > own/made; echo > hidden/made; echo > readable/made; read -r line < hidden/key && echo $line";
const KEY = "the-key-was-read";

const INSTALL =
  "bubblewrap (`bwrap`) is not on PATH. Install it: `sudo apt-get install bubblewrap`, `sudo dnf install bubblewrap` or `sudo pacman -S bubblewrap`.";
const ALLOW_NAMESPACES = "`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`";

/** What is known of the machine on which bubblewrap has failed. */
export interface Machine {
  isActions: boolean;
  isContainer: boolean;
  hasAppArmorLimit: boolean;
}

const REMEDIES: [keyof Machine, string][] = [
  [
    "isContainer",
    "A container such as Docker's forbids the namespaces that it needs. Let the container be the sandbox, and set `sandbox.mode: off`.",
  ],
  ["isActions", `On GitHub Actions, add a step before this one that runs ${ALLOW_NAMESPACES}.`],
  [
    "hasAppArmorLimit",
    `Ubuntu's AppArmor limits user namespaces. Give /usr/bin/bwrap a profile with \`userns\`, as docs/sandbox.md shows, or run ${ALLOW_NAMESPACES}.`,
  ],
];
const ANY_LINUX = "It needs user namespaces: see that `sysctl user.max_user_namespaces` is above 0.";

/** Returns the best confiner that works here, or why none does, with the remedy. Trials are made in `folder`. */
export async function probe(shell: Shell, folder: string, platform = process.platform): Promise<Probed> {
  const program = { linux: "bwrap", darwin: "sandbox-exec" }[platform as string];
  if (!program) return { problem: `There is no sandbox for ${platform}.` };
  const executable = programOnPath(program, shell.env.PATH);
  const isLinux = platform === "linux";
  if (!executable) return { problem: isLinux ? INSTALL : "`sandbox-exec` is not on PATH. Add /usr/bin to PATH." };

  const candidates = isLinux
    ? [true, false].map((overlays) => bubblewrap(executable, { overlays }))
    : [seatbelt(executable)];
  discardAbandoned(folder);
  let fault: string | undefined;
  for (const confiner of candidates) {
    fault = await faultOf(confiner, shell, folder);
    if (!fault && !(confiner.warmsCaches && hasExclusiveOverlays())) return { confiner };
  }
  const remedy = isLinux ? remedyOn(thisMachine(shell.env)) : "It cannot run inside another sandbox.";
  return { problem: `\`${program}\` does not work here: ${fault}. ${remedy}` };
}

/** Whether the kernel refuses to mount an overlay twice, as two commands of one story would. It shows once one was made. */
function hasExclusiveOverlays(): boolean {
  return tryReadText("/sys/module/overlay/parameters/index")?.trim() === "Y";
}

export function remedyOn(machine: Machine): string {
  return REMEDIES.find(([sign]) => machine[sign])?.[1] ?? ANY_LINUX;
}

function thisMachine(env: Environment): Machine {
  return {
    isActions: env.GITHUB_ACTIONS === "true",
    isContainer: ["/.dockerenv", "/run/.containerenv"].some(existsSync) || Boolean(env.KUBERNETES_SERVICE_HOST),
    hasAppArmorLimit: existsSync("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"),
  };
}

/** Runs a command that oversteps, and says what went wrong, if anything. What happened is judged from outside. */
async function faultOf(confiner: Confiner, shell: Shell, parent: string): Promise<string | undefined> {
  const folder = makeShellFolder(parent);
  const made = (name: string) => mkdirSync(join(folder, name), { recursive: true }) as string;
  try {
    const [own, hidden] = [made("own"), made("hidden")];
    made("readable");
    writeFileSync(join(hidden, "key"), `${KEY}\n`);
    const caches = [{ path: made("cache"), changes: made("changes") }];
    const layout = { folder, hidden: [hidden], readable: [folder], writable: [own], caches, tmp: own, ports: [] };
    const args = ["-pc", confiner.script(layout).join("\n"), "probe", INTERPRETER, "-pc", TRIAL];
    const { output } = await shell.runProgram(INTERPRETER, args, { cwd: folder, timeout: PATIENCE_MS });

    const wasWritten = (name: string) => existsSync(join(folder, name, "made"));
    if (!wasWritten("own")) return oneLine(output, 300) || "a command did not run in it";
    if (wasWritten("hidden") || wasWritten("readable")) return "a forbidden write succeeded";
    return output.includes(KEY) ? "a hidden file could be read" : undefined;
  } finally {
    discard(folder);
  }
}
