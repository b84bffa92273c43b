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

/** A file that can be taken from one side to the other. It goes whole, unless only a part of it is meant. */
export interface Swap {
  path: string;
  /** The story's file with the base's part, and the base's file with the story's. */
  onStory?: string;
  onBase?: string;
}

/** A change to what the checks run. */
export interface Redefinition {
  path: string;
  warning: string;
  /** Why it lowers nothing, if so: the file is a test more than a definition, or its lists only name new files too. */
  harmless?: "test" | "longer list";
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
