// The test files that `npm run test:quick` leaves out. Every other file is in it, new ones too.
import { existsSync } from "node:fs";

/** These start the executable, Claude Code, gh or a terminal. In the quick run, a test that tries to do so fails. */
const START_PROGRAMS = {
  "agent/claude": "faults guard install orphans run",
  backends: "acp-agents acp-custom acp-custom-real billing codex gateway instructions money proxy scenarios sub-agents",
  backlog: "epics",
  "claude-hooks": "hook settings",
  cli: "backlog-commands demo demo-live init node-versions warm",
  contract: "customs cycle definition-of-done findings hooks notifications specialists",
  coordinator:
    "audit-trail concurrency control limits merge-queue operator-edits operator-requests project-commands tools untrusted-agents",
  discord: "loop",
  docs: "ci",
  github: "checks client issues landing queue",
  hive: "chaos hive",
  intake: "commands",
  mcp: "server",
  planning: "memory workflow",
  reliability:
    "chaos checkout damaged-state git-setups identity landings.property operators-git recovery repository-kinds sleep what-lands",
  sandbox: "stories",
  tui: "cockpit findings frame plans terminal work",
  stage: "app browser evidence light mcp",
  upgrade: "upgrade",
  workspace: "clean-checkout land-approval proof",
};

/** These start none of those, but each takes three seconds of CPU time or more. */
const TAKE_LONG = {
  "agent/api": "compaction faults testing",
  backlog: "concurrency splice.property",
  "base/yaml": "equivalence.property limits",
  discord: "bot",
  permissions: "command-lines denied-parts",
  sandbox: "boundary network stages",
  stage: "briefs tool-list",
  tui: "growth",
  workspace: "closing commit-hooks conflicts private-files warm-worktrees",
};

/** The paths of the listed files. Throws if one is gone, so that the lists follow when a file is moved. */
export function slowFiles() {
  const paths = [START_PROGRAMS, TAKE_LONG]
    .flatMap(Object.entries)
    .flatMap(([folder, names]) => names.split(" ").map((name) => `test/${folder}/${name}.test.ts`));
  const gone = paths.filter((path) => !existsSync(path));
  if (gone.length > 0) throw new Error(`test/support/slow-files.ts lists files that do not exist: ${gone.join(", ")}`);
  return paths;
}
