import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { EXECUTABLE } from "../support/environment.ts";
import { jsonLines } from "../support/project.ts";

/** Puts the executable on the project's PATH. */
export const install = (project) => symlinkSync(EXECUTABLE, join(project.env.PATH, "ralph-tui"));

export const spawnIn = (project, program, args, { input = "", ...options } = {}) =>
  execa(program, args, { cwd: project.root, env: project.envFor(options), extendEnv: false, input, reject: false });

export const hook = (project, event, fields = {}, options = {}) =>
  spawnIn(project, process.execPath, [EXECUTABLE, "hook", event], {
    input: JSON.stringify({ session_id: "one", ...fields }),
    ...options,
  });

export function runsOf(project) {
  return readdirSync(project.path(".ralph/runs"))
    .sort()
    .map((name) => {
      const read = (file) => project.read(`.ralph/runs/${name}/${file}`);
      return { name, read, metadata: parse(read("metadata.yaml")), log: jsonLines(read("transcript.jsonl")) };
    });
}
