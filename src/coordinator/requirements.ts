// Notices what a person has changed in the PRD or answered in QUESTIONS.md since a story's last stage.

import { basename, dirname, join } from "node:path";
import { structuredPatch } from "diff";
import { readNotebook } from "../backlog/notebook.ts";
import { settledQuestions } from "../backlog/questions.ts";
import { sha256 } from "../base/hash.ts";
import { readStored, writeStored } from "../base/stored-json.ts";
import { headAndTail, paragraphs } from "../base/text.ts";
import { governingDocs } from "../project/docs.ts";
import type { Project } from "../project/project.ts";
import { agentFolderOf, topOf } from "../project/project.ts";
import type { RecordPaths } from "../record/paths.ts";
import { ensureFolder } from "../record/paths.ts";
import type { RequirementNews } from "../stage/boundary.ts";
import type { Requirements } from "../workflow/progress.ts";

const LONGEST_CHANGE = 6000;
const DIFF_TIMEOUT_MS = 2000;

/** Compares the requirements as they are now with those that a role saw `before`. */
export function requirementNews(
  project: Project,
  paths: RecordPaths,
  before: Requirements | undefined,
): RequirementNews {
  const prdFile = governingDocs(project).find(({ path, name }) => !name && basename(path) === "PRD.md");
  const prd = prdFile ? readNotebook(join(topOf(project), prdFile.path)) : "";
  const answers = settledQuestions(agentFolderOf(project));
  const seen = { prd: keep(paths, prd), answers: keep(paths, answers) };

  const { prd: oldPrd, answers: oldAnswers } = before ?? seen;
  const changes = [
    oldPrd !== seen.prd && `PRD.md has changed:\n\n${difference(recall(paths, oldPrd), prd)}`,
    oldAnswers !== seen.answers &&
      `QUESTIONS.md has new answers or notes:\n\n${difference(recall(paths, oldAnswers), answers)}`,
  ];
  return {
    seen,
    changes: paragraphs(...changes),
    answers: headAndTail(answers, LONGEST_CHANGE, "shortened"),
  };
}

function difference(before: string, after: string): string {
  const patch = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", {
    context: 3,
    timeout: DIFF_TIMEOUT_MS,
    stripTrailingCr: true,
  });
  const lines = patch?.hunks.map((hunk) => hunk.lines.join("\n")).join("\n…\n") ?? "Most of it is new; read it again.";
  return headAndTail(lines, LONGEST_CHANGE, "shortened");
}

/** Stores a text under its hash, once however many stories saw it, and returns the hash. */
function keep(paths: RecordPaths, text: string): string {
  if (text === "") return "";
  const hash = sha256(text, 16);
  if (recall(paths, hash) === "") {
    ensureFolder(paths, dirname(paths.requirements(hash)));
    writeStored(paths.requirements(hash), { text }, { flush: false });
  }
  return hash;
}

function recall(paths: RecordPaths, hash: string): string {
  return readStored<{ text: string }>(paths.requirements(hash))?.text ?? "";
}
