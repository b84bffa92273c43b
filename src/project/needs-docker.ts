// Tells whether a project's commands need Docker, which cannot be reached from the sandbox.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessItFails } from "../base/errors.ts";
import { escapeRegExp, parseJson } from "../base/text.ts";
import type { ProjectCommands } from "../workflow/config.ts";

const RUNS_CONTAINERS = /(?<![\w./-])(docker|docker-compose|podman)\s+[a-z-]/;
const STARTS_CONTAINERS = /testcontainers|dockertest|pytest-docker/i;
const MANIFESTS = `package.json pyproject.toml requirements.txt requirements-dev.txt go.mod Cargo.toml pom.xml
  build.gradle build.gradle.kts Gemfile`.split(/\s+/);

/** Returns the command or the manifest that shows it, if they do. */
export function whatNeedsDocker(root: string, { setup, checks }: ProjectCommands): string | undefined {
  const read = (path: string) => unlessItFails(() => readFileSync(join(root, path), "utf8")) ?? "";
  const scripts: Record<string, unknown> = Object(Object(parseJson(read("package.json"))).scripts);
  const makefile = read("Makefile");
  const seen = new Set<string>();

  /** What a word may stand for: a package's scripts, a make target with what it depends on, or a shell script. */
  const meaningsOf = (word: string) => [
    ...[`pre${word}`, word, `post${word}`].flatMap((name) =>
      Object.hasOwn(scripts, name) ? String(scripts[name]) : [],
    ),
    new RegExp(`^${escapeRegExp(word)}\\s*:(.*(?:\\n\\t.*)*)`, "m").exec(makefile)?.[1] ?? "",
    /\.(ba)?sh$/.test(word) || read(word).startsWith("#!") ? read(word) : "",
  ];
  function reachesDocker(text: string): boolean {
    const code = text.replace(/(^|\s)#.*/g, "");
    const words = (code.match(/[\w./:-]+/g) ?? []).filter((word) => !seen.has(word) && seen.add(word));
    return RUNS_CONTAINERS.test(code) || words.flatMap(meaningsOf).some(reachesDocker);
  }

  const command = [setup ?? "", ...checks].find(reachesDocker);
  return command ? `\`${command}\`` : MANIFESTS.find((name) => STARTS_CONTAINERS.test(read(name)));
}
