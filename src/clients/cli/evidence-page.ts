// A story's evidence as one HTML file, with its pictures inside. It runs no script and loads nothing.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { UserError } from "../../base/errors.ts";
import { writeAtomically } from "../../base/files.ts";
import { plain } from "../../base/text.ts";
import { formatDuration } from "../../base/time.ts";
import type { Environment } from "../../process/child.ts";
import { ensureFolder, type RecordPaths } from "../../record/paths.ts";
import { readPicture } from "../../record/pictures.ts";
import { readProgress } from "../../record/story-store.ts";
import { isAnotherStory } from "../../workflow/identity.ts";
import type { TriedStep, Tryout } from "../../workflow/progress.ts";
import type { Story } from "../../workflow/story.ts";
import type { Board } from "../tui/board.ts";
import { type Line, textOf } from "../tui/text/line.ts";
import { reportBlocks } from "../tui/views/report.ts";
import { omittedInWords, RAN_NOTHING } from "../tui/views/tryout.ts";

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/** The classes are the screen's styles, so the page says what `show` says. */
const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { display: flex; flex-wrap: wrap; gap: 1rem 3rem; max-width: 100rem; margin: 2rem auto; padding: 0 1.5rem; }
main, aside { flex: 1 1 30rem; min-width: 0; }
main div, pre, summary, figcaption { white-space: pre-wrap; overflow-wrap: anywhere; }
main div { min-height: .75em; }
h1 { font-size: 1.5rem; margin: 0; } h2 { font-size: 1rem; margin: 1rem 0 .5rem; }
pre, summary, figcaption { font: 13px/1.5 ui-monospace, monospace; }
pre { margin: .25rem 0 .75rem 1rem; padding: .5rem; background: #8882; } summary { cursor: pointer; }
figure { margin: 0 0 1.5rem; } img { max-width: 100%; border: 1px solid #8886; }
.bold { font-weight: 600; } .italic { font-style: italic; } .dim { opacity: .7; }
.underline { text-decoration: underline; } .struck { text-decoration: line-through; }
.red { color: light-dark(#b3261e, #ff8a80); } .green { color: light-dark(#1b6e20, #81c784); }
.yellow { color: light-dark(#8a5300, #ffd54f); } .cyan { color: light-dark(#005f87, #6fd3ee); }`;

/** How long an opener gets to fail. A browser that it starts may run for days. */
const OPENING_MS = 1500;

/** Writes the page into the story's task folder, and returns its path. */
export function writeEvidencePage(story: Story, board: Board, paths: RecordPaths): string {
  const heading = `${story.id} ${story.title}`;
  const progress = readProgress(paths, story.id);
  const tryout = isAnotherStory(story, progress) ? undefined : progress.tryout;
  const [, ...blocks] = reportBlocks(story, board, paths, heading, { withTryout: false });
  const lines = blocks.flatMap((block) => block(Number.POSITIVE_INFINITY));
  const page = [
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${escaped(heading)}</title>\n<style>${STYLE}\n</style>`,
    `<main>\n<h1>${escaped(heading)}</h1>\n${lines.map(lineInHtml).join("\n")}\n</main>`,
    tryout ? `<aside>\n${tryoutInHtml(paths, story.id, tryout)}\n</aside>\n` : "",
  ];
  const file = join(ensureFolder(paths, paths.task(story.id)), "evidence.html");
  writeAtomically(file, page.join("\n"));
  return file;
}

/** Opens a file in the operator's browser: that of $BROWSER, or else the desktop's. */
export async function openInBrowser(file: string, env: Environment): Promise<void> {
  const [{ execa }, { setTimeout: delay }] = await Promise.all([import("execa"), import("node:timers/promises")]);
  const opener = env.BROWSER || (process.platform === "darwin" ? "open" : "xdg-open");
  const options = { env, extendEnv: false, stdio: "ignore", detached: true, reject: false } as const;
  // BROWSER may hold arguments, so a shell reads it.
  const opening = execa("sh", ["-c", `${opener} "$1"`, "sh", pathToFileURL(file).href], options);
  const { failed } = await Promise.race([opening, delay(OPENING_MS, { failed: false })]);
  opening.unref();
  if (failed) throw new UserError(`\`${opener}\` could not open a browser. Set $BROWSER, or open ${file} yourself.`);
}

function tryoutInHtml(paths: RecordPaths, story: string, { steps, pictures, omitted }: Tryout): string {
  const figures = pictures.map(({ file, source }, index) => {
    const picture = readPicture(paths, story, file);
    const shown = picture
      ? `<img alt="Picture ${index + 1}" src="data:image/${picture.format};base64,${picture.data}">`
      : `<p class="yellow">${escaped(file)} is gone from the task folder.</p>`;
    return `<figure>${shown}<figcaption class="dim">${index + 1}. ${escaped(source)}</figcaption></figure>`;
  });
  return [
    ...(figures.length > 0 ? ['<h2 class="cyan">QA’s pictures</h2>', ...figures] : []),
    '<h2 class="cyan">What QA ran</h2>',
    ...(omitted > 0 ? [`<p class="dim">${omittedInWords(omitted)}</p>`] : []),
    ...(steps.length > 0 ? steps.map(stepInHtml) : [`<p class="yellow">${RAN_NOTHING}</p>`]),
  ].join("\n");
}

function stepInHtml({ command, ok, ms, output }: TriedStep): string {
  const mark = ok ? '<span class="green">✓</span>' : '<span class="red">✗</span>';
  const summary = `${mark} ${escaped(command)} <span class="dim">(${formatDuration(ms)})</span>`;
  return `<details${ok ? "" : " open"}><summary>${summary}</summary><pre>${escaped(output)}</pre></details>`;
}

/** A line with its indentation as a margin, so that what the browser wraps stays in line. */
function lineInHtml(line: Line): string {
  const first = line.findIndex(({ text }) => text.trim() !== "");
  if (first < 0) return "<div></div>";
  const spans = line
    .slice(first)
    .map(({ text, styles }) => `<span class="${styles.join(" ")}">${escaped(text)}</span>`);
  return `<div style="margin-left:${textOf(line.slice(0, first)).length}ch">${spans.join("")}</div>`;
}

function escaped(text: string): string {
  return plain(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
