// Tells whether a project's commands need Docker, which cannot be reached from the sandbox.
import type { ProjectCommands } from "../../workflow/config.ts";
import { folderAt } from "../folder.ts";
import { reachedBy } from "./scripts.ts";

const WORD = /[\w./:-]+/g;
const RUNS_CONTAINERS = /(?<![\w./-])(docker|docker-compose|podman)\s+[a-z-]/;
const STARTS_CONTAINERS = /testcontainers|dockertest|pytest-docker/i;
const MANIFESTS = `package.json pyproject.toml requirements.txt requirements-dev.txt go.mod Cargo.toml pom.xml
  build.gradle build.gradle.kts Gemfile`.split(/\s+/);

/** Returns the command or the manifest that shows it, if they do. */
export function whatNeedsDocker(root: string, { setup, checks }: ProjectCommands): string | undefined {
  const { read } = folderAt(root);
  const seen = new Set<string>();
  // Any program may start a script or a target that it is given by name, as `concurrently` and `poetry run` do.
  const meaningsOf = (word: string) => [
    ...(/^\w/.test(word) ? [`npm run ${word}`, `make ${word}`] : []),
    word.endsWith("sh") || read(word).startsWith("#!") ? read(word) : "",
  ];
  const reachesDocker = (text: string): boolean =>
    reachedBy(text, root, seen).some(
      (command) => RUNS_CONTAINERS.test(command) || command.match(WORD)?.flatMap(meaningsOf).some(reachesDocker),
    );

  const command = [setup ?? "", ...checks].find(reachesDocker);
  return command ? `\`${command}\`` : MANIFESTS.find((name) => STARTS_CONTAINERS.test(read(name)));
}
