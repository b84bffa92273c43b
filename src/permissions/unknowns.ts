// Marks for the parts of a word that only running the line would tell. They are private-use characters, so that a word
// stays a string.

/** Any text at all, such as the value of an inherited variable. */
export const UNKNOWN = "\uE000";

/** Starts a path's last segment: some files at any depth below that folder, named like the glob that follows, if any. */
export const SOME = "\uE001";

export function isKnown(word: string): boolean {
  return !word.includes(UNKNOWN) && !word.includes(SOME);
}

/** The word for some files below `folder`, named like the glob `named`. */
export function someBelow(folder: string, named = ""): string {
  return `${folder}/${SOME}${named}`;
}

/** What a search of these paths may print, if it is confined to these globs. Only a plain name's glob narrows it. */
export function someNamed(paths: string[], globs: string[]): string[] {
  const names = globs.length > 0 && globs.every((glob) => /^[\w*?.-]+$/.test(glob)) ? globs : [""];
  return (paths.length > 0 ? paths : ["."]).flatMap((path) =>
    path.includes(SOME) ? [path] : names.map((name) => someBelow(path, name)),
  );
}

/** `text` with its marks made readable, for a message. */
export function shown(text: string): string {
  return text.replaceAll(UNKNOWN, "…").replaceAll(SOME, "**/");
}
