// The shell in which a story's code runs, confined or not.

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { SandboxConfig } from "../../workflow/config.ts";
import type { Child, Environment } from "../child.ts";
import { quoted } from "../quoted.ts";
import { type CommandResult, INTERPRETER, type RunOptions, type Shell } from "../shell.ts";
import type { NetworkOptions } from "./network.ts";
import type { GitFolders } from "./private-git.ts";

export interface SandboxOptions extends Pick<NetworkOptions, "ruleOn" | "lookup"> {
  shell: Shell;
  /** Read anew for each shell. Only the mode is fixed at the start, so that what was announced stays true. */
  config(): SandboxConfig;
  /** The operator's checkout, and the folder that holds the worktrees. */
  checkout: string;
  worktrees: string;
  /** The variables that hold our own secrets, which no setting passes on. */
  secrets: string[];
}

/** Where a story's commands are to run, and what they may use besides. */
export interface Place extends Pick<NetworkOptions, "reaches" | "serves"> {
  story: string;
  worktree: string;
  git: GitFolders;
  readable?: string[];
  /** Puts a new host to the operator. Without it, the host is refused. */
  ask?: NetworkOptions["ask"];
  /** Hears that the sandbox may have been in a command's way, once for each cause. */
  onHint?(hint: string): void;
}

/** Runs commands in one worktree. While it is open they share a `/tmp` and git's index. */
export interface StoryShell {
  /** What a story's commands get besides the operator's environment. */
  variables: Environment;
  /** A port for a server of the story's. If the shell `serves`, that port of this machine leads to it. */
  port: number;
  /** Absent with the sandbox off. */
  confinement?: Confinement;
  /** Runs a command line. If the sandbox may have been in its way, the output ends with a hint. */
  run(line: string, options: RunOptions): Promise<CommandResult>;
  /** Starts a command line with pipes. The caller must end it. */
  start(line: string, options: Pick<RunOptions, "cwd" | "env">): Child;
  close(): void;
}

/** What it takes to confine the commands that another program starts. */
export interface Confinement {
  /** Writes a program that runs the command line in its last argument, and returns its path. */
  wrapper(alsoReadable: string[]): string;
  /** Lets the commands that start from now on reach a port of this machine. */
  letIn(port: number): Promise<void>;
  /** Where the commands' temporary folder lies outside. They can reach it by that path too. */
  tmp: string;
  /** Returns the path by which a file tool, which runs outside, finds what a command has at `path`. */
  locate(path: string): string;
  /** The worktree's folder in the private repository, and the variables that make sure that git uses it. */
  git: { folder: string; variables: Environment };
  /** Returns the hint for a command that has ended, if the sandbox may have been in its way. */
  explain(ending: Ending): string | undefined;
}

export type Ending = Pick<CommandResult, "ok" | "output">;

/** Returns a shell that confines nothing. */
export async function unconfinedShell(shell: Shell, story: string): Promise<StoryShell> {
  const variables = await storyVariables(story);
  return {
    variables,
    port: Number(variables.RALPH_PORT),
    run: (line, options) => shell.run(line, { ...options, env: { ...variables, ...options.env } }),
    start: (line, { cwd, env }) => shell.start(INTERPRETER, ["-c", line], { cwd, env: { ...variables, ...env } }),
    close() {},
  };
}

/** The story's id, and a port that is free now. */
export async function storyVariables(story: string): Promise<Environment> {
  return { RALPH_STORY: story, RALPH_PORT: String(await freePort()) };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  server.close();
  return port;
}

/** Starts a program in a story's shell, with variables that it gets even if they are secrets. */
export function startProgram(shell: StoryShell, command: string[], cwd: string, env: Environment): Child {
  const own = Object.entries(env).filter(([, value]) => value !== undefined);
  // Each travels under another name, since the sandbox drops those named like secrets and anyone can list a command line.
  const carried = Object.fromEntries(own.map(([, value], index) => [`RALPH_GIVEN_${index}`, value]));
  const exports = own.map(([name], index) => `export ${name}="$RALPH_GIVEN_${index}"; unset RALPH_GIVEN_${index}`);
  return shell.start([...exports, `exec ${command.map(quoted).join(" ")}`].join("\n"), { cwd, env: carried });
}
