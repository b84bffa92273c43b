import type { BacklogFile } from "../../backlog/file.ts";
import type { Redact } from "../../base/secrets.ts";
import type { Project } from "../../project/project.ts";
import type { Reply } from "../../workflow/command.ts";
import type { Story } from "../../workflow/story.ts";
import type { Connection } from "../control/client.ts";
import type { Board } from "./board.ts";

/** What a story or an ask has changed. */
export interface StoryDiff {
  /** A patch, in which a line `commit ID` starts each landed commit. "" if the story has changed nothing. */
  whole: string;
  /** The same for what has changed since the operator last looked. Absent if they have seen no other version. */
  fresh?: string;
}

/** Does for the screen whatever needs git or another process, which the screen itself never touches. */
export interface Host {
  project: Project;
  backlogFile: BacklogFile;
  redact: Redact;
  findLoop(): Promise<Connection | undefined>;
  startLoop(): Promise<Connection>;
  /** Reads a story's diff, which then counts as looked at. */
  diff(id: string): Promise<StoryDiff>;
  /** Runs a shell command. Resolves with how it ended, and rejects if it was cancelled. */
  run(command: string, signal: AbortSignal, onOutput: (text: string) => void): Promise<Reply>;
  /** Has the operator edit the text in their own editor. */
  edit(text: string): Promise<string>;
  editFile(path: string): Promise<void>;
  /** Writes a story's evidence as a page, opens that in the operator's browser, and returns its path. */
  openEvidence(story: Story, board: Board): Promise<string>;
  /** Runs the operator's own shell in a folder, until they leave it. */
  shell(folder: string): Promise<void>;
  /** Runs a story's app, or a shell on its code, until the operator ends that. */
  tryStory(id: string): Promise<void>;
  /** Stops the screen as a job of the operator's shell, and resolves when it is continued. */
  background(): Promise<void>;
}
