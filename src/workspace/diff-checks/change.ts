export type Side = "before" | "after";

/** What a story does to the base. */
export interface Change {
  /** The changed paths. A rename is a deletion and an addition. */
  files: string[];
  /** The text of any file, changed or not. Undefined where it is absent, binary or huge. Reading "before" is costly. */
  read(path: string, side: Side): Promise<string | undefined>;
  exists(path: string, side: Side): Promise<boolean>;
  /** In bytes. Undefined where it is absent. */
  size(path: string, side: Side): Promise<number | undefined>;
}

/** The same change, reading each file at most once and with Unix line ends. */
export function remembering(change: Change): Change {
  const texts = new Map<string, Promise<string | undefined>>();
  return {
    files: change.files,
    exists: (path, side) => change.exists(path, side),
    size: (path, side) => change.size(path, side),
    read(path, side) {
      const key = `${side} ${path}`;
      const text = texts.get(key) ?? change.read(path, side).then((found) => found?.replaceAll("\r\n", "\n"));
      texts.set(key, text);
      return text;
    },
  };
}
