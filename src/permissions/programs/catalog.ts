// Finds what a command's first word stands for.
import { basename, dirname, resolve } from "node:path";
import { isInside } from "../../base/files.ts";
import { type Context, type Effect, type Program, runs, touches, unclear, unlisted } from "../effects.ts";
import { isKnown } from "../unknowns.ts";
import { expandOptionsOf } from "./abbreviations.ts";
import { EDITORS } from "./editors.ts";
import { find } from "./find.ts";
import { gh } from "./gh.ts";
import { git } from "./git.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { NETWORK } from "./network.ts";
import { isProvided, NODE_PACKAGES } from "./node-packages.ts";
import { list, rowOf } from "./options.ts";
import { isSupervisor, namedLikeShipping, runsFile, SUPERVISOR } from "./project-work.ts";
import { READERS } from "./readers.ts";
import { tasks } from "./subcommands.ts";
import { TOOLCHAINS } from "./toolchains.ts";
import { WRAPPERS } from "./wrappers.ts";
import { WRITERS } from "./writers.ts";

const PROGRAMS: Record<string, Program> = {
  ...READERS,
  ...WRITERS,
  ...EDITORS,
  ...WRAPPERS,
  ...NETWORK,
  ...INTERPRETERS,
  ...NODE_PACKAGES,
  ...TOOLCHAINS,
  find,
  gh,
  git,
};

const SYSTEM_FOLDERS = list("/bin /usr/bin /usr/local/bin /opt/homebrew/bin /usr/local/go/bin");

/** What a simple command would do, according to the model of its program. */
export function effectsOf([first = "", ...given]: string[], place: Omit<Context, "name">): Effect[] {
  if (!isKnown(first)) return unclear("The program to run");
  // The parser has taken off the keyword `time`. Where that is a program instead, these are its options.
  if (/^-./.test(first)) return runs(["time", first, ...given]);
  if (isSupervisor(first)) return SUPERVISOR;
  const name = basename(first).replace(/^(python|pip)[\d.]+$/, "$1");
  const args = expandOptionsOf(name, given);
  const context = { ...place, name };
  const program = rowOf(PROGRAMS, name);

  if (first.includes("/") && !SYSTEM_FOLDERS.includes(dirname(first))) {
    // An installed binary is often a link to a shared store, so its own place counts and not its target's.
    const path = resolve(place.cwd, first);
    const isOwn = isInside(place.scope.worktree, path);
    if (isOwn && /\/(node_modules\/\.bin|\.?venv\/bin)$/.test(dirname(path)))
      return (program ?? installed)(args, context);
    if (isOwn && name !== "git") return runsFile(first, args, context);
    if (program || name.startsWith("git-")) return [...touches("run", first), ...runs([name, ...args])];
    return runsFile(first, args, context);
  }
  if (program) return program(args, context);
  if (isProvided(name, context)) return installed(args, context);
  if (name.startsWith("git-")) return git([name.slice("git-".length), ...args], context);
  // In a sandbox nobody is asked about the program itself, so its name and the paths that it is given must be judged.
  return [...unlisted(name), ...(place.scope.sandbox ? installed(args, context) : [])];
}

/** Models a program that the project has installed, and that we know nothing else of. */
const installed: Program = (args, context) => [...namedLikeShipping(context.name), ...tasks(args, context)];
