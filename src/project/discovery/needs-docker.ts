// Tells whether a project's commands need Docker, which cannot be reached from the sandbox.
import type { ProjectCommands } from "../../workflow/config.ts";
import { folderAt } from "../folder.ts";
import { reachedBy, wordsOf } from "./scripts.ts";

const RUNS_CONTAINERS = /(?<![\w./-])(docker|docker-compose|podman)\s+[a-z-]/;
const STARTS_CONTAINERS = /testcontainers|dockertest|pytest-docker/i;
const MANIFESTS = `package.json pyproject.toml requirements.txt requirements-dev.txt go.mod Cargo.toml pom.xml
  build.gradle build.gradle.kts Gemfile`.split(/\s+/);

/** Returns the command or the manifest that shows it, if they do. */
export function whatNeedsDocker(root: string, { setup, checks }: ProjectCommands): string | undefined {
  const { read } = folderAt(root);
  // A script in another language cannot be followed, but may start a container itself.
  const scriptsIn = (command: string) =>
    wordsOf(command).flatMap((word) => (word.endsWith("sh") || read(word).startsWith("#!") ? read(word) : []));
  const runsContainers = (text: string) => RUNS_CONTAINERS.test(text.replace(/(^|\s)#.*/g, ""));
  const reachesDocker = (line: string) =>
    reachedBy(line, root).some((command) => [command, ...scriptsIn(command)].some(runsContainers));

  const command = [setup ?? "", ...checks].find(reachesDocker);
  return command ? `\`${command}\`` : MANIFESTS.find((name) => STARTS_CONTAINERS.test(read(name)));
}
