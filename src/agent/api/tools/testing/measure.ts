// Gets a coverage report: from the project's runner, from its own coverage command, or from a file.
import { randomUUID } from "node:crypto";
import { mkdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { headAndTail } from "../../../../base/text.ts";
import { existing, readText } from "../disk.ts";
import { type CallContext, type Plan, ToolError } from "../tool.ts";
import { type Coverage, readReport } from "./reports.ts";
import { runLine, running, testWith } from "./run-tests.ts";
import { type Choice, type Suite, scriptsIn, suitesFor } from "./suites.ts";

const USUAL_REPORTS = [
  ...["coverage/lcov.info", "lcov.info", "coverage.lcov", "coverage.out", "cover.out"],
  ...["coverage.xml", "cobertura.xml", "coverage/cobertura-coverage.xml", "coverage/coverage.xml"],
];
const USUAL_SCRIPTS = ["test:coverage", "coverage", "test:cov"];
const ROOM_FOR_FAILURES = 3000;

/** The first command runs the tests. The report is whichever of `reports` the commands write. */
interface Job {
  commands: string[];
  reports: string[];
}

/** `describe` turns the figures into the tool's answer. */
export function measuring(
  { report, ...choice }: Choice & { report?: string },
  context: CallContext,
  describe: (coverage: Coverage) => string,
): Partial<Plan> & Pick<Plan, "run"> {
  const { worktree } = context.request;
  const coverage: Coverage = new Map();
  const read = async (path: string) =>
    readReport(await readText(await existing(worktree, path)), path, worktree, coverage);

  if (report && !choice.command) {
    return {
      acts: [{ tool: "read_file", input: { path: report } }],
      run: () => read(report).then(() => `From ${report}, without running the tests.\n\n${describe(coverage)}`),
    };
  }

  const jobs = suitesFor(choice, context).map((suite) =>
    report ? { commands: [suite.command], reports: [report] } : jobFor(suite, choice, context),
  );
  return {
    ...running(jobs.flatMap(({ commands }) => commands)),
    async run() {
      const notes: string[] = [];
      for (const job of jobs) {
        const { path, tests } = await carryOut(job, context);
        await read(path);
        notes.push(`Tests: ${tests}\nReport: ${path}`);
      }
      return [...notes, describe(coverage)].join("\n\n");
    },
  };
}

function jobFor({ runner, line, command, commandWith }: Suite, choice: Choice, { request }: CallContext): Job {
  // Outside the worktree, so that nothing of it is committed.
  const report = join(request.scratch, `coverage-${randomUUID().slice(0, 8)}`, runner?.report ?? "lcov.info");
  const [tests, ...rest] = runner?.coverage?.(line, report) ?? [];
  if (tests) return { commands: [commandWith(tests), ...rest], reports: [report] };

  const scripts = scriptsIn(request.worktree);
  const script = choice.command ? undefined : USUAL_SCRIPTS.find((name) => scripts[name]);
  return { commands: [script ? `npm run ${script}` : command], reports: USUAL_REPORTS };
}

async function carryOut({ commands: [command = "", ...rest], reports }: Job, context: CallContext) {
  const { request, host } = context;
  const stampOf = (path: string) => statSync(resolve(request.worktree, path), { throwIfNoEntry: false })?.mtimeMs;
  const before = reports.map(stampOf);
  for (const path of reports) if (path.startsWith(`${request.scratch}/`)) mkdirSync(dirname(path), { recursive: true });

  const { text } = await testWith(command, ROOM_FOR_FAILURES, context);
  const said = [text];
  for (const each of rest) said.push(headAndTail((await runLine(each, context)).output.trim(), 500));

  // One that was there before tells of other code.
  const path = reports.find((each, at) => ![undefined, before[at]].includes(stampOf(each)));
  if (!path) {
    throw new ToolError(`No coverage report was written. The project may lack its runner's coverage package. Or give \
a \`command\` that writes lcov or Cobertura, with its file as \`report\`.\n\n${said.join("\n")}`);
  }
  if ((await host.judgeRead(path)) !== "allow") throw new ToolError(`Give \`report\` alone to ask for ${path}.`);
  return { path, tests: text.split("\n", 1)[0] };
}
