// Notices what a person has changed in the PRD or answered in QUESTIONS.md since a story's last stage.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { structuredPatch } from "diff";
import { readNotebook } from "../../backlog/notebook.ts";
import { settledQuestions } from "../../backlog/questions.ts";
import { headAndTail, paragraphs } from "../../base/text.ts";
import { governingDocs } from "../../project/docs.ts";
import { agentFolderOf } from "../../project/project.ts";
import { writeDurably } from "../../record/progress.ts";
import { readJson } from "../../record/read.ts";
import type { Requirements } from "../../workflow/progress.ts";
import type { Workshop } from "../workshop.ts";

const LONGEST_CHANGE = 6000;
const DIFF_TIMEOUT_MS = 2000;

export interface RequirementNews {
  /** The texts as they are now, to be passed back next time. */
  seen: Requirements;
  /** "" if there are none. */
  changes: string;
  /** All that the operator has answered, since every run starts with a fresh context. */
  answers: string;
}

export function requirementNews(shop: Workshop, before: Requirements | undefined): RequirementNews {
  const prdFile = governingDocs(shop.project).paths.find((path) => basename(path) === "PRD.md");
  const prd = prdFile ? readNotebook(prdFile) : "";
  const answers = settledQuestions(agentFolderOf(shop.project));
  const seen = { prd: keep(shop, prd), answers: keep(shop, answers) };

  const { prd: oldPrd, answers: oldAnswers } = before ?? seen;
  const changes = [
    oldPrd !== seen.prd && `PRD.md has changed:\n\n${difference(recall(shop, oldPrd), prd)}`,
    oldAnswers !== seen.answers &&
      `QUESTIONS.md has new answers or notes:\n\n${difference(recall(shop, oldAnswers), answers)}`,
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

/** Stored once under its hash, however many stories saw it. */
function keep(shop: Workshop, text: string): string {
  if (text === "") return "";
  const hash = createHash("sha256").update(text).digest("hex").slice(0, 16);
  if (recall(shop, hash) === "") writeDurably(shop.paths, shop.paths.requirements(hash), { v: 1, text }, false);
  return hash;
}

function recall(shop: Workshop, hash: string): string {
  return readJson<{ text: string }>(shop.paths.requirements(hash))?.text ?? "";
}
