// A story's own home folder. It holds links to what the story may use of the user's, so that nothing is mounted in a
// folder that commands can write.

import { lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unlessItFails } from "../../base/errors.ts";
import { isInside, removeAll } from "../../base/files.ts";

/** What a home starts with, each by its place in it. A link beats whatever lies at or below its place. */
export interface Furnishing {
  links: Record<string, string>;
  files: Record<string, string>;
}

/** Makes the home in a story's sandbox folder, or brings it up to date, and returns it. What commands added stays. */
export function furnishHome(folder: string, { links, files }: Furnishing): string {
  const home = join(folder, "home");
  const note = join(folder, "home.json");
  const wanted = JSON.stringify({ links, files });
  const before = unlessItFails(() => readFileSync(note, "utf8"));
  if (before === wanted) return home;

  mkdirSync(home, { recursive: true });
  const linked = Object.keys(links);
  const isBelowLink = (place: string) => linked.some((link) => link !== place && isInside(link, place));
  const stale = Object.keys(unlessItFails(() => JSON.parse(before ?? "").links) ?? {});
  for (const place of stale) cleared(home, place);
  for (const [place, text] of Object.entries(files)) {
    if (!isBelowLink(place)) writeFileSync(cleared(home, place), text, { flag: "wx" });
  }
  for (const [place, target] of Object.entries(links)) {
    if (!isBelowLink(place)) symlinkSync(target, cleared(home, place));
  }
  writeFileSync(note, wanted);
  return home;
}

/** Empties a place and returns its path. A command may have put links on the way there, which must not be followed. */
function cleared(home: string, place: string): string {
  let folder = home;
  for (const name of place.split("/").slice(0, -1)) {
    folder = join(folder, name);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(folder, { force: true });
    mkdirSync(folder);
  }
  removeAll(join(home, place));
  return join(home, place);
}
