import { storyIn } from "../../../backlog/file.ts";
import { EXIT } from "../../../base/errors.ts";
import { jsonLine } from "../../../base/text.ts";
import { standingHolds } from "../../../record/holds.ts";
import type { RecordPaths } from "../../../record/paths.ts";
import { picturePath } from "../../../record/pictures.ts";
import { readTimeline } from "../../../record/read.ts";
import { readProgress } from "../../../record/story-store.ts";
import type { Progress } from "../../../workflow/progress.ts";
import type { Trial } from "../../../workflow/proof.ts";
import type { Story } from "../../../workflow/story.ts";
import { boardOf } from "../../tui/board.ts";
import { printLines } from "../../tui/text/line.ts";
import { reportBlocks } from "../../tui/views/report.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";

export const run: CliCommand<{ json?: boolean; open?: boolean }> = async (place, [id = ""], { json, open }) => {
  const { project, file, paths } = openProjectFiles(place);
  const backlog = file.read();
  const story = storyIn(backlog, id);
  const board = boardOf(backlog, standingHolds(project, backlog));
  if (open) {
    const { openInBrowser, writeEvidencePage } = await import("../evidence-page.ts");
    const page = writeEvidencePage(story, board, paths);
    console.log(page);
    await openInBrowser(page, process.env);
    return EXIT.ok;
  }
  if (json) {
    const evidence = evidenceOf(story, readProgress(paths, id), paths);
    const waits = { waiting: board.waiting.get(id) ?? null, hold: board.held.get(id) ?? null };
    console.log(jsonLine({ ...evidence, ...waits, timeline: readTimeline(paths, id) }));
    return EXIT.ok;
  }
  // A pipe gets each paragraph on one line, for grep.
  const width = process.stdout.columns || Number.POSITIVE_INFINITY;
  const blocks = reportBlocks(story, board, paths, `${id} ${story.title}`);
  printLines(blocks.flatMap((block) => block(width)));
  return EXIT.ok;
};

/** Returns the evidence as `--json` prints it. Scripts rely on these keys, so they are named here one by one. */
function evidenceOf({ id, title, status, acceptance }: Story, progress: Progress, paths: RecordPaths) {
  const { proof, tryout, changedChecks, engineer = null, reviewer = null, auditor = null, qa = null } = progress;
  const trialOf = ({ files, failure }: Trial) => ({ files, ok: failure === undefined, failure: failure ?? null });
  return {
    id,
    title,
    status,
    acceptance,
    commits: progress.commits,
    pull_request: progress.request?.url ?? null,
    cost: progress.totalCost,
    cost_unknown: progress.costUnknown,
    failed_attempts: progress.failedAttempts,
    warnings: progress.warnings,
    files: progress.files,
    unreviewed: progress.unreviewed,
    checks: progress.checks.map(({ command, ok, ms, flaky = false }) => ({ command, ok, ms, flaky })),
    commands: progress.commands,
    proof: {
      new_tests: proof?.newTests ?? "not_run",
      files: proof?.files ?? [],
      failure: proof?.failure ?? null,
      base_tests: proof?.baseTests ? trialOf(proof.baseTests) : null,
      base_checks: changedChecks
        ? {
            ...trialOf(changedChecks),
            diff: changedChecks.diff,
            approved: changedChecks.id === progress.approvedChecks,
          }
        : null,
    },
    qa_run: tryout
      ? {
          steps: tryout.steps.map(({ tool, command, ok, ms, output }) => ({ tool, command, ok, ms, output })),
          pictures: tryout.pictures.map(({ file, source }) => ({ path: picturePath(paths, id, file), source })),
          omitted: tryout.omitted,
        }
      : null,
    verdicts: { engineer, reviewer, auditor, qa },
  };
}
