// A story's own home folder. It holds links to what the story may use of the user's, so that nothing is mounted in a
// folder that commands can write.

import { lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isInside, removeAll, tryReadText } from "../../base/files.ts";
import { parseJson } from "../../base/text.ts";

/** What a home starts with, each by its place in it. A link beats whatever lies at or below its place. */
export interface Furnishing {
  links: Record<string, string>;
  files: Record<string, string>;
}

type Entry = { text: string } | { link: string };

/** Makes the home in a story's sandbox folder, or brings it up to date. What commands made of it stays, where it can. */
export function furnishHome(folder: string, { links, files }: Furnishing): void {
  const home = join(folder, "home");
  const note = join(folder, "home.json");
  const isBelowLink = (place: string) => Object.keys(links).some((link) => link !== place && isInside(link, place));
  const entries: [string, Entry][] = [
    ...Object.entries(files).map(([place, text]): [string, Entry] => [place, { text }]),
    ...Object.entries(links).map(([place, link]): [string, Entry] => [place, { link }]),
  ];
  const wanted = Object.fromEntries(entries.filter(([place]) => !isBelowLink(place)));
  const before: Record<string, Entry> = Object(parseJson(tryReadText(note) ?? ""));
  const changed = Object.keys({ ...before, ...wanted }).filter(
    (place) => !isDeepStrictEqual(before[place], wanted[place]),
  );
  if (changed.length === 0) return;

  mkdirSync(home, { recursive: true });
  for (const place of changed.filter((each) => !wanted[each])) cleared(home, place);
  for (const [place, entry] of Object.entries(wanted).filter(([each]) => changed.includes(each))) {
    if ("link" in entry) symlinkSync(entry.link, cleared(home, place));
    else writeFileSync(cleared(home, place), entry.text, { flag: "wx" });
  }
  writeFileSync(note, JSON.stringify(wanted));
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
