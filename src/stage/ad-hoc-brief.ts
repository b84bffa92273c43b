// The first message of a run that the operator has asked for, outside the stages of a story.

import { headAndTail, paragraphs } from "../base/text.ts";
import type { Progress } from "../workflow/progress.ts";
import type { AppNews } from "./app.ts";
import { appSection } from "./brief.ts";

/** Adds the app to the brief of an ad-hoc run, which is written before that starts. */
export function briefWithApp(brief: string, app?: AppNews): string {
  return paragraphs(brief, app && "address" in app && `App: ${app.address}`, app && appSection(app));
}

/** Adds the operator's request to the brief of a specialist whom they have called in, on a story in any state. */
export function consultationBrief(brief: string, { commits }: Progress, request: string): string {
  const landed = commits.length > 0 && `The story has landed; \`git show ${commits.join(" ")}\` shows its changes.`;
  return paragraphs(brief, "## The operator has called you in", landed, request);
}

/** A request of the operator's and its answer. `aftermath` says what became of the files that it changed. */
export interface Exchange {
  request: string;
  answer: string;
  aftermath?: string;
}

const EXCHANGES_SHOWN = 10;
const LONGEST_UTTERANCE = 24_000;

/** Writes the brief for the operator's own request. A follow-up has the conversation before it: its start, and its latest part. */
export function requestBrief(request: string, scratch: string, orientation?: string, earlier: Exchange[] = []): string {
  const shown = earlier.filter((_, at) => at === 0 || at > earlier.length - EXCHANGES_SHOWN);
  const said = (who: string, text: string) =>
    `${who}:\n\n${headAndTail(text, LONGEST_UTTERANCE, "shortened").replace(/^/gm, "> ")}`;
  return paragraphs(
    `Role: assistant\nScratch folder: ${scratch}`,
    orientation,
    ...shown.flatMap((each) => [
      said("Earlier, the operator asked", each.request),
      said("You answered", each.answer),
      each.aftermath,
    ]),
    `The operator asks:\n\n${request}`,
  );
}
