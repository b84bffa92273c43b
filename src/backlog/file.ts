// Reads and writes the backlog, which its owner may edit at any moment.

import { basename, dirname } from "node:path";
import { UserError, unlessItFails } from "../base/errors.ts";
import { replaceFile } from "../base/locked-file.ts";
import { nearest } from "../base/suggest.ts";
import { oneLine } from "../base/text.ts";
import { parseDocument } from "../base/yaml/document.ts";
import { decode, readBytes, shownPath } from "../base/yaml/source.ts";
import { archivePathOf } from "../project/project.ts";
import type { Backlog, Story, StoryPatch } from "../workflow/story.ts";
import { mappingsFor, type NewStory } from "./draft.ts";
import { parseArchive } from "./parse.ts";
import { appended, patched, type Version, versionOf } from "./rewrite.ts";
import { ignoredKeysOf, warningsOf } from "./warnings.ts";

const NO_ARCHIVE = Buffer.alloc(0);

/** The operator's backlog and its archive. Every call sees the files as they are now. */
export class BacklogFile {
  readonly #versions = new LastParse<Version>((bytes, earlier) => versionOf(this.path, bytes, earlier));
  readonly #archives = new LastParse((bytes) => parseArchive(parseDocument(decode(archivePathOf(this.path), bytes))));
  #last?: Backlog;

  constructor(
    readonly path: string,
    /** Lists the ids that stories which have left the file still have elsewhere. `openBacklog` knows where to look. */
    private readonly spentIds: () => Promise<string[]> = async () => [],
  ) {}

  /** Returns the backlog, as the same object for as long as both files are unchanged. Throws if either is invalid. */
  read(): Backlog {
    return this.#backlogOf(this.#version());
  }

  /** Returns the backlog, or undefined while it is invalid, for a caller that leaves reporting that to another. */
  readIfValid(): Backlog | undefined {
    return unlessItFails(() => this.read());
  }

  find(id: string): Story | undefined {
    return this.read().stories.find((story) => story.id === id);
  }

  /** Returns the story with an id that a person gave. Throws, with a remedy, if there is none. */
  story(id: string): Story {
    return storyIn(this.read(), id);
  }

  /** Patches a story. `change` sees it as it is under the lock, may throw, and is called again if the file changes meanwhile. */
  async update(id: string, change: (story: Story) => StoryPatch | undefined): Promise<{ before: Story; after: Story }> {
    return this.#write((version) => {
      const before = storyIn(this.#backlogOf(version), id);
      const next = patched(version, before, change(before) ?? {});
      return [next, { before, after: next.stories[version.stories.indexOf(before)] ?? before }];
    });
  }

  async add(draft: NewStory): Promise<Story> {
    return (await this.addAll([draft]))[0] as Story;
  }

  /** Adds stories in one write, and returns those whose `source` was new. A function sees the backlog as it is under the lock. */
  async addAll(drafts: NewStory[] | ((backlog: Backlog) => NewStory[])): Promise<Story[]> {
    const spent = await this.spentIds();
    return this.#write((version) => {
      const backlog = this.#backlogOf(version);
      const next = appended(version, mappingsFor(backlog, Array.isArray(drafts) ? drafts : drafts(backlog), spent));
      return [next, next.stories.slice(version.stories.length)];
    });
  }

  /** The bytes that `update` would write. */
  preview(id: string, patch: StoryPatch): Buffer {
    const version = this.#version();
    return patched(version, storyIn(this.#backlogOf(version), id), patch).bytes;
  }

  /** A line for each thing that is valid but probably not meant, led by its position. */
  warnings(): string[] {
    const version = this.#version();
    return warningsOf(version.document, this.#backlogOf(version));
  }

  /** The warnings about keys that look like ours and are ignored. None while the file does not parse. */
  ignoredKeys(): string[] {
    const backlog = this.readIfValid();
    return backlog ? ignoredKeysOf(this.#version().document, backlog) : [];
  }

  #write<T>(rewrite: (version: Version) => [Version, T]): Promise<T> {
    // Parsing first keeps the lock short, and reports a missing or broken file as what it is.
    this.read();
    return replaceFile(this.path, () => {
      const version = this.#version();
      const [next, result] = rewrite(version);
      this.#versions.remember(next.bytes, next);
      return { result, from: version.bytes, to: next.bytes };
    });
  }

  #version(): Version {
    const bytes = readBytes(this.path);
    if (bytes) return this.#versions.of(bytes);
    throw new UserError(`${shownPath(this.path)} does not exist. Restore it, or run \`ralph-tui init\` to start one.`);
  }

  #backlogOf({ project, stories }: Version): Backlog {
    const archive = this.#archives.of(readBytes(archivePathOf(this.path)) ?? NO_ARCHIVE);
    if (this.#last?.stories !== stories || this.#last.archive !== archive) {
      const folder = dirname(this.path).replace(/(\/\.claude-sandbox)?\/agent$/, "");
      this.#last = {
        project: project || basename(folder),
        stories,
        archive,
        archived: new Set(archive.map(({ id }) => id)),
      };
    }
    return this.#last;
  }
}

/** Remembers what a file's last bytes parsed to. It compares content, since two saves can share a time and a size. */
class LastParse<T> {
  #last?: { bytes: Buffer; outcome: T | UserError };
  #lastGood?: T;

  constructor(private readonly parse: (bytes: Buffer, earlier?: T) => T) {}

  of(bytes: Buffer): T {
    const outcome = this.#last?.bytes.equals(bytes) ? this.#last.outcome : this.#attempt(bytes);
    this.remember(bytes, outcome);
    if (outcome instanceof UserError) throw outcome;
    return outcome;
  }

  remember(bytes: Buffer, outcome: T | UserError): void {
    this.#last = { bytes, outcome };
    if (!(outcome instanceof UserError)) this.#lastGood = outcome;
  }

  #attempt(bytes: Buffer): T | UserError {
    try {
      return this.parse(bytes, this.#lastGood);
    } catch (error) {
      if (error instanceof UserError) return error;
      throw error;
    }
  }
}

/** Returns the story with this id. Throws, with a remedy, if there is none. */
export function storyIn({ stories, archived }: Backlog, id: string): Story {
  const story = stories.find((each) => each.id === id);
  if (story) return story;
  if (archived.has(id))
    throw new UserError(`${id} is finished and archived. To change it, move it back to the backlog.`);
  const meant = nearest(
    id,
    stories.map((each) => each.id),
  );
  const remedy = meant ? `Did you mean "${meant}"?` : "`ralph-tui status` lists the stories.";
  throw new UserError(`The backlog has no story "${oneLine(id, 70)}". ${remedy}`);
}
